package eksmodule

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// version is a major and a minor version of the module.
type version struct{ major, minor int }

// anyMinor stands for the last minor version of a major one.
const anyMinor = 1 << 16

// The versions that the model covers.
var (
	oldest = version{major: 18}
	newest = version{major: 21, minor: 19}
)

func (v version) isBefore(major, minor int) bool {
	return v.major < major || (v.major == major && v.minor < minor)
}

// form is the part of the module that a call names.
type form string

const (
	root        form = ""
	managed     form = "eks-managed-node-group"
	selfManaged form = "self-managed-node-group"
	userData    form = "_user_data"
)

// address matches the module's name in a registry, in a mirror of one, and in git.
var address = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:terraform-aws-modules/eks/aws|terraform-aws-modules/terraform-aws-eks(?:\.git)?)` +
		`(?://?(?:modules/([\w-]+))?/?)?(?:\?(.*))?$`)
})

// parseSource returns the part of the module and the git ref. isModule is false for any other module.
func parseSource(source string) (part form, ref string, isModule bool) {
	match := address().FindStringSubmatch(source)
	if match == nil {
		return "", "", false
	}

	query, _ := url.ParseQuery(match[2])
	return form(match[1]), query.Get("ref"), true
}

var condition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(~>|<=|>=|!=|<|>|=)?\s*v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}))?(?:-[\w.]+)?\s*$`)
})

// lastAllowed is the version that terraform init would take. isBounded is false if the constraint sets no upper limit.
func lastAllowed(constraint string) (last version, isBounded bool) {
	for part := range strings.SplitSeq(constraint, ",") {
		limit, isLimit := upperLimit(part)
		if isLimit && (!isBounded || limit.isBefore(last.major, last.minor)) {
			last, isBounded = limit, true
		}
	}
	return last, isBounded
}

func upperLimit(part string) (limit version, isLimit bool) {
	match := condition().FindStringSubmatch(part)
	if match == nil {
		return version{}, false
	}

	operator, hasMinor, hasPatch := match[1], match[3] != "", match[4] != ""
	major, _ := strconv.Atoi(match[2])
	minor, _ := strconv.Atoi(match[3])
	patch, _ := strconv.Atoi(match[4])

	switch {
	case operator == ">" || operator == ">=" || operator == "!=" || (operator == "~>" && !hasMinor):
		return version{}, false
	case operator == "~>" && !hasPatch:
		return version{major: major, minor: anyMinor}, true
	case operator == "<" && patch == 0 && minor == 0:
		return version{major: major - 1, minor: anyMinor}, true
	case operator == "<" && patch == 0:
		return version{major: major, minor: minor - 1}, true
	default:
		return version{major: major, minor: minor}, true
	}
}

// NewestVersion is the newest release of the module that udgen knows.
func NewestVersion() string { return fmt.Sprintf("%d.%d", newest.major, newest.minor) }
