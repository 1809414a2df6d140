// Package judge checks nodes that a launch template and a managed node group describe, whichever tool makes those.
package judge

import (
	"cmp"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/userdata"
)

// Nodes are the resources of one group.
type Nodes struct {
	// Managed is nil for self-managed nodes, and Template for a managed group that has none or whose own is not known.
	Managed, Template *attribute.Resource
	// Family is set if something other than the managed group's ami_type tells it.
	Family userdata.Family
	// IsSelfManaged says that an Auto Scaling group uses the template.
	IsSelfManaged bool
	// HasEKSImage says that the template's image is one of EKS's, which the tool looks up.
	HasEKSImage bool
	// IsFilledIn says that the attributes also have what AWS has filled in, so that one which is set need not be the user's.
	IsFilledIn func(attribute string) bool
	// Overrides has those of each Auto Scaling group that uses the template.
	Overrides [][]*attribute.Value
	// AMIType is set if the tool looks up the template's image by one, though the group is not managed.
	AMIType *attribute.Value
	// ImageName is the name or the SSM path by which the tool looks up the template's image, if that is known.
	ImageName string
	// ImageNameAt is where that is written, if it is not where the template names its image.
	ImageNameAt finding.Place
	// ImageOwner is the one account in which it looks up that name, if that is known.
	ImageOwner string
	// Cluster is what the input says of the nodes' cluster.
	Cluster userdata.Cluster
	// Version is where its Kubernetes version is given, and may be nil.
	Version *attribute.Value
	// ControlPlaneVersion is that of the cluster itself, if the input tells it. Cluster may have the group's or the image's.
	ControlPlaneVersion string
	// Context is for the findings: the tool's own hints, and the holes that are routine in its input.
	Context finding.Context
	// Spell, if it is set, turns an attribute's name or a phrase of Terraform's into the tool's own.
	Spell func(inTerraform string) string
}

// Phrases are what a hint may tell the user to write, besides the names of attributes.
const (
	PhraseBase64    = "base64encode()"
	PhraseEncrypted = "encrypted = true"
	PhraseNoGzip    = "do not compress it: in a cloudinit_config, set gzip = false"
)

func (n Nodes) spell(inTerraform string) string {
	if n.Spell == nil {
		return inTerraform
	}
	return n.Spell(inTerraform)
}

// judge checks one group.
type judge struct {
	Nodes
	*finding.Report
	group *group.Group
	host  userdata.Host
}

// Check reports to the group, and gives it the settings that its nodes get. It returns their user data.
func Check(g *group.Group, nodes Nodes) userdata.Result {
	before := nodes.versionsOf(g)
	now := before.after(g.Upgrade())

	image := nodes.namedImage()
	if image.Follows(before.controlPlane) {
		nodes.ImageName = g.Upgrade().RaiseName(cmp.Or(nodes.ImageName, nodes.imagePath()), image.Version)
	}

	r := g.Report().Within(g.Upgrade().Context(image.KeepsKubelet(before.controlPlane))).Within(nodes.Context)
	j := judge{Nodes: nodes, Report: r, group: g, host: nodes.Host()}
	j.host.KubernetesVersion = now.kubelet
	j.ControlPlaneVersion = now.controlPlane

	group.CheckVersionIsCovered(r, nodes.placeOfVersion(), now.group)
	j.checkSkew(before)

	node, result := j.checkUserData()
	labels, taints := j.checkRegistration(node)
	j.checkLaunch()
	j.checkManaged()

	// What the group has already is from flags.
	given := g.Config
	g.Config = userdata.Config{
		Family:        cmp.Or(j.host.Family, j.familyThatEKSPicks(), node.Family),
		Target:        j.host.Target,
		Cluster:       node.Cluster,
		Labels:        lo.Assign(node.Labels, labels, given.Labels),
		Taints:        lo.Union(node.Taints, taints, given.Taints),
		StartupTaints: given.StartupTaints,
		Kubelet:       node.Kubelet,
		KubeletFlags:  node.KubeletFlags,
	}
	g.Config.Cluster.Name = cmp.Or(nodes.Managed.Get("cluster_name").String(), node.Cluster.Name, nodes.Cluster.Name)
	g.Config.Cluster.KubernetesVersion = now.group

	j.checkInstances(node)
	return result
}

// familyThatEKSPicks is that of a new managed group with no ami_type. No check relies on it, as an older group keeps its own.
func (j judge) familyThatEKSPicks() userdata.Family {
	const firstWithAL2023 = 30

	given := j.Managed.Get("ami_type")
	isLeftToEKS := !given.HasContent() || (given.IsUnknown() && j.IsFilledIn != nil) // a plan shows that as unknown
	if j.Managed == nil || !isLeftToEKS || j.namesImage() {
		return ""
	}

	amiType := "AL2023_x86_64_STANDARD"
	if minor, isKnown := kubelet.Minor(j.host.KubernetesVersion); isKnown && minor < firstWithAL2023 {
		amiType = "AL2_x86_64"
	}
	return FamilyOfAMIType(amiType)
}

// Host is the family and the target of the nodes.
func (n Nodes) Host() userdata.Host {
	host := userdata.Host{Family: cmp.Or(n.Family, FamilyOfAMIType(n.Managed.Get("ami_type").String()))}

	switch {
	case n.Managed == nil && n.IsSelfManaged:
		host.Target = userdata.SelfManaged
	case !n.namesImage(): // with no managed group here, it can only be for one elsewhere
		host.Target = userdata.EKSFragment
	case n.Managed != nil:
		host.Target = userdata.EKSManaged
	default:
		host.Target = userdata.SelfManaged
	}
	return host
}

func (n Nodes) namesImage() bool { return n.Template.Get("image_id").HasContent() }

func (n Nodes) hasOwnImage() bool { return n.namesImage() && !n.HasEKSImage }

// place is that of the group as a whole.
func (n Nodes) place() finding.Place { return cmp.Or(n.Managed, n.Template, &attribute.Resource{}).At }

// FamilyOfAMIType reads EKS's name for an image, such as AL2023_x86_64_STANDARD or WINDOWS_CORE_2022_x86_64. It is "" for CUSTOM.
func FamilyOfAMIType(amiType string) userdata.Family {
	words := strings.Split(amiType, "_")
	system, yearOfWindows := words[0], lo.NthOrEmpty(words, 2)

	for _, name := range []string{system + yearOfWindows, system} {
		if f := family.Of(name); f.IsGenerated() {
			return userdata.Family(f.Name)
		}
	}
	return ""
}
