package launchspec

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/userdata"
)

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
		families := strings.ToLower(finding.Alternatives(family.GeneratedNames()))
		return Alias{}, fmt.Errorf("the alias %q names no family: use %s", finding.Short(s), families)
	}

	alias := Alias{Family: userdata.Family(f.Name), Version: version}
	switch {
	case version == Latest:
		return alias, nil
	case !kubelet.IsName(version):
		return alias, fmt.Errorf("the alias %q has no version: write %s@latest, or a release such as v20250620", finding.Short(s), name)
	case f.OnlyLatest:
		return alias, fmt.Errorf("the alias %q pins a release, and %s has only @latest", s, f)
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
	withoutCommit, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), "-")
	numbers := strings.Split(withoutCommit, ".")
	return len(numbers) == 3 && lo.EveryBy(numbers, isNumber)
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// Serves returns an error if the alias has no image for a Kubernetes version.
func (a Alias) Serves(kubernetesVersion string) error {
	minor, known := kubelet.Minor(kubernetesVersion)
	if known && !family.Of(a.Family).HasImageFor(minor) {
		return fmt.Errorf("EKS has no %s image for Kubernetes %s", a.Family, kubernetesVersion)
	}
	return nil
}
