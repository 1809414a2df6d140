package userdata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
)

// Severity says how bad a finding is.
type Severity string

const (
	// Error is for what is sure to fail.
	Error Severity = "error"
	// Warning is for what is probably not what the user meant.
	Warning Severity = "warning"
	// Note is for a decision that the user should know of.
	Note Severity = "note"
)

// Finding is one thing to tell the user about their input.
type Finding struct {
	Severity Severity `json:"severity"`
	// Code is stable. docs/findings.md lists them all.
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// File, Line and Column are empty where they are not known.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Path is the setting at fault, named as in a NodeGroup file: {"taints", "0"}.
	Path []string `json:"-"`
	// Excerpt is the line at fault.
	Excerpt string `json:"-"`
}

// Error words the finding as a compiler would, on one line.
func (f Finding) Error() string {
	place := f.File
	if place == "" {
		place = diag.PathString(f.Path)
	}
	for _, number := range []int{f.Line, f.Column} {
		if number == 0 {
			break
		}
		place += fmt.Sprintf(":%d", number)
	}
	return strings.TrimLeft(fmt.Sprintf("%s: %s: %s [%s]", place, f.Severity, f.Message, f.Code), ": ")
}

// Findings is a list of findings. As an error it wraps each of them, so that
// errors.As finds the list, or the first Finding.
type Findings []Finding

func (fs Findings) Error() string {
	lines := make([]string, len(fs))
	for i, finding := range fs {
		lines[i] = finding.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns each finding.
func (fs Findings) Unwrap() []error {
	errs := make([]error, len(fs))
	for i, finding := range fs {
		errs[i] = finding
	}
	return errs
}

// Err returns the errors among the findings, or nil if there is none.
func (fs Findings) Err() error {
	var errs Findings
	for _, finding := range fs {
		if finding.Severity == Error {
			errs = append(errs, finding)
		}
	}
	if errs == nil {
		return nil
	}
	return errs
}

// Ignore returns the findings less the warnings and notes with the given codes.
// An error cannot be ignored.
func (fs Findings) Ignore(codes ...string) Findings {
	return slices.DeleteFunc(slices.Clone(fs), func(f Finding) bool { return f.Severity != Error && slices.Contains(codes, f.Code) })
}

// Strict returns the findings with each warning turned into an error.
func (fs Findings) Strict() Findings {
	strict := slices.Clone(fs)
	for i := range strict {
		if strict[i].Severity == Warning {
			strict[i].Severity = Error
		}
	}
	return strict
}

func findingsOf(r *diag.Report) Findings {
	var findings Findings
	for _, located := range diag.Locate[Severity](r) {
		findings = append(findings, Finding(located))
	}
	return findings
}
