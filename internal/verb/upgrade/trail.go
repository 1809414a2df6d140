package upgrade

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/userdata"
)

// trail follows a group's findings from each version to the next.
type trail struct {
	// current are those of the last version. One that was there from the start has no BeginsAt.
	current userdata.Findings
	// begun are all that have been new at some version, as they were worded then.
	begun userdata.Findings
}

// advance takes the findings of the next version.
func (t *trail) advance(next userdata.Findings, version string) {
	next = slices.Clone(next)
	earlier := counterparts(t.current, next)

	for i := range next {
		if before, wasThere := earlier[i]; wasThere && !isWorse(next[i].Severity, before.Severity) {
			next[i].BeginsAt = before.BeginsAt
			continue
		}

		next[i].BeginsAt = version
		t.begun = append(t.begun, next[i])
	}
	t.current = next
}

// stillThere are the findings of the last version that were not there from the start.
func (t *trail) stillThere() userdata.Findings {
	return lo.Filter(t.current, func(f userdata.Finding, _ int) bool { return f.BeginsAt != "" })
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
func counterparts(before, next userdata.Findings) map[int]userdata.Finding {
	unpaired := lo.GroupBy(before, siteOf)
	paired := map[int]userdata.Finding{}

	for _, needsSameWords := range []bool{true, false} {
		for i, f := range next {
			candidates := unpaired[siteOf(f)]
			at := slices.IndexFunc(candidates, func(old userdata.Finding) bool { return !needsSameWords || old.Message == f.Message })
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
