package userdata

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/karpenter"
)

func byKey(a, b kubelet.Label) int { return strings.Compare(a.Key, b.Key) }

// givenLabels are the labels of the settings that the node sets itself.
func (m *merger) givenLabels() []kubelet.Label {
	var labels []kubelet.Label
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		labels = append(labels, kubelet.Label{Key: key, Value: m.Labels[key], At: diag.Setting("labels", key)})
	}
	if m.Target != Karpenter {
		return labels
	}
	return slices.DeleteFunc(labels, func(label kubelet.Label) bool {
		if !kubelet.IsKubernetesLabel(label.Key) || label.SyntaxError() != nil {
			return false
		}
		m.Notef(label.At, diag.LabelWithheld, "the label %q is left out: Karpenter sets it after the node has registered", label.Key).
			Hint("nothing to do, unless something needs it from the first moment")
		return true
	})
}

// mergeLabels takes the union of the user's data, flags and settings.
func (m *merger) mergeLabels() {
	all := slices.Concat(m.declared.Labels, m.givenLabels())
	slices.SortStableFunc(all, byKey)
	for _, label := range all {
		last := len(m.plan.Labels) - 1
		switch {
		case !m.plan.Kubelet().CheckLabel(&m.Report, label):
		case last < 0 || m.plan.Labels[last].Key != label.Key:
			m.plan.Labels = append(m.plan.Labels, label)
		case m.plan.Labels[last].Value == label.Value:
		case m.Target == Karpenter && kubelet.InDomain(label.Key, karpenter.Domains...):
			// These are Karpenter's to decide, not a second opinion of the user's.
			m.Overridden("the label "+label.Key, diag.Value{Text: m.plan.Labels[last].Value, At: m.plan.Labels[last].At},
				diag.Value{Text: label.Value, At: label.At})
			m.plan.Labels[last] = label
		default:
			m.Errorf(label.At, diag.LabelConflict, "the label %q is both %q and %q", label.Key, label.Value, m.plan.Labels[last].Value).
				See(m.plan.Labels[last].At, "the other value").Hint("remove one of the two")
		}
	}
	if m.SyncTaints || m.Target == EKSFragment || m.plan.Family.PassesThrough() {
		return
	}
	doNotSync := kubelet.Label{Key: karpenter.DoNotSyncLabel, Value: "true"}
	if i, set := slices.BinarySearchFunc(m.plan.Labels, doNotSync, byKey); !set {
		m.plan.Labels = slices.Insert(m.plan.Labels, i, doNotSync)
	}
}

// mergeTaints takes the union in Karpenter's order, with the target's taint last.
func (m *merger) mergeTaints() {
	all := slices.Clone(m.declared.Taints)
	for i, taint := range m.Taints {
		all = append(all, taint.placed(diag.Item("taints", i)))
	}
	for i, taint := range m.StartupTaints {
		all = append(all, taint.placed(diag.Item("startupTaints", i)))
	}
	if m.Target == Karpenter && (m.plan.Family.IsGenerated() || lo.FirstOrEmpty(m.UserData).Template) {
		all = append(all, kubelet.Taint{Key: karpenter.UnregisteredTaint, Effect: string(NoExecute), At: diag.Setting("target")})
	}
	positions := map[[2]string]int{}
	for _, taint := range all {
		if !taint.Check(&m.Report) || !m.allowsTaint(taint) {
			continue
		}
		i, seen := positions[[2]string{taint.Key, taint.Effect}]
		switch {
		case !seen:
			positions[[2]string{taint.Key, taint.Effect}] = len(m.plan.Taints)
			m.plan.Taints = append(m.plan.Taints, taint)
		case m.plan.Taints[i].Value != taint.Value && taint.Key != karpenter.UnregisteredTaint:
			m.Errorf(taint.At, diag.TaintConflict, "the taint %s:%s has both the values %q and %q", taint.Key, taint.Effect, taint.Value,
				m.plan.Taints[i].Value).
				See(m.plan.Taints[i].At, "the other value").Hint("a node takes one value for a key and effect: remove one")
		}
	}
	if i, found := positions[[2]string{karpenter.UnregisteredTaint, string(NoExecute)}]; found {
		last := m.plan.Taints[i]
		m.plan.Taints = append(slices.Delete(m.plan.Taints, i, i+1), last)
	}
}

func (m *merger) allowsTaint(taint kubelet.Taint) bool {
	switch {
	case taint.Key == karpenter.UnregisteredTaint && m.Target != Karpenter:
		m.Errorf(taint.At, diag.TaintReserved, "only Karpenter removes the taint %s, so a %s node would keep it for good", taint.Key,
			m.Target).
			Hint("remove the taint, or use the target karpenter")
		return false
	case taint.Key == karpenter.DisruptedTaint || taint.Key == karpenter.OldDisruptedTaint:
		m.Warnf(taint.At, diag.TaintReserved, "Karpenter sets %s on nodes that it is about to drain", taint.Key).Hint("remove the taint")
	case strings.HasPrefix(taint.Key, "karpenter.sh/do-not-"):
		m.Warnf(taint.At, diag.TaintReserved, "Karpenter does not read %s from a taint", diag.Short(taint.Key)).
			Hint("karpenter.sh/do-not-disrupt is an annotation, which user data cannot set")
	}
	return true
}
