package userdata

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// A script can write a file into nodeadm's drop-in directory. Such a file wins over all of the user data, and udgen cannot merge it.

// applyDropIns lays those files over kubelet's config and flags, and reports the settings that they replace.
func (m *merger) applyDropIns(config, flagged kubelet.Set) (newConfig, newFlagged kubelet.Set) {
	dropIns := m.declared.Later
	if dropIns == nil {
		return config, flagged
	}

	m.plan.HasUnknownFields = m.plan.HasUnknownFields || dropIns.HasUnknownFields

	dropInFlags := settingsOf(dropIns.Flags)
	earlier := kubelet.Effective(config, flagged)
	for _, setting := range kubelet.Effective(dropIns.Config, dropInFlags) {
		if lost := earlier.Find(setting.Key); lost != nil {
			m.Overridden(setting.String(), lost.Given(), setting.Given())
		}
	}

	m.plan.Kubelet().CheckFlags(m.Report, dropIns.Flags)
	return config.With(dropIns.Config...), flagged.With(dropInFlags...)
}

// checkDropInRegistration checks the labels and taints of those files.
func (m *merger) checkDropInRegistration() {
	dropIns := m.declared.Later
	if dropIns == nil {
		return
	}

	line := kubelet.ReadFlags(m.Report, dropIns.Flags)
	for _, label := range line.Labels {
		m.checkDropInLabel(label)
	}

	// Kubelet takes its taints from the last flag, and only if there is none from its config.
	if taints, hasFlag := lo.Last(line.Taints); hasFlag {
		m.checkDropInTaints(taints)
	} else if dropIns.Taints != nil && !m.plan.TaintsAsFlag {
		m.checkDropInTaints(dropIns.Taints)
	}
}

func (m *merger) checkDropInLabel(label kubelet.Label) {
	m.Unchecked(label.At, label.Key, label.Value)
	if !m.plan.Kubelet().CheckLabel(m.Report, label) {
		return
	}

	if earlier, isSet := m.plannedLabel(label.Key); isSet {
		m.warnOfOverriddenLabel(earlier, label)
	}
}

func (m *merger) checkDropInTaints(taints []kubelet.Taint) {
	for _, taint := range taints {
		m.Unchecked(taint.At, taint.Key, taint.Value, taint.Effect)
		taint.Check(m.Report)
	}

	for _, planned := range m.plan.Taints {
		keepsIt := func(taint kubelet.Taint) bool { return mayBeSameTaint(taint, planned) || text.IsOnlyHoles(taint.Key) }
		if !slices.ContainsFunc(taints, keepsIt) {
			m.Errorf(planned.At, finding.SettingHidden,
				"the node does not get the taint %s: a file in nodeadm's drop-in directory replaces the list", planned).
				Hint("give that file's taints in the group, or in a NodeConfig of the user data")
		}
	}
}
