package karpenter

import (
	"slices"
	"strings"

	"github.com/robfig/cron/v3"

	"github.com/udgen/udgen/internal/catalog/instancetype"
	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// CheckInstances reports what the API server accepts, and then makes Karpenter launch other instances than were meant, or none.
func (s *Source) CheckInstances(r *finding.Report, g *group.Group) {
	if s.isAutoMode() {
		s.checkAutoModeRequirements(r)
		s.checkSchedules(r)
		return
	}
	if g.IsRetargeted() || !g.IsInFile("launch", "instanceTypes") {
		s.Plain.CheckInstances(r, g)
		return
	}
	if g.Resource != "" {
		r = r.Within(finding.Context{Hint: hintInPlan})
	}
	if versionOf(g) > karpenterversion.Newest {
		r = r.Within(finding.Context{Severity: valuesMayBeNew})
	}

	if s.class != nil {
		g.CheckImageNames(r, "set amiFamily to the image's family: it alone decides the user data")
		s.checkRootVolume(r, g)
		noteUnpinnedImage(r, g)
	}

	if s.pool != nil {
		s.selection(g).check(r)
		s.checkSchedules(r)
		s.checkCiliumTaint(r, g)
	}
}

// valuesMayBeNew is for a version that may have more values of a label, such as another capacity type.
func valuesMayBeNew(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	if usual == finding.Error && code == finding.RequirementValue {
		return finding.Warning
	}
	return usual
}

// UsableTypes are those of udgen's table that the pool can launch. It is nil without a pool, or if udgen cannot tell.
func (s *Source) UsableTypes(g *group.Group) *instancetype.Set {
	if s.pool == nil || s.isAutoMode() {
		return nil
	}

	chosen := s.selection(g)
	if !chosen.isWhollyKnown() {
		return nil
	}
	return chosen.usableTypes()
}

func (s *selection) usableTypes() *instancetype.Set {
	usable := sift(slices.Concat(s.sieves(), s.sievesOfLimits(isZeroLimit)))

	// With any of these faults Karpenter skips the pool.
	var faults, values finding.Report
	s.checkMinValues(&faults, usable)
	for _, d := range s.demands {
		s.checkDemand(&values, d)
	}

	if !faults.IsEmpty() || values.Failed() {
		return &instancetype.Set{}
	}
	return usable
}

// checkRootVolume is for Bottlerocket, whose root volume holds only the system.
func (s *Source) checkRootVolume(r *finding.Report, g *group.Group) {
	disks := family.Of(g.Config.Family).Disks
	if len(disks) < 2 {
		return
	}

	system, data := disks[0].Device, disks[1].Device
	for _, mapping := range s.class.Root.Get("spec", "blockDeviceMappings").Items() {
		if isRootVolume(mapping) && mapping.Get("deviceName").String() == system {
			r.Warnf(s.class.File.At(mapping.Get("rootVolume")), finding.RootVolume,
				"with rootVolume, Karpenter takes the size of %s for the node's ephemeral storage, but pods use %s", system, data).
				Hint("remove rootVolume, or move it to %s", data)
		}
	}
}

func noteUnpinnedImage(r *finding.Report, g *group.Group) {
	if !g.HasAlias() {
		return
	}

	alias, err := launchspec.ParseAlias(g.Launch.AMI[0].Alias)
	if err == nil && alias.Version == launchspec.Latest && !family.Of(alias.Family).OnlyLatest {
		r.Notef(g.PlaceOf("launch", "ami", "0", "alias"), finding.ImageUnpinned,
			"with @latest, Karpenter drifts and replaces every node at each new release of the image").
			Hint("pin a release, so that this happens only with a change of yours")
	}
}

// checkSchedules uses Karpenter's own parser. The CRD takes any five words.
func (s *Source) checkSchedules(r *finding.Report) {
	for _, budget := range asSubmitted(s.pool.Root.Get("spec", "disruption", "budgets")).Items() {
		schedule := budget.Get("schedule")
		if schedule == nil || schedule.HasHole() || r.HasAt(s.pool.File.At(schedule)) {
			continue
		}

		if _, err := cron.ParseStandard("TZ=UTC " + schedule.Text); err != nil {
			r.Errorf(s.pool.File.At(schedule), finding.BudgetInvalid,
				"Karpenter cannot parse the schedule %q (%v), so it stops all consolidation and drift in this pool", schedule.Text, err).
				Hint("write minute, hour, day, month and weekday; weekdays run from 0 (SUN) to 6 (SAT), so a weekend is SAT,SUN")
		}
	}
}

func (s *Source) checkCiliumTaint(r *finding.Report, g *group.Group) {
	const taint = wellknown.CiliumTaint

	mayBeIt := func(t userdata.Taint) bool { return strings.Contains(t.Key, "cilium") || text.HasHole(t.Key) }
	spec := s.pool.Root.Get("spec", "template", "spec")
	mayHaveIt := slices.ContainsFunc(slices.Concat(g.Config.StartupTaints, g.Config.Taints), mayBeIt) ||
		isOpen(asSubmitted(spec)) || isOpen(asSubmitted(spec.Get("startupTaints")))
	if mayHaveIt || family.Of(g.Config.Family).OS == "windows" {
		return
	}

	if release, isInstalled := g.Cilium(); isInstalled {
		r.Warnf(s.pool.File.At(spec.Closest([]string{"startupTaints"})), finding.StartupTaint,
			"Cilium puts the taint %s on a new node, and the pool does not expect it, so Karpenter may launch more nodes meanwhile", taint).
			See(release, "this installs Cilium").
			Hint(`add {key: %s, value: "true", effect: NoExecute} to startupTaints`, taint)
	}
}
