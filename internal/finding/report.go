package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// maxFindings keeps a file of noise from costing more than its first errors.
const maxFindings = 500

// Report gathers findings, so that one run shows all of them. The zero value is ready for use.
type Report struct {
	// Input names the overlay, the release of a chart or the configured input that is being checked, if any.
	Input string

	findings []*Finding
	// count and failed are about what has reached this report: before its own context, and after any further in.
	count      int
	failed     bool
	hasSkipped bool
	// redactors take secrets out of the errors when they are exported.
	redactors []func(message string) string

	// A report from Within keeps no findings, and passes them to its parent.
	parent  *Report
	context Context
}

// Context is what the caller of some checks knows, and the checks do not. Any field may be empty.
type Context struct {
	// Prefix starts each message.
	Prefix string
	// Place is where the user wrote what the checks see at some place.
	Place func(at Place) Place
	// Severity is how bad a finding is here, which may be Silent.
	Severity func(usual Severity, code Code, at Place) Severity
	// Hint is the remedy here, or "" if the check's own holds.
	Hint func(code Code) string
	// Words respells the names of fields in the message and the hint.
	Words func(wording string) string
	// Code stands for the checks' own codes.
	Code Code
	// AllowsTemplates silences the errors that only the marker of an unexpanded template causes.
	AllowsTemplates bool
	// Routine names the holes that such input always has, and that deserve no note.
	Routine []string
}

// Within returns a report that makes its findings in a context, and adds them to r.
func (r *Report) Within(context Context) *Report { return &Report{parent: r, context: context} }

// Add records a finding. An error about a value with a template's marker in it becomes template-unexpanded, as that is its cause.
func (r *Report) Add(severity Severity, at Place, code Code, format string, args ...any) *Finding {
	f := &Finding{severity: severity, code: code, place: at}
	root := r.root()
	if root.isFull() && (severity != Error || root.failed) {
		r.skip(f)
		return f
	}

	prefix := r.applyContexts(f)
	if f.severity == Silent {
		return f
	}

	if tool := templateBehind(f, at, args); tool != "" {
		if r.allowsTemplates() {
			return f
		}
		f.code = TemplateUnexpanded
		f.remedy = RemedyFor(tool)
		prefix = "this is a " + tool + " template that was never expanded: " + prefix
	}
	f.message = r.worded(prefix + fmt.Sprintf(format, args...))
	f.takesHint = f.remedy == ""
	f.afterHint = adviceOnVariables(f, args)
	f.report = r

	root.keep(f)
	return f
}

// applyContexts goes from the innermost context to the outermost, and returns what they put before the message.
func (r *Report) applyContexts(f *Finding) (prefix string) {
	for ; r.parent != nil && f.severity != Silent; r = r.parent {
		r.tally(f)

		c := r.context
		if c.Severity != nil {
			f.severity = c.Severity(f.severity, f.code, f.place)
		}
		if c.Hint != nil {
			f.remedy = cmp.Or(c.Hint(f.code), f.remedy)
		}
		if c.Place != nil {
			f.place = c.Place(f.place)
		}
		f.code = cmp.Or(c.Code, f.code)
		prefix = c.Prefix + prefix
	}
	return prefix
}

// worded is a message or a hint as the user will read it.
func (r *Report) worded(wording string) string {
	for ; r.parent != nil; r = r.parent {
		if r.context.Words != nil {
			wording = r.context.Words(wording)
		}
	}
	return text.ShowHoles(wording)
}

func (r *Report) allowsTemplates() bool {
	return r.parent != nil && (r.context.AllowsTemplates || r.parent.allowsTemplates())
}

// place is where the user wrote what a check of this report sees at some place.
func (r *Report) place(at Place) Place {
	for ; r.parent != nil; r = r.parent {
		if r.context.Place != nil {
			at = r.context.Place(at)
		}
	}
	return at
}

func (r *Report) tally(f *Finding) {
	r.count++
	r.failed = r.failed || f.severity == Error
}

func (r *Report) keep(f *Finding) {
	r.findings = append(r.findings, f)
	r.tally(f)
}

func (r *Report) isFull() bool { return len(r.findings) >= maxFindings }

