package amifamily

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/userdata"
)

// imageName is what the name of one of EKS's own images shows. family is empty
// for any other name.
type imageName struct {
	family  userdata.Family
	variant variant
	minor   int
}

var namePatterns = sync.OnceValue(func() map[userdata.Family]*regexp.Regexp {
	return lo.MapValues(imagesOf, func(row images, _ userdata.Family) *regexp.Regexp { return regexp.MustCompile(row.name) })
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

// HostOf is what the name of one of EKS's own images shows of its nodes. It is empty for any other name.
func HostOf(imageName string) userdata.Host {
	parsed := parseImageName(imageName)
	if parsed.family == "" {
		return userdata.Host{}
	}
	release, _ := lo.Find(strings.Split(imageName, "-"), func(word string) bool {
		_, err := ParseAlias(Alias{Family: parsed.family, Version: word}.String())
		return err == nil && word[0] == 'v'
	})
	return userdata.Host{Family: parsed.family, KubernetesVersion: "1." + strconv.Itoa(parsed.minor), ImageRelease: release}
}
