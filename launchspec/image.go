package launchspec

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/userdata"
)

// Architecture is a processor architecture, as EC2 spells it.
type Architecture string

// The architectures that EKS has images for.
const (
	X8664 Architecture = "x86_64"
	ARM64 Architecture = "arm64"
)

// CNI is the way in which the VPC CNI gives pods their addresses.
type CNI string

// The modes. Empty means CNIDefault.
const (
	CNIDefault          CNI = "default"
	CNIPrefixDelegation CNI = "prefix-delegation"
	CNICustomNetworking CNI = "custom-networking"
)

// Disk is a default volume. Each is encrypted gp3.
type Disk struct {
	Device string
	GiB    int32
}

// DefaultDisks are the volumes of a node with no block device mappings. Custom
// has none, and so keeps its image's.
func DefaultDisks(name userdata.Family) []Disk {
	return lo.Map(family.Of(name).Disks, func(disk family.Disk, _ int) Disk { return Disk(disk) })
}

// Latest is the version of an alias that pins no release.
const Latest = "latest"

// Alias names one of EKS's own images, as in al2023@latest or bottlerocket@v1.46.0.
type Alias struct {
	Family  userdata.Family
	Version string
}

func (a Alias) String() string { return strings.ToLower(string(a.Family)) + "@" + a.Version }

// ParseAlias reads family@version. If only the version is at fault, the result
// still has its Family.
func ParseAlias(s string) (Alias, error) {
	name, version, _ := strings.Cut(s, "@")
	f := family.Of(name)
	if !f.IsGenerated() {
		return Alias{}, fmt.Errorf("the alias %q names no family: use %s", diag.Short(s),
			strings.ToLower(diag.Alternatives(family.GeneratedNames())))
	}
	alias := Alias{userdata.Family(f.Name), version}
	switch {
	case !kubelet.IsName(version):
		return alias, fmt.Errorf("the alias %q has no version: write %s@latest, or a release such as v20250620", diag.Short(s), name)
	case f.OnlyLatest && version != Latest:
		return alias, fmt.Errorf("the alias %q pins a release, and %s has only @latest", s, f)
	case version == Latest:
	case f.DatedReleases && !isDatedRelease(version):
		return alias, fmt.Errorf("the alias %q names no release: those of %s look like v20250620", s, f)
	case !f.DatedReleases && !isNumberedRelease(version):
		return alias, fmt.Errorf("the alias %q names no release: those of %s look like v1.46.0", s, f)
	}
	return alias, nil
}

func isDatedRelease(version string) bool {
	_, err := time.Parse("v20060102", version)
	return err == nil
}

// isNumberedRelease also takes what SSM has: no v, and a commit after a dash.
func isNumberedRelease(version string) bool {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "-")
	numbers := strings.Split(version, ".")
	return len(numbers) == 3 && lo.EveryBy(numbers, func(number string) bool {
		return number != "" && strings.Trim(number, "0123456789") == ""
	})
}

// Serves returns an error if the alias has no image for a Kubernetes version.
func (a Alias) Serves(kubernetesVersion string) error {
	minor, known := kubelet.Minor(kubernetesVersion)
	if known && !family.Of(a.Family).HasImageFor(minor) {
		return fmt.Errorf("EKS has no %s image for Kubernetes %s", a.Family, kubernetesVersion)
	}
	return nil
}

// ImageSelector picks images. Its fields must all match; an Alias or ID stands alone.
type ImageSelector struct {
	Alias        string `json:"alias,omitempty"`
	ID           string `json:"id,omitempty"`
	SSMParameter string `json:"ssmParameter,omitempty"`
	// Name may hold wildcards. With no Owner it matches the account's own images and Amazon's.
	Name  string            `json:"name,omitempty"`
	Owner string            `json:"owner,omitempty"`
	Tags  map[string]string `json:"tags,omitempty"`
}

// ParseImageSelector reads the short form of a selector: an alias, an image ID, the
// path or ARN of an SSM parameter, or else a name.
func ParseImageSelector(s string) ImageSelector {
	_, err := userdata.ParseFamily(s)
	switch parameter, isParameter := strings.CutPrefix(strings.TrimPrefix(s, "resolve:"), "ssm:"); {
	case strings.HasPrefix(s, "ami-"):
		return ImageSelector{ID: s}
	case isParameter || strings.HasPrefix(s, "/") || strings.HasPrefix(s, "arn:"):
		return ImageSelector{SSMParameter: parameter}
	case strings.Contains(s, "@") || err == nil:
		return ImageSelector{Alias: s}
	}
	return ImageSelector{Name: s}
}

// FamilyOf is the family of the alias among the selectors, or "".
func FamilyOf(selectors []ImageSelector) userdata.Family { return aliasOf(selectors).Family }

// ReleaseOf is the release that the alias among the selectors pins, or "".
func ReleaseOf(selectors []ImageSelector) string {
	version := aliasOf(selectors).Version
	return lo.Ternary(version == Latest, "", version)
}

func aliasOf(selectors []ImageSelector) Alias {
	selector, found := lo.Find(selectors, func(s ImageSelector) bool { return s.Alias != "" })
	if !found {
		return Alias{}
	}
	alias, _ := ParseAlias(selector.Alias)
	return alias
}
