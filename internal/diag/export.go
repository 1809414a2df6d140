package diag

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Exported is a finding with its places spelled out. It converts to
// userdata.Finding, given that package's Severity and Related.
type Exported[Severity ~string, Related ~position] struct {
	Severity            Severity
	Code, Message, Hint string
	File                string
	Line, Column        int
	Path                []string
	Excerpt             string
	Related             []Related
	Resource            string
}

type position = struct {
	Message string   `json:"message"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Path    []string `json:"-"`
	Excerpt string   `json:"-"`
}

func (p Place) position(message string) position {
	if p.Source == nil {
		return position{Message: message, Path: slices.Clone(p.Path)}
	}
	return position{message, p.Source.Name, p.FileLine(), p.Column, p.Source.Path, Line(p.Source.Text, p.Line)}
}

// Export returns a report's findings, without repeats.
func Export[Severity ~string, Related ~position](r *Report) []Exported[Severity, Related] {
	var all []Exported[Severity, Related]
	seen := map[string]bool{}
	for _, f := range r.Findings {
		at := f.Place.position(f.Message)
		identity := fmt.Sprintf("%q %q %d %q", f.Message, at.File, at.Line, at.Path)
		if seen[identity] {
			continue
		}
		seen[identity] = true
		one := Exported[Severity, Related]{
			Severity: Severity(f.Severity), Code: f.Code, Message: f.Message, Hint: f.Remedy,
			File: at.File, Line: at.Line, Column: at.Column, Path: at.Path, Excerpt: at.Excerpt,
		}
		for _, other := range f.related {
			one.Related = append(one.Related, Related(other.position(other.message)))
		}
		if tool := templateBehind(f, at.Excerpt); tool != "" {
			one.Code, one.Hint = TemplateUnexpanded, ExpandFirst
			one.Message = "this is a " + tool + " template that was never expanded: " + f.Message
		}
		all = append(all, one)
	}
	return all
}

// templateBehind finds the real cause when the value or line that was refused
// holds a template's marker.
func templateBehind(f *Finding, line string) string {
	switch {
	case f.Severity != Error || f.Code == TemplateUnexpanded || f.Code == Limit:
		return ""
	case f.Code == Syntax || f.Code == MIMEInvalid:
		return TemplateTool(line)
	case f.Code == ShellSyntax || f.Code == PowerShellInvalid: // ${...} is their own syntax, and a string may hold anything
		unquoted := regexp.MustCompile(`"[^"]*"|'[^']*'`).ReplaceAllString(line, "")
		if !regexp.MustCompile(`\{\{(-| |\.Values|\.Release)|%\{[~ ] *(if|for|else|end)`).MatchString(unquoted) {
			return ""
		}
		return TemplateTool(unquoted)
	}
	return TemplateTool(f.Message)
}

// ExpandFirst is the remedy for an unexpanded template.
const ExpandFirst = "expand it first (helm template, templatefile, envsubst) and give udgen the result"

// TemplateTool names the kind of template that left a marker in s, or is "".
func TemplateTool(s string) string {
	switch {
	case !strings.Contains(s, "{"):
		return ""
	case strings.Contains(s, "{{"):
		return "Helm"
	case strings.Contains(s, "%{"):
		return "Terraform"
	case strings.Contains(s, "${"):
		return "Terraform or envsubst"
	}
	return ""
}

// Line returns line n of s, counted from 1, or "" if there is none.
func Line(s string, n int) string {
	for line := range strings.Lines(s) {
		n--
		if n == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}
