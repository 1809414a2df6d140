package instances

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/imagename"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// Image is what is known of an image, with the user's words for it.
type Image struct {
	imagename.Image
	Written finding.Value
	// Owner is the one account in which a name is looked up, if that is known.
	Owner string
}

// ImageNamed reads a name or an SSM path.
func ImageNamed(name string, at finding.Place) Image {
	return Image{Image: imagename.Parse(name), Written: finding.Value{Text: "the image " + name, At: at}}
}

// OnlyArch returns one of the images if all are sure to have its architecture.
func OnlyArch(images []Image) (Image, bool) {
	first := lo.FirstOrEmpty(images)
	return first, first.Arch != "" && lo.EveryBy(images, func(image Image) bool { return image.Arch == first.Arch })
}

// CheckFamily only warns, as anyone can give an image of their own such a name.
func (i Image) CheckFamily(r *finding.Report, ofUserData *family.Family, remedy string) {
	if i.Family == "" || !ofUserData.IsGenerated() || i.Family == ofUserData.Name {
		return
	}

	r.Warnf(i.Written.At, finding.ImageMismatch, "by its name this image is %s, but the nodes are set up for %s", i.Family, ofUserData).
		Hint("%s", remedy)
}

// CheckVersion compares the version in the image's name with the cluster's.
func (i Image) CheckVersion(r *finding.Report, ofCluster string) {
	if own, isKnown := i.Minor(); isKnown {
		CheckSkew(r, i.Written.At, "image", own, ofCluster)
	}
}

// CheckSkew applies Kubernetes' version skew policy to the kubelet of an image or a node group.
func CheckSkew(r *finding.Report, at finding.Place, what string, own int, ofCluster string) {
	const mostBehind = 3

	cluster, isKnown := kubelet.Minor(ofCluster)
	switch {
	case !isKnown:
	case own > cluster:
		r.Warnf(at, finding.VersionSkew, "this %s has kubelet 1.%d, which is newer than the cluster's 1.%d", what, own, cluster).
			Hint("change the %s to 1.%d, or upgrade the control plane first", what, cluster)
	case own < cluster-mostBehind:
		r.Warnf(at, finding.VersionSkew, "this %s has kubelet 1.%d, which is over %d versions older than the cluster's 1.%d",
			what, own, mostBehind, cluster).
			Hint("change the %s to 1.%d or later", what, cluster-mostBehind)
	}
}

// CheckRoot warns of a mapping for another image's root, where there is none for that of these images.
func CheckRoot(r *finding.Report, images []Image, devices []finding.Value) {
	root := lo.FirstOrEmpty(images).Root
	mayBeRoot := func(device finding.Value) bool { return device.Text == root || text.HasHole(device.Text) }
	isRootKnown := root != "" && lo.EveryBy(images, func(image Image) bool { return image.Root == root })
	if !isRootKnown || lo.SomeBy(devices, mayBeRoot) {
		return
	}

	for _, device := range devices {
		if slices.Contains(family.RootDevices, device.Text) && !r.Has(finding.DiskUnused) { // which the family's own check may have said
			family.WarnOfOtherRoot(r, device.At, "this image", root)
		}
	}
}
