package diff

import (
	"fmt"
	"strings"

	"github.com/udgen/udgen/internal/findings"
)

func (c Change) String() string {
	pair := func(value string) string {
		if key, effect, _ := strings.Cut(c.Name, ":"); c.Kind == "taint" {
			return strings.TrimSuffix(key+"="+value, "=") + ":" + effect
		}
		if c.Kind == "label" {
			return c.Name + "=" + value
		}
		return c.Name + ": " + value
	}
	switch {
	case c.Old == nil:
		return fmt.Sprintf("+ %s %s", c.Kind, pair(*c.New))
	case c.New == nil:
		return fmt.Sprintf("- %s %s", c.Kind, pair(*c.Old))
	}
	return fmt.Sprintf("~ %s %s: %s -> %s", c.Kind, c.Name, *c.Old, *c.New)
}

func (c Comparison) verdict() string {
	if !c.Different {
		return "No difference: nodes would not be replaced."
	}
	lead := map[Verdict]string{Yes: "Nodes would be replaced", Maybe: "Nodes may be replaced",
		No: "Nodes would not be replaced"}[c.Replacement]
	return lead + ": " + findings.Printable(c.Explanation) + "."
}

func (c Comparison) body() string {
	var b strings.Builder
	for _, change := range c.Changes {
		b.WriteString(findings.Printable(change.String()) + "\n")
	}
	for _, script := range c.Scripts {
		b.WriteString(findings.PrintableLines(script.Diff))
	}
	return b.String()
}

// changed leaves out the groups that stay the same, unless that is all of them.
func changed(all []Comparison) []Comparison {
	var some []Comparison
	for _, c := range all {
		if c.Different {
			some = append(some, c)
		}
	}
	if some == nil {
		return []Comparison{{}}
	}
	return some
}

// Plain words comparisons for a terminal.
func Plain(all []Comparison) string {
	var blocks []string
	for _, c := range changed(all) {
		heading := ""
		if len(all) > 1 && c.Name != "" {
			heading = "== " + findings.Printable(c.Name) + "\n"
		}
		blocks = append(blocks, heading+c.body()+c.verdict()+"\n")
	}
	return strings.Join(blocks, "\n")
}

// Markdown words comparisons for a comment on a pull request. The user's text
// stands only inside code spans and fences that it cannot close.
func Markdown(all []Comparison) string {
	var blocks []string
	for _, c := range changed(all) {
		body, verdict := c.body(), c.verdict()
		fence := "```"
		for strings.Contains(body, fence) {
			fence += fence
		}
		block := "### Node changes"
		if c.Name != "" {
			block += ": `" + strings.ReplaceAll(findings.Printable(c.Name), "`", "'") + "`"
		}
		lead, reason, _ := strings.Cut(verdict, ": ")
		block += "\n\n**" + lead + "**: " + strings.NewReplacer("<", "&lt;", "[", `\[`, "`", "\\`", "@", "&#64;").Replace(reason) + "\n"
		if body != "" {
			block += "\n" + fence + "diff\n" + body + fence + "\n"
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n")
}
