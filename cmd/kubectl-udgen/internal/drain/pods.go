package drain

import (
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
)

// The annotations with which a pod or node asks not to be drained.
const (
	doNotEvict   = "karpenter.sh/do-not-evict"
	doNotDisrupt = "karpenter.sh/do-not-disrupt"
)

// PodName is namespace/name.
func PodName(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Hold names the annotation with which a pod holds up a drain, or is "".
func Hold(pod *corev1.Pod, now time.Time) string {
	switch {
	case hasEnded(pod):
		return ""
	case pod.Annotations[doNotEvict] == "true":
		return doNotEvict
	case pod.Annotations[doNotDisrupt] == "true" || isInProtectedPeriod(pod, now):
		return doNotDisrupt
	default:
		return ""
	}
}

// isInProtectedPeriod is for a do-not-disrupt annotation with a duration, which protects the pod for that long after its start.
func isInProtectedPeriod(pod *corev1.Pod, now time.Time) bool {
	period, err := time.ParseDuration(pod.Annotations[doNotDisrupt])
	if err != nil || period <= 0 {
		return false
	}
	return pod.Status.StartTime == nil || now.Before(pod.Status.StartTime.Add(period))
}

// NodeHold names the annotation with which a node holds up its own drain, or is "".
func NodeHold(node *corev1.Node) string {
	if node.Annotations[doNotDisrupt] == "true" {
		return doNotDisrupt
	}
	return ""
}

// BelongsToNode reports whether the pod is a DaemonSet's or a mirror pod, which
// a drain leaves alone.
func BelongsToNode(pod *corev1.Pod) bool {
	_, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	ownerKind := lo.FromPtr(metav1.GetControllerOf(pod)).Kind
	return isMirror || ownerKind == "DaemonSet" || ownerKind == "Node"
}

func isCritical(pod *corev1.Pod) bool {
	const systemCritical = 2_000_000_000

	class := pod.Spec.PriorityClassName
	hasCriticalClass := class == "system-cluster-critical" || class == "system-node-critical"
	return hasCriticalClass || lo.FromPtr(pod.Spec.Priority) >= systemCritical
}

// cameBack reports whether the scheduler has put the pod on the node in spite of
// the drain. Evicting it would only bring the next one.
func cameBack(pod *corev1.Pod, node *corev1.Node) bool {
	taint := drainTaintOf(node)
	if taint == nil || taint.TimeAdded == nil {
		return false
	}

	tolerates := func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Background(), taint, false) }
	return taint.TimeAdded.Before(&pod.CreationTimestamp) && slices.ContainsFunc(pod.Spec.Tolerations, tolerates)
}

// isAbandoned reports whether a deleted pod waits for a kubelet that is gone.
func isAbandoned(pod *corev1.Pod, node *corev1.Node, now time.Time) bool {
	isOverdue := pod.DeletionTimestamp != nil && now.Sub(pod.DeletionTimestamp.Time) > time.Minute
	return isOverdue && Readiness(node) != corev1.ConditionTrue
}

// Readiness is the status of the node's Ready condition, or "" if it has none.
func Readiness(node *corev1.Node) corev1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status
		}
	}
	return ""
}

// work is what is left to do before a node is drained.
type work struct {
	// holds name the annotations that keep any pod from being evicted.
	holds []string
	// ordinary pods are evicted first, and critical ones once those are gone.
	ordinary, critical []*corev1.Pod
}

func workOn(node *corev1.Node, pods []*corev1.Pod, now time.Time) (w work) {
	if annotation := NodeHold(node); annotation != "" {
		w.holds = append(w.holds, "the node's annotation "+annotation)
	}

	for _, pod := range pods {
		if isAbandoned(pod, node, now) {
			continue
		}
		if annotation := Hold(pod, now); annotation != "" {
			w.holds = append(w.holds, "pod "+PodName(pod)+" ("+annotation+")")
		}

		switch {
		case BelongsToNode(pod) || cameBack(pod, node):
			continue
		case isCritical(pod):
			w.critical = append(w.critical, pod)
		default:
			w.ordinary = append(w.ordinary, pod)
		}
	}
	return w
}

// lossOf says what an eviction loses for good, or is "".
func lossOf(pod *corev1.Pod) string {
	switch {
	case hasEnded(pod):
		return ""
	case metav1.GetControllerOf(pod) == nil:
		return " (no controller will replace it)"
	case slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil }):
		return " (its emptyDir data is lost)"
	default:
		return ""
	}
}
