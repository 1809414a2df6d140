package instances

import (
	"regexp"
	"sync"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// ReleaseVersion is how a managed node group pins its image.
type ReleaseVersion struct {
	finding.Value
	// Field is the tool's name for it.
	Field string
}

// releaseForm is how some families spell a release version.
type releaseForm struct {
	// pattern may have the groups kubernetes and release.
	pattern *regexp.Regexp
	example string
	isOf    func(*family.Family) bool
}

// The first that matches counts, as a date also looks like a commit.
var releaseForms = sync.OnceValue(func() []releaseForm {
	return []releaseForm{
		{
			pattern: regexp.MustCompile(`^(?P<kubernetes>1\.\d+)\.\d+-(?P<release>20\d\d[01]\d[0-3]\d)$`),
			example: "1.33.0-20250620",
			isOf:    func(f *family.Family) bool { return f.DatedReleases },
		},
		{
			pattern: regexp.MustCompile(`^(?P<kubernetes>1\.\d+)-\d{4}\.\d\d\.\d\d$`),
			example: "1.29-2024.04.09",
			isOf:    func(f *family.Family) bool { return f.OS == "windows" },
		},
		{
			pattern: regexp.MustCompile(`^(?P<release>\d+\.\d+\.\d+)(?:-[0-9a-f]+)?$`),
			example: "1.42.0-5ed15786",
			isOf:    func(f *family.Family) bool { return f.OS == "linux" && !f.DatedReleases },
		},
	}
})

// pin is what a release version says. Its form is nil if it has none that udgen knows.
type pin struct {
	form *releaseForm
	// Either may be "". The release is spelt as in an alias.
	kubernetes, release string
}

func (v ReleaseVersion) parse() pin {
	for _, form := range releaseForms() {
		match := form.pattern.FindStringSubmatchIndex(v.Text)
		if match == nil {
			continue
		}

		group := func(template string) string { return string(form.pattern.ExpandString(nil, template, v.Text, match)) }
		parsed := pin{form: &form, kubernetes: group("$kubernetes")}
		if name := group("$release"); name != "" {
			parsed.release = "v" + name
		}
		return parsed
	}
	return pin{}
}

// Release is spelt as in an alias. It is "" unless this names a release of the family.
func (v ReleaseVersion) Release(f *family.Family) string {
	if parsed := v.parse(); parsed.form != nil && parsed.form.isOf(f) {
		return parsed.release
	}
	return ""
}

// Check compares it with the group's family and Kubernetes version, either of which may be unknown.
func (v ReleaseVersion) Check(r *finding.Report, f *family.Family, version string) {
	minor, isVersionKnown := kubelet.Minor(version)
	isFamilyMissing := isVersionKnown && !f.HasImageFor(minor) // which no other release would mend
	if v.Text == "" || text.HasHole(v.Text) || isFamilyMissing {
		return
	}

	parsed := v.parse()
	pinnedMinor, namesVersion := kubelet.Minor(parsed.kubernetes)

	switch {
	case f.IsGenerated() && (parsed.form == nil || !parsed.form.isOf(f)):
		v.reportForm(r, f, parsed)
	case namesVersion && isVersionKnown && pinnedMinor != minor:
		r.Errorf(v.At, finding.ImageMismatch, "%s %s is for Kubernetes 1.%d, so EKS refuses it for a group on 1.%d",
			v.Field, v.Text, pinnedMinor, minor).
			Hint("pin a release that starts with 1.%d, or give the group the version 1.%d", minor, pinnedMinor)
	case namesVersion:
		CheckLookup(r, v.At, f, parsed.release, parsed.kubernetes)
	default:
		CheckLookup(r, v.At, f, parsed.release, version)
	}
}

// reportForm is sure only of another family's form, as AWS does not list those that it takes.
func (v ReleaseVersion) reportForm(r *finding.Report, f *family.Family, parsed pin) {
	severity := finding.Warning
	if parsed.form != nil {
		severity = finding.Error
	}

	for _, form := range releaseForms() {
		if form.isOf(f) {
			r.Add(severity, v.At, finding.ImageMismatch, "%s %q is not in the form of a release of %s", v.Field, finding.Short(v.Text), f).
				Hint("write one such as %s, or remove it to get the latest", form.example)
		}
	}
}
