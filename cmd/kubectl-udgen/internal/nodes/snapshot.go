package nodes

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

// Snapshot is what the cluster holds at one time.
type Snapshot struct {
	// Forbidden names the kinds that the user may not list.
	Forbidden []string

	nodes []*corev1.Node
	pods  map[string][]*corev1.Pod // by node
	// spentBudgets has the selectors of the disruption budgets that allow no eviction now, by namespace.
	spentBudgets map[string][]labels.Selector
	// claims holds each NodeClaim that has an instance, by provider ID and by node.
	claims                map[string]*Claim
	claimsWithoutNodeName []*Claim
}

func newSnapshot() *Snapshot {
	return &Snapshot{pods: map[string][]*corev1.Pod{}, spentBudgets: map[string][]labels.Selector{}, claims: map[string]*Claim{}}
}

func (s *Snapshot) add(object runtime.Object) {
	switch object := object.(type) {
	case *corev1.Node:
		s.nodes = append(s.nodes, object)
	case *corev1.Pod:
		s.pods[object.Spec.NodeName] = append(s.pods[object.Spec.NodeName], object)
	case *policyv1.PodDisruptionBudget:
		s.addBudget(object)
	case *unstructured.Unstructured:
		s.addClaim(object)
	}
}

func (s *Snapshot) addBudget(budget *policyv1.PodDisruptionBudget) {
	if budget.Status.DisruptionsAllowed != 0 {
		return
	}

	if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil {
		s.spentBudgets[budget.Namespace] = append(s.spentBudgets[budget.Namespace], selector)
	}
}

// slim keeps of a pod what bears on a drain, since a cluster may have 100,000.
func slim(object runtime.Object) runtime.Object {
	pod, isPod := object.(*corev1.Pod)
	if !isPod {
		return object
	}

	slimmed := &corev1.Pod{
		ObjectMeta: pod.ObjectMeta,
		Spec:       corev1.PodSpec{NodeName: pod.Spec.NodeName},
		Status:     corev1.PodStatus{Phase: pod.Status.Phase, StartTime: pod.Status.StartTime},
	}
	slimmed.ManagedFields = nil
	return slimmed
}
