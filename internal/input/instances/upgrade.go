package instances

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/text"
)

// KubeletVersion is the cluster's version, unless the names of all the images show one older version.
func KubeletVersion(images []Image, ofCluster string) string {
	first := lo.FirstOrEmpty(images)
	own, isOwnKnown := first.Minor()
	cluster, _ := kubelet.Minor(ofCluster)

	isOlder := isOwnKnown && own < cluster && own >= kubelet.FirstMinor
	if isOlder && lo.EveryBy(images, func(image Image) bool { return image.Version == first.Version }) {
		return first.Version
	}
	return ofCluster
}

// Follows reports whether the image's name seems to be made from the cluster's version: it has that version, and its line does not.
func (i Image) Follows(ofCluster string) bool {
	own, isOwnKnown := i.Minor()
	cluster, isClusterKnown := kubelet.Minor(ofCluster)
	if !isOwnKnown || (isClusterKnown && own != cluster) {
		return false
	}

	line := i.Written.At.Spell("").Excerpt
	return line != "" && !strings.Contains(line, i.Version)
}

// OfFollowingName is the effect of an upgrade on nodes whose image [Image.Follows] the cluster.
func OfFollowingName(ofNewImage change.Effect) change.Effect {
	if ofNewImage.Verdict == change.No {
		return ofNewImage
	}
	return change.MayReplace("the image's name gets its version from a variable; if that changes too, " + ofNewImage.Reason)
}

// OfPinnedImage is the effect of an upgrade on nodes whose image does not go by the cluster's version.
func OfPinnedImage(image Image) change.Effect {
	if _, showsVersion := image.Minor(); showsVersion {
		return change.Stays("they keep kubelet " + image.Version + " until you change the image")
	}
	if text.HasHole(image.Written.Text) {
		return change.MayReplace("the image depends on a value that udgen does not know")
	}
	return change.Stays("they keep their kubelet until you change the image")
}
