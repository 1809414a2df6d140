package upgrade

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/userdata"
)

// trail follows a group's findings from each version to the next.
type trail struct {
	// current are those of the last version.
	current []followed
	// begun are all that have been new at some version.
	begun userdata.Findings
}

// followed is a finding of some version.
type followed struct {
	userdata.Finding
	// asBegun is how it was worded when it was new. It is nil for one that was there from the start.
	asBegun *userdata.Finding
}

func startTrail(baseline userdata.Findings) *trail {
	return &trail{current: lo.Map(baseline, func(f userdata.Finding, _ int) followed { return followed{Finding: f} })}
}

// advance takes the findings of the next version.
func (t *trail) advance(next userdata.Findings, version string) {
	earlier := counterparts(t.current, next)

	t.current = nil
	for i, f := range next {
		before, wasThere := earlier[i]
		asBegun := before.asBegun

		if !wasThere || isWorse(f.Severity, before.Severity) {
			f.BeginsAt = version
			asBegun = &f
			t.begun = append(t.begun, f)
		}
		t.current = append(t.current, followed{Finding: f, asBegun: asBegun})
	}
}

// stillThere are those that have begun, and that the last version has too.
func (t *trail) stillThere() userdata.Findings {
	return lo.FilterMap(t.current, func(f followed, _ int) (userdata.Finding, bool) { return lo.FromPtr(f.asBegun), f.asBegun != nil })
}

// site is what a finding keeps from one version to the next. Its message may name the version.
type site struct {
	code, file, path string
	line, column     int
}

func siteOf(f userdata.Finding) site {
	return site{code: f.Code, file: f.File, path: strings.Join(f.Path, "."), line: f.Line, column: f.Column}
}

// counterparts maps the index of each finding in next to the one that it continues, if there is one.
// Of several at one site, such as the flags in one string, those that are worded alike are paired first.
func counterparts(before []followed, next userdata.Findings) map[int]followed {
	unpaired := lo.GroupBy(before, func(f followed) site { return siteOf(f.Finding) })
	paired := map[int]followed{}

	for _, needsSameWords := range []bool{true, false} {
		for i, f := range next {
			candidates := unpaired[siteOf(f)]
			at := slices.IndexFunc(candidates, func(old followed) bool { return !needsSameWords || old.Message == f.Message })
			if at < 0 || lo.HasKey(paired, i) {
				continue
			}

			paired[i] = candidates[at]
			unpaired[siteOf(f)] = slices.Delete(candidates, at, at+1)
		}
	}
	return paired
}

func isWorse(severity, than userdata.Severity) bool {
	worstLast := []userdata.Severity{userdata.Note, userdata.Warning, userdata.Error}
	return slices.Index(worstLast, severity) > slices.Index(worstLast, than)
}
