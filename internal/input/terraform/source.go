package terraform

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/judge"
	"github.com/udgen/udgen/internal/input/terraform/eksmodule"
	"github.com/udgen/udgen/internal/input/terraform/plan"
)

// Source is the resources that make some nodes.
type Source struct {
	judge.Base
	// managed is nil for self-managed nodes, and template for a group that has none, or whose own is not in the input.
	managed, template *resource
	scaling           []*resource
	// module is nil unless terraform-aws-modules/eks makes the resources.
	module    *eksmodule.Group
	stack     *stack
	isPlanned bool
	// imageName is how a data source looks up the template's image, or nil. imageOwner is in which account, or "".
	imageName  *attribute.Value
	imageOwner string
}

// SourceOf is nil for a group that is not made of such resources.
func SourceOf(g *group.Group) *Source {
	source, _ := g.Source().(*Source)
	return source
}

// first is the resource that the group is named after.
func (s *Source) first() *resource { return cmp.Or(s.managed, s.template) }

func (s *Source) start() (name string, at finding.Place) {
	if s.module != nil {
		return s.module.Name, s.module.At
	}
	return s.first().Address, s.first().At
}

func (s *Source) nodes() judge.Nodes {
	var nodes judge.Nodes
	if s.module != nil {
		nodes = s.module.Nodes
	}

	nodes.Managed, nodes.Template = s.managed.data(), s.template.data()
	nodes.IsSelfManaged = len(s.scaling) > 0
	nodes.Overrides = lo.Map(s.scaling, func(r *resource, _ int) []*attribute.Value { return r.overrides() })
	nodes.ImageOwner = s.imageOwner
	if s.imageName != nil {
		nodes.ImageName, nodes.ImageNameAt = s.imageName.String(), s.imageName.At
	}
	if s.isPlanned {
		nodes.Context.Routine = []string{plan.AfterApply} // the reader has warned of those that matter
		nodes.IsFilledIn = lo.FromPtr(s.managed).isFilledIn
	}
	return nodes
}

// preset gives a group what is known before its flags are applied.
func (s *Source) preset(g *group.Group) *group.Group { return s.nodes().Preset(g) }

// Complete has the resources judged.
func (s *Source) Complete(g *group.Group, described []group.Description) {
	nodes := s.nodes()
	s.findCluster(&nodes, described)

	if s.module != nil {
		g.Report().Include(&s.module.Findings)
	}
	if reference := s.unknownTemplate(); reference != nil && !s.isPlanned {
		judge.NoteUnknownTemplate(g, reference.KeyAt)
	}

	s.Judge(g, nodes)
}

// unknownTemplate is how the group names a template that is not in the input, or nil.
func (s *Source) unknownTemplate() *attribute.Value {
	switch {
	case s.template != nil:
		return nil
	case s.module != nil:
		return s.module.TemplateID
	default:
		_, block := s.managed.templateReference()
		return block
	}
}

// findCluster looks among the resources, and for the version also among the descriptions.
func (s *Source) findCluster(nodes *judge.Nodes, described []group.Description) {
	if len(s.stack.clusters)+len(described) == 0 {
		return
	}

	name := nodes.ClusterName()
	cluster, isHere := s.stack.clusters[name]
	if isHere && nodes.Cluster.KubernetesVersion == "" {
		nodes.Cluster, nodes.Version = cluster, s.stack.versions[name]
	}

	if !s.isPlanned {
		nodes.TakeVersion(name, described)
	}

	nodes.ControlPlaneVersion = nodes.Cluster.KubernetesVersion
	if _, isKnown := kubelet.Minor(cluster.KubernetesVersion); isKnown { // a module's group may have a version of its own
		nodes.ControlPlaneVersion = cluster.KubernetesVersion
	}
}

// ManagedBy is Terraform.
func (*Source) ManagedBy() string { return "Terraform" }

// Rollout is the apply.
func (*Source) Rollout() group.Rollout { return apply{} }
