package userdata

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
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
	// Related are other places that have a part in it, such as the second of two values.
	Related []Related `json:"related,omitempty"`
	// Resource is the address of the resource, in a finding from a Terraform plan.
	Resource string `json:"resource,omitempty"`
	// Inputs name the overlays, releases of a chart or configured inputs in which the finding arises.
	Inputs []string `json:"inputs,omitempty"`
	// BeginsAt is the first version of Kubernetes on which the finding arises, in a check of an upgrade.
	BeginsAt string `json:"beginsAt,omitempty"`
}

// Related is one more place of a finding. Its fields mean what they do in [Finding].
type Related struct {
	Message string   `json:"message"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Path    []string `json:"-"`
	Excerpt string   `json:"-"`
}

// String is the place and what is there.
func (r Related) String() string { return spellPlace(r.File, r.Path, r.Line, r.Column) + r.Message }

// spellPlace ends in a colon and a space, unless no place is known.
func spellPlace(file string, path []string, line, column int) string {
	place := cmp.Or(file, finding.PathString(path))
	if line > 0 {
		place += fmt.Sprintf(":%d", line)
	}
	if line > 0 && column > 0 {
		place += fmt.Sprintf(":%d", column)
	}

	return strings.TrimLeft(place+": ", ": ")
}

// Error words the finding as a compiler would, on one line.
func (f Finding) Error() string {
	message := f.Message
	for _, other := range f.Related {
		message += " (" + other.String() + ")"
	}
	return fmt.Sprintf("%s%s: %s [%s]", spellPlace(f.File, f.Path, f.Line, f.Column), f.Severity, message, f.Code)
}

// Is lets errors.Is match an equal finding, which == cannot compare.
func (f Finding) Is(target error) bool { return reflect.DeepEqual(f, target) }

// Findings is a list of findings. As an error it wraps each of them, so that
// errors.As finds the list, or the first Finding.
type Findings []Finding

func (fs Findings) Error() string {
	lines := make([]string, len(fs))
	for i, found := range fs {
		lines[i] = found.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns each finding.
func (fs Findings) Unwrap() []error {
	errs := make([]error, len(fs))
	for i, found := range fs {
		errs[i] = found
	}
	return errs
}

// Is lets errors.Is match an equal list, which == cannot compare.
func (fs Findings) Is(target error) bool { return reflect.DeepEqual(fs, target) }

// Err returns the errors among the findings, or nil if there is none. Reach them with errors.As.
func (fs Findings) Err() error {
	var errs Findings
	for _, found := range fs {
		if found.Severity == Error {
			errs = append(errs, found)
		}
	}

	if errs == nil {
		return nil
	}
	return finding.Comparable(errs)
}

// Ignore returns the findings less the warnings and notes with the given codes.
// An error cannot be ignored.
func (fs Findings) Ignore(codes ...string) Findings {
	isIgnored := func(f Finding) bool { return f.Severity != Error && slices.Contains(codes, f.Code) }
	return slices.DeleteFunc(slices.Clone(fs), isIgnored)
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

func findingsOf(r *finding.Report) Findings {
	var findings Findings
	for _, exported := range finding.Export[Severity, Related](r) {
		findings = append(findings, Finding(exported))
	}
	return findings
}
