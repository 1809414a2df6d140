package tree

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// parseJSON reads what YAML parsers refuse although it is JSON: surrogate
// pairs, and one value after another as jq prints them.
func (y *yamlReader) parseJSON() (documents []*Node, isJSON bool) {
	if start, _ := text.SkipBlank(y.source); start == "" || (start[0] != '{' && start[0] != '[') {
		return nil, false
	}
	// Flow-style YAML starts alike, and must not leave findings behind.
	findings := len(y.report.Findings)
	reader := jsonReader{y, json.NewDecoder(strings.NewReader(y.source)), text.Cursor{Text: y.source}}
	reader.decoder.UseNumber()
	for reader.decoder.More() {
		document, err := reader.value(1)
		if y.failed {
			return documents, true
		}
		if err != nil || document.Kind < List { // bare values would escape the count of MostValues
			y.report.Findings = y.report.Findings[:findings]
			return nil, false
		}
		documents = append(documents, document)
	}
	_, err := reader.decoder.Token()
	return documents, errors.Is(err, io.EOF)
}

type jsonReader struct {
	*yamlReader
	decoder *json.Decoder
	cursor  text.Cursor
}

func (j *jsonReader) value(depth int) (*Node, error) {
	rest := strings.TrimLeft(j.source[j.decoder.InputOffset():], " \t\r\n,:")
	line, column := j.cursor.Position(len(j.source) - len(rest))
	if depth > MaxDepth {
		return j.tooDeep(line, column), errors.ErrUnsupported
	}
	token, err := j.decoder.Token()
	node := &Node{Line: int32(line), Column: int32(column), ValueLine: int32(line)}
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

func (j *jsonReader) members(node *Node, depth int) error {
	for j.decoder.More() {
		first, err := j.value(depth)
		if err != nil {
			return err
		}
		if node.Kind == List {
			node.Children = append(node.Children, first)
			continue
		}
		value, err := j.value(depth)
		if err != nil {
			return err
		}
		j.add(node, first, value)
	}
	_, err := j.decoder.Token()
	return err
}
