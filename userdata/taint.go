package userdata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/text"
)

// Effect is what a taint does to pods that do not tolerate it. EKS's spellings,
// such as NO_SCHEDULE, are accepted too.
type Effect string

// The effects.
const (
	NoSchedule       Effect = "NoSchedule"
	PreferNoSchedule Effect = "PreferNoSchedule"
	NoExecute        Effect = "NoExecute"
)

// Taint is a node taint. Its key and effect identify it.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect Effect `json:"effect"`
}

// ParseTaint reads kubectl's form, key=value:Effect or key:Effect.
func ParseTaint(s string) (Taint, error) {
	taint := kubelet.CutTaint(s)
	taint.Effect = normalEffect(Effect(taint.Effect))
	if !strings.Contains(s, ":") { // a hole may end in the effect
		taint.Effect = fromLastHole(s)
	}

	if err := taint.SyntaxError(); err != nil {
		return Taint{}, fmt.Errorf("invalid taint %q: %w", finding.Short(s), err)
	}
	return publicTaint(taint), nil
}

// String is the form that ParseTaint reads.
func (t Taint) String() string { return t.placed(finding.Place{}).String() }

// placed is the taint as kubelet's rules take it.
func (t Taint) placed(at finding.Place) kubelet.Taint {
	taint := kubelet.Taint{Key: t.Key, Value: t.Value, Effect: normalEffect(t.Effect), At: at}

	isOneHole := t.Value == "" && t.Effect == "" && text.IsOnlyHoles(t.Key)
	if isOneHole {
		taint.Effect = t.Key
	}
	return taint
}

func publicTaint(t kubelet.Taint) Taint {
	return Taint{Key: t.Key, Value: t.Value, Effect: Effect(t.Effect)}
}

// normalEffect turns EKS's spelling into Kubernetes's.
func normalEffect(effect Effect) string {
	switch effect {
	case "NO_SCHEDULE":
		return string(NoSchedule)
	case "PREFER_NO_SCHEDULE":
		return string(PreferNoSchedule)
	case "NO_EXECUTE":
		return string(NoExecute)
	default:
		return string(effect)
	}
}

// taintID is what a node can have only one taint for.
type taintID struct{ key, effect string }

func idOf(taint kubelet.Taint) taintID { return taintID{key: taint.Key, effect: taint.Effect} }

// mayBeSameTaint reports whether two taints differ only where one has a hole.
func mayBeSameTaint(a, b kubelet.Taint) bool {
	mayHaveSameValue := mayEqual(a.Value, b.Value) || hasHole(a.Key, b.Key) // a hole in a key may end in the value
	return mayEqual(a.Key, b.Key) && mayHaveSameValue && mayEqual(a.Effect, b.Effect)
}

// unregisteredTaint keeps pods off a node until Karpenter has given it its labels and taints.
func unregisteredTaint(at finding.Place) kubelet.Taint {
	return kubelet.Taint{Key: wellknown.UnregisteredTaint, Effect: string(NoExecute), At: at}
}

// mergeTaints takes the union in Karpenter's order, with the target's taint last.
func (m *merger) mergeTaints() {
	positions := map[taintID]int{}
	for _, taint := range m.allTaints() {
		if !taint.Check(m.Report) || !m.checkReservedTaint(taint) {
			continue
		}

		if i, isRepeated := positions[idOf(taint)]; isRepeated {
			m.checkRepeatedTaint(m.plan.Taints[i], taint)
			continue
		}
		positions[idOf(taint)] = len(m.plan.Taints)
		m.plan.Taints = append(m.plan.Taints, taint)
	}

	if i, isThere := positions[idOf(unregisteredTaint(atTarget))]; isThere {
		last := m.plan.Taints[i]
		m.plan.Taints = append(slices.Delete(m.plan.Taints, i, i+1), last)
	}
}

func (m *merger) allTaints() []kubelet.Taint {
	all := slices.Clone(m.declared.Taints)
	for i, taint := range m.Taints {
		all = append(all, taint.placed(finding.Item("taints", i)))
	}
	for i, taint := range m.StartupTaints {
		all = append(all, taint.placed(finding.Item("startupTaints", i)))
	}

	writesTaints := m.plan.Family.IsGenerated() || lo.FirstOrEmpty(m.UserData).Template
	if m.Target == Karpenter && writesTaints {
		all = append(all, unregisteredTaint(atTarget))
	}
	return all
}

func (m *merger) checkRepeatedTaint(earlier, later kubelet.Taint) {
	if hasHole(earlier.Value, later.Value) {
		m.requireKnown(later.At, later.Value)
		return
	}

	if earlier.Value != later.Value && later.Key != wellknown.UnregisteredTaint {
		m.Errorf(later.At, finding.TaintConflict, "the taint %s:%s has both the values %q and %q",
			later.Key, later.Effect, later.Value, earlier.Value).
			See(earlier.At, "the other value").
			Hint("a node takes one value for a key and effect: remove one")
	}
}

// checkReservedTaint reports a taint whose key is Karpenter's. It returns false if the node must not get it.
func (m *merger) checkReservedTaint(taint kubelet.Taint) bool {
	switch {
	case taint.Key == wellknown.UnregisteredTaint && m.Target != Karpenter:
		m.Errorf(taint.At, finding.TaintReserved, "only Karpenter removes the taint %s, so %s nodes would keep it for good",
			taint.Key, m.Target).
			Hint("remove the taint, or use the target karpenter")
		return false
	case taint.Key == wellknown.DisruptedTaint || taint.Key == wellknown.OldDisruptedTaint:
		m.Warnf(taint.At, finding.TaintReserved, "Karpenter sets %s on nodes that it is about to drain", taint.Key).Hint("remove the taint")
	case strings.HasPrefix(taint.Key, "karpenter.sh/do-not-"):
		m.Warnf(taint.At, finding.TaintReserved, "Karpenter does not read %s from a taint", finding.Short(taint.Key)).
			Hint("karpenter.sh/do-not-disrupt is an annotation, which user data cannot set")
	}
	return true
}
