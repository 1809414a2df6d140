package convert

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/userdata"
)

// intent says which values of a document an edit is meant to change. A nil intent allows no change.
type intent struct {
	isMeant bool
	// below is by key, or by the index of an item.
	below map[string]*intent
}

// allow marks the value at a path, with all that is in it.
func (i *intent) allow(path ...string) {
	for _, step := range path {
		if i.below == nil {
			i.below = map[string]*intent{}
		}
		i.below[step] = cmp.Or(i.below[step], new(intent))
		i = i.below[step]
	}
	i.isMeant = true
}

// allowDifferences marks each value below a path that is to go from old to now.
func (i *intent) allowDifferences(path []string, old, now *tree.Node) {
	if !old.Is(tree.Map) || !now.Is(tree.Map) {
		if old.Inline() != now.Inline() {
			i.allow(path...)
		}
		return
	}

	for _, key := range tree.Keys(old, now) {
		i.allowDifferences(append(slices.Clip(path), key), old.Get(key), now.Get(key))
	}
}

func (i *intent) at(step string) *intent {
	if i == nil {
		return nil
	}
	return i.below[step]
}

// position tells a document from the others of its file.
type position struct{ line, column int32 }

func positionOf(n *tree.Node) position { return position{line: n.Line, column: n.Column} }

// strayChange is a value that an edit changes without meaning to.
type strayChange struct {
	path []string
	line int
}

// intents are those of the edited documents of one file.
type intents map[position]*intent

// checkFile compares every value of a file before and after its edits, with the aliases written out.
func (all intents) checkFile(path, before, after string) userdata.Findings {
	old, now := manifest.Roots(before), manifest.Roots(after)
	for i := range max(len(old), len(now)) {
		stray := all.firstStray(nil, lo.NthOrEmpty(old, i), lo.NthOrEmpty(now, i), nil)
		if stray == nil {
			continue
		}

		what := cmp.Or(finding.PathString(stray.path), "another document")
		return refusalAt(location{file: path, line: stray.line}, "the edit would also change "+what,
			"if that is a YAML alias (*name), write its value out and run again; otherwise make the edit by hand")
	}
	return nil
}

// firstStray is nil if old and now differ only where that is meant.
func (all intents) firstStray(path []string, old, now *tree.Node, meant *intent) *strayChange {
	if old.Is(tree.Map) && old.Key == "" {
		meant = cmp.Or(all[positionOf(old)], meant)
	}
	if meant != nil && meant.isMeant {
		return nil
	}

	// A map may come or go with the entries that are meant to.
	holdsMeantEntries := meant != nil && isMapOrEmpty(old) && isMapOrEmpty(now)
	if !holdsMeantEntries && !haveOneShape(old, now) {
		return &strayChange{path: path, line: int(cmp.Or(old, now).Line)}
	}

	for _, key := range tree.Keys(old, now) {
		if stray := all.firstStray(append(slices.Clip(path), key), old.Get(key), now.Get(key), meant.at(key)); stray != nil {
			return stray
		}
	}

	for i, item := range old.Items() {
		index := strconv.Itoa(i)
		if stray := all.firstStray(append(slices.Clip(path), index), item, now.Children[i], meant.at(index)); stray != nil {
			return stray
		}
	}
	return nil
}

func isMapOrEmpty(n *tree.Node) bool { return n.Is(tree.Map) || n.IsEmpty() }

// haveOneShape reports whether two values are equal, but for their entries and items.
func haveOneShape(a, b *tree.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Text == b.Text && len(a.Items()) == len(b.Items())
}
