package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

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
	old, now := itemsOf(*c.Old), itemsOf(*c.New)
	if gone, added := lo.Difference(old, now); old != nil && now != nil && len(gone)+len(added) > 0 {
		signed := func(sign string, items []string) []string {
			return lo.Map(items, func(item string, _ int) string { return sign + item })
		}
		return fmt.Sprintf("~ %s %s: %s", c.Kind, c.Name, strings.Join(slices.Concat(signed("-", gone), signed("+", added)), ", "))
	}
	return fmt.Sprintf("~ %s %s: %s -> %s", c.Kind, c.Name, *c.Old, *c.New)
}

// itemsOf splits a list that is written on one line. It is nil for any other value.
func itemsOf(value string) []string {
	if len(value) < 3 || value[0] != '[' || value[len(value)-1] != ']' {
		return nil
	}
	var items []string
	depth, start := 0, 1
	for i, c := range value {
		switch {
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth == 1:
			items, start = append(items, strings.TrimSpace(value[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(value[start:len(value)-1]))
}

func (c Comparison) verdict() string {
	if !c.Different {
		return "No difference: nodes would not be replaced."
	}
	lead := map[Verdict]string{Yes: "Nodes would be replaced", Maybe: "Nodes may be replaced",
		No: "Nodes would not be replaced"}[c.Replacement]
	budgets := lo.Ternary(c.Budgets == "", "", " The pool's disruption budgets are "+c.Budgets+".")
	return lead + ": " + findings.Printable(c.Explanation+"."+budgets)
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

// block is the groups that change in the same way.
type block struct {
	names         []string
	body, verdict string
	replacement   Verdict
}

// blocksOf leaves out the groups that stay the same, unless that is all of them.
func blocksOf(all []Comparison) []block {
	var blocks []block
	positions := map[[2]string]int{}
	for _, c := range all {
		if !c.Different {
			continue
		}
		key := [2]string{c.body(), c.verdict()}
		if _, seen := positions[key]; !seen {
			positions[key], blocks = len(blocks), append(blocks, block{body: key[0], verdict: key[1], replacement: c.Replacement})
		}
		if same := &blocks[positions[key]]; c.Name != "" {
			same.names = append(same.names, findings.Printable(c.Name))
		}
	}
	if blocks == nil {
		return []block{{verdict: Comparison{}.verdict()}}
	}
	return blocks
}

// total is a line that counts the groups, if there are several and some change.
func total(all []Comparison) string {
	groups := lo.Filter(all, func(c Comparison, _ int) bool { return c.Name != "" })
	changed := lo.Filter(groups, func(c Comparison, _ int) bool { return c.Different })
	if len(groups) < 2 || len(changed) == 0 {
		return ""
	}
	counts := lo.CountValuesBy(changed, func(c Comparison) Verdict { return c.Replacement })
	return fmt.Sprintf("Groups that change: %d of %d. Nodes would be replaced in %d, and may be in %d.\n\n",
		len(changed), len(groups), counts[Yes], counts[Maybe])
}

// nameSome lists names, up to a number that a reader can still take in.
func nameSome(names []string) string {
	const most = 100
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Plain words comparisons for a terminal.
func Plain(all []Comparison) string {
	return total(all) + strings.Join(lo.Map(blocksOf(all), func(b block, _ int) string {
		heading := lo.Ternary(len(all) > 1 && b.names != nil, "== "+strings.Join(b.names, ", ")+"\n", "")
		return heading + b.body + b.verdict + "\n"
	}), "\n")
}
