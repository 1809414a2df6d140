package tree

import (
	"slices"

	"github.com/samber/lo"
)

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

	switch {
	case n.index != nil:
		n.index[value.Key] = value
	case len(n.Children) > indexFrom:
		n.index = lo.KeyBy(n.Children, func(entry *Node) string { return entry.Key })
	}
	return value
}

// Table follows keys, making the maps that are missing. A hole in the place of one stays in it as a gap.
func (n *Node) Table(keys ...string) *Node {
	for _, key := range keys {
		next := n.child(key)
		switch {
		case next.HasUnknownKind():
			next = n.Set(key, next.AsMap())
		case !next.Is(Map):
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
	clone := n.withoutChildren()
	for _, child := range n.Children {
		clone.adopt(child.Clone())
	}
	return clone
}

func (n *Node) withoutChildren() *Node {
	bare := *n
	bare.Children = nil
	bare.index = nil
	return &bare
}

// adopt adds an item to a list, or an entry to a map.
func (n *Node) adopt(child *Node) {
	if n.Kind == Map {
		n.Set(child.Key, child)
	} else {
		n.Children = append(n.Children, child)
	}
}

// Overlay lays a copy of top over n: maps merge by key, all else is replaced.
// If not nil, changed hears of each value that is replaced by another.
func (n *Node) Overlay(top *Node, changed func(path []string, old, replacement *Node)) {
	n.overlay(nil, top, changed)
}

func (n *Node) overlay(path []string, top *Node, changed func([]string, *Node, *Node)) {
	for _, entry := range top.Entries() {
		old := n.child(entry.Key)
		here := append(slices.Clip(path), entry.Key)
		if areMaps(old, entry) {
			n.Table(entry.Key).overlay(here, entry.AsMap(), changed)
			continue
		}

		isChanged := old != nil && old.Inline() != entry.Inline()
		if isChanged && changed != nil {
			changed(here, old, entry)
		}
		n.Set(entry.Key, entry.Clone())
	}
}

// areMaps is also true of a map and a hole that may be one.
func areMaps(a, b *Node) bool {
	if a.Is(Map) {
		return b.Is(Map) || b.HasUnknownKind()
	}
	return a.HasUnknownKind() && b.Is(Map)
}
