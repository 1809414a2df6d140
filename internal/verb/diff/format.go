package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/present"
)

// describe words a change on one line.
func describe(c change.Change) string {
	if c.Old == nil {
		return fmt.Sprintf("+ %s %s", c.Kind, withValue(c, *c.New))
	}
	if c.New == nil {
		return fmt.Sprintf("- %s %s", c.Kind, withValue(c, *c.Old))
	}

	if items := changedItems(*c.Old, *c.New); items != nil {
		return fmt.Sprintf("~ %s %s: %s", c.Kind, c.Name, strings.Join(items, ", "))
	}
	return fmt.Sprintf("~ %s %s: %s -> %s", c.Kind, c.Name, *c.Old, *c.New)
}

// withValue writes a label or a taint as kubectl does.
func withValue(c change.Change, value string) string {
	switch c.Kind {
	case kindTaint:
		key, effect, _ := strings.Cut(c.Name, ":")
		return strings.TrimSuffix(key+"="+value, "=") + ":" + effect
	case change.Label:
		return c.Name + "=" + value
	default:
		return c.Name + ": " + value
	}
}

// changedItems lists what went from a list and what came, each with its sign. It is nil unless both values are lists.
func changedItems(before, after string) []string {
	old, now := itemsOf(before), itemsOf(after)
	if old == nil || now == nil {
		return nil
	}

	var signed []string
	gone, added := lo.Difference(old, now)
	for _, item := range gone {
		if i := slices.IndexFunc(added, func(other string) bool { return editedItem(item, other) != "" }); i >= 0 {
			signed = append(signed, editedItem(item, added[i]))
			added = slices.Delete(added, i, i+1)
		} else {
			signed = append(signed, "-"+item)
		}
	}
	for _, item := range added {
		signed = append(signed, "+"+item)
	}
	return signed
}

// editedItem shows what went and came in the list inside an item, such as a requirement's values. It is "" if more than that differs.
func editedItem(before, after string) string {
	start, old, end := cutAroundList(before)
	otherStart, now, otherEnd := cutAroundList(after)
	if start != otherStart || end != otherEnd {
		return ""
	}

	if items := changedItems(old, now); items != nil {
		return start + strings.Join(items, ", ") + end
	}
	return ""
}

func cutAroundList(item string) (start, list, end string) {
	first, last := strings.Index(item, "["), strings.LastIndex(item, "]")
	if first < 0 || last < first {
		return item, "", ""
	}
	return item[:first], item[first : last+1], item[last+1:]
}

// itemsOf splits a list that is written on one line. It is nil for any other value.
func itemsOf(value string) []string {
	isList := strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]")
	if !isList || value == "[]" {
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
			items = append(items, strings.TrimSpace(value[start:i]))
			start = i + 1
		}
	}
	return append(items, strings.TrimSpace(value[start:len(value)-1]))
}

const noDifference = "No difference: nodes would not be replaced."

var leads = map[change.Verdict]string{
	change.Yes:   "Nodes would be replaced",
	change.Maybe: "Nodes may be replaced",
	change.No:    "Nodes would not be replaced",
}

func (c Comparison) verdict() string {
	explanation := c.Explanation + "."
	if c.Budgets != "" {
		explanation += " The pool's disruption budgets are " + c.Budgets + "."
	}
	for _, sentence := range c.Consequences {
		explanation += " " + sentence
	}
	return leads[c.Replacement] + ": " + present.Printable(explanation)
}

func (c Comparison) body() string {
	var b strings.Builder
	for _, value := range c.Changes {
		b.WriteString(present.Printable(describe(value)) + "\n")
	}
	for _, script := range c.Scripts {
		b.WriteString(present.PrintableLines(script.Diff))
	}
	return b.String()
}

// block is the groups that change in the same way.
type block struct {
	names         []string
	body, verdict string
	replacement   change.Verdict
}

// blocksOf leaves out the groups that stay the same, unless that is all of them.
func blocksOf(all []Comparison) []*block {
	var blocks []*block
	byText := map[string]*block{}
	for _, c := range all {
		if !c.Different {
			continue
		}

		body, verdict := c.body(), c.verdict()
		same := byText[body+verdict]
		if same == nil {
			same = &block{body: body, verdict: verdict, replacement: c.Replacement}
			byText[body+verdict] = same
			blocks = append(blocks, same)
		}
		if c.Name != "" {
			same.names = append(same.names, present.Printable(c.Name))
		}
	}

	if blocks == nil {
		return []*block{{verdict: noDifference}}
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

	counts := lo.CountValuesBy(changed, func(c Comparison) change.Verdict { return c.Replacement })
	return fmt.Sprintf("Groups that change: %d of %d. Nodes would be replaced in %d, and may be in %d.\n\n",
		len(changed), len(groups), counts[change.Yes], counts[change.Maybe])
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
	var sections []string
	for _, b := range blocksOf(all) {
		section := b.body + b.verdict + "\n"
		if len(all) > 1 && b.names != nil {
			section = "== " + strings.Join(b.names, ", ") + "\n" + section
		}
		sections = append(sections, section)
	}
	return total(all) + strings.Join(sections, "\n")
}
