package judge

import (
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/instances"
	"github.com/udgen/udgen/internal/text"
)

// checkImageOfType reports an AMI type that has no image for the nodes' Kubernetes version.
func (j judge) checkImageOfType(amiType *attribute.Value) {
	if name := FamilyOfAMIType(amiType.String()); name != "" {
		instances.CheckLookup(j.Report, amiType.At, family.Of(name), "", j.host.KubernetesVersion)
	}
}

// checkNamedImage reports an image that EKS has never published, or that it has no successor for.
func (j judge) checkNamedImage(image instances.Image) {
	if instances.CheckPublished(j.Report, image) {
		return
	}

	f := family.Of(image.Family)
	minor, isKnown := kubelet.Minor(j.ControlPlaneVersion)
	if isKnown && f.EndsBefore(minor) {
		f.WarnOfEnd(j.Report, image.Written.At)
	}
}

// releaseVersion is empty unless the user is sure to have pinned the image that EKS picks.
func (j judge) releaseVersion() instances.ReleaseVersion {
	value := j.own("release_version")
	if value == nil || value.MayBeNull || j.namesImage() {
		return instances.ReleaseVersion{}
	}
	return instances.ReleaseVersion{Value: finding.Value{Text: value.Text, At: value.At}, Field: j.spell("release_version")}
}

func (j judge) checkReleaseVersion() {
	j.noteUnknownRelease()

	// A group with no ami_type may be an older one, which keeps its own. So that counts only if the release could be of it.
	pin, f := j.releaseVersion(), family.Of(j.host.Family)
	if picked := family.Of(j.familyThatEKSPicks()); pin.Release(picked) != "" {
		f = picked
	}
	pin.Check(j.Within(finding.Context{Severity: j.severityOfPin}), f, j.host.KubernetesVersion)
}

// severityOfPin is less sure in an upgrade of a pin that is written elsewhere than its attribute, as that may go by the version.
func (j judge) severityOfPin(usual finding.Severity, _ finding.Code, at finding.Place) finding.Severity {
	isWrittenElsewhere := at.String() != j.Managed.Get("release_version").KeyAt.String()
	if usual == finding.Error && j.group.Upgrade() != 0 && isWrittenElsewhere {
		return finding.Warning
	}
	return usual
}

// LatestRelease names the hole for a release that the tool asks AWS for.
const LatestRelease = "the latest release"

// noteUnknownRelease leaves out a release that comes from AWS, and so exists. In a plan, unknown means left to EKS.
func (j judge) noteUnknownRelease() {
	value := j.Managed.Get("release_version")
	if value == nil || j.IsFilledIn != nil {
		return
	}

	// In a module, the name starts with the module's address.
	for _, name := range text.HoleNames(value.Text) {
		if name == LatestRelease || strings.Contains(name, "data.aws_ssm_parameter.") {
			return
		}
	}
	j.Unchecked(value.At, value.Text)
}
