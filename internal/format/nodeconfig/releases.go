package nodeconfig

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// NewestRelease is the newest release of the AL2023 image whose nodeadm the rules cover. Their source is amazon-eks-ami at that tag.
const NewestRelease = "v20260724"

// raid10From is the first release whose setup-local-disks takes that layout.
const raid10From = "v20250228"

// addedFields lists the fields below spec that earlier images ignore, with the first release that has each.
var addedFields = []struct{ field, release string }{
	{field: "featureGates.InstanceIdNodeName", release: "v20240424"},
	{field: "containerd.baseRuntimeSpec", release: "v20240615"},
	{field: "instance.localStorage.mountPath", release: "v20250620"},
	{field: "instance.localStorage.disabledMounts", release: disabledMountsFrom},
	{field: "featureGates.FastImagePull", release: "v20250821"},
	{field: "kubelet.maxPodsExpression", release: "v20251007"},
	{field: "instance.environment", release: "v20251007"},
	{field: "instance.network", release: "v20251217"},
}

const disabledMountsFrom = "v20250620"

// mountsFrom has each value of disabledMounts, with the first release in which it takes effect.
var mountsFrom = map[string]string{
	"Containerd": disabledMountsFrom,
	"PodLogs":    "v20251120", // until then, nodeadm misspelt the option that it passed on
	"SOCI":       "v20260120",
}

// isBefore reports whether the image is pinned to a release that is older than another.
func isBefore(pinned, release string) bool { return isPinned(pinned) && pinned < release }

func isPinned(release string) bool { return release != "" && !text.HasHole(release) }

// isBeyondTables reports whether the image's nodeadm may have fields and values that udgen does not know.
func (c *Config) isBeyondTables() bool { return isPinned(c.release) && c.release > NewestRelease }

// reader names the nodeadm of which a message is sure.
func (c *Config) reader() string {
	if c.isBeyondTables() {
		return "up to " + NewestRelease + ", the newest release that udgen knows, nodeadm"
	}
	return "nodeadm"
}

// checkRelease reports the fields and values that are newer than a pinned release.
func (c *Config) checkRelease(r *finding.Report) {
	for _, first := range addedFields {
		if node := c.Spec.Get(strings.Split(first.field, ".")...); node != nil {
			c.warnIfTooNew(r, node.In(c.At), first.field, first.release)
		}
	}

	if !isBefore(c.release, disabledMountsFrom) { // or else the whole field has its warning
		for _, mount := range c.disabledMounts() {
			c.warnIfTooNew(r, mount.In(c.At), mount.String()+" in disabledMounts", mountsFrom[mount.String()])
		}
	}
}

func (c *Config) warnIfTooNew(r *finding.Report, at finding.Place, what, first string) {
	if isBefore(c.release, first) {
		r.Warnf(at, finding.NodeConfigUnknown, "the image %s ignores %s, which works from %s", c.release, what, first).
			Hint("pin a later release, or remove it")
	}
}

// CheckStrategy reports a layout of the local disks that is newer than a pinned release. It takes the one that the node ends up with.
func CheckStrategy(r *finding.Report, strategy finding.Value, release string) {
	if strings.EqualFold(strategy.Text, "raid10") && isBefore(release, raid10From) {
		r.Errorf(strategy.At, finding.NodeConfigInvalid,
			"the node would not join: nodeadm stops at RAID10 on the image %s, as it came in %s", release, raid10From).
			Hint("pin a later release, or use RAID0")
	}
}
