package containerd

import (
	"fmt"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// major is a major version of containerd.
type major int

const (
	eitherMajor major = iota
	containerd1
	containerd2
)

// These say which containerd the AL2023 image has. Source: the changelog of amazon-eks-ami, to v20260714.
const (
	// onlyContainerd1Until is the last Kubernetes version whose images have never had containerd 2.
	onlyContainerd1Until = 29
	// onlyContainerd2From is the first whose images have never had containerd 1.
	onlyContainerd2From = 34

	// firstWithContainerd2 and lastWithContainerd1 are releases, for any version of Kubernetes.
	firstWithContainerd2 = "v20250915"
	lastWithContainerd1  = "v20260318"

	// refusesVersion3From is the first release whose nodeadm looks for the plugins of containerd 2. Its containerd 1.7 is also
	// late enough to refuse config version 3.
	refusesVersion3From = "v20250807"
)

// containerd2From has the first release with containerd 2 for each Kubernetes version that has had both.
var containerd2From = map[int]string{30: "v20251209", 31: "v20251108", 32: "v20251023", 33: "v20251016"}

func (n Node) isPinned() bool { return n.Release != "" && !text.HasHole(n.Release) }

// major is the containerd that the node runs.
func (n Node) major() major {
	ofImage := n.majorOfImage()
	otherPackage := map[major]string{containerd1: "containerd-2.", containerd2: "containerd-1."}[ofImage]
	if otherPackage != "" && n.Mentions(otherPackage) > 0 { // a script may install it
		return eitherMajor
	}
	return ofImage
}

func (n Node) majorOfImage() major {
	switch {
	case n.Minor >= onlyContainerd2From:
		return containerd2
	case n.Minor != 0 && n.Minor <= onlyContainerd1Until:
		return containerd1
	case !n.isPinned():
		return eitherMajor
	case n.Release < firstWithContainerd2:
		return containerd1
	case n.Release > lastWithContainerd1:
		return containerd2
	case n.Minor == 0:
		return eitherMajor
	case n.Release < containerd2From[n.Minor]:
		return containerd1
	default:
		return containerd2
	}
}

func (n Node) mayHave(version major) bool { return n.major() == version || n.major() == eitherMajor }

// predatesVersion3 reports whether the image is from before config version 3. One that is not pinned counts as recent.
func (n Node) predatesVersion3() bool { return n.isPinned() && n.Release < refusesVersion3From }

// scope starts a message about one version of containerd.
func (n Node) scope(version major) string {
	if n.major() == version {
		return fmt.Sprintf("the image has containerd %d, where ", version)
	}
	return fmt.Sprintf("on an image with containerd %d, ", version)
}

// failOn reports a setting that keeps the node out with one version of containerd.
func (c checker) failOn(version major, s *setting, message, hint string) {
	switch {
	case !c.mayHave(version):
	case c.major() == version && !c.IsEdited:
		c.fail(s, c.scope(version)+message, hint)
	default:
		c.mayFail(s, c.scope(version)+message, hint)
	}
}

// ignoredOn reports a setting that is lost with one version of containerd.
func (c checker) ignoredOn(version major, s *setting, name, hint string) {
	if c.mayHave(version) {
		c.report.Warnf(s.at, finding.ContainerdUnknown, "%s%s is ignored", c.scope(version), name).Hint("%s", hint)
	}
}

// checkVersion3 is for the line version = 3.
func (c checker) checkVersion3(version *setting, hint string) {
	const message = "config version 3 cannot be read"
	if c.mayHave(containerd1) && c.predatesVersion3() {
		c.mayFail(version, c.scope(containerd1)+message, hint)
		return
	}
	c.failOn(containerd1, version, message, hint)
}

// warnOfNewPlugins is for a configuration that reaches containerd 1 with them.
func (c checker) warnOfNewPlugins() {
	for _, plugin := range newPlugins {
		if table := c.find("plugins", plugin); table != nil {
			c.ignoredOn(containerd1, table, "the plugin "+plugin, "move its settings to the plugin "+oldCRI)
		}
	}
}