// skip counts a finding for which there is no room. The first time, it says so in a note.
func (r *Report) skip(f *Finding) {
	if root := r.root(); !root.hasSkipped {
		root.hasSkipped = true
		root.keep(&Finding{
			severity: Note,
			code:     Limit,
			place:    r.place(f.place),
			message:  fmt.Sprintf("only the first %d findings are shown", maxFindings),
			remedy:   "correct these and run again",
		})
	}

	for ; r.parent != nil; r = r.parent {
		r.tally(f)
	}
}

// Include adds the findings that another report has kept, as they are.
func (r *Report) Include(other *Report) {
	root := r.root()
	root.redactors = append(root.redactors, other.redactors...)
	for _, f := range other.findings {
		root.keep(f)
	}
}

// Errorf records what is sure to fail.
func (r *Report) Errorf(at Place, code Code, format string, args ...any) *Finding {
	return r.Add(Error, at, code, format, args...)
}

// Warnf records what is probably not what the user meant.
func (r *Report) Warnf(at Place, code Code, format string, args ...any) *Finding {
	return r.Add(Warning, at, code, format, args...)
}

// Notef records a decision that the user should know of.
func (r *Report) Notef(at Place, code Code, format string, args ...any) *Finding {
	return r.Add(Note, at, code, format, args...)
}

// Unchecked records each hole in some values as one that kept a check from running. It reports whether there is any.
func (r *Report) Unchecked(at Place, values ...string) (hasHole bool) {
	for _, value := range values {
		for _, name := range text.HoleNames(value) {
			if !r.isRoutine(name) {
				r.noteUnknown(at, name)
			}
			hasHole = true
		}
	}
	return hasHole
}

// ChartValues starts the name of a hole that stands for one of a Helm chart's values.
const ChartValues = ".Values"

// noteUnknown takes the name of a variable, of a chart's value, or an expression of Terraform's.
func (r *Report) noteUnknown(at Place, name string) {
	if strings.HasPrefix(name, ChartValues) {
		r.Notef(at, ValueUnchecked, "%s is blank, so this field is not checked", name).
			Unknown(name).
			Hint("give the chart's values under inputs in .udgen.yaml")
		return
	}

	if variable := strings.TrimPrefix(name, "var."); text.IsMadeOf(variable, "_-") {
		r.Notef(at, ValueUnchecked, "${%s} has no value, so this field is not checked", name).
			Unknown(name).
			Hint("pass --var %s=VALUE", variable)
		return
	}

	r.Notef(at, ValueUnchecked, "udgen does not know the value of %s, so this field is not checked", name).
		Unknown(name).
		Hint("check a plan too: terraform show -json PLAN | udgen validate -")
}

func (r *Report) isRoutine(name string) bool {
	return r.parent != nil && (slices.Contains(r.context.Routine, name) || r.parent.isRoutine(name))
}

// Overridden warns of a value of the user's that gives way to a different one.
func (r *Report) Overridden(what string, lost, kept Value) {
	if lost.Text == kept.Text || r.Unchecked(lost.At, lost.Text) || r.Unchecked(kept.At, kept.Text) {
		return
	}

	r.Warnf(lost.At, Overridden, "%s is %q here, but %q takes effect", what, Short(lost.Text), Short(kept.Text)).
		See(kept.At, "the value that takes effect").
		Hint("remove one of the two")
}

// Failed reports whether a check has given this report an error, whatever its context made of that.
func (r *Report) Failed() bool { return r.failed }

// IsEmpty reports whether no check has given this report a finding.
func (r *Report) IsEmpty() bool { return r.count == 0 }

// Has reports whether a finding has the code.
func (r *Report) Has(code Code) bool {
	return slices.ContainsFunc(r.root().findings, func(f *Finding) bool { return f.code == code })
}

// HasAt reports whether a finding is at the position.
func (r *Report) HasAt(at Place) bool {
	return slices.ContainsFunc(r.root().findings, func(f *Finding) bool { return f.place.IsSamePosition(at) })
}

// Unknown lists the names of the values that kept checks from running.
func (r *Report) Unknown() []string {
	var names []string
	for _, f := range r.root().findings {
		if f.unknown != "" && !slices.Contains(names, f.unknown) {
			names = append(names, f.unknown)
		}
	}
	return names
}

// Redact has the errors pass through hide when they are exported, since callers of the library write them to their logs.
func (r *Report) Redact(hide func(message string) string) {
	root := r.root()
	root.redactors = append(root.redactors, hide)
}

func (r *Report) root() *Report {
	for r.parent != nil {
		r = r.parent
	}
	return r
}
