// Package imagename reads what the name or the SSM path of a published image says of it.
package imagename

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/instancetype"
	"github.com/udgen/udgen/internal/family"
)

// Image is what is known of an image. Any field may be empty, as a wildcard or an unknown value may stand anywhere in a name.
type Image struct {
	// Family is empty for Ubuntu, which reads the user data of more than one.
	Family string
	// Arch is as in the label kubernetes.io/arch.
	Arch string
	// Version is what stands in the place of its kubelet's version, which may be a hole or a part of one.
	Version string
	// Release is spelt as in an alias. VersionOfRelease is the Kubernetes version just before a dated one, which a path has twice.
	Release, VersionOfRelease string
	// Root is the device name of its root volume.
	Root string
	// IsForEKS is false for a name of any other form.
	IsForEKS bool
	// IsDefaultOfOwnBuilds says that amazon-eks-ami gives such a name, with the day of the build, to anyone who runs it.
	IsDefaultOfOwnBuilds bool
}

// form is how the names or the paths of one kind of image start.
type form struct {
	// start may have the groups version and year.
	start        string
	family, arch string
	isUbuntu     bool
	// isDefaultOfOwnBuilds is as in Image.
	isDefaultOfOwnBuilds bool
}

const (
	version = `(?P<version>[\w.]*)`
	eksPath = `/aws/service/eks/optimized-ami/` + version + `/`
	windows = `Windows_Server-(?P<year>[^-]+)-.*EKS_Optimized-?` + version
)

// The first that matches counts.
var forms = []form{
	{start: `amazon-eks-node-al2023(?:.*\W(?P<version>1\.\d+))?`, family: family.AL2023},
	{start: `amazon-eks-node-(?P<version>1\.\w*)`, family: family.AL2, arch: instancetype.AMD64, isDefaultOfOwnBuilds: true},
	{start: `amazon-eks-gpu-node-` + version, family: family.AL2, arch: instancetype.AMD64},
	{start: `amazon-eks-arm64-node-` + version, family: family.AL2, arch: instancetype.ARM64, isDefaultOfOwnBuilds: true},
	{start: `bottlerocket-aws-k8s-` + version, family: family.Bottlerocket},
	{start: windows, arch: instancetype.AMD64},
	{start: `ubuntu-eks(?:-pro)?/k8s_` + version, isUbuntu: true},

	{start: eksPath + `amazon-linux-2023/`, family: family.AL2023},
	{start: eksPath + `amazon-linux-2(?:-gpu)?/`, family: family.AL2, arch: instancetype.AMD64},
	{start: eksPath + `amazon-linux-2-`, family: family.AL2},
	{start: `/aws/service/bottlerocket/aws-k8s-` + version, family: family.Bottlerocket},
	{start: `/aws/service/ami-windows-latest/` + windows, arch: instancetype.AMD64},
	{start: `/aws/service/canonical/ubuntu/eks[\w-]*/[^/]+/` + version, isUbuntu: true},
}

var patterns = sync.OnceValue(func() []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, f := range forms {
		compiled = append(compiled, regexp.MustCompile("^"+f.start))
	}
	return compiled
})

// Parse takes a name, which may have wildcards, or the path of an SSM parameter.
func Parse(name string) Image {
	for i, pattern := range patterns() {
		match := pattern.FindStringSubmatchIndex(name)
		if match == nil {
			continue
		}

		group := func(template string) string { return string(pattern.ExpandString(nil, template, name, match)) }
		image := Image{IsForEKS: true, Family: forms[i].family, Arch: cmp.Or(forms[i].arch, archIn(name)), Version: group("$version")}
		if year := group("$year"); year != "" {
			image.Family = family.Of("Windows" + year).Name
		}

		image.IsDefaultOfOwnBuilds = forms[i].isDefaultOfOwnBuilds
		image.Release, image.VersionOfRelease = releaseIn(name, family.Of(image.Family))

		image.Root = lo.FirstOrEmpty(family.Of(image.Family).Disks).Device
		if forms[i].isUbuntu {
			image.Root = "/dev/sda1"
		}
		return image
	}
	return Image{}
}

// These match only a whole release, in the place where EKS has it. Other words around it show an image of the user's own.
var (
	datedRelease = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:-node|-standard|-neuron|-nvidia(?:-\d+)?|\*)-(1\.\d+)-(v\d{8})(?:$|[*/])`)
	})
	numberedRelease = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:x86_64|aarch64|arm64|\*)(?:-v|/)(\d+\.\d+\.\d+)(?:$|[-*/])`)
	})
)

func releaseIn(name string, f *family.Family) (release, version string) {
	if f.DatedReleases {
		if match := datedRelease().FindStringSubmatch(name); match != nil {
			return match[2], match[1]
		}
		return "", ""
	}

	if match := numberedRelease().FindStringSubmatch(name); match != nil {
		return "v" + match[1], ""
	}
	return "", ""
}

func archIn(name string) string {
	switch {
	case strings.Contains(name, "x86_64") || strings.Contains(name, "amd64"):
		return instancetype.AMD64
	case strings.Contains(name, "arm64") || strings.Contains(name, "aarch64"):
		return instancetype.ARM64
	default:
		return ""
	}
}

// Minor is that of the image's kubelet. A single digit is followed by a wildcard or a hole, as EKS began with 1.10.
func (i Image) Minor() (_ int, isKnown bool) {
	digits, _ := strings.CutPrefix(i.Version, "1.")
	minor, err := strconv.Atoi(digits)
	return minor, err == nil && len(digits) == 2
}
