package explain

import (
	"fmt"
	"path"
	"strings"

	"github.com/udgen/udgen/internal/finding"
)

const introduction = "<!-- Generated from the table of rules in internal/finding. Edit that, and run: make golden -->\n\n" +
	"# Findings\n\n" +
	"An **error** is sure to fail, and stops the command. A **warning** is probably not what you meant; `--strict` makes it an\n" +
	"error, and `--ignore CODE` leaves it out. A **note** tells of a decision. A code may come with more than one severity,\n" +
	"according to how sure udgen is. Each finding's own hint is more exact than the remedies here.\n\n" +
	"`udgen explain CODE` prints the same text in the terminal. The tests run every example. The second example of a pair shows\n" +
	"only the files that change.\n"

// languages names the language of a code block, by the file's extension.
var languages = map[string]string{".yaml": "yaml", ".sh": "bash"}

// Page is the content of docs/findings.md: an index of the codes, and then a section for each.
func Page() string {
	var out strings.Builder
	out.WriteString(introduction)

	for _, topic := range finding.Topics() {
		fmt.Fprintf(&out, "\n| %s | |\n|---|---|\n", topic.Title)
		for _, rule := range topic.Rules {
			fmt.Fprintf(&out, "| [`%s`](#%[1]s) | %s |\n", rule.Code, rule.Title)
		}
	}

	for _, topic := range finding.Topics() {
		fmt.Fprintf(&out, "\n## %s\n", topic.Title)
		for _, rule := range topic.Rules {
			writeRule(&out, rule)
		}
	}
	return out.String()
}

func writeRule(out *strings.Builder, rule finding.Rule) {
	// The heading is the code alone, so that the code is its anchor.
	fmt.Fprintf(out, "\n### %s\n\n**%s.**\n\n%s\n\n**Remedy:** %s\n", rule.Code, rule.Title, rule.Why, rule.Remedy)

	for _, remark := range remarksOn(rule) {
		fmt.Fprintf(out, "\n%s\n", remark)
	}
	if rule.SeeAlso != "" {
		fmt.Fprintf(out, "\nSee also [%s](%[1]s).\n", rule.SeeAlso)
	}

	examples := examplesOf(rule)
	if len(examples) == 0 {
		return
	}

	out.WriteString("\n<details><summary>Example</summary>\n")
	for _, example := range examples {
		writeExample(out, example)
	}
	out.WriteString("\n</details>\n")
}

func writeExample(out *strings.Builder, example shownExample) {
	fmt.Fprintf(out, "\n**%s:** `%s`\n", example.heading, example.command)
	for _, file := range example.files {
		fmt.Fprintf(out, "\n`%s`\n```%s\n%s\n```\n", file.Name, languages[path.Ext(file.Name)], file.Content)
	}
}
