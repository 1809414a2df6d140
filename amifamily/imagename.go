package amifamily

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/udgen/udgen/userdata"
)

// imageName is what the name of one of EKS's own images shows. family is empty
// for any other name.
type imageName struct {
	family  userdata.Family
	variant variant
	minor   int
}

// Each pattern's group is the Kubernetes minor version.
var namePatterns = sync.OnceValue(func() map[userdata.Family]*regexp.Regexp {
	patterns := map[userdata.Family]*regexp.Regexp{
		userdata.AL2:          regexp.MustCompile(`^amazon-eks-(?:arm64-|gpu-)?node-1\.(\d+)`),
		userdata.AL2023:       regexp.MustCompile(`^amazon-eks-node-al2023-(?:x86_64|arm64)-[a-z0-9-]+?-1\.(\d+)`),
		userdata.Bottlerocket: regexp.MustCompile(`^bottlerocket-aws-k8s-1\.(\d+)`),
	}
	for _, family := range []userdata.Family{userdata.Windows2019, userdata.Windows2022, userdata.Windows2025} {
		patterns[family] = regexp.MustCompile(`^Windows_Server-` + strings.TrimPrefix(string(family), "Windows") + `-English-(?:Core|Full)-EKS_Optimized-1\.(\d+)`)
	}
	return patterns
})

func parseImageName(name string) imageName {
	for family, pattern := range namePatterns() {
		match := pattern.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		parsed := imageName{family: family, variant: standard}
		parsed.minor, _ = strconv.Atoi(match[1])
		if strings.Contains(name, "-neuron-") {
			parsed.variant = neuron
		} else if strings.Contains(name, "-nvidia-") || strings.Contains(name, "-gpu-") {
			parsed.variant = nvidia
		}
		return parsed
	}
	return imageName{variant: standard}
}
