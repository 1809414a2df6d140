package convert

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// editor changes a YAML or JSON file line by line, so that all else in it stays as it was saved.
type editor struct {
	lines   []string
	splices []splice
}

// splice replaces the lines from one index up to another. All indexes are those of the file as it was read.
type splice struct {
	from, to int
	lines    []string
}

func newEditor(content string) *editor { return &editor{lines: strings.SplitAfter(content, "\n")} }

func (e *editor) String() string {
	lines, ending := slices.Clone(e.lines), lo.Ternary(strings.HasSuffix(e.lines[0], "\r\n"), "\r\n", "\n")
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	for _, s := range slices.Backward(e.splices) {
		if s.from > 0 && len(s.lines) > 0 && !strings.HasSuffix(lines[s.from-1], "\n") {
			lines[s.from-1] += ending
		}
		lines = slices.Replace(lines, s.from, s.to, lo.Map(s.lines, func(line string, _ int) string { return line + ending })...)
	}
	return strings.Join(lines, "")
}

// replaceText changes the first old text of a value. It is false if there is none, as in an alias of YAML's.
func (e *editor) replaceText(n *tree.Node, old, now string) bool {
	index, start := int(cmp.Or(n.ValueLine, n.Line))-1, 0
	if index == int(n.Line)-1 {
		start = min(int(n.Column)-1+len(n.Key), len(e.lines[index]))
	}
	before, after, found := strings.Cut(e.lines[index][start:], old)
	if !found || strings.ContainsAny(before, "#*") {
		return false
	}
	e.lines[index] = e.lines[index][:start] + before + now + after
	return true
}

// span finds the lines of an entry or an item. It is false if the first of them holds something else too.
func (e *editor) span(n *tree.Node) (from, to, indent int, ok bool) {
	from = int(n.Line) - 1
	first := strings.TrimPrefix(e.lines[from], text.BOM)
	indent, start := text.Indent(first), strings.TrimLeft(first, " ")
	ok = strings.HasPrefix(start, lo.Ternary(n.Key == "", "- ", n.Key+":"))
	to = from + 1
	for i := to; i < len(e.lines); i++ {
		line, own := strings.TrimSpace(e.lines[i]), text.Indent(e.lines[i])
		switch {
		case line == "" || (line[0] == '#' && own <= indent):
		case own > indent, own == indent && n.Key != "" && strings.HasPrefix(line, "- "):
			to = i + 1
		default:
			return from, to, indent, ok
		}
	}
	return from, to, indent, ok
}

// block writes a value as YAML. It is nothing for nil.
func block(value *tree.Node, indent int) (lines []string) {
	if value == nil {
		return nil
	}
	var encoded strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	_ = encoder.Encode(value.Value()) // it was read from text
	for line := range strings.Lines(encoded.String()) {
		line = strings.TrimSuffix(line, "\n")
		lines = append(lines, lo.Ternary(line == "", "", strings.Repeat(" ", indent)+line))
	}
	return lines
}

func entryOf(key string, value *tree.Node) *tree.Node {
	if value == nil {
		return nil
	}
	holder := tree.NewMap()
	holder.Set(key, value.Clone())
	return holder
}

// update makes a map of the file, which meant old, mean now. It touches only what differs
// between those two, and returns the first node that it cannot change without loss.
func (e *editor) update(stored, old, now *tree.Node) (obstacle *tree.Node) {
	for _, key := range tree.Keys(old, now) {
		own, was, is := stored.Get(key), old.Get(key), now.Get(key)
		switch {
		case was.Inline() == is.Inline() || (own == nil && is == nil):
		case own == nil && is.Is(tree.Map) && was != nil: // the rest of it comes from elsewhere, such as the cluster's description
			added := tree.NewMap()
			added.Children = lo.Filter(is.Children, func(n *tree.Node, _ int) bool { return was.Get(n.Key).Inline() != n.Inline() })
			obstacle = cmp.Or(obstacle, e.add(stored, entryOf(key, added)))
		case own == nil:
			obstacle = cmp.Or(obstacle, e.add(stored, entryOf(key, is)))
		case len(own.Entries()) > 0 && is.Is(tree.Map):
			obstacle = cmp.Or(obstacle, e.update(own, was, is))
		case len(own.Items()) > 0 && len(own.Items()) == len(was.Items()) && is.Is(tree.List):
			obstacle = cmp.Or(obstacle, e.updateList(own, was.Children, is.Children))
		default:
			obstacle = cmp.Or(obstacle, e.replace(own, entryOf(key, is)))
		}
	}
	return obstacle
}

// updateList keeps the items that stay, so that one that names a file still does.
func (e *editor) updateList(stored *tree.Node, old, now []*tree.Node) (obstacle *tree.Node) {
	isAmong := func(items []*tree.Node, item *tree.Node) bool {
		return slices.ContainsFunc(items, func(other *tree.Node) bool { return other.Inline() == item.Inline() })
	}
	for i, item := range old {
		if len(now) > 0 && now[0].Inline() == item.Inline() {
			now = now[1:]
			continue
		}
		var inItsPlace *tree.Node
		for len(now) > 0 && !isAmong(old[i+1:], now[0]) {
			inItsPlace, now = tree.NewList(append(inItsPlace.Items(), now[0])...), now[1:]
		}
		obstacle = cmp.Or(obstacle, e.replace(stored.Children[i], inItsPlace))
	}
	if len(now) > 0 {
		obstacle = cmp.Or(obstacle, e.add(stored, tree.NewList(now...)))
	}
	return obstacle
}

func (e *editor) replace(stored, now *tree.Node) (obstacle *tree.Node) {
	from, to, indent, ok := e.span(stored)
	if !ok {
		return stored
	}
	e.splices = append(e.splices, splice{from, to, block(now, indent)})
	return nil
}

// add puts more entries or items into a map or a list.
func (e *editor) add(stored, more *tree.Node) (obstacle *tree.Node) {
	last := lo.MaxBy(stored.Children, func(a, b *tree.Node) bool { return a.Line > b.Line })
	if _, to, indent, ok := e.span(last); ok && (stored.Key == "" || !e.isFlow(stored)) {
		e.splices = append(e.splices, splice{to, to, block(more, indent)})
		return nil
	}
	encoded, _ := json.Marshal(more.Value()) // it was read from text
	opening, inner := string(encoded[:1]), string(encoded[1:len(encoded)-1])
	return lo.Ternary(e.replaceText(stored, opening, opening+inner+", "), nil, stored)
}

func (e *editor) isFlow(n *tree.Node) bool {
	_, value, _ := strings.Cut(e.lines[n.Line-1], ":")
	return strings.IndexAny(strings.TrimSpace(value), "[{") == 0
}
