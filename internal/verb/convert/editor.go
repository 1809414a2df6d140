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
// Its methods return as an obstacle the first node that they cannot change without loss.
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

// String is the file with all its changes.
func (e *editor) String() string {
	lineEnd := "\n"
	if strings.HasSuffix(e.lines[0], "\r\n") {
		lineEnd = "\r\n"
	}

	// From the last to the first, so that the indexes of the others stay right.
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	lines := slices.Clone(e.lines)
	for _, s := range slices.Backward(e.splices) {
		followsOpenLine := s.from > 0 && !strings.HasSuffix(lines[s.from-1], "\n")
		if followsOpenLine && len(s.lines) > 0 {
			lines[s.from-1] += lineEnd
		}

		ended := lo.Map(s.lines, func(line string, _ int) string { return line + lineEnd })
		lines = slices.Replace(lines, s.from, s.to, ended...)
	}
	return strings.Join(lines, "")
}

// replaceText changes the first old text of a value. It is false if there is none, as in an alias of YAML's.
func (e *editor) replaceText(n *tree.Node, old, now string) bool {
	valueLine := cmp.Or(n.ValueLine, n.Line)
	line := e.lines[valueLine-1]

	start := 0
	if valueLine == n.Line {
		start = min(int(n.Column)-1+len(n.Key), len(line))
	}

	before, after, found := strings.Cut(line[start:], old)
	isInCommentOrAlias := strings.ContainsAny(before, "#*")
	if !found || isInCommentOrAlias {
		return false
	}

	e.lines[valueLine-1] = line[:start] + before + text.ShowHoles(now) + after
	return true
}

// span is the lines of an entry or an item, from one index up to another.
type span struct{ from, to, indent int }

// spanOf is false if the first line of the node holds something else too.
func (e *editor) spanOf(n *tree.Node) (s span, hasOwnLines bool) {
	first := strings.TrimPrefix(e.lines[n.Line-1], text.BOM)
	s = span{from: int(n.Line) - 1, to: int(n.Line), indent: text.Indent(first)}

	isEntry := n.Key != ""
	start := "- "
	if isEntry {
		start = n.Key + ":"
	}
	if !strings.HasPrefix(first[s.indent:], start) {
		return span{}, false
	}

	for i := s.to; i < len(e.lines); i++ {
		line := strings.TrimSpace(e.lines[i])
		indent := text.Indent(e.lines[i])

		// Such a line is part of the span only if a later one is.
		isBlankOrComment := line == "" || (line[0] == '#' && indent <= s.indent)
		if isBlankOrComment {
			continue
		}

		isUnindentedItem := isEntry && indent == s.indent && strings.HasPrefix(line, "- ")
		if indent <= s.indent && !isUnindentedItem {
			break
		}
		s.to = i + 1
	}
	return s, true
}

// yamlLines writes a value as YAML, with its holes shown. It is nothing for nil.
func yamlLines(value *tree.Node, indent int) []string {
	if value == nil {
		return nil
	}

	var encoded strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	_ = encoder.Encode(value.Value()) // it was read from text

	var lines []string
	for line := range strings.Lines(text.ShowHoles(encoded.String())) {
		line = strings.TrimSuffix(line, "\n")
		if line != "" {
			line = strings.Repeat(" ", indent) + line
		}
		lines = append(lines, line)
	}
	return lines
}

// entryOf is a map of one entry, or nil if there is no value.
func entryOf(key string, value *tree.Node) *tree.Node {
	if value == nil {
		return nil
	}

	holder := tree.NewMap()
	holder.Set(key, value.Clone())
	return holder
}

func areEqual(a, b *tree.Node) bool { return a.Inline() == b.Inline() }

// update makes a map of the file, which meant old, mean now. It touches only what differs between those two.
func (e *editor) update(stored, old, now *tree.Node) (obstacle *tree.Node) {
	for _, key := range tree.Keys(old, now) {
		if !areEqual(old.Get(key), now.Get(key)) {
			obstacle = cmp.Or(obstacle, e.updateEntry(stored, key, old.Get(key), now.Get(key)))
		}
	}
	return obstacle
}

