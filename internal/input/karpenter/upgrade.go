package karpenter

import (
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
)

// OnUpgrade needs no apply for an alias, which Karpenter resolves by the API server's version.
func (drift) OnUpgrade(g *group.Group) change.Effect {
	switch {
	case SourceOf(g).isAutoMode():
		return change.Replaces("Auto Mode replaces them once the control plane is upgraded")
	case len(g.Launch.AMI) == 0:
		return change.MayReplace("the pool's class, which picks the image, is not in the input")
	case g.HasAlias():
		return change.Replaces("Karpenter drifts them to the alias's new image as soon as the control plane is upgraded")
	default:
		return g.ImageOnUpgrade(change.Replaces("Karpenter drifts them"))
	}
}
