package judge

import (
	"cmp"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/instances"
)

// versions are the versions of Kubernetes that matter to a group. Any may be empty, or a hole.
type versions struct {
	// group is the one that the nodes are set up for. kubelet is that too, unless their image's name shows an older one.
	group, kubelet, controlPlane string
}

// versionsOf takes a flag's version before those in the resources.
func (n Nodes) versionsOf(g *group.Group) versions {
	flagged := g.Config.Cluster.KubernetesVersion
	ofGroup := g.VersionOrDefault(cmp.Or(flagged, n.Managed.Get("version").String(), n.Cluster.KubernetesVersion))

	v := versions{group: ofGroup, controlPlane: cmp.Or(flagged, n.ControlPlaneVersion, ofGroup)}
	v.kubelet = instances.KubeletVersion([]instances.Image{n.namedImage()}, ofGroup)
	return v
}

func (v versions) after(upgrade group.Upgrade) versions {
	return versions{group: upgrade.Raise(v.group), kubelet: upgrade.Raise(v.kubelet), controlPlane: upgrade.Raise(v.controlPlane)}
}

func (n Nodes) placeOfVersion() finding.Place {
	if version := cmp.Or(n.Managed.Get("version"), n.Version); version != nil {
		return version.At
	}
	return n.place()
}

// namedImage is what the name or the SSM path of the template's image says, at the line that has it.
func (n Nodes) namedImage() instances.Image {
	id := n.Template.Get("image_id")
	if id == nil {
		return instances.Image{}
	}

	at := id.At
	if n.ImageNameAt.Source != nil {
		at = n.ImageNameAt
	}
	return instances.ImageNamed(cmp.Or(n.ImageName, n.imagePath()), at)
}

// imagePath is the SSM path that EC2 looks up at each launch, if the template has one in the place of an image's ID.
func (n Nodes) imagePath() string {
	return strings.TrimPrefix(n.Template.Get("image_id").String(), "resolve:ssm:")
}

// ownVersion is the version by which EKS or the tool picks the image. It is nil for a group that names its image.
func (n Nodes) ownVersion() *attribute.Value {
	if n.AMIType != nil {
		return n.Version
	}
	return n.Managed.Get("version")
}

// checkSkew takes a group that has the cluster's version now to follow it in an upgrade, and any other to stay as it is.
func (j judge) checkSkew(before versions) {
	own := j.ownVersion()
	minor, isKnown := kubelet.Minor(own.String())

	if isKnown && own.Text != before.controlPlane && own.Text == before.group { // which a flag may have replaced
		instances.CheckSkew(j.Report, own.At, "node group", minor, j.ControlPlaneVersion)
	}
}

// Rollout is what a tool does to running nodes when it applies an upgrade.
type Rollout struct {
	// OfNewImage is the effect of another image in the launch template.
	OfNewImage change.Effect
	// ClusterVersion is where the cluster's version is given, and may be nil.
	ClusterVersion *attribute.Value
}

// OnUpgrade is what an upgrade of the cluster does to running nodes.
func (b *Base) OnUpgrade(rollout Rollout) change.Effect {
	n := b.nodes
	hasOwnVersion := rollout.ClusterVersion != nil && !isSameValue(n.ownVersion(), rollout.ClusterVersion)

	switch {
	case n.Managed != nil && !n.hasKnownImage():
		return n.ofManagedVersion(rollout.ClusterVersion)
	case !n.namesImage():
		return change.MayReplace("what uses the launch template is not in the input")
	case n.AMIType != nil && hasOwnVersion:
		return change.Stays("they keep their kubelet until you change the group's own version")
	case n.AMIType != nil:
		return rollout.OfNewImage
	default:
		return n.namedImage().OnUpgrade(n.Template.Get("image_id").String(), b.versions.controlPlane, rollout.OfNewImage)
	}
}

func (n Nodes) ofManagedVersion(ofCluster *attribute.Value) change.Effect {
	own, field := n.Managed.Get("version"), n.spell("version")

	switch {
	case isSameValue(own, ofCluster):
		return change.Replaces("EKS updates them, as the node group has the cluster's " + field)
	case own.HasContent():
		return change.MayReplace("EKS updates them when the node group's " + field + " changes")
	case n.Managed.Get("release_version").HasContent():
		return change.MayReplace("EKS updates them when the node group's " + n.spell("release_version") + " changes")
	default:
		return change.Stays("the node group has no " + field + ", so they keep their kubelet until you update it")
	}
}

// isSameValue reports whether one edit changes both.
func isSameValue(a, b *attribute.Value) bool {
	if a == nil || b == nil || a.Text != b.Text {
		return false
	}

	here, there := a.At.Spell(""), b.At.Spell("")
	isOnePlace := here.Line > 0 && here.File == there.File && here.Line == there.Line && here.Column == there.Column
	return a.IsUnknown() || isOnePlace
}
