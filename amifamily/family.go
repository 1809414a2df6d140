// Package amifamily finds a family's images on EC2, and works out how many pods
// an instance type holds.
//
// Bad input gives a [userdata.Findings] error. Any other error is a
// call to AWS that failed.
package amifamily

import (
	"fmt"
	"strings"

	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// variant is the build of an image that an instance's accelerators call for.
type variant string

const (
	standard variant = "standard"
	nvidia   variant = "nvidia"
	neuron   variant = "neuron"
)

// images says where EKS publishes a family's images.
type images struct {
	// parameter is the SSM path of an image, or "" if there is no such build.
	parameter func(a Alias, kubernetes string, architecture Architecture, v variant) string
	// name is a pattern for the names of the images. Its group is the Kubernetes minor version.
	name string
	// sharing maps a variant to the one whose image serves it.
	sharing map[variant]variant
	// unsupported are the instance families on which the images do not run.
	unsupported []string
}

// imagesOf has a row for each family that EKS has images of.
var imagesOf = map[userdata.Family]images{
	userdata.AL2: {
		parameter: al2Parameter,
		name:      `^amazon-eks-(?:arm64-|gpu-)?node-1\.(\d+)`,
		sharing:   map[variant]variant{neuron: nvidia},
	},
	userdata.AL2023: {
		parameter:   al2023Parameter,
		name:        `^amazon-eks-node-al2023-(?:x86_64|arm64)-[a-z0-9-]+?-1\.(\d+)`,
		unsupported: []string{"a1"},
	},
	userdata.Bottlerocket: {
		parameter: bottlerocketParameter,
		name:      `^bottlerocket-aws-k8s-1\.(\d+)`,
		sharing:   map[variant]variant{neuron: standard},
	},
	userdata.Windows2019: windowsImages("2019"),
	userdata.Windows2022: windowsImages("2022"),
	userdata.Windows2025: windowsImages("2025"),
}

func windowsImages(year string) images {
	return images{
		parameter: windowsParameter,
		name:      `^Windows_Server-` + year + `-English-(?:Core|Full)-EKS_Optimized-1\.(\d+)`,
		sharing:   map[variant]variant{neuron: standard, nvidia: standard},
	}
}

func eksParameter(a Alias, kubernetes, folder, pinnedPrefix string) string {
	release := "recommended"
	if a.Version != launchspec.Latest {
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

	folder := fmt.Sprintf("amazon-linux-2023/%s/%s", architecture, v)
	pinnedPrefix := fmt.Sprintf("amazon-eks-node-al2023-%s-%s", architecture, v)
	return eksParameter(a, kubernetes, folder, pinnedPrefix)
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
