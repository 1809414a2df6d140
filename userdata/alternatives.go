package userdata

import (
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// Nearly every rule depends on the family, the target or the Kubernetes version. So that no rule has to ask whether those
// are known, a hole in one of them is handled here: the checks run once for each value that it can have, and the user is
// told only what all those runs find.

// trial is what the checks find with one of the values.
type trial struct {
	worst map[fault]finding.Severity
	// unsupported are the paths of the settings that the family cannot use, and whose values were thus never looked at.
	unsupported [][]string
}

// fault is a finding without its words.
type fault struct {
	code  finding.Code
	place string
}

func try(check func(r *finding.Report)) trial {
	t := trial{worst: map[fault]finding.Severity{}}
	record := func(severity finding.Severity, code finding.Code, at finding.Place) finding.Severity {
		found := fault{code: code, place: at.String()}
		t.worst[found] = slices.MaxFunc([]finding.Severity{t.worst[found], severity}, bySeverity)

		isRefusal := code == finding.FamilyUnsupported && severity == finding.Error
		if isRefusal && len(at.Path) > 0 {
			t.unsupported = append(t.unsupported, at.Path)
		}
		return finding.Silent
	}

	check(new(finding.Report).Within(finding.Context{Severity: record}))
	return t
}

// severityOf is the worst that the trial says about a code at a place.
func (t trial) severityOf(code finding.Code, at finding.Place) finding.Severity {
	for _, path := range t.unsupported {
		if len(at.Path) >= len(path) && slices.Equal(at.Path[:len(path)], path) {
			return finding.Error
		}
	}
	return t.worst[fault{code: code, place: at.String()}]
}

// bySeverity puts the mildest first.
func bySeverity(a, b finding.Severity) int {
	order := []finding.Severity{finding.Silent, finding.Note, finding.Warning, finding.Error}
	return slices.Index(order, a) - slices.Index(order, b)
}

// onlyIfAllFind is a context in which a finding is no worse than in the mildest of the trials.
func onlyIfAllFind(trials []trial) finding.Context {
	if len(trials) == 0 {
		return finding.Context{}
	}

	mildest := func(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
		if code == finding.ValueUnchecked {
			return usual
		}

		severities := lo.Map(trials, func(t trial, _ int) finding.Severity { return t.severityOf(code, at) })
		return slices.MinFunc(append(severities, usual), bySeverity)
	}
	return finding.Context{Severity: mildest}
}

// coveredVersions are the versions of Kubernetes that kubelet's rules know.
func coveredVersions() []string {
	var versions []string
	for minor := kubelet.FirstMinor; minor <= kubelet.LastMinor; minor++ {
		versions = append(versions, "1."+strconv.Itoa(minor))
	}
	return versions
}

// fillChoices notes the holes in the choices that the rules depend on, and gives each its default.
// Each of the alternatives has another value in one of those holes.
func fillChoices(r *finding.Report, given Config) (usual Config, alternatives []Config) {
	usual = given
	usual.Target = withoutHole(given.Target)
	usual.Cluster.KubernetesVersion = withoutHole(given.Cluster.KubernetesVersion)
	usual.ImageFamily = withoutHole(given.ImageFamily)
	usual.ImageRelease = withoutHole(given.ImageRelease)
	r.Unchecked(atImage, string(given.ImageFamily), given.ImageRelease)

	if text.HasHole(string(given.Family)) {
		noteUnknownFamily(r, given.Family)
		usual.Family = family.Default
		for _, name := range possibleFamilies(given) {
			other := usual
			other.Family = Family(name)
			alternatives = append(alternatives, other)
		}
	}

	if r.Unchecked(atTarget, string(given.Target)) {
		for _, target := range family.Targets {
			other := usual
			other.Target = Target(target)
			alternatives = append(alternatives, other)
		}
	}

	if r.Unchecked(atVersion, given.Cluster.KubernetesVersion) {
		for _, version := range coveredVersions() {
			other := usual
			other.Cluster.KubernetesVersion = version
			alternatives = append(alternatives, other)
		}
	}
	return usual, alternatives
}

func noteUnknownFamily(r *finding.Report, given Family) {
	for _, name := range text.HoleNames(string(given)) {
		r.Notef(atFamily, finding.ValueUnchecked, "${%s} has no value, so the family is not known and the user data is not checked", name).
			Unknown(name).
			Hint("pass --var %s=VALUE", name)
	}
}

// possibleFamilies has Custom, which asks for none of the cluster's details, only where the settings look like Custom's.
func possibleFamilies(config Config) []string {
	if len(config.UserData) != 1 {
		return family.GeneratedNames()
	}

	givesDetails := config.Cluster.Endpoint != "" || config.Cluster.CertificateAuthority != ""
	if givesDetails && !config.UserData[0].Template {
		return family.GeneratedNames()
	}
	return family.Names()
}

// outsideUserData silences the findings in the documents that only a family can make sense of.
func outsideUserData(usual finding.Severity, _ finding.Code, at finding.Place) finding.Severity {
	if at.Source != nil && !slices.Contains(at.Source.Path, "trustedCAs") {
		return finding.Silent
	}
	return usual
}