func (e *editor) updateEntry(parent *tree.Node, key string, old, now *tree.Node) (obstacle *tree.Node) {
	stored := parent.Get(text.ShowHoles(key))
	if stored == nil {
		return e.addEntry(parent, key, old, now)
	}

	hasOldItems := len(stored.Items()) > 0 && len(stored.Items()) == len(old.Items())
	switch {
	case len(stored.Entries()) > 0 && now.Is(tree.Map):
		return e.update(stored, old, now)
	case hasOldItems && now.Is(tree.List):
		return e.updateList(stored, old.Children, now.Children)
	default:
		return e.replace(stored, entryOf(key, now))
	}
}

// addEntry is for a key that the file lacks. If it had an old value, that came from elsewhere, such as the cluster's description.
func (e *editor) addEntry(parent *tree.Node, key string, old, now *tree.Node) (obstacle *tree.Node) {
	if now == nil {
		return nil
	}

	if old != nil && now.Is(tree.Map) {
		changed := tree.NewMap()
		changed.Children = lo.Reject(now.Children, func(n *tree.Node, _ int) bool { return areEqual(old.Get(n.Key), n) })
		now = changed
	}
	return e.add(parent, entryOf(key, now))
}

// updateList keeps the items that stay, so that one that names a file still does.
func (e *editor) updateList(stored *tree.Node, old, now []*tree.Node) (obstacle *tree.Node) {
	for i, item := range old {
		if len(now) > 0 && areEqual(now[0], item) {
			now = now[1:]
			continue
		}

		// Its place goes to the new items before the next one that stays.
		count := 0
		for count < len(now) && !isAmong(old[i+1:], now[count]) {
			count++
		}
		obstacle = cmp.Or(obstacle, e.replace(stored.Children[i], listOf(now[:count])))
		now = now[count:]
	}

	if len(now) > 0 {
		obstacle = cmp.Or(obstacle, e.add(stored, listOf(now)))
	}
	return obstacle
}

func isAmong(items []*tree.Node, item *tree.Node) bool {
	return slices.ContainsFunc(items, func(other *tree.Node) bool { return areEqual(other, item) })
}

// listOf is nil for no items.
func listOf(items []*tree.Node) *tree.Node {
	if len(items) == 0 {
		return nil
	}
	return tree.NewList(items...)
}

func (e *editor) replace(stored, now *tree.Node) (obstacle *tree.Node) {
	s, hasOwnLines := e.spanOf(stored)
	if !hasOwnLines {
		return stored
	}

	e.splices = append(e.splices, splice{from: s.from, to: s.to, lines: yamlLines(now, s.indent)})
	return nil
}

// add puts more entries or items into a map or a list.
func (e *editor) add(stored, more *tree.Node) (obstacle *tree.Node) {
	last := lo.MaxBy(stored.Children, func(a, b *tree.Node) bool { return a.Line > b.Line })
	if s, hasOwnLines := e.spanOf(last); hasOwnLines && !e.isFlowEntry(stored) {
		e.splices = append(e.splices, splice{from: s.to, to: s.to, lines: yamlLines(more, s.indent)})
		return nil
	}

	// In flow style they go right after the opening bracket, as JSON.
	encoded, _ := json.Marshal(more.Value()) // it was read from text
	opening := string(encoded[:1])
	inner := string(encoded[1 : len(encoded)-1])
	if !e.replaceText(stored, opening, opening+inner+", ") {
		return stored
	}
	return nil
}

// isFlowEntry reports whether a bracket follows the node's key.
func (e *editor) isFlowEntry(n *tree.Node) bool {
	_, value, _ := strings.Cut(e.lines[n.Line-1], ":")
	return n.Key != "" && strings.IndexAny(strings.TrimSpace(value), "[{") == 0
}
