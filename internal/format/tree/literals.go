package tree

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

// YAMLLiterals reads YAML or JSON, and keeps the place of each byte of its values. The root holds the documents.
func YAMLLiterals(source literal.Text) (root literal.Node, ok bool) {
	if text.HasHole(source.Value) && firstError(source.Value) != nil {
		source.Value = blankHoleLines(source.Value)
	}

	r := yamlLiteralReader{source: source, lines: yamlLinesOf(source.Value), anchors: map[*yaml.Node]literal.Text{}}
	for document, err := range decodeYAML(source.Value) {
		if err != nil {
			return root, false
		}
		root.Children = append(root.Children, r.read(document.Content[0]))
	}
	return root, true
}

// blankHoleLines writes line ends over each line that has only holes, so that every other byte stays in its place.
func blankHoleLines(source string) string {
	var b strings.Builder
	for line := range strings.Lines(source) {
		if holesOf(line) != "" {
			line = strings.Repeat("\n", len(line))
		}
		b.WriteString(line)
	}
	return b.String()
}

type yamlLiteralReader struct {
	source  literal.Text
	lines   yamlLines
	anchors map[*yaml.Node]literal.Text
	// line, column and offset are those of the last scalar, from which the next of a long line is found.
	line, column, offset int
}

// read does not write out an alias of a map or a list, whose values are in the source once.
func (r *yamlLiteralReader) read(source *yaml.Node) (node literal.Node) {
	switch source.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(source.Content); i += 2 {
			entry := r.read(source.Content[i+1])
			entry.Key = source.Content[i].Value
			node.Children = append(node.Children, entry)
		}

	case yaml.SequenceNode:
		for _, item := range source.Content {
			node.Children = append(node.Children, r.read(item))
		}

	case yaml.AliasNode:
		node.Text = r.anchors[source.Alias]

	default:
		node.Text = r.scalar(source)
		if source.Anchor != "" {
			r.anchors[source] = node.Text
		}
	}
	return node
}

func (r *yamlLiteralReader) scalar(scalar *yaml.Node) literal.Text {
	if scalar.Value == "" {
		return literal.Text{}
	}

	written := r.source.From(r.offsetOf(scalar))
	for strings.HasPrefix(written.Value, "&") || strings.HasPrefix(written.Value, "!") { // an anchor or a tag
		end := max(strings.IndexAny(written.Value, " \t\n"), 1)
		written = written.From(end).TrimSpace()
	}

	switch {
	case scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		_, written, _ = written.Cut("\n")
	case scalar.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		written = written.From(1)
	}
	return align(scalar.Value, written, scalar.Style&yaml.DoubleQuotedStyle != 0)
}

// offsetOf counts off the characters of a column.
func (r *yamlLiteralReader) offsetOf(n *yaml.Node) int {
	if n.Line != r.line || n.Column < r.column {
		r.line, r.column = n.Line, 1
		r.offset = r.lines[min(n.Line, len(r.lines))-1].offset
	}

	for ; r.column < n.Column; r.column++ {
		_, size := utf8.DecodeRuneInString(r.source.Value[r.offset:])
		r.offset += size
	}
	return r.offset
}

// TOMLLiterals is YAMLLiterals for TOML. The root holds every entry under the last part of its key.
func TOMLLiterals(source literal.Text) (root literal.Node, ok bool) {
	masked, _ := maskTOML(source.Value)
	source.Value = string(masked)

	var parser unstable.Parser
	parser.Reset(masked)
	for parser.NextExpression() {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			root.Children = append(root.Children, tomlLiteral(source, expression))
		}
	}
	return root, parser.Error() == nil
}

func tomlLiteral(source literal.Text, value *unstable.Node) (node literal.Node) {
	written := source.Slice(int(value.Raw.Offset), int(value.Raw.Offset+value.Raw.Length))

	switch value.Kind {
	case unstable.KeyValue:
		node = tomlLiteral(source, value.Value())
		for keys := value.Key(); keys.Next(); {
			node.Key = string(keys.Node().Data)
		}
	case unstable.Array, unstable.InlineTable:
		for members := value.Children(); members.Next(); {
			node.Children = append(node.Children, tomlLiteral(source, members.Node()))
		}
	case unstable.String:
		node.Text = align(string(value.Data), written.From(1), strings.HasPrefix(written.Value, `"`))
	default:
		node.Text = written
	}
	return node
}

// align finds each byte of a value in the text from which a parser has made it. The libraries say only where that text starts.
func align(value string, written literal.Text, hasEscapes bool) literal.Text {
	var b literal.Builder
	for value != "" && written.Value != "" {
		same := commonPrefix(value, written.Value, hasEscapes)
		escape, standsForCharacter := escapeAt(written.Value, hasEscapes)

		switch {
		case same > 0:
			b.Add(written.Slice(0, same))
			value, written = value[same:], written.From(same)
		case escape > 0:
			size := 0
			if standsForCharacter {
				_, size = utf8.DecodeRuneInString(value)
			}
			b.AddAs(written.Slice(0, escape), value[:size])
			value, written = value[size:], written.From(escape)
		case isFoldedLineEnd(value[0], written.Value[0]):
			b.AddAs(written.Slice(0, 0), value[:1])
			value = value[1:]
		default: // indentation, a line end that was folded, or a doubled quote
			written = written.From(1)
		}
	}
	return b.Text()
}

// isFoldedLineEnd reports whether the value has white space that the text has no counterpart for.
func isFoldedLineEnd(inValue, inText byte) bool {
	return isSpace(inValue) && !isSpace(inText) && inText != '\''
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// commonPrefix is the length of what both start with, up to the first escape.
func commonPrefix(value, written string, hasEscapes bool) int {
	shorter := min(len(value), len(written))
	for i := range shorter {
		startsEscape := hasEscapes && written[i] == '\\'
		if value[i] != written[i] || startsEscape {
			return i
		}
	}
	return shorter
}

// escapeAt is the length of the escape that a text starts with, or 0. One before a line end stands for no character.
func escapeAt(written string, hasEscapes bool) (length int, standsForCharacter bool) {
	startsEscape := hasEscapes && written[0] == '\\'
	if !startsEscape || len(written) < 2 {
		return 0, false
	}

	if _, _, rest, err := strconv.UnquoteChar(written, '"'); err == nil {
		return len(written) - len(rest), true
	}
	return 2, written[1] != '\n'
}
