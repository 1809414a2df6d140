package drain

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
)

// The annotations with which a pod or node asks to be left in peace.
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
	value := pod.Annotations[doNotDisrupt]
	// A duration protects the pod for that long after its start.
	period, err := time.ParseDuration(value)
	young := err == nil && period > 0 && (pod.Status.StartTime == nil || now.Before(pod.Status.StartTime.Add(period)))
	switch {
	case hasEnded(pod):
	case pod.Annotations[doNotEvict] == "true":
		return doNotEvict
	case value == "true" || young:
		return doNotDisrupt
	}
	return ""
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
	owner := metav1.GetControllerOf(pod)
	return isMirror || (owner != nil && (owner.Kind == "DaemonSet" || owner.Kind == "Node"))
}

func isCritical(pod *corev1.Pod) bool {
	const systemCritical = 2_000_000_000
	class := pod.Spec.PriorityClassName
	return class == "system-cluster-critical" || class == "system-node-critical" ||
		(pod.Spec.Priority != nil && *pod.Spec.Priority >= systemCritical)
}

// cameBack reports whether the scheduler has put the pod on the node in spite of
// the drain. Evicting it would only bring the next one.
func cameBack(pod *corev1.Pod, node *corev1.Node) bool {
	mark := markOf(node)
	return mark != nil && mark.TimeAdded != nil && mark.TimeAdded.Before(&pod.CreationTimestamp) &&
		slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return t.ToleratesTaint(klog.Background(), mark, false)
		})
}

// isAbandoned reports whether a deleted pod waits for a kubelet that is gone.
func isAbandoned(pod *corev1.Pod, node *corev1.Node, now time.Time) bool {
	return pod.DeletionTimestamp != nil && now.Sub(pod.DeletionTimestamp.Time) > time.Minute && Readiness(node) != corev1.ConditionTrue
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

// work is what stands between a node and the end of its drain.
type work struct {
	holds              []string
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
	case metav1.GetControllerOf(pod) == nil:
		return " (no controller will replace it)"
	case slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil }):
		return " (its emptyDir data is lost)"
	}
	return ""
}
