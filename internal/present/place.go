package present

import (
	"cmp"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/userdata"
)

// Placed returns findings at the places that locate gives them. It is for those that came through the public API, where a
// check cannot be given a report that knows the user's files.
func Placed(all userdata.Findings, locate func(finding.Place) finding.Place) userdata.Findings {
	var placed userdata.Findings
	for _, f := range all {
		at := locate(placeOf(userdata.Related{File: f.File, Line: f.Line, Column: f.Column, Path: f.Path, Excerpt: f.Excerpt}))
		spelled := at.Spell(f.Message)

		one := userdata.Finding{
			Severity: f.Severity,
			Code:     f.Code,
			Message:  spelled.Message,
			Hint:     f.Hint,
			File:     spelled.File,
			Line:     spelled.Line,
			Column:   spelled.Column,
			Path:     spelled.Path,
			Excerpt:  spelled.Excerpt,
			Resource: cmp.Or(at.Resource(), f.Resource),
		}
		for _, other := range f.Related {
			one.Related = append(one.Related, locate(placeOf(other)).Spell(other.Message))
		}
		placed = append(placed, one)
	}
	return placed
}

// placeOf makes a text of the one line that is known.
func placeOf(p userdata.Related) finding.Place {
	if p.File == "" && p.Line == 0 {
		return finding.Setting(p.Path...)
	}

	source := &finding.Source{Path: p.Path, Name: p.File, Text: p.Excerpt, FirstLine: p.Line}
	return finding.Place{Source: source, Line: min(p.Line, 1), Column: p.Column}
}
