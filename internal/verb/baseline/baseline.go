// Package baseline tells the findings that a change has brought from those that were there before it.
package baseline

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/userdata"
)

// likeness is what two findings must share to be one. It has no line number, as lines move.
type likeness struct {
	severity            userdata.Severity
	code                string
	file, message, line string
}

// likenesses go from the strictest to the loosest, so that of two like findings the one that has not changed is the old one.
var likenesses = []func(likeness) likeness{
	func(l likeness) likeness { return l },
	func(l likeness) likeness { l.file = ""; return l }, // it has moved to another file
	func(l likeness) likeness { l.line = ""; return l }, // its line is edited, and still has the fault
}

// Split parts the findings of today. Both lists must name a file alike, and have no repeats.
// Each old finding accounts for only one of today's, so a copy of an old fault is new.
func Split(today, before userdata.Findings, nameOf func(file string) string) (brought, old userdata.Findings) {
	likenessOf := func(f userdata.Finding, _ int) likeness {
		return likeness{severity: f.Severity, code: f.Code, file: nameOf(f.File), message: f.Message, line: strings.TrimSpace(f.Excerpt)}
	}
	ofToday, unmatched := lo.Map(today, likenessOf), lo.Map(before, likenessOf)
	isOld := make([]bool, len(today))

	for _, loosen := range likenesses {
		candidates := lo.GroupBy(unmatched, loosen)
		for i, l := range ofToday {
			if alike := candidates[loosen(l)]; !isOld[i] && len(alike) > 0 && !isNeverOld(today[i]) {
				isOld[i] = true
				candidates[loosen(l)] = alike[1:]
			}
		}
		unmatched = inOrder(unmatched, candidates, loosen)
	}

	old, brought = lo.FilterReject(today, func(_ userdata.Finding, i int) bool { return isOld[i] })
	return append(userdata.Findings{}, brought...), old // JSON has a list, even if it is empty
}

// inOrder lists what is left of the candidates, in their first order, so that equal input gives equal results.
func inOrder(all []likeness, left map[likeness][]likeness, loosen func(likeness) likeness) []likeness {
	var ordered []likeness
	for _, key := range lo.Uniq(lo.Map(all, func(l likeness, _ int) likeness { return loosen(l) })) {
		ordered = append(ordered, left[key]...)
	}
	return ordered
}

// isNeverOld is true of the error that nothing was checked, which must not pass for a clean run.
func isNeverOld(f userdata.Finding) bool { return f.Code == finding.NoGroup }
