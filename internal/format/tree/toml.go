package tree

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// ParseTOML reads a TOML document. It returns nil after reporting an error.
func ParseTOML(r *diag.Report, at diag.Place, source string) *Node {
	reader := tomlReader{cursor: text.Cursor{Text: source}}
	data := []byte(source)
	root := reader.document(data)
	if reader.tooDeep != nil {
		r.Errorf(reader.tooDeep.In(at), diag.Limit, "this is nested deeper than the limit of 100 levels").Hint("flatten the document")
		return nil
	}
	// The parser gives positions, but only the decoder knows TOML's rules on
	// redefining keys and tables, and on numbers and dates.
	var decoded map[string]any
	err := toml.Unmarshal(data, &decoded)
	if err == nil {
		return root
	}
	if positioned, ok := errors.AsType[*toml.DecodeError](err); ok {
		at = at.At(positioned.Position())
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if strings.Contains(message, "nest") {
		r.Errorf(at, diag.Limit, "this is nested deeper than the limit of 100 levels").Hint("flatten the document")
		return nil
	}
	r.Errorf(at, diag.Syntax, "invalid TOML: %s", message).
		Hint("quote strings, and keys that hold a dot or a slash; define each key and table once")
	return nil
}

type tomlReader struct {
	cursor  text.Cursor
	tooDeep *Node
}

func (t *tomlReader) document(data []byte) *Node {
	var parser unstable.Parser
	parser.Reset(data)
	root := &Node{Kind: Map, Line: 1}
	table, depth := root, 0
	for t.tooDeep == nil && parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			t.keyValue(table, expression, depth)
			continue
		}
		table, depth = t.descend(root, expression.Key(), 0)
		if expression.Kind == unstable.ArrayTable {
			table = t.appendTable(root, expression.Key())
		}
	}
	return root
}

// descend follows a dotted key, making tables on the way. As in TOML, a list
// of tables stands for its last element.
func (t *tomlReader) descend(node *Node, keys unstable.Iterator, depth int) (*Node, int) {
	for t.tooDeep == nil && keys.Next() {
		node = t.step(node, keys.Node())
		if items := node.Items(); len(items) > 0 {
			node = items[len(items)-1]
		}
		depth++
		if depth > MaxDepth {
			t.tooDeep = node
		}
	}
	return node, depth
}

func (t *tomlReader) step(table *Node, key *unstable.Node) *Node {
	if existing := table.child(string(key.Data)); existing != nil {
		return existing
	}
	name := string(key.Data)
	line, column := t.cursor.Position(int(key.Raw.Offset))
	return table.add(&Node{Kind: Map, Key: name, Line: int32(line), Column: int32(column)})
}

func (t *tomlReader) appendTable(node *Node, keys unstable.Iterator) *Node {
	offset := 0
	for t.tooDeep == nil && keys.Next() {
		if items := node.Items(); len(items) > 0 {
			node = items[len(items)-1]
		}
		node, offset = t.step(node, keys.Node()), int(keys.Node().Raw.Offset)
	}
	line, _ := t.cursor.Position(offset)
	table := &Node{Kind: Map, Line: int32(line)}
	node.Kind, node.Children = List, append(node.Children, table)
	return table
}

var kindByTOML = map[unstable.Kind]Kind{
	unstable.String: String, unstable.Integer: Int, unstable.Float: Float, unstable.Bool: Bool,
	unstable.LocalDate: Time, unstable.LocalTime: Time, unstable.LocalDateTime: Time, unstable.DateTime: Time,
	unstable.Array: List, unstable.InlineTable: Map,
}

func (t *tomlReader) keyValue(table *Node, expression *unstable.Node, depth int) {
	node, below := t.descend(table, expression.Key(), depth)
	t.value(node, expression.Value(), below)
}

func (t *tomlReader) value(node *Node, value *unstable.Node, depth int) {
	if depth > MaxDepth {
		t.tooDeep = node
	}
	node.Kind = kindByTOML[value.Kind]
	if node.Kind < List {
		node.Text = string(value.Data)
	}
	for members := value.Children(); t.tooDeep == nil && members.Next(); {
		if node.Kind == Map {
			t.keyValue(node, members.Node(), depth)
			continue
		}
		item := &Node{Line: node.Line, Column: node.Column}
		node.Children = append(node.Children, item)
		t.value(item, members.Node(), depth+1)
	}
}
