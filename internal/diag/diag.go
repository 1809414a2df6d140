// Package diag collects the findings that the format readers find. It sits
// below userdata, which exports them.
package diag

import (
	"fmt"
	"strconv"
	"strings"
)

// Severity says how bad a finding is.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Source is a text that places point into.
type Source struct {
	Path      []string // the setting that holds the text
	Name      string
	Text      string
	FirstLine int // line of the named file on which Text starts; 0 means 1
}

// Place is either a setting (Path) or a position in a text (Source).
type Place struct {
	Path         []string
	Source       *Source
	Line, Column int
	// Pinned marks decoded text, whose lines do not exist in the source.
	Pinned bool
}

// Setting is the place of a setting, named as in a NodeGroup file.
func Setting(path ...string) Place { return Place{Path: path} }

// Item is the place of one element of a list setting.
func Item(list string, index int) Place { return Setting(list, strconv.Itoa(index)) }

// Start is the first line of a source.
func Start(source *Source) Place { return Place{Source: source, Line: 1} }

// At is the place of a line and column in a text that starts at p.
func (p Place) At(line, column int) Place {
	if p.Source != nil && !p.Pinned && line > 0 {
		p.Line += line - 1
		p.Column = column
	}
	return p
}

// Pin makes every position inside p report p itself.
func (p Place) Pin() Place {
	p.Pinned = true
	return p
}

// Child is the place of a key below a setting. In a text it is p itself.
func (p Place) Child(key string) Place {
	if p.Source == nil {
		p.Path = append(p.Path[:len(p.Path):len(p.Path)], key)
	}
	return p
}

// FileLine is the line in the file that the user edits.
func (p Place) FileLine() int { return p.Line + max(p.Source.FirstLine-1, 0) }

// String names the place inside a message.
func (p Place) String() string {
	switch {
	case p.Source == nil:
		return PathString(p.Path)
	case p.Source.Name == "" && len(p.Source.Path) == 0:
		return "line " + strconv.Itoa(p.Line)
	case p.Source.Name == "":
		return fmt.Sprintf("%s, line %d", PathString(p.Source.Path), p.Line)
	}
	return p.Source.Name + ":" + strconv.Itoa(p.FileLine())
}

// PathString writes a path as people do: taints[0].key.
func PathString(path []string) string {
	var b strings.Builder
	for i, step := range path {
		if _, err := strconv.Atoi(step); err == nil {
			b.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(step)
	}
	return b.String()
}

// Finding is one thing to tell the user.
type Finding struct {
	Severity Severity
	Code     Code
	Message  string
	Remedy   string
	Place    Place
	related  []relatedPlace
	dropped  bool
}

type relatedPlace struct {
	Place
	message string
}

// See adds another place that has a part in the finding, and says what is there.
func (f *Finding) See(at Place, message string) *Finding {
	if at.Source != nil || len(at.Path) > 0 {
		f.related = append(f.related, relatedPlace{at, message})
	}
	return f
}

// Hint sets the remedy.
func (f *Finding) Hint(format string, args ...any) {
	if !f.dropped {
		f.Remedy = fmt.Sprintf(format, args...)
	}
}

// Report gathers findings, so that one run shows all of them.
type Report struct {
	Findings []*Finding
}

// Add records a finding.
func (r *Report) Add(severity Severity, at Place, code Code, format string, args ...any) *Finding {
	f := &Finding{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...), Place: at}
	switch n := len(r.Findings); {
	case n < maxFindings || (severity == Error && !r.Failed()):
		r.Findings = append(r.Findings, f)
	case n == maxFindings:
		r.Findings = append(r.Findings, &Finding{Severity: Note, Code: Limit, Place: at,
			Message: fmt.Sprintf("only the first %d findings are shown", maxFindings), Remedy: "correct these and run again"})
	default:
		f.dropped = true
	}
	return f
}

// maxFindings keeps a file of noise from costing more than its first errors.
const maxFindings = 500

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

// Failed reports whether any finding is an error.
func (r *Report) Failed() bool {
	for _, f := range r.Findings {
		if f.Severity == Error {
			return true
		}
	}
	return false
}

// Value is a text and where it was set.
type Value struct {
	Text string
	At   Place
}

// Overridden warns of a value of the user's that gives way to a different one.
func (r *Report) Overridden(what string, lost, kept Value) {
	if lost.Text != kept.Text {
		r.Warnf(lost.At, Overridden, "%s is %q here, but %q takes effect", what, Short(lost.Text), Short(kept.Text)).
			See(kept.At, "the value that takes effect").Hint("remove one of the two")
	}
}
