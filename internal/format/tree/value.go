package tree

import (
	"encoding/json"
	"fmt"
	"slices"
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
func FromValue(value any) (*Node, error) {
	n := new(Node)
	if err := n.fill(value, 0); err != nil {
		return nil, err
	}
	return n, nil
}

var errTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)

func (n *Node) fill(value any, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	switch value := value.(type) {
	case string:
		n.Kind, n.Text = String, value
	case bool:
		n.Kind, n.Text = Bool, strconv.FormatBool(value)
	case int:
		n.Kind, n.Text = Int, strconv.Itoa(value)
	case map[string]string:
		return fillMap(n, value, func(entry *Node, s string) error {
			entry.Kind, entry.Text = String, s
			return nil
		})
	case map[string]any:
		return fillMap(n, value, func(entry *Node, inner any) error { return entry.fill(inner, depth+1) })
	default:
		encoded, err := json.Marshal([]any{value})
		if err != nil {
			return err
		}
		documents, ok := ParseYAML(new(diag.Report), diag.Place{}, string(encoded), Dialect{})
		if !ok {
			return errTooDeep
		}
		*n = *documents[0].Children[0]
	}
	return nil
}

func fillMap[V any](n *Node, values map[string]V, fill func(*Node, V) error) error {
	entries := make([]Node, len(values))
	n.Kind, n.Children = Map, make([]*Node, 0, len(values))
	for key, value := range values {
		entry := &entries[len(n.Children)]
		if err := fill(entry, value); err != nil {
			return err
		}
		entry.Key = key
		n.add(entry)
	}
	slices.SortFunc(n.Children, byKey)
	return nil
}
