package expect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

// Rule is one row of a package's table of rules.
type Rule[Input any] struct {
	Name string
	// Wrong must give the finding Want, and no other error or warning.
	Wrong Input
	// Want is "severity code:line", with no line for a finding about a setting.
	Want string
	// Says is a piece of its message or hint, which tells it from others of its code.
	Says string
	// Right is the nearest valid input. It must give no error, no warning and nothing of that code.
	Right Input
}

// Rules runs a table.
func Rules[Input any](t *testing.T, check func(Input) userdata.Findings, rules []Rule[Input]) {
	t.Helper()
	for _, rule := range rules {
		t.Run(rule.Name, func(t *testing.T) {
			counts := func(f userdata.Finding) bool {
				return f.Severity != userdata.Note || slices.Contains(strings.FieldsFunc(rule.Want, isSeparator), f.Code)
			}

			brief, said := briefOf(check(rule.Wrong), counts)
			if !slices.Equal(brief, []string{rule.Want}) || !strings.Contains(said, rule.Says) {
				t.Errorf("the wrong input must give %q, saying %q, but gives %q:\n%s", rule.Want, rule.Says, brief, said)
			}

			if brief, said := briefOf(check(rule.Right), counts); len(brief) > 0 {
				t.Errorf("the right input gives:\n%s", said)
			}
		})
	}
}

func isSeparator(c rune) bool { return c == ' ' || c == ':' }

func briefOf(findings userdata.Findings, counts func(userdata.Finding) bool) (brief []string, said string) {
	for _, f := range findings {
		if counts(f) {
			brief = append(brief, strings.TrimSuffix(fmt.Sprintf("%s %s:%d", f.Severity, f.Code, f.Line), ":0"))
			said += f.Error() + "\n" + f.Hint + "\n"
		}
	}
	return brief, said
}

// InText adapts a check of a text for [Rules].
func InText(check func(r *finding.Report, at finding.Place, content string)) func(string) userdata.Findings {
	return func(content string) userdata.Findings {
		var r finding.Report
		check(&r, finding.Start(&finding.Source{Text: content}), content)
		return present.Findings(&r)
	}
}
