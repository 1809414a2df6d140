package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/change"
)

// commentRoom is GitHub's limit for a comment, less room for the line that says what is left out.
const commentRoom = 65536 - 200

// Markdown words comparisons for a comment on a pull request. The user's text
// stands only inside code spans and fences that it cannot close.
func Markdown(all []Comparison) string {
	blocks := blocksOf(all)
	urgency := []change.Verdict{change.Yes, change.Maybe, change.No} // what is cut should be what matters least
	slices.SortStableFunc(blocks, func(a, b *block) int {
		return slices.Index(urgency, a.replacement) - slices.Index(urgency, b.replacement)
	})

	var sections []string
	room := commentRoom - len(total(all))
	leftOut := 0
	for _, b := range blocks {
		section := b.markdownHead() + fenced(b.body)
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
	return total(all) + strings.Join(sections, "\n")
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

func fenced(body string) string {
	if body == "" {
		return ""
	}

	fence := "```"
	for strings.Contains(body, fence) {
		fence += fence
	}
	return "\n" + fence + "diff\n" + body + fence + "\n"
}
