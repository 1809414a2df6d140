// Package release knows which releases of EKS's images have a build for which version of Kubernetes.
package release

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
)

//go:embed data/builds.txt
var data string

// release is one of a family's. The zero value is none.
type release struct {
	name string
	// order is greater for a later release of the same family.
	order int
}

// parse reads a release as an alias has it: v20250620, or v1.46.0 with or without the v and a commit.
func parse(f *family.Family, name string) (_ release, isValid bool) {
	if f.DatedReleases {
		day, err := time.Parse("v20060102", name)
		return release{name: name, order: int(day.Unix())}, err == nil
	}

	numbers := strings.Split(strings.TrimPrefix(name, "v"), ".")
	if len(numbers) < 2 {
		return release{}, false
	}

	const minorsInMajor = 1 << 12
	major, majorErr := strconv.ParseUint(numbers[0], 10, 12)
	minor, minorErr := strconv.ParseUint(numbers[1], 10, 12)
	return release{name: name, order: int(major*minorsInMajor + minor)}, majorErr == nil && minorErr == nil
}

func (r release) isNone() bool { return r.name == "" }

// isAfter is false if there is no other.
func (r release) isAfter(other release) bool { return !other.isNone() && r.order > other.order }

func (r release) isBefore(other release) bool { return r.order < other.order }

// bound is the first or the last release with some build. It lies between the two, either of which may be none.
type bound struct{ earliest, latest release }

func (b bound) isConfirmed() bool { return b.earliest == b.latest }

// span is the releases that have a build for one version of Kubernetes.
type span struct{ first, last bound }

// history is all that the table has of a family.
type history struct {
	covered release
	// spans is by the minor version of Kubernetes, of which newestMinor is the greatest.
	spans       map[int]span
	newestMinor int
}

// histories is by the family's name.
var histories = sync.OnceValue(func() map[string]*history {
	all := map[string]*history{}
	for line := range strings.Lines(data) {
		cells := strings.Fields(line)
		if len(cells) == 0 || cells[0] == "#" {
			continue
		}

		if cells[0] == "covers" {
			f := family.Of(cells[1])
			all[f.Name] = &history{covered: cell(f, cells[2]), spans: map[int]span{}}
			continue
		}

		f := family.Of(cells[0])
		h := all[f.Name]
		h.newestMinor, _ = kubelet.Minor(cells[1])
		h.spans[h.newestMinor] = span{first: boundOf(f, cells[2]), last: boundOf(f, cells[3])}
	}
	return all
})

func boundOf(f *family.Family, written string) bound {
	earliest, latest, isRange := strings.Cut(written, "..")
	if !isRange {
		latest = earliest
	}
	return bound{earliest: cell(f, earliest), latest: cell(f, latest)}
}

func cell(f *family.Family, written string) release {
	if written == "" || written == "-" {
		return release{}
	}

	r, isValid := parse(f, written)
	if !isValid {
		panic("release: the table has " + written + " for " + f.Name)
	}
	return r
}

// Newest is the newest release of a family that the table covers, such as v20260714 or v1.66. It is "" for a family with no releases.
func Newest(familyName string) string {
	if h := histories()[familyName]; h != nil {
		return h.covered.name
	}
	return ""
}
