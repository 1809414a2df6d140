// Package explain presents the table of rules: as text for udgen explain, and as the page docs/findings.md.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
)

// Find returns the rule that a user names, in any case, and with or without the brackets in which findings show their code.
func Find(typed string) (finding.Rule, error) {
	code := strings.ToLower(strings.Trim(typed, "[] "))
	if rule, found := finding.RuleOf(code); found {
		return rule, nil
	}

	suggestion := finding.Suggest(code, finding.Codes(), "udgen explain lists them all")
	return finding.Rule{}, fmt.Errorf("there is no code %q; %s", finding.Short(typed), suggestion)
}

// remarksOn words the properties of a rule that a reader should know.
func remarksOn(rule finding.Rule) []string {
	var remarks []string
	if rule.NotesAreQuiet {
		remarks = append(remarks, "Notes with this code are printed only with `--verbose`.")
	}

	switch rule.TextOnly {
	case finding.NeedsAWS:
		remarks = append(remarks, "There is no example, because this finding depends on what is in your AWS account.")
	case finding.Retired:
		remarks = append(remarks, "This code is retired: udgen does not report it, but `--ignore` still accepts it.")
	}
	return remarks
}

// shownExample is an example as the reader sees it.
type shownExample struct {
	heading string
	files   []finding.File
	command string
}

// examplesOf returns a rule's two examples, if it has any. The second does not repeat the files that stay as they are.
func examplesOf(rule finding.Rule) []shownExample {
	if rule.TextOnly != 0 {
		return nil
	}

	wrong := shownExample{heading: "Wrong", files: rule.Wrong.Files(), command: rule.Wrong.CommandLine()}
	right := shownExample{heading: "Right", command: rule.Right.CommandLine()}
	if rule.IsInformation {
		wrong.heading = "Reported"
		right.heading = "Not reported"
	}

	for _, file := range rule.Right.Files() {
		if !slices.Contains(wrong.files, file) {
			right.files = append(right.files, file)
		}
	}
	return []shownExample{wrong, right}
}
