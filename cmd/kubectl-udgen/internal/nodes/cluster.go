// Package nodes reads a cluster's nodes, and tells the states that their taints stand for.
package nodes

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// Cluster reads each kind of object with one paged list, whatever the number of nodes.
type Cluster struct {
	Client   kubernetes.Interface
	Dynamic  dynamic.Interface
	Selector string
	// Name, if set, narrows the lists to one node.
	Name     string
	PageSize int64
	// Stale hears of the error when a watch loses the API server, and of nil when it has it again.
	Stale func(error)

	readable []source
}

// Snapshot is what the cluster holds at one time.
type Snapshot struct {
	nodes   []*corev1.Node
	pods    map[string][]*corev1.Pod     // by node
	budgets map[string][]labels.Selector // by namespace, those of the spent ones only
	// claims holds each NodeClaim that has an instance, by provider ID and by node. unnamed are those that name no node.
	claims  map[string]*Claim
	unnamed []*Claim
	// Forbidden names the kinds that the user may not list.
	Forbidden []string
}

func newSnapshot() *Snapshot {
	return &Snapshot{pods: map[string][]*corev1.Pod{}, budgets: map[string][]labels.Selector{}, claims: map[string]*Claim{}}
}

func (s *Snapshot) add(object runtime.Object) {
	switch object := object.(type) {
	case *corev1.Node:
		s.nodes = append(s.nodes, object)
	case *corev1.Pod:
		s.pods[object.Spec.NodeName] = append(s.pods[object.Spec.NodeName], object)
	case *policyv1.PodDisruptionBudget:
		if object.Status.DisruptionsAllowed != 0 {
			return
		}
		if selector, err := metav1.LabelSelectorAsSelector(object.Spec.Selector); err == nil {
			s.budgets[object.Namespace] = append(s.budgets[object.Namespace], selector)
		}
	case *unstructured.Unstructured:
		s.addClaim(object)
	}
}

// slim keeps of a pod what bears on a drain, since a cluster may have 100,000.
func slim(object runtime.Object) runtime.Object {
	pod, isPod := object.(*corev1.Pod)
	if !isPod {
		return object
	}
	slimmed := &corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: corev1.PodSpec{NodeName: pod.Spec.NodeName}}
	slimmed.ManagedFields, slimmed.Status = nil, corev1.PodStatus{Phase: pod.Status.Phase, StartTime: pod.Status.StartTime}
	return slimmed
}

type source struct {
	kind    string
	example runtime.Object
	*cache.ListWatch
}

type lister[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func sourceOf[List runtime.Object](kind string, example runtime.Object, client lister[List], byLabel, byField string) source {
	narrow := func(options metav1.ListOptions) metav1.ListOptions {
		options.LabelSelector, options.FieldSelector = byLabel, byField
		return options
	}
	return source{kind, example, &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, narrow(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return client.Watch(ctx, narrow(options))
		},
	}}
}

const (
	kindNodes = "nodes"
	kindPods  = "pods"
)

func (c *Cluster) sources() []source {
	nodeFields, podFields := "", "status.phase!=Succeeded,status.phase!=Failed"
	if c.Name != "" {
		nodeFields, podFields = "metadata.name="+c.Name, podFields+",spec.nodeName="+c.Name
	}
	claims := schema.GroupVersionResource{Group: "karpenter.sh", Version: "v1", Resource: "nodeclaims"}
	return []source{
		sourceOf(kindNodes, &corev1.Node{}, c.Client.CoreV1().Nodes(), c.Selector, nodeFields),
		sourceOf(kindPods, &corev1.Pod{}, c.Client.CoreV1().Pods(metav1.NamespaceAll), "", podFields),
		sourceOf("poddisruptionbudgets", &policyv1.PodDisruptionBudget{}, c.Client.PolicyV1().PodDisruptionBudgets(metav1.NamespaceAll), "",
			""),
		sourceOf(claims.Resource, &unstructured.Unstructured{}, c.Dynamic.Resource(claims), "", ""),
	}
}

// List reads the cluster once. Only the nodes must be readable.
func (c *Cluster) List(ctx context.Context) (*Snapshot, error) {
	snapshot := newSnapshot()
	c.readable = nil
	for _, s := range c.sources() {
		pages := pager.New(s.ListWithContext)
		pages.PageSize = c.PageSize
		switch err := pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
			snapshot.add(slim(object))
			return nil
		}); {
		case err == nil:
			c.readable = append(c.readable, s)
		case s.kind != kindNodes && apierrors.IsNotFound(err): // Karpenter is not installed
		case s.kind != kindNodes && apierrors.IsForbidden(err):
			snapshot.Forbidden = append(snapshot.Forbidden, s.kind)
		default:
			return nil, fmt.Errorf("cannot list %s: %w", s.kind, err)
		}
	}
	return snapshot, nil
}

// reportingStale is needed as an informer tries again without a word.
func (c *Cluster) reportingStale(inner *cache.ListWatch) *cache.ListWatch {
	var isStale atomic.Bool
	report := func(ctx context.Context, err error) {
		// An API server may refuse a kind of watch, for which the informer has another.
		isAway := err != nil && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) && !apierrors.IsResourceExpired(err)
		if ctx.Err() == nil && isStale.Swap(isAway) != isAway {
			c.Stale(lo.Ternary(isAway, err, nil))
		}
	}
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := inner.ListWithContext(ctx, options)
			report(ctx, err)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			watcher, err := inner.WatchWithContext(ctx, options)
			report(ctx, err)
			return watcher, err
		},
	}
}

// Watch follows what List could read, and calls changed after each burst of
// changes, until ctx ends or changed fails.
func (c *Cluster) Watch(ctx context.Context, first *Snapshot, changed func(*Snapshot) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dirty := make(chan struct{}, 1)
	touch := func(any) {
		select {
		case dirty <- struct{}{}:
		default:
		}
	}
	var stores []cache.Store
	for _, s := range c.readable {
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: lo.Ternary(s.kind == kindNodes, c.reportingStale(s.ListWatch), s.ListWatch), ObjectType: s.example,
			Handler: cache.ResourceEventHandlerFuncs{AddFunc: touch, DeleteFunc: touch, UpdateFunc: func(_, now any) { touch(now) }},
			Transform: func(object any) (any, error) {
				if pod, isPod := object.(*corev1.Pod); isPod {
					return slim(pod), nil
				}
				return object, nil
			},
		})
		go informer.RunWithContext(ctx)
		cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
		stores = append(stores, store)
	}
	for touch(nil); ; time.Sleep(100 * time.Millisecond) {
		select {
		case <-ctx.Done():
		case <-dirty:
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		snapshot := newSnapshot()
		snapshot.Forbidden = first.Forbidden
		for _, store := range stores {
			for _, item := range store.List() {
				object, _ := item.(runtime.Object)
				snapshot.add(object)
			}
		}
		if err := changed(snapshot); err != nil {
			return err
		}
	}
}
