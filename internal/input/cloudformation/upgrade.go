package cloudformation

import (
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/judge"
)

// OnUpgrade is what the update that raises the cluster's version does.
func (update) OnUpgrade(g *group.Group) change.Effect {
	s, _ := g.Source().(*Source)

	rollout := judge.Rollout{ClusterVersion: s.versions[s.nodes().ClusterName()]}
	if s.template != nil {
		rollout.OfNewImage = (&comparison{before: s, after: s}).effectOfEdit(anotherVersion)
	}
	return s.OnUpgrade(rollout)
}
