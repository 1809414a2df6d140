package instances

import (
	"regexp"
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

// Follows reports whether the image's name is taken to be made from the cluster's version: it has that version, and where the
// user's line would have it, there is a variable.
func (i Image) Follows(ofCluster string) bool {
	own, isOwnKnown := i.Minor()
	cluster, isClusterKnown := kubelet.Minor(ofCluster)
	if !isOwnKnown || (isClusterKnown && own != cluster) {
		return false
	}

	// A variable starts as in ${v}, $V, {{ .v }} or format's %s, or after a quote that ends the text before it.
	const startOfVariable = `[$%{"']`
	const enoughToFindIt = 4

	before, _, _ := strings.Cut(i.Written.Text, i.Version)
	pattern := regexp.QuoteMeta(before[max(len(before)-enoughToFindIt, 0):]) + startOfVariable
	return regexp.MustCompile(pattern).MatchString(i.Written.At.Spell("").Excerpt)
}

// KeepsKubelet reports whether an upgrade of the cluster is sure to leave the version in the image's name as it is.
func (i Image) KeepsKubelet(ofCluster string) bool {
	_, showsVersion := i.Minor()
	return showsVersion && !i.Follows(ofCluster)
}

// OnUpgrade is what an upgrade of the cluster does to nodes with this image. id is "" unless the image is given by one, and
// ofNewImage is what another image does to them.
func (i Image) OnUpgrade(id, ofCluster string, ofNewImage change.Effect) change.Effect {
	switch {
	case i.KeepsKubelet(ofCluster):
		return change.Stays("they keep kubelet " + i.Version + " until you change the image")
	case strings.HasPrefix(id, "ami-") && !text.HasHole(id):
		return change.Stays("they keep their kubelet until you change the image")
	case ofNewImage.Verdict == change.No:
		return ofNewImage
	case i.Follows(ofCluster):
		return change.MayReplace("the image's name gets its version from a variable; if that changes too, " + ofNewImage.Reason)
	default:
		return change.MayReplace("udgen cannot tell which image they get; if it is another one, " + ofNewImage.Reason)
	}
}
