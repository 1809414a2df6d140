// Package finding is what udgen tells the user: the finding, its place, and the table of rules.
//
// A finding is made once, by the check that sees the fault. Whatever decides its severity or its hint is known by then,
// either to the check or as the [Context] of the report that it was given.
package finding

import (
	"fmt"

	"github.com/udgen/udgen/internal/text"
)

// Severity says how bad a finding is.
type Severity string

// The severities, worst first. A finding that is Silent is not reported.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
	Silent  Severity = ""
)

// Finding is one thing to tell the user. Its fields are closed, so that nothing can change it once it is made.
type Finding struct {
	severity Severity
	code     Code
	message  string
	remedy   string
	place    Place
	related  []relatedPlace
	// unknown is the name of the value that kept a check from running, if that is what the finding says.
	unknown string
	// report is the one that it was given to, and nil if nobody will see it.
	report *Report
	// takesHint is false if the context has given the hint, or nobody will see it.
	takesHint bool
	// afterHint is what the report has to add to the check's hint.
	afterHint string
}

type relatedPlace struct {
	Place
	message string
}

// See adds another place that has a part in the finding, and says what is there.
func (f *Finding) See(at Place, message string) *Finding {
	isPlace := at.Source != nil || len(at.Path) > 0
	if isPlace && f.report != nil {
		f.related = append(f.related, relatedPlace{Place: f.report.place(at), message: text.ShowHoles(message)})
	}
	return f
}

// Unknown names the value that kept a check from running, for the summary of the run.
func (f *Finding) Unknown(name string) *Finding {
	f.unknown = name
	return f
}

// Hint gives the remedy. It is the last step of making a finding.
func (f *Finding) Hint(format string, args ...any) {
	if f.takesHint {
		f.remedy = f.report.worded(fmt.Sprintf(format, args...)) + f.afterHint
	}
}
