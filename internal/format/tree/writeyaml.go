package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// The writers are our own because their bytes are a promise: a library that
// changed its layout in an upgrade would replace every user's nodes.

// YAML writes a map as a block, with sorted keys. Strings are quoted wherever
// YAML 1.1 or 1.2 could take them for something else.
func (n *Node) YAML(b *strings.Builder) { n.yamlMap(b, "", false) }

// inWritingOrder returns the entries by key. Gaps come last, as one may start a new table.
func (n *Node) inWritingOrder() []*Node {
	return slices.SortedFunc(slices.Values(n.Children), func(a, b *Node) int {
		switch {
		case a.IsGap() == b.IsGap():
			return byKey(a, b)
		case a.IsGap():
			return 1
		}
		return -1
	})
}

func (n *Node) yamlMap(b *strings.Builder, indent string, afterDash bool) {
	for i, entry := range n.inWritingOrder() {
		if i > 0 || !afterDash {
			b.WriteString(indent)
		}
		entry.yamlEntry(b, indent)
	}
}

func (n *Node) yamlEntry(b *strings.Builder, indent string) {
	if n.IsGap() {
		n.yamlScalar(b)
		return
	}

	yamlString(b, n.Key)
	b.WriteByte(':')

	switch {
	case n.Kind == String && suitsLiteralBlock(n.Text):
		yamlLiteralBlock(b, n.Text, indent+"  ")
	case len(n.Children) == 0:
		b.WriteByte(' ')
		n.yamlScalar(b)
	case n.Kind == Map:
		b.WriteByte('\n')
		n.yamlMap(b, indent+"  ", false)
	default:
		b.WriteByte('\n')
		n.yamlList(b, indent)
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

// yamlScalar writes a single value, or a collection with nothing in it, and ends the line.
func (n *Node) yamlScalar(b *strings.Builder) {
	// Quotes would make a string of a hole that may be anything.
	staysUnquoted := n.HasUnknownKind() && !strings.Contains(n.Text, "\n")

	switch {
	case n.Kind == Null:
		b.WriteString("null")
	case n.Kind == Map:
		b.WriteString("{}")
	case n.Kind == List:
		b.WriteString("[]")
	case staysUnquoted:
		b.WriteString(n.Text)
	case n.Kind == String || n.Kind == Time:
		yamlString(b, n.Text)
	default:
		b.WriteString(n.Text)
	}
	b.WriteByte('\n')
}

// suitsLiteralBlock reports whether s is lines that a plain | gives back exactly.
func suitsLiteralBlock(s string) bool {
	lines, endsLine := strings.CutSuffix(s, "\n")
	if !endsLine || lines == "" {
		return false
	}

	isTrimmed := lines[0] > ' ' && lines[len(lines)-1] > ' '
	return isTrimmed && allIn(strings.ReplaceAll(lines, "\n", ""), ' ', '~')
}

func yamlLiteralBlock(b *strings.Builder, s, indent string) {
	b.WriteString(" |\n")
	for line := range strings.Lines(s) {
		if line != "\n" {
			b.WriteString(indent)
		}
		b.WriteString(line)
	}
}

func yamlString(b *strings.Builder, s string) {
	if isPlainYAML(s) {
		b.WriteString(s)
	} else {
		doubleQuoted(b, s)
	}
}

// isPlainYAML reports whether s needs no quotes.
func isPlainYAML(s string) bool {
	isOneWord := s != "" && allIn(s, '!', '~')
	if !isOneWord || strings.HasSuffix(s, ":") {
		return false
	}

	first := s[0]
	switch {
	case first >= '0' && first <= '9':
		return isAddressOrQuantity(s)
	case first == '-':
		return strings.HasPrefix(s, "--") && !strings.HasPrefix(s, "---")
	case first == '/' || text.IsLetter(first):
		_, isBool := ParseBool(strings.ToLower(s))
		return !isBool && !strings.EqualFold(s, "null")
	}
	return false
}

// isAddressOrQuantity reports whether a word that starts with a digit is sure to be neither a number nor a time.
func isAddressOrQuantity(s string) bool {
	isIPv4 := strings.Count(s, ".") == 3 && !strings.Contains(s, ":")
	hasUnit := strings.IndexByte("imsh", s[len(s)-1]) >= 0
	return isIPv4 || hasUnit || strings.ContainsAny(s, "/%")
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
