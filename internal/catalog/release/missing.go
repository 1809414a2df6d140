package release

import (
	"fmt"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// Missing says why EKS has no such image, or may have none.
type Missing struct {
	Code finding.Code
	// IsSure is false if that rests on a bound that is not confirmed.
	IsSure        bool
	Cause, Remedy string
}

// Report makes an error of what is sure, and a warning of the rest. A nil Missing reports nothing.
func (m *Missing) Report(r *finding.Report, at finding.Place) {
	if m == nil {
		return
	}

	severity := finding.Warning
	if m.IsSure {
		severity = finding.Error
	}
	r.Add(severity, at, m.Code, "%s", m.Cause).Hint("%s", m.Remedy)
}

// Check asks for a family's image for a minor version of Kubernetes. The release is spelt as in an alias, and "" is the latest.
// The result is nil unless udgen knows a reason to doubt that the image exists.
func Check(f *family.Family, name string, minor int) *Missing {
	if !f.HasImageFor(minor) {
		return missingFamily(f, minor)
	}

	h := histories()[f.Name]
	pinned, isValid := parse(f, name)
	if h == nil || !isValid || text.HasHole(name) {
		return nil
	}

	q := query{family: f, pinned: pinned, minor: minor}
	if builds, isListed := h.spans[minor]; isListed {
		return q.outside(builds)
	}
	if minor > h.newestMinor && !pinned.isAfter(h.covered) {
		return q.lacks("it came out before that version", "pin a release after "+h.covered.name)
	}
	return nil
}

func missingFamily(f *family.Family, minor int) *Missing {
	missing := &Missing{Code: finding.FamilyUnsupported, IsSure: true}
	start := fmt.Sprintf("EKS has no %s image for Kubernetes 1.%d", f, minor)

	if minor < f.FirstMinor {
		missing.Cause = fmt.Sprintf("%s: the first is for 1.%d", start, f.FirstMinor)
		missing.Remedy = "use an earlier release of the family, or upgrade the cluster first"
	} else {
		missing.Cause = fmt.Sprintf("%s: the last is for 1.%d", start, f.LastMinor)
		missing.Remedy = fmt.Sprintf("move these nodes to %s or %s", family.AL2023, family.Bottlerocket)
	}
	return missing
}

// query is a release that is wanted for a version of Kubernetes.
type query struct {
	family *family.Family
	pinned release
	minor  int
}

func (q query) outside(builds span) *Missing {
	first, last := builds.first, builds.last
	pinLater := "pin " + first.latest.name + " or a later release"
	pinEarlier := "pin " + last.earliest.name + " or an earlier release, or upgrade Kubernetes"

	switch {
	case q.pinned.isBefore(first.earliest) && first.isConfirmed():
		return q.lacks("the first release with one is "+first.latest.name, pinLater)
	case q.pinned.isBefore(first.earliest):
		return q.lacks("the first release known to have one is "+first.latest.name, pinLater)
	case q.pinned.isBefore(first.latest):
		return q.mayLack("the first release known to have one is "+first.latest.name, pinLater)

	case q.pinned.isAfter(last.latest) && last.isConfirmed():
		return q.lacks("the last release with one is "+last.earliest.name, pinEarlier)
	case q.pinned.isAfter(last.latest):
		return q.lacks("the last release known to have one is "+last.earliest.name, pinEarlier)
	case q.pinned.isAfter(last.earliest):
		return q.mayLack("the last release known to have one is "+last.earliest.name, pinEarlier)
	}
	return nil
}

func (q query) lacks(why, remedy string) *Missing {
	cause := fmt.Sprintf("%s %s has no build for Kubernetes 1.%d: %s", q.family, finding.Short(q.pinned.name), q.minor, why)
	return &Missing{Code: finding.ImageMismatch, IsSure: true, Cause: cause, Remedy: remedy}
}

func (q query) mayLack(why, remedy string) *Missing {
	cause := fmt.Sprintf("%s %s may have no build for Kubernetes 1.%d: %s", q.family, finding.Short(q.pinned.name), q.minor, why)
	return &Missing{Code: finding.ImageMismatch, Cause: cause, Remedy: "check that the image exists, or " + remedy}
}
