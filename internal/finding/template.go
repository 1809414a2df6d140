package finding

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// ExpandFirst is the remedy for an unexpanded template.
const ExpandFirst = "expand it first (helm template, templatefile, envsubst) and give udgen the result"

const envsubst = "Terraform or envsubst"

// RemedyFor says how to get rid of the markers of a tool that [TemplateTool] has named.
func RemedyFor(tool string) string {
	if tool == envsubst {
		return "give the value with --var or --var-file, or " + ExpandFirst
	}
	return ExpandFirst
}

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
		return envsubst
	}
	return ""
}

var (
	quotedString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'`) })
	// templateAction leaves out ${...}, which is a script's own syntax.
	templateAction = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{\{(-| |\.Values|\.Release)|%\{[~ ] *(if|for|else|end)`)
	})
)

// templateBehind names the tool whose marker is the real cause of an error: in the line that does not parse, or in the
// values that were refused. It is "" if there is none.
func templateBehind(f *Finding, at Place, refused []any) string {
	if f.severity != Error {
		return ""
	}

	switch f.code {
	case TemplateUnexpanded, Limit, TerraformSyntax, BuildFailed:
		return ""
	case Syntax, MIMEInvalid:
		return TemplateTool(at.LineText())
	case ShellSyntax, PowerShellInvalid:
		unquoted := quotedString().ReplaceAllString(at.LineText(), "")
		if !templateAction().MatchString(unquoted) {
			return ""
		}
		return TemplateTool(unquoted)
	default:
		return TemplateTool(fmt.Sprintln(refused...))
	}
}

var unbracedVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^\w$])\$[A-Z][A-Z0-9_]*\b`) })

// adviceOnVariables follows the hint of an error whose refused values have a $NAME. It is "" for any other.
func adviceOnVariables(f *Finding, refused []any) string {
	if f.severity != Error || !unbracedVariable().MatchString(fmt.Sprintln(refused...)) {
		return ""
	}
	return "; if this is a variable, pass --var NAME=VALUE, and in user data write it as ${NAME}"
}
