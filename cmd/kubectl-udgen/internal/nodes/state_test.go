package nodes

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/tolerations"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

const (
	cilium   = "node.cilium.io/agent-not-ready"
	instance = "aws:///us-east-1a/i-0a"
)

// newNode is the Ready node a, which is five minutes old. Each key becomes a taint with the effect NoSchedule.
func newNode(taintKeys ...string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a", CreationTimestamp: metav1.NewTime(noon.Add(-5 * time.Minute))}}
	node.Spec.ProviderID = instance
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}

	for _, key := range taintKeys {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
	}
	return node
}

func edited[T any](object *T, edit func(*T)) *T {
	edit(object)
	return object
}

// newClaim takes the spec and the status in JSON.
func newClaim(t *testing.T, name, fields string) *unstructured.Unstructured {
	t.Helper()
	const start = `{"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", `

	var claim unstructured.Unstructured
	if err := claim.UnmarshalJSON([]byte(start + fields + "}")); err != nil {
		t.Fatal(err)
	}
	claim.SetName(name)
	claim.SetLabels(map[string]string{"name": name})
	return &claim
}

func snapshotWith(objects ...runtime.Object) *Snapshot {
	snapshot := newSnapshot()
	for _, object := range objects {
		snapshot.add(slim(object))
	}
	return snapshot
}

func wantStrings(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: want %q, got %q", what, want, got)
	}
}

func TestStates(t *testing.T) {
	for _, c := range []struct {
		node *corev1.Node
		want string
	}{
		{newNode("gpu"), "Ready"},
		{edited(newNode(), func(n *corev1.Node) { n.Status.Conditions[0].Status = corev1.ConditionUnknown }), "NotReady"},
		{edited(newNode(), func(n *corev1.Node) { n.Status.Conditions = nil }), "Unknown"},
		{edited(newNode(), func(n *corev1.Node) { n.Spec.Unschedulable = true }), "Ready,SchedulingDisabled"},
		{edited(newNode(), func(n *corev1.Node) { n.DeletionTimestamp = &metav1.Time{} }), "Ready,Terminating"},
		{newNode(wellknown.UnregisteredTaint), "Ready,Unregistered"},
		{newNode(wellknown.DisruptedTaint), "Ready,Disrupting"},
		{newNode("udgen/draining"), "Ready,Disrupting"},
		{newNode(cilium, cilium, "cni.istio.io/not-ready"), "Ready,Starting(" + cilium + "+cni.istio.io/not-ready;5m)"},
	} {
		if got := snapshotWith(c.node).Rows(nil, noon)[0].States(noon); got != c.want {
			t.Errorf("want %s, got %s", c.want, got)
		}
	}
}

func TestStartupTaintsComeFromTheGroupOrElseTheClaim(t *testing.T) {
	claim := newClaim(t, "web", `"spec": {"startupTaints": [{"key": "claim", "effect": "NoSchedule"}]},
		"status": {"providerID": "`+instance+`", "conditions": [{"type": "Drifted", "status": "True"}]}`)
	group := &tolerations.Registration{Startup: sample.Taints("group:NoSchedule", "other:NoExecute")}
	snapshot := snapshotWith(newNode(cilium, "claim", "group", "other"), claim)

	got := []string{snapshot.Rows(group, noon)[0].States(noon), snapshot.Rows(nil, noon)[0].States(noon)}
	wantStrings(t, "the states", got, "Ready,Starting(group;5m),Drifted", "Ready,Starting(claim;5m),Drifted")
}

func TestBlockingPods(t *testing.T) {
	web := map[string]string{"app": "web"}
	hold := map[string]string{"karpenter.sh/do-not-disrupt": "true"}
	pod := func(namespace, name string) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: web},
			Spec:       corev1.PodSpec{NodeName: "a"},
			Status:     corev1.PodStatus{Phase: corev1.PodRunning},
		}
	}
	budget := func(namespace string, allowed int32) *policyv1.PodDisruptionBudget {
		return &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace},
			Spec:       policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: web}},
			Status:     policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: allowed},
		}
	}

	snapshot := snapshotWith(
		edited(newNode(), func(n *corev1.Node) { n.Annotations = hold }),
		budget("spent", 0),
		budget("roomy", 1),
		pod("spent", "web"),
		pod("roomy", "web"),
		edited(pod("roomy", "job"), func(p *corev1.Pod) { p.Annotations = hold }),
		edited(pod("spent", "elsewhere"), func(p *corev1.Pod) { p.Spec.NodeName = "b" }),
		edited(pod("spent", "unlabelled"), func(p *corev1.Pod) { p.Labels = nil }),
		edited(pod("spent", "pending"), func(p *corev1.Pod) { p.Status.Phase = corev1.PodPending }),
		edited(pod("spent", "ending"), func(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{} }),
		edited(pod("spent", "mirror"), func(p *corev1.Pod) { p.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: ""} }),
	)
	wantStrings(t, "blocking", snapshot.Rows(nil, noon)[0].Blocking, "roomy/job", "spent/web(budget)", "<node:do-not-disrupt>")
}

