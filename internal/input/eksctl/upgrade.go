package eksctl

import (
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
)

// OnUpgrade replaces nothing by itself, as eksctl upgrade cluster leaves node groups alone.
func (rollout) OnUpgrade(g *group.Group) change.Effect {
	const remedy = ": create one with a new name, and delete this one"

	switch s := sourceOf(g); {
	case s.list != managedList:
		return change.Stays("eksctl does not upgrade a self-managed group" + remedy)
	case s.item.Get("ami") != nil:
		return change.Stays("EKS does not upgrade a group with an image of its own" + remedy)
	default:
		return change.MayReplace("eksctl upgrade nodegroup replaces them if you pass it the new version")
	}
}
