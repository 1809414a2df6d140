package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/text"
)

// isMeant is false for what is more likely a $ in a password or a pattern: a name with no braces that is not in capitals.
func (v variable) isMeant() bool { return v.hasBraces || v.name == strings.ToUpper(v.name) }

// HasVariable reports whether a setting holds a ${NAME}, a $NAME or a hole.
func HasVariable(s string) bool {
	return text.HasHole(s) || slices.ContainsFunc(variablesIn(s), variable.isMeant)
}

// WithHoles makes a hole of each variable in a setting.
func WithHoles(s string) string {
	return replaceVariables(s, func(v variable) (string, bool) { return text.Hole(s[v.start:v.end]), v.isMeant() })
}

var (
	// partStart is near enough to the start of a part of a MIME archive.
	partStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^content-type:`) })
	// assignment matches a statement that sets a variable, in a shell or in PowerShell, up to the end of its value.
	assignment = sync.OnceValue(func() *regexp.Regexp {
		const (
			statementStart = `(?:^|[;&|(])[ \t]*(?:(?:then|do|else|export|local|readonly|declare|-\w+)[ \t]+)*`
			name           = `([A-Za-z_]\w*)`
			inShell        = name + `\+?=`
			inPowerShell   = `\$\{?` + name + `\}?[ \t]*=`
			inLoop         = `for ` + name + ` in `
		)
		return regexp.MustCompile(`(?m)` + statementStart + `(?:` + inShell + `|` + inPowerShell + `|` + inLoop + `)([^;\n]*)`)
	})
)

// UserDataWithHoles makes a hole of each ${NAME} in user data, unless the same script sets that variable. A $NAME is always the shell's.
func UserDataWithHoles(content string) string {
	if !strings.Contains(content, "${") {
		return content
	}

	var marked strings.Builder
	done := 0
	for _, match := range partStart().FindAllStringIndex(content, -1) {
		marked.WriteString(partWithHoles(content[done:match[0]]))
		done = match[0]
	}
	return marked.String() + partWithHoles(content[done:])
}

func partWithHoles(part string) string {
	isSetHere := namesSetIn(part)
	return replaceVariables(part, func(v variable) (string, bool) {
		return text.Hole(part[v.start:v.end]), v.hasBraces && !isSetHere[v.name]
	})
}

// namesSetIn leaves out NAME=${NAME}, by which a script takes a template's value.
func namesSetIn(script string) map[string]bool {
	names := map[string]bool{}
	for _, match := range assignment().FindAllStringSubmatch(script, -1) {
		name, value := cmp.Or(match[1], match[2], match[3]), match[4]
		takesItself := slices.ContainsFunc(variablesIn(value), func(v variable) bool { return v.hasBraces && v.name == name })
		if !takesItself {
			names[name] = true
		}
	}
	return names
}
