package nodegroup

import (
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/input/terraform"
)

// Requirement limits the values that a label has on a NodePool's nodes.
type Requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

// IsKarpenters reports whether the group comes from a NodePool or an EC2NodeClass.
func (g *Group) IsKarpenters() bool { return karpenter.SourceOf(g.internal()) != nil }

// Requirements are those of the group's NodePool, if it has one.
func (g *Group) Requirements() []Requirement {
	source := karpenter.SourceOf(g.internal())
	if source == nil {
		return nil
	}

	var all []Requirement
	for _, r := range source.Requirements() {
		all = append(all, Requirement(r))
	}
	return all
}

// ClassPlace is where the group's EC2NodeClass starts. The line is 0 if it has none.
func (g *Group) ClassPlace() (file string, line int) {
	source := karpenter.SourceOf(g.internal())
	if source == nil || source.Class() == nil {
		return "", 0
	}

	class := source.Class()
	return class.File.Name, class.File.LineOf(class.Root)
}

// KarpenterFields returns the fields of the group's NodePool template and
// EC2NodeClass spec, flattened and with their defaults, so that two versions can
// be compared as Karpenter does. It is nil for any other group.
func (g *Group) KarpenterFields() map[string]string {
	if source := karpenter.SourceOf(g.internal()); source != nil {
		return source.Fields(g.internal())
	}
	return nil
}

// PoolFields is like [Group.KarpenterFields], for the rest of the NodePool's spec:
// disruption, limits, replicas and weight. None of them drifts a node.
func (g *Group) PoolFields() map[string]string {
	if source := karpenter.SourceOf(g.internal()); source != nil {
		return source.PoolFields()
	}
	return nil
}

// PlannedFields returns the attributes of the group's node group and template in a Terraform
// plan, flattened, with a digest for each that is sensitive. It is nil for any other group.
func (g *Group) PlannedFields() map[string]string {
	if source := terraform.SourceOf(g.internal()); source != nil {
		return source.Fields()
	}
	return nil
}
