package secret

import (
	"strings"

	"github.com/udgen/udgen/internal/format/literal"
)

// variables finds the secret in P=literal; curl -u "me:$P", where only its use shows what the variable is.
type variables struct {
	values map[string][]literal.Text
	uses   []secretUse
}

type secretUse struct{ variable, what string }

// variableKey ignores case, as PowerShell does.
func variableKey(written string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Trim(written, `\${}`)), "env:")
}

func (v *variables) assign(assignment literal.Assignment) {
	if v.values == nil {
		v.values = map[string][]literal.Text{}
	}
	key := variableKey(assignment.Name)
	v.values[key] = append(v.values[key], assignment.Value)
}

// markAsSecret takes a variable as it is written where it is used.
func (v *variables) markAsSecret(written, what string) {
	v.uses = append(v.uses, secretUse{variableKey(written), what})
}

func (f *finder) followVariables() {
	// Reporting a value that is itself a variable adds a use.
	for i := 0; i < len(f.variables.uses); i++ {
		use := f.variables.uses[i]
		values := f.variables.values[use.variable]
		delete(f.variables.values, use.variable)

		for _, value := range values {
			f.report(value, use.what)
		}
	}
}
