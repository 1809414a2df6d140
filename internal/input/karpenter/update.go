package karpenter

import (
	"cmp"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
)

const makeAnew = "give the pool a new name; deleting the old one then drains all its nodes at once"

// CheckUpdate reports the edits of a pool that the API server refuses, although it would create either version.
func (drift) CheckUpdate(r *finding.Report, before, after *group.Group) {
	old, now := SourceOf(before).pool, SourceOf(after).pool
	if old == nil || now == nil || old.Name() != now.Name() || after.IsRetargeted() {
		return
	}

	checkReplicas(r, old, now)

	for _, key := range []string{"group", "kind"} {
		was, is := classReference(old).Get(key).String(), classReference(now).Get(key)
		areKnown := was != "" && is.String() != "" && !manifest.HasVariable(was+is.String())

		if areKnown && was != is.String() {
			r.Errorf(now.File.At(is), finding.ManifestRefused, "the API server would refuse this change: nodeClassRef.%s cannot change",
				key).
				Hint(makeAnew)
		}
	}
}

func checkReplicas(r *finding.Report, old, now *manifest.Document) {
	oldSpec, spec := asSubmitted(old.Root.Get("spec")), asSubmitted(now.Root.Get("spec"))
	wasStatic, isStatic := oldSpec.Get("replicas") != nil, spec.Get("replicas") != nil

	// A variable may stand for the key, or leave its value empty.
	isKnown := (wasStatic || oldSpec.Lacks("replicas")) && (isStatic || spec.Lacks("replicas")) &&
		!oldSpec.Get("replicas").HasHole() && !spec.Get("replicas").HasHole()
	if !isKnown || wasStatic == isStatic {
		return
	}

	at := now.File.At(cmp.Or(now.Root.Get("spec", "replicas"), now.Root.Get("spec"), now.Root))
	r.Errorf(at, finding.ManifestRefused, "the API server would refuse this change: a NodePool can neither gain nor lose spec.replicas").
		Hint(makeAnew)
}

// OnRemoval is what becomes of the nodes when a group is deleted. It is "" for a class that no pool uses.
func (drift) OnRemoval(g *group.Group) string {
	pool := SourceOf(g).pool
	if pool == nil {
		return ""
	}
	return "deleting the pool " + pool.Name() + " drains all its nodes at once, whatever its disruption budgets"
}

// isRenamed is false if a variable may make the two names equal.
func isRenamed(old, now *manifest.Document) bool {
	return old != nil && now != nil && old.Name() != now.Name() && !manifest.HasVariable(old.Name()+now.Name())
}
