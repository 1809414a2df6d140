package tree

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
)

// Integer reads an integer in any base that YAML or TOML allows.
func (n *Node) Integer() (int64, bool) {
	value, err := strconv.ParseInt(strings.ReplaceAll(n.String(), "_", ""), 0, 64)
	return value, err == nil
}

// Value turns n into the types that encoding/json uses. A number whose text
// would not survive that (1.20, 0755) stays a string.
func (n *Node) Value() any {
	if n.IsEmpty() {
		return nil
	}

	switch n.Kind {
	case Map:
		return lo.SliceToMap(n.Children, func(entry *Node) (string, any) { return entry.Key, entry.Value() })
	case List:
		return lo.Map(n.Children, func(item *Node, _ int) any { return item.Value() })
	case Bool:
		value, _ := ParseBool(n.Text)
		return value
	case Int:
		if value, err := strconv.Atoi(n.Text); err == nil && strconv.Itoa(value) == n.Text {
			return value
		}
	case Float:
		if value, isExact := exactFloat(n.Text); isExact {
			return value
		}
	}
	return n.Text
}

// exactFloat reads a number, and says whether JSON would write it back as the same text.
func exactFloat(s string) (value float64, isExact bool) {
	value, err := strconv.ParseFloat(s, 64)
	if err != nil || !json.Valid([]byte(s)) {
		return 0, false
	}
	return value, strconv.FormatFloat(value, 'f', -1, 64) == s
}

// FromValue is the reverse of Value, for anything that encoding/json can write.
func FromValue(value any) (*Node, error) {
	n := new(Node)
	if err := n.fill(value, 0); err != nil {
		return nil, err
	}
	return n, nil
}

var errTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)

// fill makes the usual types directly, since a round trip through JSON would slow down every render.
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
		return n.fillThroughJSON(value)
	}
	return nil
}

func (n *Node) fillThroughJSON(value any) error {
	// In a list, a null or a single value is still a document.
	encoded, err := json.Marshal([]any{value})
	if err != nil {
		return err
	}

	documents, ok := ParseYAML(new(finding.Report), finding.Place{}, string(encoded), Dialect{})
	if !ok {
		return errTooDeep
	}

	*n = *documents[0].Children[0]
	return nil
}

func fillMap[V any](n *Node, values map[string]V, fill func(*Node, V) error) error {
	n.Kind = Map
	n.Children = make([]*Node, 0, len(values))

	entries := make([]Node, len(values)) // one allocation for all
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
