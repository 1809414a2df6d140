package judge

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Base is the part of a [group.Source] that is the same for every tool whose resources are judged here.
type Base struct {
	group.Plain
	userData userdata.Result

	// These are what the judge was given, so that it can judge the group again after an upgrade.
	nodes    Nodes
	flagged  userdata.Config
	versions versions
}

// Judge checks the group's resources. A source calls it from Complete.
func (b *Base) Judge(g *group.Group, nodes Nodes) {
	b.nodes, b.flagged = nodes, g.Config
	b.versions = nodes.versionsOf(g)

	b.userData = Check(g, nodes)
	g.Config = text.WithHolesShown(g.Config)
}

// KubeletVersion is the group's version, unless its image's name shows an older one.
func (b *Base) KubeletVersion(*group.Group) string { return b.versions.kubelet }

// ApplyUpgrade judges the resources again.
func (b *Base) ApplyUpgrade(g *group.Group) {
	g.Config = b.flagged
	Check(g, b.nodes)
}

// HasOwnUserData is true: udgen did not write it.
func (*Base) HasOwnUserData() bool { return true }

// Check has nothing to add to what the judge has found.
func (b *Base) Check(*finding.Report, *group.Group, group.Purpose) userdata.Result { return b.userData }

// CheckInstances has nothing to add either.
func (*Base) CheckInstances(*finding.Report, *group.Group) {}

// LeftBehind is all but the user data, the labels and the taints.
func (*Base) LeftBehind(r *finding.Report, g *group.Group) {
	r.Warnf(g.WholeFile(), finding.ConvertNotPortable, "left behind: the image, the disks, the network and the scaling").
		Hint("add what you need under launch")
}

// Preset gives a group what is known before its flags are applied, and returns it.
func (n Nodes) Preset(g *group.Group) *group.Group {
	host := n.Host()
	g.Config = userdata.Config{Family: host.Family, Target: host.Target, Labels: map[string]string{}}
	return g
}

// ClusterName is that of the cluster which the nodes join, or "".
func (n Nodes) ClusterName() string {
	name := cmp.Or(n.Cluster.Name, n.Managed.Get("cluster_name").String())
	if name == "" && n.Template != nil {
		return checks.UserData.Describe(n.Template.Get("user_data").String()).Cluster.Name
	}
	return name
}

// TakeVersion gives nodes whose resources tell no Kubernetes version that of their cluster's description.
func (n *Nodes) TakeVersion(clusterName string, described []group.Description) {
	if version := n.Cluster.KubernetesVersion; version != "" && !text.HasHole(version) {
		return
	}

	isNameUnknown := clusterName == "" || text.HasHole(clusterName)
	isIt := func(d group.Description) bool { return d.Name == clusterName || (isNameUnknown && len(described) == 1) }
	if description, found := lo.Find(described, isIt); found && description.KubernetesVersion != "" {
		n.Cluster.KubernetesVersion = description.KubernetesVersion
	}
}

// NoteUnknownTemplate is for a managed group whose launch template is not in the input.
func NoteUnknownTemplate(g *group.Group, at finding.Place) {
	g.Report().Notef(at, finding.ValueUnchecked, "udgen cannot tell which launch template this is").
		Unknown("the launch template of " + g.Name).
		Hint("check it with udgen inspect --launch-template NAME")
}
