package userdata

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// warnOfLater reports the settings that a file which a script writes takes the place of.
func (m *merger) warnOfLater(later, earlier kubelet.Set) {
	for _, setting := range later {
		if lost := earlier.Find(setting.Key); lost != nil {
			m.Overridden(setting.String(), lost.Given(), setting.Given())
		}
	}
}

// checkLaterRegistration checks the labels and taints of such a file, which udgen cannot merge.
func (m *merger) checkLaterRegistration() {
	later := m.declared.Later
	if later == nil {
		return
	}
	line := kubelet.ReadFlags(&m.Report, later.Flags)
	for _, label := range line.Labels {
		earlier, set := lo.Find(m.plan.Labels, func(other kubelet.Label) bool { return other.Key == label.Key })
		if m.plan.Kubelet().CheckLabel(&m.Report, label) && set {
			m.Overridden("the label "+label.Key, diag.Value{Text: earlier.Value, At: earlier.At},
				diag.Value{Text: label.Value, At: label.At})
		}
	}
	taints, replaces := lo.Last(line.Taints)
	if !replaces && (later.Taints == nil || m.plan.TaintsAsFlag) {
		return
	}
	if !replaces {
		taints = later.Taints
	}
	for _, taint := range taints {
		taint.Check(&m.Report)
	}
	for _, taint := range m.plan.Taints {
		if !slices.ContainsFunc(taints, func(kept kubelet.Taint) bool { return kept.String() == taint.String() }) {
			m.Errorf(taint.At, diag.SettingHidden,
				"the node does not get the taint %s: a file in nodeadm's drop-in directory replaces the list", taint).
				Hint("give that file's taints in the group, or in a NodeConfig of the user data")
		}
	}
}
