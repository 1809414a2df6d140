package userdata

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/unknown"
)

// Scripts can change kubelet's files and its unit after the bootstrap has written them. Render and Inspect both lay those edits
// over what the rest of the user data gives kubelet, and apply kubelet's rules to the result.

// kubeletInput is what kubelet gets from the user data, before any edit.
type kubeletInput struct {
	node            family.Node
	config, flagged kubelet.Set
	taints          []kubelet.Taint
	// taintsAsFlag says that no file can change the taints.
	taintsAsFlag bool
	// derivedDNS is the address that nobody asked for, which an edit may replace without a word.
	derivedDNS string
}

// editedKubelet is what kubelet ends up with in one of the ways in which a boot may go.
type editedKubelet struct {
	effective kubelet.Set
	taints    []kubelet.Taint
	// added are the flags of the edits.
	added kubelet.CommandLine
}

// check applies kubelet's rules. It returns nil if there are no edits.
func (k kubeletInput) check(r *finding.Report, edits []family.Edits) []editedKubelet {
	k.checkCgroupSwitch(r, edits)

	if len(edits) == 0 {
		checkEffective(r, k.node, kubelet.Effective(k.config, k.flagged), k.flagged)
		return nil
	}

	outcomes := edits
	mayNotApply := slices.ContainsFunc(edits, func(e family.Edits) bool { return e.MayNotApply })
	if mayNotApply { // so only what fails without them too is an error
		outcomes = append(slices.Clip(edits), family.Edits{})
	}
	return disk.CheckEach(r, outcomes, k.checkEdited)[:len(edits)]
}

func (k kubeletInput) checkEdited(r *finding.Report, edits family.Edits) editedKubelet {
	k.node.HasUnknownFields = k.node.HasUnknownFields || edits.HasUnknownFields
	if edits.DropsConfig {
		k.config = nil
		if !k.taintsAsFlag {
			k.taints = nil
		}
	}

	added := kubelet.ReadFlags(r, edits.Flags)
	k.node.Kubelet().CheckFlags(r, edits.Flags)
	for _, label := range added.Labels {
		r.Unchecked(label.At, label.Key, label.Value)
		k.node.Kubelet().CheckLabel(r, label)
	}

	flagged := k.flagged.With(added.Settings...)
	effective := kubelet.Effective(edits.Under.Config.Patched(k.config).Patched(edits.Over.Config), flagged)
	k.warnOfLostSettings(r, edits, effective)
	noteHolesInSettings(r, slices.Concat(edits.Under.Config, edits.Over.Config, added.Settings))
	checkEffective(r, k.node, effective, flagged)

	// What the user data has put in a file is no longer sure once that file is changed.
	effective = lo.Map(effective, func(setting *kubelet.Setting, _ int) *kubelet.Setting {
		isStale := edits.ChangesConfig && slices.Contains(k.config, setting) || edits.ChangesFlags && slices.Contains(k.flagged, setting)
		if isStale {
			return setting.KnownAtBoot()
		}
		return setting
	})
	return editedKubelet{effective: effective, taints: k.taintsWith(r, edits, added), added: added}
}

// warnOfLostSettings reports the edits that give way to the rest of the user data, and the other way round.
func (k kubeletInput) warnOfLostSettings(r *finding.Report, edits family.Edits, effective kubelet.Set) {
	unedited := kubelet.Effective(k.config, k.flagged).Without(func(setting *kubelet.Setting) bool {
		return setting.Field == kubelet.ClusterDNS && slices.Equal(setting.Value.Strings(), []string{k.derivedDNS})
	})
	for _, setting := range unedited {
		warnIfReplaced(r, setting, effective)
	}

	ofEdit := r.Within(finding.Context{Hint: func(code finding.Code) string {
		if code == finding.ValueUnchecked {
			return ""
		}
		return "set it once, in kubelet or a NodeConfig: a drop-in wins over config.json and earlier drop-ins, and a flag over all"
	}})
	for _, setting := range slices.Concat(edits.Under.Given, edits.Over.Given) {
		warnIfReplaced(ofEdit, setting, effective)
	}

	// The owner's NodeConfig is not in this user data.
	owner := k.node.Target.Owner()
	if pods := edits.Under.Config.Get(kubelet.MaxPods); owner != "" && pods != nil && pods == effective.Get(kubelet.MaxPods) {
		r.Warnf(pods.At, finding.EditIgnored, "the NodeConfig that %s adds sets maxPods, and wins over this file", owner).
			Hint("set maxPods in kubelet")
	}
}

func warnIfReplaced(r *finding.Report, setting *kubelet.Setting, effective kubelet.Set) {
	winner := effective.Find(setting.Key)
	switch {
	case setting.Value.IsEmpty() || unknown.In(setting.String()):
	case winner == nil:
		if other := effective.First(setting.Field); other != nil && !unknown.In(other.Entry) {
			r.Warnf(setting.At, finding.SettingHidden, "the flag --%s hides this %s", setting.Of.Flag, setting.Key).
				See(other.At, "the flag").
				Hint("set it in one place")
		}
	case !unknown.AtBoot(winner.Value.Text):
		r.Overridden(setting.String(), setting.Given(), winner.Given())
	}
}

// taintsWith knows that kubelet takes one list: that of its last flag, or else of its last file.
func (k kubeletInput) taintsWith(r *finding.Report, edits family.Edits, added kubelet.CommandLine) []kubelet.Taint {
	edited := edits.Over
	flagTaints, hasFlag := lo.Last(added.Taints)
	hasOwnList := len(k.taints) > 0 || k.taintsAsFlag

	switch {
	case hasFlag:
		flag, _, _ := lo.FindLastIndexOf(edits.Flags, func(flag kubelet.Flag) bool { return flag.Name == kubelet.TaintsFlag })
		edited = family.Layer{Taints: flagTaints, TaintsAt: flag.At}
	case edited.Taints == nil && !hasOwnList:
		edited = edits.Under
	case edited.Taints == nil || k.taintsAsFlag:
		for _, taint := range withoutTaints(slices.Concat(edits.Under.Taints, edits.Over.Taints), k.taints) {
			r.Warnf(taint.At, finding.SettingHidden, "the node does not get the taint %s: the list of the user data wins", taint).
				Hint("give all the taints in one list")
		}
		return k.taints
	}

	for _, taint := range edited.Taints {
		r.Unchecked(taint.At, taint.Key, taint.Value, taint.Effect)
		taint.Check(r)
	}
	for _, taint := range withoutTaints(k.taints, edited.Taints) {
		r.Warnf(edited.TaintsAt, finding.SettingHidden, "the node does not get the taint %s: this replaces the whole list", taint).
			See(taint.At, "the taint").
			Hint("give all the taints in one list")
	}
	return edited.Taints
}

// withoutTaints lists the taints that a list is sure to lack.
func withoutTaints(taints, list []kubelet.Taint) []kubelet.Taint {
	return lo.Reject(taints, func(taint kubelet.Taint, _ int) bool {
		return slices.ContainsFunc(list, func(other kubelet.Taint) bool {
			return mayBeSameTaint(other, taint) || unknown.In(other.Key) || unknown.AtBoot(other.Effect+taint.Key)
		})
	})
}
