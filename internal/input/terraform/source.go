package terraform

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/judge"
	"github.com/udgen/udgen/internal/input/terraform/eksmodule"
	"github.com/udgen/udgen/internal/input/terraform/plan"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Source is the resources that make some nodes.
type Source struct {
	group.Plain
	// managed is nil for self-managed nodes, and template for a group that has none, or whose own is not in the input.
	managed, template *resource
	scaling           []*resource
	// module is nil unless terraform-aws-modules/eks makes the resources.
	module    *eksmodule.Group
	stack     *stack
	isPlanned bool

	userData userdata.Result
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
	if s.isPlanned {
		nodes.Context.Routine = []string{plan.AfterApply} // the reader has warned of those that matter
		nodes.IsFilledIn = lo.FromPtr(s.managed).isFilledIn
	}
	return nodes
}

// preset gives a group what is known before its flags are applied.
func (s *Source) preset(g *group.Group) *group.Group {
	host := s.nodes().Host()
	g.Config = userdata.Config{Family: host.Family, Target: host.Target, Labels: map[string]string{}}
	return g
}

// Complete has the resources judged.
func (s *Source) Complete(g *group.Group, described []group.Description) {
	nodes := s.nodes()
	s.findCluster(&nodes, described)

	if s.module != nil {
		g.Report().Include(&s.module.Findings)
	}
	if reference := s.unknownTemplate(); reference != nil && !s.isPlanned {
		g.Report().Notef(reference.KeyAt, finding.ValueUnchecked, "udgen cannot tell which launch template this is").
			Unknown("the launch template of " + g.Name).
			Hint("check it with udgen inspect --launch-template NAME")
	}

	s.userData = judge.Check(g, nodes)
	g.Config = text.WithHolesShown(g.Config)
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
	name := cmp.Or(nodes.Cluster.Name, nodes.Managed.Get("cluster_name").String())
	if hasClusters := len(s.stack.clusters)+len(described) > 0; name == "" && s.template != nil && hasClusters {
		name = checks.UserData.Describe(s.template.Get("user_data").String()).Cluster.Name
	}

	if cluster, isHere := s.stack.clusters[name]; isHere && nodes.Cluster.KubernetesVersion == "" {
		nodes.Cluster, nodes.Version = cluster, s.stack.versions[name]
	}

	version := nodes.Cluster.KubernetesVersion
	if isVersionKnown := version != "" && !text.HasHole(version); isVersionKnown || s.isPlanned {
		return
	}

	isIt := func(d group.Description) bool {
		isNameUnknown := name == "" || text.HasHole(name)
		return d.Name == name || (isNameUnknown && len(described) == 1)
	}
	if description, found := lo.Find(described, isIt); found && description.KubernetesVersion != "" {
		nodes.Cluster.KubernetesVersion = description.KubernetesVersion
	}
}

// HasOwnUserData is true: udgen did not write it.
func (*Source) HasOwnUserData() bool { return true }

// Check has nothing to add to what the judge has found.
func (s *Source) Check(*finding.Report, *group.Group, group.Purpose) userdata.Result {
	return s.userData
}

// ManagedBy is Terraform.
func (*Source) ManagedBy() string { return "Terraform" }

// Rollout is the apply.
func (*Source) Rollout() group.Rollout { return apply{} }

// LeftBehind is all but the user data, the labels and the taints.
func (*Source) LeftBehind(r *finding.Report, g *group.Group) {
	r.Warnf(g.WholeFile(), finding.ConvertNotPortable, "left behind: the image, the disks, the network and the scaling").
		Hint("add what you need under launch")
}
