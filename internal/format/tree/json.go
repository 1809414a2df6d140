package tree

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// parseJSON reads what YAML parsers refuse although it is JSON: surrogate pairs, and one value after another as jq prints them.
// Flow-style YAML starts alike, so nothing is reported until the whole text has proved to be JSON.
func (y *yamlReader) parseJSON() (documents []*Node, isJSON bool) {
	if !startsAsJSON(y.source) {
		return nil, false
	}

	reader := newJSONReader(y.source)
	documents, err := reader.documents()
	if err != nil && reader.tooDeep == nil {
		return nil, false
	}

	for _, repeated := range reader.duplicates {
		y.duplicateKey(repeated.key, repeated.earlier)
	}
	if reader.tooDeep != nil {
		y.tooDeep(int(reader.tooDeep.Line), int(reader.tooDeep.Column))
	}
	return documents, true
}

func startsAsJSON(source string) bool {
	start, _ := text.SkipBlank(source)
	return strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
}

type jsonReader struct {
	decoder *json.Decoder
	cursor  text.Cursor

	duplicates []duplicate
	// tooDeep is the first value beyond MaxDepth. Reading stops there.
	tooDeep *Node
}

// duplicate is a key that its object has had before.
type duplicate struct{ key, earlier *Node }

var errNotJSON = errors.New("not a stream of JSON objects and arrays")

func newJSONReader(source string) *jsonReader {
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	return &jsonReader{decoder: decoder, cursor: text.Cursor{Text: source}}
}

// documents returns those before the first error.
func (j *jsonReader) documents() ([]*Node, error) {
	var documents []*Node
	for j.decoder.More() {
		document, err := j.value(1)
		if err != nil {
			return documents, err
		}
		if !document.Is(List) && !document.Is(Map) { // bare values would escape the count of MostValues
			return documents, errNotJSON
		}
		documents = append(documents, document)
	}

	if _, err := j.decoder.Token(); !errors.Is(err, io.EOF) {
		return documents, errNotJSON
	}
	return documents, nil
}

func (j *jsonReader) value(depth int) (*Node, error) {
	node := j.nextPosition()
	if depth > MaxDepth {
		j.tooDeep = node
		return nil, errTooDeep
	}

	token, err := j.decoder.Token()
	switch token := token.(type) {
	case string:
		node.Kind, node.Text = String, token
	case bool:
		node.Kind, node.Text = Bool, strconv.FormatBool(token)
	case json.Number:
		node.Kind, node.Text = Int, token.String()
		if strings.ContainsAny(node.Text, ".eE") {
			node.Kind = Float
		}
	case json.Delim:
		node.Kind = List
		if token == '{' {
			node.Kind = Map
		}
		err = j.members(node, depth+1)
	}
	return node, err
}

// nextPosition is an empty node where the next token starts.
func (j *jsonReader) nextPosition() *Node {
	source := j.cursor.Text
	rest := strings.TrimLeft(source[j.decoder.InputOffset():], " \t\r\n,:")
	line, column := j.cursor.Position(len(source) - len(rest))
	return &Node{Line: int32(line), Column: int32(column), ValueLine: int32(line), ValueColumn: int32(column)}
}

// members reads the rest of an array or an object, with its closing bracket.
func (j *jsonReader) members(node *Node, depth int) error {
	readMember := j.item
	if node.Is(Map) {
		readMember = j.entry
	}

	for j.decoder.More() {
		if err := readMember(node, depth); err != nil {
			return err
		}
	}

	_, err := j.decoder.Token()
	return err
}

func (j *jsonReader) item(list *Node, depth int) error {
	item, err := j.value(depth)
	if err != nil {
		return err
	}

	list.Children = append(list.Children, item)
	return nil
}

func (j *jsonReader) entry(object *Node, depth int) error {
	key, err := j.value(depth)
	if err != nil {
		return err
	}
	value, err := j.value(depth)
	if err != nil {
		return err
	}

	if earlier := object.child(key.Text); earlier != nil {
		j.duplicates = append(j.duplicates, duplicate{key: key, earlier: new(*earlier)}) // a copy, as Set overwrites it
	}

	value.Line, value.Column = key.Line, key.Column
	object.Set(key.Text, value)
	return nil
}
