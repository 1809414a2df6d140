// Package diag collects the problems that the format readers find. It sits
// below userdata, which turns them into its public findings.
package diag

import (
	"fmt"
	"strconv"
	"strings"
)

// Severity says how bad a problem is.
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

// Problem is one thing to tell the user.
type Problem struct {
	Severity Severity
	Code     Code
	Message  string
	Remedy   string
	Place    Place
	dropped  bool
}

// Hint sets the remedy.
func (p *Problem) Hint(format string, args ...any) {
	if !p.dropped {
		p.Remedy = fmt.Sprintf(format, args...)
	}
}

// Report gathers problems, so that one run shows all of them.
type Report struct {
	Problems []*Problem
}

// Add records a problem.
func (r *Report) Add(severity Severity, at Place, code Code, format string, args ...any) *Problem {
	p := &Problem{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...), Place: at}
	switch n := len(r.Problems); {
	case n < maxProblems || (severity == Error && !r.Failed()):
		r.Problems = append(r.Problems, p)
	case n == maxProblems:
		r.Problems = append(r.Problems, &Problem{Severity: Note, Code: Limit, Place: at,
			Message: fmt.Sprintf("only the first %d findings are shown", maxProblems), Remedy: "mend these and run again"})
	default:
		p.dropped = true
	}
	return p
}

// maxProblems keeps a file of noise from costing more than its first faults.
const maxProblems = 500

// Errorf records what is sure to fail.
func (r *Report) Errorf(at Place, code Code, format string, args ...any) *Problem {
	return r.Add(Error, at, code, format, args...)
}

// Warnf records what is probably not what the user meant.
func (r *Report) Warnf(at Place, code Code, format string, args ...any) *Problem {
	return r.Add(Warning, at, code, format, args...)
}

// Notef records a decision that the user should know of.
func (r *Report) Notef(at Place, code Code, format string, args ...any) *Problem {
	return r.Add(Note, at, code, format, args...)
}

// Failed reports whether any problem is an error.
func (r *Report) Failed() bool {
	for _, p := range r.Problems {
		if p.Severity == Error {
			return true
		}
	}
	return false
}
