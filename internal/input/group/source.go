package group

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/userdata"
)

// Source is all that is particular to the tool whose files a group was read from. A kind of input embeds [Plain], and
// overrides what its tool does differently. Where each setting was written is data: see [Group.From].
type Source interface {
	// Complete settles the group's settings, once the flags have been applied.
	Complete(g *Group, clusters []Description)
	// Check reports what is wrong with the group, the tool's own rules included, and returns its user data.
	Check(r *finding.Report, g *Group, purpose Purpose) userdata.Result
	// CheckInstances reports what udgen's tables say of the instance types and the image. The EC2 commands ask EC2 in its place.
	CheckInstances(r *finding.Report, g *Group)
	// Hint is the remedy in the tool's own spelling, or "" if the usual one holds.
	Hint(code finding.Code) string
	// HasOwnUserData reports whether the files hold the finished user data, which udgen then only reads.
	HasOwnUserData() bool

	// KubeletVersion is the Kubernetes version that the nodes run. It may be empty, or a hole.
	KubeletVersion(g *Group) string
	// ApplyUpgrade changes a copy of a group by its [Group.Upgrade].
	ApplyUpgrade(g *Group)

	// Rollout is how the tool replaces nodes. It is nil if they follow the versions of udgen's launch template.
	Rollout() Rollout

	// ManagedBy names the tool that launches the nodes. It is "" if udgen may.
	ManagedBy() string
	// Launch reports what matters only to the EC2 commands, and returns the settings that they launch with.
	Launch(r *finding.Report, g *Group) userdata.Config
	// LeftBehind reports what the files set, and a NodeGroup cannot hold.
	LeftBehind(r *finding.Report, g *Group)
}

// Purpose is what a group is checked for.
type Purpose uint8

const (
	// Rendering needs the user data: whatever keeps it from being written is an error.
	Rendering Purpose = iota
	// Validating judges the files as their own tool would use them.
	Validating
	// Comparing is Rendering, except that a group with a part missing can still be compared.
	Comparing
)

// Rollout is one tool's way of replacing nodes. Two groups are judged by it only if both have an equal one.
type Rollout interface {
	// ShowsUserData is false if the tool does not know the group's user data yet, or hides it.
	ShowsUserData(g *Group) bool
	// Judge says what a change does to running nodes. It gets what differs on the node, and adds what differs in the tool's own fields.
	Judge(before, after *Group, onNode change.Set) change.Outcome
	// OnUpgrade says what an upgrade of the cluster does to running nodes.
	OnUpgrade(g *Group) change.Effect
}

// Plain is the source of a group that no other tool has a part in.
type Plain struct{}

// Complete settles the target and the family, and fills in the cluster's details.
func (Plain) Complete(g *Group, clusters []Description) {
	g.settleFamily()
	g.Config.Target = normalTarget(g.Config.Target)
	g.fillCluster(clusters)
	g.Config.Cluster.KubernetesVersion = g.VersionOrDefault(g.Config.Cluster.KubernetesVersion)
}

// Check applies the rules that hold for every group.
func (Plain) Check(r *finding.Report, g *Group, _ Purpose) userdata.Result {
	result := g.CheckSettings(r, g.Config)
	g.CheckStartupTaints(r)
	return result
}

// Hint leaves each remedy as it is.
func (Plain) Hint(finding.Code) string { return "" }

// HasOwnUserData is false: udgen writes it.
func (Plain) HasOwnUserData() bool { return false }

// Rollout is nil.
func (Plain) Rollout() Rollout { return nil }

// ManagedBy is "": udgen may launch the nodes.
func (Plain) ManagedBy() string { return "" }

// Launch takes the settings as they are.
func (Plain) Launch(_ *finding.Report, g *Group) userdata.Config { return g.Config }

// LeftBehind has nothing to report.
func (Plain) LeftBehind(*finding.Report, *Group) {}
