package tree

import (
	"fmt"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// The writers are our own because their bytes are a promise: a library that
// changed its layout in an upgrade would replace every user's nodes.

// YAML writes a map as a block, with sorted keys. Strings are quoted wherever
// YAML 1.1 or 1.2 could take them for something else.
func (n *Node) YAML(b *strings.Builder) { n.yamlMap(b, "", false) }

func (n *Node) yamlMap(b *strings.Builder, indent string, afterDash bool) {
	for i, entry := range n.sorted() {
		if i > 0 || !afterDash {
			b.WriteString(indent)
		}
		yamlString(b, entry.Key)
		b.WriteByte(':')
		switch {
		case entry.Kind == String && suitsLiteralBlock(entry.Text):
			b.WriteString(" |\n")
			for line := range strings.Lines(entry.Text) {
				if line != "\n" {
					b.WriteString(indent + "  ")
				}
				b.WriteString(line)
			}
		case len(entry.Children) == 0:
			b.WriteByte(' ')
			entry.yamlScalar(b)
		case entry.Kind == Map:
			b.WriteByte('\n')
			entry.yamlMap(b, indent+"  ", false)
		default:
			b.WriteByte('\n')
			entry.yamlList(b, indent)
		}
	}
}

func (n *Node) yamlList(b *strings.Builder, indent string) {
	for _, item := range n.Children {
		b.WriteString(indent)
		b.WriteString("- ")
		switch {
		case len(item.Children) == 0:
			item.yamlScalar(b)
		case item.Kind == Map:
			item.yamlMap(b, indent+"  ", true)
		default:
			b.WriteByte('\n')
			item.yamlList(b, indent+"  ")
		}
	}
}

func (n *Node) yamlScalar(b *strings.Builder) {
	switch n.Kind {
	case Null:
		b.WriteString("null")
	case Map:
		b.WriteString("{}")
	case List:
		b.WriteString("[]")
	case String, Time:
		yamlString(b, n.Text)
	default:
		b.WriteString(n.Text)
	}
	b.WriteByte('\n')
}

// suitsLiteralBlock reports whether s is lines that a plain | gives back exactly.
func suitsLiteralBlock(s string) bool {
	lines, ends := strings.CutSuffix(s, "\n")
	return ends && lines != "" && lines[0] > ' ' && lines[len(lines)-1] > ' ' && allIn(strings.ReplaceAll(lines, "\n", ""), ' ', '~')
}

func yamlString(b *strings.Builder, s string) {
	if isPlainYAML(s) {
		b.WriteString(s)
	} else {
		doubleQuoted(b, s)
	}
}

func isPlainYAML(s string) bool {
	if s == "" || s[len(s)-1] == ':' || !allIn(s, '!', '~') {
		return false
	}
	switch first := s[0]; {
	case first >= '0' && first <= '9':
		// Addresses and quantities, but nothing that could be a number or a time.
		return strings.ContainsAny(s, "/%") || (strings.Count(s, ".") == 3 && !strings.Contains(s, ":")) ||
			strings.IndexByte("imsh", s[len(s)-1]) >= 0
	case first == '-':
		return strings.HasPrefix(s, "--") && !strings.HasPrefix(s, "---")
	case first == '/' || text.IsLetter(first):
		_, isBool := ParseBool(strings.ToLower(s))
		return !isBool && !strings.EqualFold(s, "null")
	}
	return false
}

func allIn(s string, low, high byte) bool {
	for i := range len(s) {
		if s[i] < low || s[i] > high {
			return false
		}
	}
	return true
}

// doubleQuoted uses only the escapes that YAML and TOML share.
func doubleQuoted(b *strings.Builder, s string) {
	b.WriteByte('"')
	for _, c := range s {
		switch {
		case c == '"' || c == '\\':
			b.WriteByte('\\')
			b.WriteRune(c)
		case c == '\n':
			b.WriteString(`\n`)
		case c >= ' ' && c <= '~':
			b.WriteRune(c)
		case c > 0xffff:
			fmt.Fprintf(b, `\U%08X`, c)
		default:
			fmt.Fprintf(b, `\u%04X`, c)
		}
	}
	b.WriteByte('"')
}

// TOML writes a map as a TOML 1.0 document with sorted keys.
func (n *Node) TOML(b *strings.Builder) { n.tomlTable(b, "", false) }

func (n *Node) isTable() bool {
	if n.Kind != List {
		return n.Kind == Map
	}
	for _, item := range n.Children {
		if item.Kind != Map {
			return false
		}
	}
	return len(n.Children) > 0
}

func (n *Node) tomlTable(b *strings.Builder, name string, inList bool) {
	entries := n.sorted()
	needsHeader := inList || len(entries) == 0
	for _, entry := range entries {
		needsHeader = needsHeader || !entry.isTable()
	}
	if needsHeader && name != "" {
		if b.Len() > 0 {
			b.WriteByte('\n')
		}
		opening, closing := "[", "]\n"
		if inList {
			opening, closing = "[[", "]]\n"
		}
		b.WriteString(opening)
		b.WriteString(name)
		b.WriteString(closing)
	}
	for _, entry := range entries {
		if !entry.isTable() {
			entry.tomlPair(b)
			b.WriteByte('\n')
		}
	}
	for _, entry := range entries {
		if !entry.isTable() {
			continue
		}
		below := TOMLKey(entry.Key)
		if name != "" {
			below = name + "." + below
		}
		if entry.Kind == Map {
			entry.tomlTable(b, below, false)
		}
		for _, item := range entry.Items() {
			item.tomlTable(b, below, true)
		}
	}
}

func (n *Node) tomlPair(b *strings.Builder) {
	if isBareKey(n.Key) {
		b.WriteString(n.Key)
	} else {
		tomlString(b, n.Key)
	}
	b.WriteString(" = ")
	n.tomlValue(b)
}

func (n *Node) tomlValue(b *strings.Builder) {
	switch n.Kind {
	case String:
		tomlString(b, n.Text)
	case List, Map:
		brackets, write := "[]", (*Node).tomlValue
		if n.Kind == Map {
			brackets, write = "{}", (*Node).tomlPair
		}
		b.WriteByte(brackets[0])
		for i, child := range n.Children {
			if i > 0 {
				b.WriteString(", ")
			}
			write(child, b)
		}
		b.WriteByte(brackets[1])
	default:
		b.WriteString(n.Text)
	}
}

// TOMLKey quotes a key if TOML needs it to be.
func TOMLKey(key string) string {
	if isBareKey(key) {
		return key
	}
	var b strings.Builder
	tomlString(&b, key)
	return b.String()
}

func isBareKey(key string) bool { return text.IsMadeOf(key, "-_") }

func tomlString(b *strings.Builder, s string) {
	if strings.Contains(s, "'") || text.HasControl(s) {
		doubleQuoted(b, s)
		return
	}
	b.WriteByte('\'')
	b.WriteString(s)
	b.WriteByte('\'')
}
