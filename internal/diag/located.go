package diag

import (
	"slices"
	"strings"
)

// Located is a problem with its place spelled out. It converts to
// userdata.Finding, whose Severity type is S.
type Located[S ~string] struct {
	Severity            S
	Code, Message, Hint string
	File                string
	Line, Column        int
	Path                []string
	Excerpt             string
}

// Locate returns a report's problems, without repeats.
func Locate[S ~string](r *Report) []Located[S] {
	var all []Located[S]
	for _, p := range r.Problems {
		located := Located[S]{Severity: S(p.Severity), Code: p.Code, Message: p.Message, Hint: p.Remedy, Path: slices.Clone(p.Place.Path)}
		if source := p.Place.Source; source != nil {
			located.File, located.Path = source.Name, source.Path
			located.Line, located.Column, located.Excerpt = p.Place.FileLine(), p.Place.Column, Line(source.Text, p.Place.Line)
		}
		if tool := templateAtFault(p, located.Excerpt); tool != "" {
			located.Code, located.Hint = TemplateUnexpanded, ExpandFirst
			located.Message = "this is a " + tool + " template that was never expanded: " + p.Message
		}
		if !slices.ContainsFunc(all, func(other Located[S]) bool {
			return other.Message == located.Message && other.Line == located.Line && other.File == located.File && slices.Equal(other.Path, located.Path)
		}) {
			all = append(all, located)
		}
	}
	return all
}

// templateAtFault finds the real cause when the value or line that was refused
// holds a template's marker.
func templateAtFault(p *Problem, line string) string {
	switch {
	case p.Severity != Error || p.Code == TemplateUnexpanded || p.Code == Limit:
		return ""
	case p.Code == Syntax || p.Code == MIMEInvalid:
		return TemplateTool(line)
	case p.Code == ShellSyntax || p.Code == PowerShellInvalid: // ${...} is their own syntax
		return TemplateTool(strings.NewReplacer("${", "", "%{$", "").Replace(line))
	}
	return TemplateTool(p.Message)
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
		if n--; n == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}
