package tree

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
)

// Integer reads an integer in any base that YAML or TOML allows.
func (n *Node) Integer() (int64, bool) {
	value, err := strconv.ParseInt(strings.ReplaceAll(n.String(), "_", ""), 0, 64)
	return value, err == nil
}

// Value turns n into the types that encoding/json uses. A number whose text
// would not survive that (1.20, 0755) stays a string.
func (n *Node) Value() any {
	switch {
	case n.IsEmpty():
		return nil
	case n.Kind == Map:
		values := make(map[string]any, len(n.Children))
		for _, entry := range n.Children {
			values[entry.Key] = entry.Value()
		}
		return values
	case n.Kind == List:
		values := make([]any, len(n.Children))
		for i, item := range n.Children {
			values[i] = item.Value()
		}
		return values
	case n.Kind == Bool:
		value, _ := ParseBool(n.Text)
		return value
	case n.Kind == Int:
		if value, err := strconv.Atoi(n.Text); err == nil && strconv.Itoa(value) == n.Text {
			return value
		}
	case n.Kind == Float:
		if value, err := strconv.ParseFloat(n.Text, 64); err == nil && formatFloat(value) == n.Text && json.Valid([]byte(n.Text)) {
			return value
		}
	}
	return n.Text
}

func formatFloat(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// FromValue is the reverse of Value, for anything that encoding/json can write.
func FromValue(value any) (*Node, error) { return fromValue(value, 0) }

func fromValue(value any, depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)
	}
	switch value := value.(type) {
	case string:
		return NewString(value), nil
	case bool:
		return NewBool(value), nil
	case int:
		return NewInt(int64(value)), nil
	case []string:
		return NewStrings(value...), nil
	case map[string]string:
		return fromMap(value, depth)
	case map[string]any:
		return fromMap(value, depth)
	}
	encoded, err := json.Marshal([]any{value})
	if err != nil {
		return nil, err
	}
	documents, ok := ParseYAML(new(diag.Report), diag.Place{}, string(encoded), Dialect{})
	if !ok {
		return nil, fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)
	}
	return documents[0].Children[0], nil
}

func fromMap[V any](values map[string]V, depth int) (*Node, error) {
	node := &Node{Kind: Map, Children: make([]*Node, 0, len(values))}
	for key, value := range values {
		child, err := fromValue(value, depth+1)
		if err != nil {
			return nil, err
		}
		node.Set(key, child)
	}
	node.Children = node.sorted()
	return node, nil
}
