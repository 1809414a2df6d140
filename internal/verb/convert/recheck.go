package convert

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// check compares the edited input with the original, so that a wrong edit is never written.
func (rw *rewriter) check(edited nodegroup.Input) {
	if len(edited.Groups) != len(rw.input.Groups) || edited.Findings.Err() != nil {
		rw.owners[0].refuse("udgen cannot edit files that are laid out like these")
		return
	}

	ownerOf := map[int]*owner{}
	for _, o := range rw.owners {
		for _, i := range o.groups {
			ownerOf[i] = o
		}
	}

	for i := range rw.input.Groups {
		before := inspect.WithoutAutoMaxPods(rw.input.Groups[i])
		after := inspect.WithoutAutoMaxPods(edited.Groups[i])

		if o := ownerOf[i]; o != nil {
			o.checkGroup(before, after, rw.to)
		} else if differ(before, after) {
			rw.owners[0].refuse("the edit would also change " + before.Name + ", through a YAML anchor")
		}
	}
}

func differ(before, after *nodegroup.Group) bool {
	comparison, _ := diff.Groups(before, after)
	return len(comparison.Changes)+len(comparison.Scripts) > 0
}

func (o *owner) checkGroup(before, after *nodegroup.Group, to *family.Family) {
	if o.hasFailed() {
		return
	}
	if family.Of(after.Config.Family) != to {
		o.refuse("udgen cannot find where " + before.Name + " gets its family")
		return
	}

	o.checkFindings(before, after)
	if !o.hasFailed() {
		o.checkNodes(before, after)
	}
}

// checkFindings refuses an edit that causes an error or a loss, and passes on the other warnings that it causes.
func (o *owner) checkFindings(before, after *nodegroup.Group) {
	earlier := tally{}
	for _, f := range before.Validate() {
		// With nodeadm KUBELET_EXTRA_ARGS is never read, and without it may be. These are two faults with one code.
		changesMeaning := f.Code == finding.KubeletDropIn && hasNodeadm(before) != hasNodeadm(after)
		if !changesMeaning {
			earlier[faultOf(f)]++
		}
	}

	for _, f := range after.Validate() {
		switch {
		case f.Severity == userdata.Note || earlier.take(faultOf(f)):
		case f.Severity == userdata.Error || isLoss(f):
			o.findings = append(o.findings, refusalFor(f)...)
		default:
			o.findings = append(o.findings, f)
		}
	}
}

func hasNodeadm(g *nodegroup.Group) bool {
	return family.Of(cmp.Or(g.Config.ImageFamily, g.Config.Family)).HasNodeadm
}

// refusalFor is at the places of its cause, and has the same remedy.
func refusalFor(cause userdata.Finding) userdata.Findings {
	var r finding.Report
	refusal := r.Errorf(placeOf(cause), finding.ConvertNotPortable, "not portable: %s", withVariablesAllowed(cause.Message))
	for _, other := range cause.Related {
		refusal.See(placeOfRelated(other), other.Message)
	}
	refusal.Hint("%s", cause.Hint)

	return present.Findings(&r)
}

// checkNodes refuses an edit that takes a setting from the nodes, or changes one.
func (o *owner) checkNodes(before, after *nodegroup.Group) {
	comparison, _ := diff.Groups(before, after)
	for _, change := range comparison.Changes {
		isOfNode := slices.Contains([]string{"label", "taint", "kubelet", "kubelet flag"}, change.Kind) || change.Name == "instanceStore"
		if !isOfNode || change.Old == nil {
			continue
		}

		if change.New == nil {
			o.refuse(fmt.Sprintf("the nodes of %s would lose the %s %s", before.Name, change.Kind, change.Name))
		} else {
			o.refuse(fmt.Sprintf("the edit would also change the %s %s, perhaps through a YAML anchor", change.Kind, change.Name))
		}
	}
}

func (o *owner) refuse(why string) {
	o.findings = append(o.findings, refusalAt(o.location, why, byHand)...)
}

func refusalAt(at location, why, hint string) userdata.Findings {
	var r finding.Report
	r.Errorf(at.place(), finding.ConvertNotPortable, "not portable: %s", withVariablesAllowed(why)).Hint("%s", hint)
	return present.Findings(&r)
}
