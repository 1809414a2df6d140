package terraform

import (
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/judge"
)

// OnUpgrade is what the apply that raises the cluster's version does.
func (apply) OnUpgrade(g *group.Group) change.Effect {
	s := SourceOf(g)
	if s.managed != nil && isBelowAny("version", s.managed.Unchanging) {
		return change.Stays("ignore_changes keeps Terraform from changing the node group's version")
	}

	rollout := judge.Rollout{ClusterVersion: s.stack.versions[s.nodes().ClusterName()]}
	if s.template != nil && isBelowAny("image_id", s.template.Unchanging) {
		rollout.OfNewImage = change.Stays("ignore_changes keeps Terraform from changing the image")
	} else if s.template != nil {
		rollout.OfNewImage = (&comparison{before: s, after: s}).effectOnTemplate(s.template, "image_id")
	}
	return s.OnUpgrade(rollout)
}
