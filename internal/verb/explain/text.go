package explain

import (
	"fmt"
	"go/doc/comment"
	"strings"

	"github.com/udgen/udgen/internal/finding"
)

const textWidth = 80

// List shows every code with its title, by topic.
func List() string {
	longest := 0
	for _, code := range finding.Codes() {
		longest = max(longest, len(code))
	}

	var out strings.Builder
	for _, topic := range finding.Topics() {
		fmt.Fprintf(&out, "%s\n", topic.Title)
		for _, rule := range topic.Rules {
			fmt.Fprintf(&out, "  %-*s  %s\n", longest, rule.Code, rule.Title)
		}
		out.WriteString("\n")
	}

	out.WriteString("Run 'udgen explain CODE' for the cause, the remedy and an example.\n")
	return out.String()
}

// Text shows one rule, for a terminal.
func Text(rule finding.Rule) string {
	sections := []string{
		fmt.Sprintf("%s: %s\n", rule.Code, rule.Title),
		wrap(rule.Why),
		wrap("Remedy: " + rule.Remedy),
	}

	for _, remark := range remarksOn(rule) {
		sections = append(sections, wrap(remark))
	}
	for _, example := range examplesOf(rule) {
		sections = append(sections, exampleText(example))
	}
	if rule.SeeAlso != "" {
		sections = append(sections, "See also: docs/"+rule.SeeAlso+"\n")
	}

	return strings.Join(sections, "\n")
}

// exampleText shows an example as a session in a shell.
func exampleText(example shownExample) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s:\n", example.heading)

	for _, file := range example.files {
		out.WriteString(indent("$ cat " + file.Name))
		out.WriteString(indent(file.Content))
	}

	out.WriteString(indent("$ " + example.command))
	return out.String()
}

func indent(text string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			out.WriteString("    ")
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// wrap breaks paragraphs into lines.
func wrap(prose string) string {
	var document comment.Doc
	for paragraph := range strings.SplitSeq(prose, "\n\n") {
		document.Content = append(document.Content, &comment.Paragraph{Text: []comment.Text{comment.Plain(paragraph)}})
	}

	printer := comment.Printer{TextWidth: textWidth}
	return string(printer.Text(&document))
}
