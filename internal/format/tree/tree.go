// Package tree holds YAML, JSON and TOML documents as one kind of tree that
// remembers positions and each scalar's text as it was typed.
package tree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
)

// Limits on a document.
const (
	MaxDepth = 100
	MaxFile  = 32 << 20
)

// Kind is a node's type.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	String
	Int
	Float
	Bool
	Time
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"empty", "a string", "an integer", "a number", "a boolean", "a date", "a list", "a map"}[k]
}

// Style is how a YAML scalar was written.
type Style uint8

// The styles that matter to a reader.
const (
	Quoted Style = iota
	Plain
	Literal
	Folded
)

// Node is a value, with its key if it stands in a map. Its methods accept nil,
// so that a chain of look-ups needs one check.
type Node struct {
	Kind     Kind
	Style    Style
	Key      string
	Text     string
	Children []*Node
	// Line and Column point at the key if there is one; ValueLine at the value.
	Line, Column, ValueLine int32
	// index keeps look-ups in a huge map from becoming quadratic.
	index map[string]*Node
}

const indexFrom = 32

// NewMap returns an empty map.
func NewMap() *Node { return &Node{Kind: Map} }

// NewString returns a string.
func NewString(s string) *Node { return &Node{Kind: String, Text: s} }

// NewInt returns an integer.
func NewInt(n int64) *Node { return &Node{Kind: Int, Text: strconv.FormatInt(n, 10)} }

// NewBool returns a boolean.
func NewBool(b bool) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Children: items} }

// NewStrings returns a list of strings.
func NewStrings(items ...string) *Node {
	list := &Node{Kind: List, Children: make([]*Node, len(items))}
	for i, item := range items {
		list.Children[i] = NewString(item)
	}
	return list
}

// Is reports whether n exists and has the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsScalar reports whether n is a single value.
func (n *Node) IsScalar() bool { return n != nil && n.Kind > Null && n.Kind < List }

// IsEmpty reports whether n is missing or null.
func (n *Node) IsEmpty() bool { return n == nil || n.Kind == Null }

// String is a scalar's text, and "" for anything else.
func (n *Node) String() string {
	if !n.IsScalar() {
		return ""
	}
	return n.Text
}

// Items are a list's elements, and nil for anything else.
func (n *Node) Items() []*Node {
	if !n.Is(List) {
		return nil
	}
	return n.Children
}

// Keys are those that any of the maps has, in the order in which they first come.
func Keys(maps ...*Node) []string {
	return lo.Uniq(lo.FlatMap(maps, func(n *Node, _ int) []string {
		return lo.Map(n.Entries(), func(entry *Node, _ int) string { return entry.Key })
	}))
}

// Entries are a map's values, each with its Key, and nil for anything else.
func (n *Node) Entries() []*Node {
	if !n.Is(Map) {
		return nil
	}
	return n.Children
}

// Strings are the texts of a list's elements, or of a single scalar.
func (n *Node) Strings() []string {
	if n.IsScalar() {
		return []string{n.Text}
	}
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.String())
	}
	return texts
}

// Get follows keys down through maps.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.child(key)
	}
	return n
}

func (n *Node) child(key string) *Node {
	if n != nil && n.index != nil {
		return n.index[key]
	}
	for _, entry := range n.Entries() {
		if entry.Key == key {
			return entry
		}
	}
	return nil
}

// Closest follows a path of keys and list indexes as far as it exists.
func (n *Node) Closest(path []string) *Node {
	for _, step := range path {
		next := n.child(step)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Items()) {
			next = n.Children[i]
		}
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// Set stores value under key, in place of any earlier one, and returns it.
func (n *Node) Set(key string, value *Node) *Node {
	value.Key = key
	if old := n.child(key); old != nil {
		*old = *value
		return old
	}
	return n.add(value)
}

// add appends an entry whose key the map does not have.
func (n *Node) add(value *Node) *Node {
	n.Children = append(n.Children, value)
	if n.index != nil {
		n.index[value.Key] = value
	} else if len(n.Children) > indexFrom {
		n.index = make(map[string]*Node, len(n.Children))
		for _, entry := range n.Children {
			n.index[entry.Key] = entry
		}
	}
	return value
}

// Table follows keys, making the maps that are missing.
func (n *Node) Table(keys ...string) *Node {
	for _, key := range keys {
		next := n.child(key)
		if !next.Is(Map) {
			next = n.Set(key, NewMap())
		}
		n = next
	}
	return n
}

// Delete removes the value at the end of keys, and the maps that this empties.
func (n *Node) Delete(keys ...string) {
	target := n.child(keys[0])
	if target == nil {
		return
	}
	if len(keys) > 1 {
		target.Delete(keys[1:]...)
		if !target.Is(Map) || len(target.Children) > 0 {
			return
		}
	}
	n.Children = slices.DeleteFunc(n.Children, func(entry *Node) bool { return entry == target })
	delete(n.index, keys[0])
}

// Clone is a deep copy. YAML aliases share nodes, so clone before changing one.
func (n *Node) Clone() *Node {
	clone := *n
	clone.Children, clone.index = nil, nil
	for _, child := range n.Children {
		if n.Kind == Map {
			clone.Set(child.Key, child.Clone())
		} else {
			clone.Children = append(clone.Children, child.Clone())
		}
	}
	return &clone
}

// Overlay lays a copy of top over n: maps merge by key, all else is replaced.
// If not nil, changed hears of each value that is replaced by another.
func (n *Node) Overlay(top *Node, changed func(path []string, old, replacement *Node)) {
	n.overlay(nil, top, changed)
}

func (n *Node) overlay(path []string, top *Node, changed func([]string, *Node, *Node)) {
	for _, entry := range top.Entries() {
		old, here := n.child(entry.Key), append(slices.Clip(path), entry.Key)
		if old.Is(Map) && entry.Is(Map) {
			old.overlay(here, entry, changed)
			continue
		}
		if old != nil && changed != nil && old.Inline() != entry.Inline() {
			changed(here, old, entry)
		}
		n.Set(entry.Key, entry.Clone())
	}
}

// Flatten writes every value below n into flat, under its dotted path.
func (n *Node) Flatten(prefix string, flat map[string]string) {
	switch {
	case n.Is(Map):
		for _, entry := range n.Children {
			entry.Flatten(strings.TrimPrefix(prefix+"."+entry.Key, "."), flat)
		}
	case !n.IsEmpty():
		flat[prefix] = n.Inline()
	}
}

// Inline shows a value on one line, for messages and comparisons.
func (n *Node) Inline() string {
	switch {
	case n.IsEmpty():
		return "null"
	case n.IsScalar():
		return n.Text
	}
	var shown []string
	for _, child := range n.Children {
		if n.Kind == Map {
			shown = append(shown, child.Key+": "+child.Inline())
		} else {
			shown = append(shown, child.Inline())
		}
	}
	if n.Kind == List {
		return "[" + strings.Join(shown, ", ") + "]"
	}
	slices.Sort(shown)
	return "{" + strings.Join(shown, ", ") + "}"
}

// In is n's place in a text that starts at base.
func (n *Node) In(base diag.Place) diag.Place {
	if n == nil {
		return base
	}
	return base.At(int(n.Line), int(n.Column))
}

func byKey(a, b *Node) int { return strings.Compare(a.Key, b.Key) }

// sorted returns the entries in the order of their keys.
func (n *Node) sorted() []*Node { return slices.SortedFunc(slices.Values(n.Children), byKey) }
