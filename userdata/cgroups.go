package userdata

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
)

const (
	failCgroupV1     = "failCgroupV1"
	failCgroupV1Flag = "fail-cgroupv1"

	// failCgroupV1From is the first minor version of Kubernetes that has the field.
	failCgroupV1From = 31
)

// cgroupVerdict is what kubelet does on cgroup v1.
type cgroupVerdict int

const (
	// noExitKnown is for a kubelet that starts, and for one whose failCgroupV1 cannot be read.
	noExitKnown cgroupVerdict = iota
	exitsByDefault
	exitsAsSet
)

// checkCgroupSwitch reports user data that puts the node on cgroup v1, where its kubelet exits.
func (k kubeletInput) checkCgroupSwitch(r *finding.Report, outcomes []family.Edits) {
	change := k.node.CgroupSwitch
	if change == nil {
		return
	}
	if len(outcomes) == 0 {
		outcomes = []family.Edits{{}}
	}

	verdicts := lo.Map(outcomes, func(edits family.Edits, _ int) cgroupVerdict { return k.verdictOnCgroupV1(edits) })
	worst := slices.Max(verdicts)
	if worst == noExitKnown {
		return
	}

	exits := fmt.Sprintf("from Kubernetes 1.%d kubelet exits there unless %s is false", kubelet.RefusesCgroupV1From, failCgroupV1)
	if worst == exitsAsSet {
		exits = "kubelet exits there, as " + failCgroupV1 + " is true"
	}

	// Only nodeadm is known not to set the field itself.
	isKubeletKnown := k.node.Family.HasNodeadm && k.node.Minor != 0 && !slices.ContainsFunc(outcomes, k.mayHideFields)
	severity, when := finding.Warning, "from its next boot"
	if change.IsSure && isKubeletKnown && !slices.Contains(verdicts, noExitKnown) {
		severity, when = finding.Error, "once the user data has rebooted it"
	}

	r.Add(severity, change.At, finding.KubeletInvalid, "%s puts the node on cgroup v1 %s, and %s", change.Argument, when, exits).
		See(change.Reboot, "the reboot").
		Hint("remove the argument to stay on cgroup v2, or set the kubelet field %s: false", failCgroupV1)
}

// verdictOnCgroupV1 goes by kubelet's configuration after a reboot, as only then is the node on cgroup v1.
func (k kubeletInput) verdictOnCgroupV1(edits family.Edits) cgroupVerdict {
	isLost := func(setting *kubelet.Setting) bool { return slices.Contains(edits.LostAtReboot, setting) }
	config := edits.Under.Config.Without(isLost).Patched(k.config).Patched(edits.Over.Config.Without(isLost))
	given := kubelet.Effective(config, k.flagged.With(settingsOf(edits.Flags)...)).Get(failCgroupV1)

	isAtLeast := func(minor int) bool { return k.node.Minor == 0 || k.node.Minor >= minor }
	switch {
	case given != nil && !given.Value.IsEmpty():
		hasOwnError := k.node.Kubelet().CgroupV1
		if given.Value.Text == "true" && isAtLeast(failCgroupV1From) && !hasOwnError {
			return exitsAsSet
		}
		return noExitKnown
	case !isAtLeast(kubelet.RefusesCgroupV1From), k.maySetFieldUnseen(edits):
		return noExitKnown
	default:
		return exitsByDefault
	}
}

// maySetFieldUnseen reports whether the user data names failCgroupV1 in something that udgen does not follow, such as sed or snap.
func (k kubeletInput) maySetFieldUnseen(edits family.Edits) bool {
	node := k.node.Kubelet()
	isNamed := node.Mentions(failCgroupV1)+node.Mentions(failCgroupV1Flag) > 0
	return isNamed && (!k.node.Family.HasNodeadm || k.mayHideFields(edits))
}

// mayHideFields reports whether kubelet may get fields that udgen cannot name.
func (k kubeletInput) mayHideFields(edits family.Edits) bool {
	return k.node.HasUnknownFields || edits.HasUnknownFields ||
		slices.ContainsFunc(slices.Concat(k.config, k.flagged), hasUnknownName) || slices.ContainsFunc(edits.Flags, isUnknownFlag)
}
