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
	wasStatic, isOldKnown := hasReplicas(old)
	isStatic, isNewKnown := hasReplicas(now)
	if !isOldKnown || !isNewKnown || wasStatic == isStatic {
		return
	}

	at := now.File.At(cmp.Or(now.Root.Get("spec", "replicas"), now.Root.Get("spec"), now.Root))
	r.Errorf(at, finding.ManifestRefused, "the API server would refuse this change: a NodePool can neither gain nor lose spec.replicas").
		Hint(makeAnew)
}

// hasReplicas is not known if a variable may stand for the key, or leave its value empty.
func hasReplicas(pool *manifest.Document) (has, isKnown bool) {
	spec := asSubmitted(pool.Root.Get("spec"))
	if replicas := spec.Get("replicas"); replicas != nil {
		return true, !replicas.HasHole()
	}
	return false, spec.Lacks("replicas")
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
