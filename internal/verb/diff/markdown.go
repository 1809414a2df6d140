package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

// commentRoom is GitHub's limit for a comment, less room for the line that says what is left out.
const commentRoom = 65536 - 200

// Markdown words comparisons for a comment on a pull request. The user's text
// stands only inside code spans and fences that it cannot close. Of the findings it shows the errors.
func Markdown(all []Comparison, findings userdata.Findings) string {
	blocks := blocksOf(all)
	urgency := []change.Verdict{change.Yes, change.Maybe, change.No} // what is cut should be what matters least
	slices.SortStableFunc(blocks, func(a, b *block) int {
		return slices.Index(urgency, a.replacement) - slices.Index(urgency, b.replacement)
	})

	// A single block starts with its own verdict, so the errors follow it.
	start, end := total(all), errorSection(findings)
	if len(blocks) > 1 {
		start, end = verdictList(blocks)+start+end, ""
	}

	var sections []string
	room := commentRoom - len(start) - len(end)
	leftOut := 0
	for _, b := range blocks {
		section := b.markdownHead() + fenced("diff", b.body)
		if len(section) >= room {
			section = b.markdownHead() + "\nThe changes are left out for length: `udgen diff` prints them.\n"
		}
		if len(section) >= room {
			leftOut += max(len(b.names), 1)
			continue
		}

		sections = append(sections, section)
		room -= len(section) + len("\n")
	}

	if leftOut > 0 {
		sections = append(sections, fmt.Sprintf("Groups left out for length: %d. `udgen diff` prints them all.\n", leftOut))
	}
	if end != "" {
		sections = append(sections, strings.TrimSuffix(end, "\n"))
	}
	return start + strings.Join(sections, "\n")
}

// These keep the start of a comment short enough to be read, and leave most of the room to the changes.
const (
	mostVerdicts, mostErrors = 10, 20
	mostNames, longestReason = 5, 300
)

// verdictList says which groups lose their nodes, and why. The blocks are in the order of their urgency.
func verdictList(blocks []*block) string {
	replaced := lo.Filter(blocks, func(b *block, _ int) bool { return b.replacement != change.No })
	if len(replaced) == 0 {
		return "**No nodes would be replaced.**\n\n"
	}

	var list strings.Builder
	for _, b := range lo.Slice(replaced, 0, mostVerdicts) {
		var names []string
		for _, name := range lo.Slice(b.names, 0, mostNames) {
			names = append(names, codeSpan(lo.Ellipsis(name, longestReason)))
		}
		if len(b.names) > mostNames {
			names = append(names, fmt.Sprint(len(b.names)-mostNames, " more"))
		}

		where := ""
		if len(names) > 0 {
			where = " in " + strings.Join(names, ", ")
		}

		lead, reason, _ := strings.Cut(b.verdict, ": ")
		fmt.Fprintf(&list, "- **%s**%s: %s\n", lead, where, markdownEscaper.Replace(lo.Ellipsis(reason, longestReason)))
	}

	if len(replaced) > mostVerdicts {
		list.WriteString("- More are below.\n")
	}
	return list.String() + "\n"
}

// errorSection is "" if there is no error.
func errorSection(findings userdata.Findings) string {
	errors := lo.Filter(findings, func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Error })
	if len(errors) == 0 {
		return ""
	}

	var lines strings.Builder
	for line := range strings.Lines(present.Text(lo.Slice(errors, 0, mostErrors), false)) {
		lines.WriteString(lo.Substring(strings.TrimSuffix(line, "\n"), 0, longestReason) + "\n")
	}
	if len(errors) > mostErrors {
		fmt.Fprintf(&lines, "%d more: udgen diff prints them all.\n", len(errors)-mostErrors)
	}
	return "### Errors\n" + fenced("text", lines.String()) + "\n"
}

// markdownEscaper keeps a text from making HTML, a link, a code span or a mention.
var markdownEscaper = strings.NewReplacer("<", "&lt;", "[", `\[`, "`", "\\`", "@", "&#64;")

func (b *block) markdownHead() string {
	heading := "### Node changes"
	if b.names != nil {
		heading += ": " + nameSome(lo.Map(b.names, func(name string, _ int) string { return codeSpan(name) }))
	}

	lead, reason, _ := strings.Cut(b.verdict, ": ")
	return heading + "\n\n**" + lead + "**: " + markdownEscaper.Replace(reason) + "\n"
}

func codeSpan(s string) string { return "`" + strings.ReplaceAll(s, "`", "'") + "`" }

func fenced(language, body string) string {
	if body == "" {
		return ""
	}

	fence := "```"
	for strings.Contains(body, fence) {
		fence += fence
	}
	return "\n" + fence + language + "\n" + body + fence + "\n"
}
