package cloudinit

import "github.com/udgen/udgen/internal/format/tree"

// Lost hears of a value that gives way to a different one.
type Lost func(path string, loser, winner *tree.Node)

// Merge applies next to merged as cloud-init does.
func (rule Rule) Merge(merged, next *tree.Node, lost Lost) {
	if rule.Obstacle() == "" {
		merger{Rule: rule, lost: lost}.maps("", merged, next)
	}
}

// merger applies a rule to one part.
type merger struct {
	Rule
	lost Lost
}

func (m merger) maps(prefix string, merged, next *tree.Node) {
	for _, entry := range next.Entries() {
		path := prefix + entry.Key
		if path == mergeHow || path == mergeType {
			continue
		}

		old := merged.Get(entry.Key)
		switch {
		case old == nil:
			merged.Set(entry.Key, entry.Clone())
		case entry.IsEmpty() && m.has("dict", "allow_delete"):
			merged.Delete(entry.Key)
		case m.has("dict", "replace"):
			merged.Set(entry.Key, m.prefer(path, entry, old))
		case entry.Is(tree.Map) || m.recursesInto("dict", entry):
			merged.Set(entry.Key, m.values(path, old, entry))
		default:
			m.lose(path, entry, old)
		}
	}
}

func (m merger) recursesInto(name string, value *tree.Node) bool {
	switch value.Kind {
	case tree.List:
		return m.has(name, "recurse_list", "recurse_array")
	case tree.String:
		return m.has(name, "recurse_str")
	case tree.Map:
		return m.has(name, "recurse_dict")
	}
	return false
}

// lose tells of a value that gives way, unless it is the same as the winner, or a hole may make it so.
func (m merger) lose(path string, loser, winner *tree.Node) {
	hasHole := loser.HasHole() || winner.HasHole()
	if !hasHole && winner.Inline() != loser.Inline() {
		m.lost(path, loser, winner)
	}
}

func (m merger) prefer(path string, winner, loser *tree.Node) *tree.Node {
	m.lose(path, loser, winner)
	return winner.Clone()
}

// values goes by the type of the old value, as cloud-init does.
func (m merger) values(path string, old, next *tree.Node) *tree.Node {
	bothAre := func(kind tree.Kind) bool { return old.Is(kind) && next.Is(kind) }

	switch {
	case bothAre(tree.Map):
		m.maps(path+".", old, next)
		return old
	case bothAre(tree.List) && m.names("list"):
		return m.lists(path, old, next)
	case bothAre(tree.String) && m.has("str", "append"):
		return tree.NewString(old.Text + next.Text)
	case old.Is(tree.String) && m.names("str"):
		return m.prefer(path, next, old)
	}
	return m.prefer(path, old, next)
}

func (m merger) lists(path string, old, next *tree.Node) *tree.Node {
	merged := old.Clone()
	added := next.Clone().Children

	switch {
	case m.has("list", "append"):
		merged.Children = append(merged.Children, added...)
	case m.has("list", "prepend"):
		merged.Children = append(added, merged.Children...)
	case m.has("list", "no_replace") && !m.has("list", "replace"):
		m.lose(path, next, old)
	default:
		m.replaceItems(path, merged.Children, added)
		if len(added) > len(merged.Children) {
			m.lost(path, next, merged)
		}
	}
	return merged
}

// replaceItems goes item by item, as far as both lists go.
func (m merger) replaceItems(path string, items, added []*tree.Node) {
	for i := range min(len(items), len(added)) {
		if m.recursesInto("list", added[i]) {
			items[i] = m.values(path, items[i], added[i])
		} else {
			items[i] = m.prefer(path, added[i], items[i])
		}
	}
}
