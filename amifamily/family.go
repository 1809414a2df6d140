// Package amifamily knows what each family is on EC2: its aliases, images and
// default disks, and how many pods an instance type holds.
//
// A fault in the input is a [userdata.Findings] error. Any other error is a
// call to AWS that failed.
package amifamily

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Architecture is a processor architecture, as EC2 spells it.
type Architecture string

// The architectures that EKS has images for.
const (
	X8664 Architecture = "x86_64"
	ARM64 Architecture = "arm64"
)

// variant is the build of an image that an instance's accelerators call for.
type variant string

const (
	standard variant = "standard"
	nvidia   variant = "nvidia"
	neuron   variant = "neuron"
)

// Disk is a default volume. Each is encrypted gp3.
type Disk struct {
	Device string
	GiB    int32
}

type row struct {
	disks []Disk
	// parameter is the SSM path of an image, or "" if there is no such build.
	parameter func(a Alias, kubernetes string, architecture Architecture, v variant) string
	// sharing maps a variant to the one whose image serves it.
	sharing map[variant]variant
	// The Kubernetes minor versions that have images; 0 is no bound.
	firstMinor, lastMinor int
}

func rowOf(family userdata.Family) row {
	switch {
	case family == userdata.AL2:
		return row{disks: []Disk{{"/dev/xvda", 20}}, parameter: al2Parameter, sharing: map[variant]variant{neuron: nvidia}, lastMinor: 32}
	case family == userdata.AL2023:
		return row{disks: []Disk{{"/dev/xvda", 20}}, parameter: al2023Parameter}
	case family == userdata.Bottlerocket:
		return row{disks: []Disk{{"/dev/xvda", 4}, {"/dev/xvdb", 20}}, parameter: bottlerocketParameter, sharing: map[variant]variant{neuron: standard}}
	case family.IsWindows():
		windows := row{disks: []Disk{{"/dev/sda1", 50}}, parameter: windowsParameter, sharing: map[variant]variant{neuron: standard, nvidia: standard}}
		if family == userdata.Windows2025 {
			windows.firstMinor = 35
		}
		return windows
	}
	return row{}
}

// DefaultDisks are the volumes of a node with no block device mappings. Custom
// has none, and so keeps its image's.
func DefaultDisks(family userdata.Family) []Disk { return rowOf(family).disks }

func eksParameter(a Alias, kubernetes, folder, pinnedPrefix string) string {
	release := "recommended"
	if a.Version != latest {
		release = pinnedPrefix + "-" + kubernetes + "-" + a.Version
	}
	return "/aws/service/eks/optimized-ami/" + kubernetes + "/" + folder + "/" + release + "/image_id"
}

func al2Parameter(a Alias, kubernetes string, architecture Architecture, v variant) string {
	build := ""
	switch {
	case architecture == ARM64 && v != standard:
		return ""
	case architecture == ARM64:
		build = "-arm64"
	case v != standard:
		build = "-gpu"
	}
	return eksParameter(a, kubernetes, "amazon-linux-2"+build, "amazon-eks"+build+"-node")
}

func al2023Parameter(a Alias, kubernetes string, architecture Architecture, v variant) string {
	if architecture == ARM64 && v == neuron {
		return ""
	}
	return eksParameter(a, kubernetes, fmt.Sprintf("amazon-linux-2023/%s/%s", architecture, v), fmt.Sprintf("amazon-eks-node-al2023-%s-%s", architecture, v))
}

func bottlerocketParameter(a Alias, kubernetes string, architecture Architecture, v variant) string {
	if v == nvidia {
		kubernetes += "-nvidia"
	}
	return fmt.Sprintf("/aws/service/bottlerocket/aws-k8s-%s/%s/%s/image_id", kubernetes, architecture, strings.TrimPrefix(a.Version, "v"))
}

func windowsParameter(a Alias, kubernetes string, architecture Architecture, _ variant) string {
	if architecture != X8664 {
		return ""
	}
	year := strings.TrimPrefix(string(a.Family), "Windows")
	return "/aws/service/ami-windows-latest/Windows_Server-" + year + "-English-Core-EKS_Optimized-" + kubernetes + "/image_id"
}

const latest = "latest"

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
	family, err := userdata.ParseFamily(name)
	if err != nil || family == userdata.Custom {
		return Alias{}, fmt.Errorf("the alias %q names no family: use al2, al2023, bottlerocket, windows2019, windows2022 or windows2025", text.Short(s))
	}
	alias := Alias{family, version}
	switch {
	case !kubelet.IsName(version):
		return alias, fmt.Errorf("the alias %q has no version: write %s@latest, or a release such as v20250620", text.Short(s), name)
	case family.IsWindows() && version != latest:
		return alias, fmt.Errorf("the alias %q pins a release, and Windows has only @latest", s)
	}
	return alias, nil
}

// Serves returns an error if the alias has no image for a Kubernetes version.
func (a Alias) Serves(kubernetesVersion string) error {
	minor, known := kubelet.Minor(kubernetesVersion)
	if r := rowOf(a.Family); known && (minor < r.firstMinor || (r.lastMinor > 0 && minor > r.lastMinor)) {
		return fmt.Errorf("EKS has no %s image for Kubernetes %s", a.Family, kubernetesVersion)
	}
	return nil
}

// Selector picks images. Its fields must all match; an Alias or ID stands alone.
type Selector struct {
	Alias        string `json:"alias,omitempty"`
	ID           string `json:"id,omitempty"`
	SSMParameter string `json:"ssmParameter,omitempty"`
	// Name may hold wildcards. With no Owner it matches the account's own images and Amazon's.
	Name  string            `json:"name,omitempty"`
	Owner string            `json:"owner,omitempty"`
	Tags  map[string]string `json:"tags,omitempty"`
}

// ParseSelector reads the short form of a selector: an alias, an image ID, the
// path or ARN of an SSM parameter, or else a name.
func ParseSelector(s string) Selector {
	_, err := userdata.ParseFamily(s)
	switch parameter, isParameter := strings.CutPrefix(strings.TrimPrefix(s, "resolve:"), "ssm:"); {
	case strings.HasPrefix(s, "ami-"):
		return Selector{ID: s}
	case isParameter || strings.HasPrefix(s, "/") || strings.HasPrefix(s, "arn:"):
		return Selector{SSMParameter: parameter}
	case strings.Contains(s, "@") || err == nil:
		return Selector{Alias: s}
	}
	return Selector{Name: s}
}

// FamilyOf is the family of the alias among the selectors, or "".
func FamilyOf(selectors []Selector) userdata.Family {
	i := slices.IndexFunc(selectors, func(s Selector) bool { return s.Alias != "" })
	if i < 0 {
		return ""
	}
	alias, _ := ParseAlias(selectors[i].Alias)
	return alias.Family
}
