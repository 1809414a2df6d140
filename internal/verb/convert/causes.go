package convert

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Many of convert's findings have another as their cause: one about the source, or about the result.

// quote is the message of a cause, for use in a finding of convert's.
func quote(cause userdata.Finding) string {
	if cause.Code == finding.TemplateUnexpanded {
		return cause.Message
	}
	return withVariablesAllowed(cause.Message)
}

// withVariablesAllowed shows as s does. A report takes a plain ${ in an error for a template that was never expanded.
func withVariablesAllowed(s string) string { return strings.ReplaceAll(s, "${", text.Hole("${")) }

// placeOf is where a cause points.
func placeOf(cause userdata.Finding) finding.Place {
	return placeAt(&finding.Source{Name: cause.File, Path: cause.Path, Text: cause.Excerpt, FirstLine: cause.Line}, cause.Column)
}

func placeOfRelated(other userdata.Related) finding.Place {
	return placeAt(&finding.Source{Name: other.File, Path: other.Path, Text: other.Excerpt, FirstLine: other.Line}, other.Column)
}

// placeAt is a column of a source that is one line long. With no FirstLine it is the whole file.
func placeAt(line *finding.Source, column int) finding.Place {
	return finding.Place{Source: line, Line: min(line.FirstLine, 1), Column: column}
}

// fault is what a finding has in common with its counterpart on the other side of a conversion.
type fault struct {
	code     finding.Code
	severity userdata.Severity
	// setting is a path with no indexes, since a conversion adds and removes items.
	setting string
	// line is the text at fault.
	line string
}

// kindOf is for findings whose places cannot be compared, as user data has no settings.
func kindOf(f userdata.Finding) fault { return fault{code: f.Code, severity: f.Severity} }

// faultOf is for findings about two versions of a group.
func faultOf(f userdata.Finding) fault {
	found := kindOf(f)
	for _, step := range f.Path {
		if _, err := strconv.Atoi(step); err != nil {
			found.setting += "." + step
		}
	}

	// One loss that the edit ends must not hide another that it causes.
	if isLoss(f) {
		found.line = strings.TrimSpace(f.Excerpt)
	}
	return found
}

// isLoss reports whether a finding says that something of the user's has no effect on the node.
func isLoss(f userdata.Finding) bool {
	switch f.Code {
	case finding.AL2Path, finding.KubeletDropIn, finding.KarpenterLoses, finding.FamilyUnsupported, finding.PartIgnored:
		return true
	default:
		return false
	}
}

// tally counts the faults that were there before a conversion.
type tally map[fault]int

// take reports whether one such fault is left, and counts it off.
func (t tally) take(f fault) bool {
	if t[f] == 0 {
		return false
	}

	t[f]--
	return true
}
