package instances

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/catalog/release"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// CheckPublished reports the names and SSM paths of images that EKS has never published, and returns whether there is any.
// The images are alternatives, so nodes are sure to lack one only if all are missing.
func CheckPublished(r *finding.Report, images ...Image) (isAnyMissing bool) {
	missing := make([]*release.Missing, len(images))
	areAllMissing := true
	for i, image := range images {
		missing[i] = image.missing()
		areAllMissing = areAllMissing && missing[i] != nil && missing[i].IsSure
	}

	for i, m := range missing {
		if m != nil {
			m.IsSure = areAllMissing
			m.Report(r, images[i].Written.At)
			isAnyMissing = true
		}
	}
	return isAnyMissing
}

func (i Image) missing() *release.Missing {
	minor, isKnown := i.Minor()
	if !isKnown {
		return nil
	}

	if i.VersionOfRelease != "" && i.VersionOfRelease != i.Version {
		return &release.Missing{
			Code:   finding.ImageMismatch,
			IsSure: i.isAWSs(),
			Cause:  "this names Kubernetes " + i.Version + " and then " + i.VersionOfRelease + ", and EKS has no such image",
			Remedy: "write the same version in both places",
		}
	}

	missing := release.Check(family.Of(i.Family), i.Release, minor)
	if missing != nil && !i.isAWSs() {
		missing.IsSure = false
		missing.Remedy = "unless you build an image of this name, " + missing.Remedy
	}
	return missing
}

// eksAccount publishes the Amazon Linux images in most regions.
const eksAccount = "602401143452"

// isAWSs is false if the name may well be that of an image which the user has built.
func (i Image) isAWSs() bool {
	if i.Owner == "" {
		return !i.IsDefaultOfOwnBuilds
	}
	return slices.Contains([]string{"amazon", eksAccount}, strings.ToLower(i.Owner))
}

// CheckLookup is for an image that a tool looks up by its family, its release, which may be "", and the nodes' Kubernetes version.
func CheckLookup(r *finding.Report, at finding.Place, f *family.Family, pinned, version string) {
	if minor, isKnown := kubelet.Minor(version); isKnown {
		release.Check(f, pinned, minor).Report(r, at)
	}
}