func TestDifferences(t *testing.T) {
	group := &tolerations.Registration{
		Labels:  map[string]string{"same": "1", "other": "1", "missing": "", wellknown.DoNotSyncLabel: "true"},
		Taints:  sample.Taints("kept:NoSchedule", "changed:NoExecute"),
		Startup: sample.Taints("startup:NoSchedule", "removed:NoSchedule"),
	}
	node := newNode("kept", "changed", "startup", "node.kubernetes.io/not-ready", wellknown.UnregisteredTaint, wellknown.DisruptedTaint)
	node.Labels = map[string]string{"same": "1", "other": "2", "own": "1"}

	wantStrings(t, "the differences", snapshotWith(node).Rows(group, noon)[0].Differences,
		"lacks label missing=", "has label other=2, not 1", "lacks taint changed:NoExecute", "has extra taint changed:NoSchedule")
}

func TestClaimsWithoutANode(t *testing.T) {
	const launched = `{"type": "Launched", "status": "True"}`
	snapshot := snapshotWith(
		newNode(),
		newClaim(t, "joining", `"status": {"providerID": "`+instance+`"}`),
		newClaim(t, "joined", `"status": {"nodeName": "b"}`),
		newClaim(t, "not-selected", `"status": {}`),
		newClaim(t, "stuck", `"status": {"providerID": "aws:///eu-west-1a/i-0b", "conditions": [`+launched+`]}`),
		newClaim(t, "no-zone", `"status": {"providerID": "aws:////i-0c"}`),
		newClaim(t, "failed", `"status": {"conditions": [{"type": "Launched", "status": "False", "reason": "Quota", "message": "full"}]}`),
	)

	selector, _ := labels.Parse("name!=not-selected")
	var got []string
	for _, claim := range snapshot.WithoutNode(selector) {
		got = append(got, claim.Condition()+"; "+claim.NextCommand())
	}
	wantStrings(t, "the claims", got,
		"Launched=False (Quota): full; kubectl describe nodeclaim failed",
		"Launched=Unknown; udgen doctor i-0c",
		"Registered=Unknown; udgen doctor i-0b --region eu-west-1")
}

func TestTable(t *testing.T) {
	node := newNode("gpu")
	node.Labels = map[string]string{"node-role.kubernetes.io/web": "", "kubernetes.io/role": "edge"}
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "10.0.0.1"}}
	table := Table([]Row{{Node: node, Differences: []string{"x", "y"}}}, noon, true)

	byPriority := map[int32][]string{}
	for i, column := range table.ColumnDefinitions {
		cell, _ := table.Rows[0].Cells[i].(string)
		byPriority[column.Priority] = append(byPriority[column.Priority], cell)
	}
	wantStrings(t, "the usual cells", byPriority[0], "a", "Ready", "edge,web", "5m", "<unknown>", "<none>", "x; y")
	wantStrings(t, "the wide cells", byPriority[1], "10.0.0.1", "<none>", "<unknown>", "<unknown>", "<unknown>", "gpu:NoSchedule")
}

func TestTheObjectIsACopyWithTheColumns(t *testing.T) {
	row := Row{Node: newNode(), Blocking: []string{"x", "y"}}
	object := row.Object(noon)

	got := strings.Join([]string{object.Kind, labels.Set(object.Annotations).String()}, " ")
	if got != "Node udgen/blocking-pods=x,y,udgen/status=Ready" || row.Annotations != nil {
		t.Errorf("got %s, and the node has %v", got, row.Annotations)
	}
}
