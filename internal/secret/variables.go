package secret

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
)

// variables finds the secret in P=literal; curl -u "me:$P", where only its use shows what the variable is.
type variables struct {
	values map[string][]literal.Text
	uses   []secretUse
	// names are the variables by which a script fetches a secret, so that SECRET=prod-db is none itself.
	names []string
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
	v.uses = append(v.uses, secretUse{variable: variableKey(written), what: what})
}

func (v *variables) markAsName(written string) { v.names = append(v.names, variableKey(written)) }

func (f *finder) dropNamesOfSecrets() {
	starts := map[int]bool{}
	for _, name := range lo.Uniq(f.variables.names) {
		for _, value := range f.variables.values[name] {
			starts[value.Span().Start] = true
		}
	}
	f.matches = slices.DeleteFunc(f.matches, func(match Match) bool { return starts[match.Start] })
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
