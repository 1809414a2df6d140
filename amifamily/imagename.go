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
		if match := pattern.FindStringSubmatch(name); match != nil {
			minor, _ := strconv.Atoi(match[1])
			return imageName{family: family, variant: variantInName(name), minor: minor}
		}
	}
	return imageName{variant: standard}
}

func variantInName(name string) variant {
	switch {
	case strings.Contains(name, "-neuron-"):
		return neuron
	case strings.Contains(name, "-nvidia-") || strings.Contains(name, "-gpu-"):
		return nvidia
	}
	return standard
}

// HostOf is what the name of one of EKS's own images shows of its nodes. It is empty for any other name.
func HostOf(imageName string) userdata.Host {
	parsed := parseImageName(imageName)
	if parsed.family == "" {
		return userdata.Host{}
	}

	isRelease := func(word string) bool {
		_, err := ParseAlias(Alias{Family: parsed.family, Version: word}.String())
		return err == nil && strings.HasPrefix(word, "v")
	}
	release, _ := lo.Find(strings.Split(imageName, "-"), isRelease)

	return userdata.Host{Family: parsed.family, KubernetesVersion: "1." + strconv.Itoa(parsed.minor), ImageRelease: release}
}
