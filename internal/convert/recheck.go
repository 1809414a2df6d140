package convert

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/diff"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// losses are the warnings that say that something no longer has its effect.
var losses = []diag.Code{diag.AL2Path, diag.KubeletDropIn, diag.KarpenterLoses, diag.FamilyUnsupported, diag.PartIgnored}

// check compares the edited input with the original, so that a wrong edit is never written.
func (rw *rewriter) check(after nodegroup.Input) {
	if len(after.Groups) != len(rw.input.Groups) || after.Findings.Err() != nil {
		rw.owners[0].refuse("udgen cannot edit files that are laid out like these")
		return
	}
	ownerOf := map[int]*owner{}
	for _, o := range rw.owners {
		for _, i := range o.groups {
			ownerOf[i] = o
		}
	}
	for i, before := range rw.input.Groups {
		before, now := inspect.WithoutAutoMaxPods(before), inspect.WithoutAutoMaxPods(after.Groups[i])
		comparison, _ := diff.Groups(before, now)
		switch o := ownerOf[i]; {
		case o == nil && len(comparison.Changes)+len(comparison.Scripts) > 0:
			rw.owners[0].refuse("the edit would also change " + before.Name + ", through an anchor")
		case o == nil || o.hasFailed():
		case family.Of(now.Config.Family) != rw.to:
			o.refuse("udgen cannot find where " + before.Name + " gets its family")
		default:
			o.checkGroup(before, now, comparison)
		}
	}
}

func (o *owner) checkGroup(before, after *nodegroup.Group, comparison diff.Comparison) {
	earlier := lo.Keyify(lo.Map(before.Validate(), func(f userdata.Finding, _ int) string { return f.Message }))
	for _, f := range after.Validate() {
		if f.Severity == userdata.Note || lo.HasKey(earlier, f.Message) {
			continue
		}
		if f.Severity == userdata.Error || slices.Contains(losses, f.Code) {
			f.Severity, f.Code, f.Message = userdata.Error, diag.ConvertNotPortable, "not portable: "+f.Message
		}
		o.findings = append(o.findings, f)
	}
	if o.hasFailed() {
		return
	}
	for _, change := range comparison.Changes {
		isOfNode := slices.Contains([]string{"label", "taint", "kubelet", "kubelet flag"}, change.Kind) || change.Name == "instanceStore"
		switch {
		case !isOfNode || change.Old == nil:
		case change.New == nil:
			o.refuse(fmt.Sprintf("the nodes of %s would lose the %s %s", before.Name, change.Kind, change.Name))
		default:
			o.refuse(fmt.Sprintf("the edit would also change the %s %s, perhaps through an anchor", change.Kind, change.Name))
		}
	}
}

func (o *owner) refuse(why string) {
	o.findings = append(o.findings, userdata.Finding{
		Severity: userdata.Error, Code: diag.ConvertNotPortable, File: o.file, Line: o.line, Message: "not portable: " + why, Hint: byHand,
	})
}
