package karpenter

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/group"
)

// Admission is what the API server and Karpenter would make of a NodePool or an EC2NodeClass.
type Admission struct {
	// Version and Installed must be set before anything is admitted, if they are known.
	Version   karpenterversion.Version
	Installed group.Karpenter

	objections []*objection
	// holes have kept one of the rules from being checked.
	holes []finding.Value
}

// Admit adds a manifest, which starts at a place. Every covered release judges it, so that a finding can name one that accepts it.
func (a *Admission) Admit(at finding.Place, root *tree.Node) {
	submitted := submissionOf(root)
	deciding := releasesFor(a.Version)

	byNode := map[*tree.Node]*objection{}
	for _, judge := range lo.Union(coveredReleases(), deciding) {
		said := judge.verdictOn(at, submitted)
		if slices.Contains(deciding, judge) {
			a.holes = append(a.holes, said.holes...)
		}

		for _, v := range said.violations {
			if byNode[v.node] == nil {
				byNode[v.node] = newObjection(a, at, v.node)
				a.objections = append(a.objections, byNode[v.node])
			}
			byNode[v.node].add(judge, v)
		}
	}
}

// Report reports all of it, except a lesser fault at a position that has a finding already.
func (a *Admission) Report(r *finding.Report, notesHoles bool) {
	sure, doubtful := lo.FilterReject(a.objections, func(o *objection, _ int) bool { return o.isSure() })
	for _, o := range sure {
		o.reportAsSure(r, finding.Error)
	}
	for _, o := range doubtful {
		o.reportAsDoubtful(r)
	}

	for _, hole := range a.holes {
		if notesHoles && !r.HasAt(hole.At) {
			r.Unchecked(hole.At, hole.Text)
		}
	}
}

// warnOfRefusals is for a command that writes user data, which it can do for a manifest that is never applied.
func (a *Admission) warnOfRefusals(r *finding.Report) {
	for _, o := range a.objections {
		if o.isSure() && o.isRefusal() {
			o.reportAsSure(r, finding.Warning)
		}
	}
}

// refusesAt reports whether no node will ever get the value at a place.
func (a *Admission) refusesAt(at finding.Place) bool {
	return slices.ContainsFunc(a.objections, func(o *objection) bool { return o.covers(at) && o.isSure() })
}

// mayBeNewAt reports whether the value at a place may be right in a version after those that udgen's other tables describe.
func (a *Admission) mayBeNewAt(at finding.Place) bool {
	return slices.ContainsFunc(a.objections, func(o *objection) bool { return o.at.IsSamePosition(at) && o.mayBeNew() })
}
