package cloudformation

import (
	"regexp"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/input/judge"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// image is what the SSM path of a template's image tells. Any field may be empty.
type image struct {
	family userdata.Family
	// version is that of Kubernetes, and may be a hole.
	version string
	// Neither of these is set for an image that udgen does not know.
	hasKubelet, lacksKubelet bool
}

// pathsOfImages match the paths of EKS's images. Each has the start of the AmiType of such images.
var pathsOfImages = sync.OnceValue(func() map[string]*regexp.Regexp {
	const version, windows = `(?P<version>[\w.]+)`, `Windows_Server-(?P<year>\w+)-.*EKS_Optimized-`
	return map[string]*regexp.Regexp{
		"AL2":                  regexp.MustCompile(`^/aws/service/eks/optimized-ami/` + version + `/amazon-linux-2[/-]`),
		"AL2023":               regexp.MustCompile(`^/aws/service/eks/optimized-ami/` + version + `/amazon-linux-2023/`),
		"BOTTLEROCKET":         regexp.MustCompile(`^/aws/service/bottlerocket/aws-k8s-` + version),
		"WINDOWS_CORE_${year}": regexp.MustCompile(`^/aws/service/ami-windows-latest/` + windows + version),
		"CUSTOM":               regexp.MustCompile(`^/aws/service/canonical/ubuntu/eks[\w-]*/[\w.]+/` + version),
	}
})

func (r *resource) image() image {
	id := r.forJudge.Get("image_id")
	path := r.stack.SSMPath(id)
	if ofEC2, isPath := strings.CutPrefix(id.String(), "resolve:ssm:"); isPath { // which EC2 looks up at each launch
		path = ofEC2
	}

	for amiType, pattern := range pathsOfImages() { // no path matches two
		if match := pattern.FindStringSubmatchIndex(path); match != nil {
			expand := func(s string) string { return string(pattern.ExpandString(nil, s, path, match)) }
			return image{family: judge.FamilyOfAMIType(expand(amiType)), version: minorOnly(expand("${version}")), hasKubelet: true}
		}
	}

	isOfAWS := strings.HasPrefix(path, "/aws/service/") && !text.HasHole(path)
	return image{lacksKubelet: isOfAWS && !strings.Contains(path, "eks")}
}

// minorOnly drops what follows a known version, such as a variant that is not known.
func minorOnly(version string) string {
	if known, _, _ := strings.Cut(version, text.HolePrefix); strings.Count(strings.TrimSuffix(known, "."), ".") == 1 {
		return known
	}
	return version
}
