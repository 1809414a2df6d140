package group

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/imagename"
	"github.com/udgen/udgen/internal/catalog/instancetype"
	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/instances"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// CheckInstances makes a mix of architectures only a warning, since udgen launch can be given other instance types.
func (Plain) CheckInstances(r *finding.Report, g *Group) { g.CheckNamedTypes(r, finding.Warning) }

// CheckNamedTypes checks the instance types against the table, the image and maxPods.
func (g *Group) CheckNamedTypes(r *finding.Report, ofMixedArchs finding.Severity) {
	images := g.CheckImageNames(r, "set the family to that of the image, or name another image")
	named, areAllFound := instances.Lookup(r, g.namedTypes())

	if g.Launch.Architecture != "" {
		named = g.ofArchitecture(r, named, areAllFound)
	}

	if f := family.Of(g.Config.Family); f.OS == "windows" {
		images = []instances.Image{{Image: imagename.Image{Arch: instancetype.AMD64}, Written: finding.Value{Text: f.Name}}}
	}
	if image, isOfOneArch := instances.OnlyArch(images); isOfOneArch {
		instances.CheckArch(r, finding.Warning, named, image, "name an image or instance types of the other architecture")
	} else {
		instances.CheckOneArch(r, ofMixedArchs, named)
	}

	if areAllFound && len(named) > 0 {
		g.withKubeletOfUserData().CheckMaxPods(r, instances.Types(named))
	}
}

// ofArchitecture keeps the types that a launch would, and warns if that leaves none.
func (g *Group) ofArchitecture(r *finding.Report, named []instances.Named, areAllFound bool) []instances.Named {
	leftOut := map[launchspec.Architecture]string{launchspec.X8664: instancetype.ARM64, launchspec.ARM64: instancetype.AMD64}
	kept := lo.Reject(named, func(one instances.Named, _ int) bool { return one.Arch == leftOut[g.Launch.Architecture] })

	if areAllFound && len(named) > 0 && len(kept) == 0 {
		r.Warnf(g.PlaceOf("launch", "architecture"), finding.ImageMismatch, "none of the instance types is %s", g.Launch.Architecture).
			Hint("name types of that architecture, or remove it")
	}
	return kept
}

// withKubeletOfUserData is a copy of the group with the settings that its nodes get, if only its user data may set maxPods.
func (g *Group) withKubeletOfUserData() *Group {
	setsMaxPods := func(d userdata.Document) bool {
		return strings.Contains(d.Content, "maxPods") || strings.Contains(d.Content, "max-pods")
	}
	if g.Config.Kubelet["maxPods"] != nil || !slices.ContainsFunc(g.Config.UserData, setsMaxPods) {
		return g
	}

	node := checks.UserData.Describe(g.Source().Check(&finding.Report{}, g, Validating).Text)
	merged := *g
	merged.Config.Kubelet = node.Kubelet

	source := g.originOf([]string{"userData", strconv.Itoa(slices.IndexFunc(g.Config.UserData, setsMaxPods))})
	source.path = []string{"kubelet"}
	merged.origins = append(slices.Clip(g.origins), source)
	return &merged
}

// namedTypes are the launch fields' instance types, with their places.
func (g *Group) namedTypes() []finding.Value {
	return lo.Map(g.checkedLaunch().InstanceTypes, func(name string, i int) finding.Value {
		return finding.Value{Text: name, At: g.PlaceOf("launch", "instanceTypes", strconv.Itoa(i))}
	})
}

// Images has what is known of each of the group's images.
func (g *Group) Images() []instances.Image {
	return lo.Map(g.checkedLaunch().AMI, func(selector launchspec.ImageSelector, i int) instances.Image {
		name := cmp.Or(selector.Name, selector.SSMParameter)
		if name == "" {
			return instances.Image{}
		}

		image := instances.ImageNamed(name, g.PlaceOf("launch", "ami", strconv.Itoa(i)))
		image.Owner = selector.Owner
		return image
	})
}

// CheckImageNames compares each image's name or alias with the group's family, version and disks, and returns the images.
func (g *Group) CheckImageNames(r *finding.Report, familyRemedy string) []instances.Image {
	g.checkPinnedRelease(r)

	images := g.Images()
	instances.CheckPublished(r, images...)
	for _, image := range images {
		image.CheckFamily(r, family.Of(g.Config.Family), familyRemedy)
		image.CheckVersion(r, g.Config.Cluster.KubernetesVersion)
	}

	isOwn := func(image instances.Image) bool { return !image.IsForEKS }
	if !g.HasAlias() && lo.SomeBy(images, isOwn) {
		instances.CheckCgroups(r, g.PlaceOf("launch", "ami"), g.Config)
	}

	devices := lo.Map(g.checkedLaunch().BlockDeviceMappings, func(device launchspec.BlockDevice, i int) finding.Value {
		return finding.Value{Text: device.DeviceName, At: g.PlaceOf("launch", "blockDeviceMappings", strconv.Itoa(i), "deviceName")}
	})
	instances.CheckRoot(r, images, devices)
	return images
}

// checkPinnedRelease is for an alias. That its family has no image at all for the version is among the checks of the launch fields.
func (g *Group) checkPinnedRelease(r *finding.Report) {
	selectors, version := g.checkedLaunch().AMI, g.Config.Cluster.KubernetesVersion
	if len(selectors) != 1 {
		return
	}

	alias, err := launchspec.ParseAlias(selectors[0].Alias)
	if err == nil && alias.Serves(version) == nil {
		instances.CheckLookup(r, g.PlaceOf("launch", "ami", "0", "alias"), family.Of(alias.Family), alias.Version, version)
	}
}

// CheckMaxPods is for a group that can have only these types.
func (g *Group) CheckMaxPods(r *finding.Report, types []*instancetype.Type) {
	at := g.PlaceOf("kubelet", "maxPods")
	if i := slices.IndexFunc(g.Config.KubeletFlags, func(flag string) bool { return strings.HasPrefix(flag, "--max-pods") }); i >= 0 {
		at = g.PlaceOf("kubeletFlags", strconv.Itoa(i))
	}

	instances.Density{Config: g.Config, At: at, HasMoreAddresses: g.HasMorePodAddresses}.Check(r, types)
}
