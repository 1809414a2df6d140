package tree

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// TOML writes a map as a TOML 1.0 document with sorted keys.
func (n *Node) TOML(b *strings.Builder) { n.tomlTable(b, "", false) }

// isPair reports whether an entry is written as key = value. A map, or a list of maps, gets headers instead.
func (n *Node) isPair() bool {
	if n.Kind != List {
		return n.Kind != Map
	}
	return len(n.Children) == 0 || slices.ContainsFunc(n.Children, func(item *Node) bool { return item.Kind != Map })
}

// tomlTable writes a table's own pairs, and then the tables below it. The name of the root is empty.
func (n *Node) tomlTable(b *strings.Builder, name string, inList bool) {
	entries := n.inWritingOrder()

	// The header of a table below implies this one.
	isImplied := len(entries) > 0 && !slices.ContainsFunc(entries, (*Node).isPair)
	switch {
	case inList:
		tomlHeader(b, "[[", name, "]]")
	case name != "" && !isImplied:
		tomlHeader(b, "[", name, "]")
	}

	for _, entry := range entries {
		if entry.isPair() {
			entry.tomlPair(b)
			b.WriteByte('\n')
		}
	}
	for _, entry := range entries {
		if !entry.isPair() {
			entry.tomlTablesBelow(b, name)
		}
	}
}

func tomlHeader(b *strings.Builder, opening, name, closing string) {
	if b.Len() > 0 {
		b.WriteByte('\n')
	}

	b.WriteString(opening)
	b.WriteString(name)
	b.WriteString(closing)
	b.WriteByte('\n')
}

// tomlTablesBelow writes an entry of the table parent that is a map, or a list of maps.
func (n *Node) tomlTablesBelow(b *strings.Builder, parent string) {
	name := TOMLKey(n.Key)
	if parent != "" {
		name = parent + "." + name
	}

	if n.Kind == Map {
		n.tomlTable(b, name, false)
	}
	for _, item := range n.Items() {
		item.tomlTable(b, name, true)
	}
}

func (n *Node) tomlPair(b *strings.Builder) {
	if n.IsGap() {
		b.WriteString(n.Text)
		return
	}

	b.WriteString(TOMLKey(n.Key))
	b.WriteString(" = ")
	n.tomlValue(b)
}

func (n *Node) tomlValue(b *strings.Builder) {
	switch {
	case n.Kind == List:
		n.tomlMembers(b, '[', (*Node).tomlValue, ']')
	case n.Kind == Map:
		n.tomlMembers(b, '{', (*Node).tomlPair, '}')
	case n.Kind == String && n.Style != Bare:
		tomlString(b, n.Text)
	default:
		b.WriteString(n.Text)
	}
}

func (n *Node) tomlMembers(b *strings.Builder, opening byte, write func(*Node, *strings.Builder), closing byte) {
	b.WriteByte(opening)
	for i, child := range n.Children {
		if i > 0 {
			b.WriteString(", ")
		}
		write(child, b)
	}
	b.WriteByte(closing)
}

// TOMLKey quotes a key if TOML needs it to be.
func TOMLKey(key string) string {
	if text.IsMadeOf(key, "-_") {
		return key
	}

	var b strings.Builder
	tomlString(&b, key)
	return b.String()
}

func tomlString(b *strings.Builder, s string) {
	if strings.Contains(s, "'") || text.HasControl(s) {
		doubleQuoted(b, s)
		return
	}

	b.WriteByte('\'')
	b.WriteString(s)
	b.WriteByte('\'')
}
