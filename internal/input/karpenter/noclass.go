package karpenter

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
)

// noClass is a pool for which the input has no class, or several.
type noClass struct {
	pool       *manifest.Document
	candidates []*manifest.Document
	skips      []load.Skip
	// unknown has a hole if a variable decides whether the class is in the input.
	unknown string
}

func (n *noClass) report(r *finding.Report, purpose group.Purpose) {
	reference := classReference(n.pool)
	name := reference.Get("name").String()
	at := n.pool.File.At(cmp.Or(reference.Get("name"), reference, n.pool.Root))
	mayBeInInput := n.unknown != "" && len(n.candidates) == 0

	switch {
	case mayBeInInput && purpose == group.Validating:
		r.Unchecked(at, n.unknown)
	case name == "":
		r.Errorf(at, finding.FieldMissing, "the NodePool %s names no class", n.pool.Name()).Hint("set spec.template.spec.nodeClassRef")
	case len(n.candidates) > 1:
		first, second := n.candidates[0].File.Name, n.candidates[1].File.Name
		r.Errorf(at, finding.Ambiguous, "there is an EC2NodeClass %q in both %s and %s", name, first, second).
			Hint("pass only one, or put it in the pool's file or folder")
	default:
		n.reportMissing(r, at, name, purpose)
	}
}

// reportMissing gives an error only if user data is wanted. The pool alone can still be checked and compared.
func (n *noClass) reportMissing(r *finding.Report, at finding.Place, name string, purpose group.Purpose) {
	severity := finding.Warning
	if purpose == group.Rendering {
		severity = finding.Error
	}

	missing := r.Add(severity, at, finding.ClassMissing, "the EC2NodeClass %q is not in the input", name)
	if holder, found := n.likelyHolder(name); found {
		missing.See(holder.File.Whole(), "it may be in this file, which was skipped").Hint("%s", holder.Command)
	} else {
		missing.Hint("add its file with -f")
	}
}

// likelyHolder finds the skipped template that probably defines the class.
func (n *noClass) likelyHolder(name string) (load.Skip, bool) {
	holders := lo.Filter(n.skips, func(skip load.Skip, _ int) bool {
		return skip.File.Template != "" && skip.File.Mentions("karpenter.k8s.aws/v1")
	})

	if named, found := lo.Find(holders, func(skip load.Skip) bool { return skip.File.Mentions("name: " + name) }); found {
		return named, true
	}
	return lo.First(holders)
}
