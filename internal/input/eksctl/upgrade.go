package eksctl

import (
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
)

// OnUpgrade replaces nothing by itself, as eksctl upgrade cluster leaves node groups alone.
func (rollout) OnUpgrade(g *group.Group) change.Effect {
	if sourceOf(g).list == managedList {
		return change.MayReplace("eksctl upgrade nodegroup replaces them if you pass it the new version")
	}
	return change.Stays("eksctl does not upgrade a self-managed group: create one with a new name, and delete this one")
}
