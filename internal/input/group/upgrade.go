package group

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/instances"
)

// Upgrade is the minor version of Kubernetes that a cluster and its nodes are taken to have reached. Zero is no upgrade.
type Upgrade int

// Raise is what becomes of a version. One that is as new already stays.
func (u Upgrade) Raise(version string) string {
	if minor, _ := kubelet.Minor(version); minor >= int(u) {
		return version
	}
	return "1." + strconv.Itoa(int(u))
}

// RaiseName is the name of an image after the upgrade, if it is made from the cluster's version.
func (u Upgrade) RaiseName(name, version string) string {
	release := "v" + version // of Bottlerocket, which has nothing to do with Kubernetes'
	return strings.NewReplacer(release, release, version, u.Raise(version)).Replace(name)
}

// Context is for the checks of an upgraded group. keepsKubelet says that the upgrade alone leaves the nodes their image.
func (u Upgrade) Context(keepsKubelet bool) finding.Context {
	if u == 0 {
		return finding.Context{}
	}

	return finding.Context{Severity: func(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
		isAboutLaterVersion := code == finding.KubeletRemoved && usual != finding.Error
		switch {
		case isAboutLaterVersion || code == finding.VersionUnknown:
			return finding.Silent
		case keepsKubelet && usual == finding.Error:
			return finding.Warning
		default:
			return usual
		}
	}}
}

// Upgrade is the one that the group has had, if it is a copy from [Group.After].
func (g *Group) Upgrade() Upgrade { return g.upgrade }

// After is a copy of the group after an upgrade, without the findings of reading it.
func (g *Group) After(upgrade Upgrade) *Group {
	after := *g
	after.read = finding.Report{}
	after.upgrade = upgrade

	g.Source().ApplyUpgrade(&after)
	return &after
}

// ApplyUpgrade raises the cluster's version, also in the names of images that are made from it.
func (Plain) ApplyUpgrade(g *Group) {
	version := g.Config.Cluster.KubernetesVersion
	images := g.imagesAsWritten()

	g.keepsKubelet = len(images) > 0 && lo.EveryBy(images, func(image instances.Image) bool { return image.KeepsKubelet(version) })

	g.Launch.AMI = slices.Clone(g.Launch.AMI)
	for i, image := range images {
		if selector := &g.Launch.AMI[i]; image.Follows(version) {
			selector.Name = g.upgrade.RaiseName(selector.Name, image.Version)
			selector.SSMParameter = g.upgrade.RaiseName(selector.SSMParameter, image.Version)
		}
	}

	g.Config.Cluster.KubernetesVersion = g.upgrade.Raise(version)

	// The line with today's version is not at fault for what the new one lacks, and may be that of many groups.
	atFamily := g.originOf([]string{"family"})
	atFamily.path = []string{"cluster", "kubernetesVersion"}
	g.origins = append(slices.Clip(g.origins), atFamily)
}

// KubeletVersion is the cluster's version, unless the names of all the images show one older version.
func (Plain) KubeletVersion(g *Group) string {
	return instances.KubeletVersion(g.Images(), g.Config.Cluster.KubernetesVersion)
}

// imagesAsWritten is Images, each at the line that has its name.
func (g *Group) imagesAsWritten() []instances.Image {
	images := g.Images()
	for i := range images {
		field := "name"
		if g.Launch.AMI[i].Name == "" {
			field = "ssmParameter"
		}
		images[i].Written.At = g.PlaceOf("launch", "ami", strconv.Itoa(i), field)
	}
	return images
}

// ImageOnUpgrade is what an upgrade of the cluster does to the nodes through their image. ofNewImage is what another image does.
func (g *Group) ImageOnUpgrade(ofNewImage change.Effect) change.Effect {
	if g.HasAlias() || len(g.Launch.AMI) == 0 {
		return ofNewImage
	}

	return change.Strongest(lo.Map(g.imagesAsWritten(), func(image instances.Image, i int) change.Effect {
		return image.OnUpgrade(g.Launch.AMI[i].ID, g.Config.Cluster.KubernetesVersion, ofNewImage)
	}))
}
