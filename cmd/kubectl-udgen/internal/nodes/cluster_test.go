package nodes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/features"
	featuretesting "k8s.io/client-go/features/testing"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/cache"
)

// clusterRefusing has one node, and answers each list of one kind with an error.
func clusterRefusing(kind string, err error) (*Cluster, *fake.Clientset) {
	client := fake.NewSimpleClientset(newNode())
	listKinds := map[schema.GroupVersionResource]string{claimsResource: "NodeClaimList"}
	dynamic := dynamicfake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), listKinds)

	refuse := func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, err }
	client.PrependReactor("list", kind, refuse)
	dynamic.PrependReactor("list", kind, refuse)
	return &Cluster{Client: client, Dynamic: dynamic}, client
}

func TestOnlyTheNodesMustBeReadable(t *testing.T) {
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "", io.EOF)
	notFound := apierrors.NewNotFound(schema.GroupResource{}, "")

	for _, c := range []struct {
		kind string
		err  error
		want string
	}{
		{kindNodes, forbidden, "fails"},
		{kindNodes, notFound, "fails"},
		{kindPods, io.EOF, "fails"},
		{kindPods, forbidden, "forbidden: [pods], blocking: [<unknown>]"},
		{kindBudgets, forbidden, "forbidden: [poddisruptionbudgets], blocking: []"},
		{kindClaims, notFound, "forbidden: [], blocking: []"},
	} {
		cluster, _ := clusterRefusing(c.kind, c.err)

		got := "fails"
		if snapshot, err := cluster.List(t.Context()); err == nil {
			got = fmt.Sprintf("forbidden: %v, blocking: %v", snapshot.Forbidden, snapshot.Rows(nil, noon)[0].Blocking)
		}
		if got != c.want {
			t.Errorf("%s with %v: want %q, got %q", c.kind, c.err, c.want, got)
		}
	}
}

func TestTheServerNarrowsTheLists(t *testing.T) {
	cluster, client := clusterRefusing("nothing", nil)
	cluster.Name = "a"
	cluster.Selector = "team=ml"
	if _, err := cluster.List(t.Context()); err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, action := range client.Actions() {
		only := action.(clienttesting.ListAction).GetListRestrictions()
		got = append(got, fmt.Sprint(only.Labels, ";", only.Fields))
	}
	wantStrings(t, "the selectors", got, "team=ml;metadata.name=a", ";spec.nodeName=a,status.phase!=Failed,status.phase!=Succeeded", ";")
}

func TestWatchFollowsWhatWasReadable(t *testing.T) {
	featuretesting.SetFeatureDuringTest(t, features.WatchListClient, false) // the fake never ends a list that it streams

	cluster, client := clusterRefusing(kindPods, apierrors.NewForbidden(schema.GroupResource{}, "", io.EOF))
	first, err := cluster.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	cluster.readable = cluster.readable[:1] // each informer takes a tenth of a second to start

	// The node goes between the list and the watch, so no informer tells of it.
	if err := client.CoreV1().Nodes().Delete(t.Context(), "a", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}

	errSeen := errors.New("seen")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err = cluster.Watch(ctx, first, func(snapshot *Snapshot) error {
		return fmt.Errorf("%w %d nodes, and not %v", errSeen, len(snapshot.nodes), snapshot.Forbidden)
	})
	if !errors.Is(err, errSeen) || err.Error() != "seen 0 nodes, and not [pods]" {
		t.Errorf("got %v", err)
	}
}

func TestAnOutageIsReportedOnceAndSoIsItsEnd(t *testing.T) {
	var reports []string
	cluster := Cluster{OnStale: func(err error) { reports = append(reports, fmt.Sprint(err)) }}

	var answer error
	listWatch := cluster.reportingStale(&cache.ListWatch{
		ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) { return &corev1.NodeList{}, answer },
	})
	for _, answer = range []error{nil, apierrors.NewBadRequest(""), apierrors.NewResourceExpired(""), io.EOF, io.EOF, nil, nil} {
		if _, err := listWatch.ListWithContext(t.Context(), metav1.ListOptions{}); !errors.Is(err, answer) {
			t.Errorf("%v is passed on as %v", answer, err)
		}
	}
	wantStrings(t, "the reports", reports, "EOF", "<nil>")
}
