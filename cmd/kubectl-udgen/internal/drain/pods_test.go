package drain

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func before(d time.Duration) *metav1.Time { return &metav1.Time{Time: noon.Add(-d)} }

type podEdit = func(*corev1.Pod)

// newPod is a ReplicaSet's running pod on the node a, until it is edited.
func newPod(name string, edits ...podEdit) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
		Spec:       corev1.PodSpec{NodeName: "a"},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, StartTime: before(time.Hour)},
	}

	ownedBy("ReplicaSet")(pod)
	for _, edit := range edits {
		edit(pod)
	}
	return pod
}

func ownedBy(kind string) podEdit {
	return func(p *corev1.Pod) { p.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Controller: new(true)}} }
}

func annotated(key, value string) podEdit {
	return func(p *corev1.Pod) { metav1.SetMetaDataAnnotation(&p.ObjectMeta, key, value) }
}

func inPhase(phase corev1.PodPhase) podEdit { return func(p *corev1.Pod) { p.Status.Phase = phase } }

func withPriority(n int32) podEdit { return func(p *corev1.Pod) { p.Spec.Priority = &n } }

func inClass(class string) podEdit { return func(p *corev1.Pod) { p.Spec.PriorityClassName = class } }

func deletedSince(d time.Duration) podEdit {
	return func(p *corev1.Pod) { p.DeletionTimestamp = before(d) }
}

func createdSince(d time.Duration) podEdit {
	return func(p *corev1.Pod) { p.CreationTimestamp = *before(d) }
}

func withVolume(source corev1.VolumeSource) podEdit {
	return func(p *corev1.Pod) { p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{VolumeSource: source}) }
}

var (
	withClaim    = withVolume(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}})
	withEmptyDir = withVolume(corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
)

func withNoOwner(p *corev1.Pod) { p.OwnerReferences = nil }

func toleratingAll(p *corev1.Pod) {
	p.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
}

func TestHold(t *testing.T) {
	notStarted := func(p *corev1.Pod) { p.Status.StartTime = nil }

	for _, c := range []struct {
		pod  *corev1.Pod
		want string
	}{
		{newPod("plain"), ""},
		{newPod("do-not-evict", annotated(doNotEvict, "true")), doNotEvict},
		{newPod("do-not-disrupt", annotated(doNotDisrupt, "true")), doNotDisrupt},
		{newPod("false", annotated(doNotEvict, "false"), annotated(doNotDisrupt, "false")), ""},
		{newPod("succeeded", annotated(doNotEvict, "true"), inPhase(corev1.PodSucceeded)), ""},
		{newPod("failed", annotated(doNotDisrupt, "true"), inPhase(corev1.PodFailed)), ""},
		{newPod("within its period", annotated(doNotDisrupt, "1h1s")), doNotDisrupt},
		{newPod("at the end of its period", annotated(doNotDisrupt, "1h")), ""},
		{newPod("not started", annotated(doNotDisrupt, "1s"), notStarted), doNotDisrupt},
		{newPod("no period", annotated(doNotDisrupt, "0s"), notStarted), ""},
	} {
		if got := Hold(c.pod, noon); got != c.want {
			t.Errorf("%s: want %q, got %q", c.pod.Name, c.want, got)
		}
	}
}

// fateOf is what a drain that began an hour ago does with a pod.
func fateOf(pod *corev1.Pod, readiness corev1.ConditionStatus) string {
	node := newNode("a")
	node.Spec.Taints = []corev1.Taint{{Key: Taint, Effect: corev1.TaintEffectNoSchedule, TimeAdded: before(time.Hour)}}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: readiness}}

	left := workOn(node, []*corev1.Pod{pod}, noon)
	switch {
	case len(left.holds) > 0:
		return "holds"
	case len(left.ordinary) > 0:
		return "first"
	case len(left.critical) > 0:
		return "last"
	default:
		return "stays"
	}
}

func TestWhichPodsAreEvictedAndWhen(t *testing.T) {
	const ready, lost = corev1.ConditionTrue, corev1.ConditionUnknown

	for _, c := range []struct {
		pod       *corev1.Pod
		readiness corev1.ConditionStatus
		want      string
	}{
		{newPod("plain"), ready, "first"},
		{newPod("with no owner", withNoOwner), ready, "first"},
		{newPod("of a DaemonSet", ownedBy("DaemonSet")), ready, "stays"},
		{newPod("of the node", ownedBy("Node")), ready, "stays"},
		{newPod("a mirror", annotated(corev1.MirrorPodAnnotationKey, "")), ready, "stays"},
		{newPod("of a DaemonSet, with a hold", ownedBy("DaemonSet"), annotated(doNotDisrupt, "true")), ready, "holds"},

		{newPod("cluster-critical", inClass("system-cluster-critical")), ready, "last"},
		{newPod("node-critical", inClass("system-node-critical")), ready, "last"},
		{newPod("of critical priority", withPriority(2_000_000_000)), ready, "last"},
		{newPod("just below it", withPriority(1_999_999_999)), ready, "first"},

		{newPod("came back", toleratingAll, createdSince(time.Hour-time.Second)), ready, "stays"},
		{newPod("was there at the start", toleratingAll, createdSince(time.Hour)), ready, "first"},
		{newPod("bound to the node later", createdSince(time.Second)), ready, "first"},

		{newPod("abandoned", deletedSince(time.Minute+time.Second), annotated(doNotDisrupt, "true")), lost, "stays"},
		{newPod("just deleted", deletedSince(time.Minute)), lost, "first"},
		{newPod("slow to end", deletedSince(time.Hour)), ready, "first"},
	} {
		if got := fateOf(c.pod, c.readiness); got != c.want {
			t.Errorf("%s: want %q, got %q", c.pod.Name, c.want, got)
		}
	}
}

func TestLossOf(t *testing.T) {
	for pod, want := range map[*corev1.Pod]string{
		newPod("with a claim", withClaim):                          "",
		newPod("with no owner", withNoOwner):                       " (no controller will replace it)",
		newPod("with an emptyDir", withEmptyDir):                   " (its emptyDir data is lost)",
		newPod("ended", withNoOwner, inPhase(corev1.PodSucceeded)): "",
	} {
		if got := lossOf(pod); got != want {
			t.Errorf("%s: want %q, got %q", pod.Name, want, got)
		}
	}
}
