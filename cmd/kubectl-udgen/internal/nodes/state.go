package nodes

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/udgen/udgen/cmd/kubectl-udgen/internal/drain"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/tolerations"
	"github.com/udgen/udgen/userdata"
)

// Row is a node with what udgen knows of it.
type Row struct {
	*corev1.Node
	// Awaited are the keys of the startup taints that are still there.
	Awaited []string
	// Blocking is what would hold up a drain.
	Blocking []string
	// Differences are from the group, if there is one.
	Differences []string
	// Gone says that a watched node has left the list.
	Gone bool
	// Drifted says that Karpenter will replace it.
	Drifted bool
}

// Rows describes the nodes in the order of their names. group may be nil.
func (s *Snapshot) Rows(group *tolerations.Registration, now time.Time) []Row {
	rows := make([]Row, len(s.nodes))
	for i, node := range s.nodes {
		rows[i] = Row{Node: node, Awaited: s.awaited(node, group), Blocking: s.blocking(node, now), Drifted: s.claimOf(node).isDrifted()}
		if group != nil {
			rows[i].Differences = differences(node, group)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return strings.Compare(a.Name, b.Name) })
	return rows
}

func taintOf(t corev1.Taint) userdata.Taint {
	return userdata.Taint{Key: t.Key, Value: t.Value, Effect: userdata.Effect(t.Effect)}
}

func (s *Snapshot) awaited(node *corev1.Node, group *tolerations.Registration) (keys []string) {
	claim := s.claimOf(node)
	isStartup := func(taint corev1.Taint) bool {
		switch {
		case group != nil:
			return slices.ContainsFunc(group.Startup, func(t userdata.Taint) bool {
				return t.Key == taint.Key && string(t.Effect) == string(taint.Effect)
			})
		case claim != nil:
			return slices.ContainsFunc(claim.Spec.StartupTaints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) })
		}
		return slices.ContainsFunc(karpenter.Agents, func(agent karpenter.Agent) bool { return agent.Taint == taint.Key })
	}
	for _, taint := range node.Spec.Taints {
		if isStartup(taint) && !slices.Contains(keys, taint.Key) {
			keys = append(keys, taint.Key)
		}
	}
	return keys
}

func (s *Snapshot) blocking(node *corev1.Node, now time.Time) (names []string) {
	for _, pod := range s.pods[node.Name] {
		covers := func(budget labels.Selector) bool { return budget.Matches(labels.Set(pod.Labels)) }
		// The Eviction API asks no budget about a pod that is pending or already ending.
		budgeted := pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && !drain.BelongsToNode(pod)
		if drain.Hold(pod, now) != "" {
			names = append(names, drain.PodName(pod))
		} else if budgeted && slices.ContainsFunc(s.budgets[pod.Namespace], covers) {
			names = append(names, drain.PodName(pod)+"(budget)")
		}
	}
	slices.Sort(names)
	if drain.NodeHold(node) != "" {
		names = append(names, "<node:do-not-disrupt>")
	}
	if slices.Contains(s.Forbidden, kindPods) {
		names = append(names, "<unknown>")
	}
	return names
}

var disruptionTaints = []string{karpenter.DisruptedTaint, karpenter.OldDisruptedTaint, "ToBeDeletedByClusterAutoscaler", drain.Taint}

// States is kubectl's STATUS with the states that it hides. It holds no space,
// so that the table can still be cut into fields.
func (r Row) States(now time.Time) string {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(r.Spec.Taints, func(t corev1.Taint) bool { return slices.Contains(keys, t.Key) })
	}
	states := []string{
		cmp.Or(map[corev1.ConditionStatus]string{corev1.ConditionTrue: "Ready", "": "Unknown"}[drain.Readiness(r.Node)], "NotReady"),
	}
	for _, state := range []struct {
		name    string
		applies bool
	}{
		{"SchedulingDisabled", r.Spec.Unschedulable},
		{"Unregistered", has(karpenter.UnregisteredTaint)},
		{"Starting(" + strings.Join(r.Awaited, "+") + ";" + r.age(now) + ")", len(r.Awaited) > 0},
		{"Drifted", r.Drifted},
		{"Disrupting", has(disruptionTaints...)},
		{"Terminating", r.DeletionTimestamp != nil},
		{"Gone", r.Gone},
	} {
		if state.applies {
			states = append(states, state.name)
		}
	}
	return strings.Join(states, ",")
}

func (r Row) age(now time.Time) string {
	return duration.HumanDuration(max(now.Sub(r.CreationTimestamp.Time), 0))
}

// isTransient reports whether a taint is one that controllers set and remove.
func isTransient(key string) bool {
	return kubelet.InDomain(key, "node.kubernetes.io", "node.cloudprovider.kubernetes.io") || slices.Contains(disruptionTaints, key) ||
		key == karpenter.UnregisteredTaint || key == "DeletionCandidateOfClusterAutoscaler"
}

// differences reads as a diff from the group to the node.
func differences(node *corev1.Node, group *tolerations.Registration) (all []string) {
	for _, key := range slices.Sorted(maps.Keys(group.Labels)) {
		switch value, set := node.Labels[key]; {
		case key == karpenter.DoNotSyncLabel: // it matters only while the node registers
		case !set:
			all = append(all, "lacks label "+key+"="+group.Labels[key])
		case value != group.Labels[key]:
			all = append(all, "has label "+key+"="+value+", not "+group.Labels[key])
		}
	}
	var taints []userdata.Taint
	for _, taint := range node.Spec.Taints {
		taints = append(taints, taintOf(taint))
	}
	for _, taint := range group.Taints {
		if !slices.Contains(taints, taint) {
			all = append(all, "lacks taint "+taint.String())
		}
	}
	for _, taint := range taints {
		if !slices.Contains(group.Taints, taint) && !slices.Contains(group.Startup, taint) && !isTransient(taint.Key) {
			all = append(all, "has extra taint "+taint.String())
		}
	}
	return all
}
