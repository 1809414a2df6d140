// Package schema checks a tree against the part of JSON Schema that cloud-init and Karpenter's CRDs use.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// Schema is a JSON Schema as make generate reduces it.
type Schema struct {
	// Source says, at the top, where it comes from.
	Source     string             `json:"source,omitempty"`
	Types      []string           `json:"types,omitempty"`
	Enum       []string           `json:"enum,omitempty"` // as text
	Pattern    string             `json:"pattern,omitempty"`
	Minimum    *float64           `json:"minimum,omitempty"`
	Maximum    *float64           `json:"maximum,omitempty"`
	MinLength  int                `json:"minLength,omitempty"`
	MaxLength  int                `json:"maxLength,omitempty"`
	MaxKeys    int                `json:"maxKeys,omitempty"`
	MinItems   int                `json:"minItems,omitempty"`
	MinKeys    int                `json:"minKeys,omitempty"`
	MaxItems   int                `json:"maxItems,omitempty"`
	Unique     bool               `json:"unique,omitempty"`
	Items      *Schema            `json:"items,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	Patterns   map[string]*Schema `json:"patterns,omitempty"`
	// Others is for the keys that neither Properties nor Patterns has. If Closed is set, there may be none.
	Others *Schema   `json:"others,omitempty"`
	Closed bool      `json:"closed,omitempty"`
	AnyOf  []*Schema `json:"anyOf,omitempty"`
}

// MustParse reads a generated file.
func MustParse(generated []byte) *Schema {
	root := new(Schema)
	if err := json.Unmarshal(generated, root); err != nil {
		panic(err)
	}
	return root
}

var typeNames = map[tree.Kind][]string{
	tree.Null: {"null"}, tree.String: {"string"}, tree.Int: {"integer", "number"}, tree.Float: {"number"},
	tree.Bool: {"boolean"}, tree.List: {"array"}, tree.Map: {"object"},
}

var typeWords = map[string]string{
	"null": "empty", "string": "a string", "integer": "an integer", "number": "a number", "boolean": "true or false", "array": "a list",
	"object": "a map",
}

// Violation is a value that the schema refuses.
type Violation struct {
	Node *tree.Node
	// IsUnknown says that only its key is at fault.
	IsUnknown     bool
	Message, Hint string
}

func (s *Schema) takesKind(n *tree.Node) bool {
	return s.Types == nil || lo.Some(s.Types, typeNames[n.Kind])
}

// Check returns what the schema refuses of a value, which stands at path.
func (s *Schema) Check(path string, n *tree.Node) []Violation {
	if want := s.wants(n); want != "" {
		return []Violation{
			{n, false, fmt.Sprintf("%s must be %s, not %q", path, want, diag.Short(n.Inline())), "write " + want},
		}
	}
	var all []Violation
	for _, key := range s.Required {
		if n.Is(tree.Map) && n.Get(key) == nil {
			all = append(all, Violation{n, false, fmt.Sprintf("%s has no %s", path, key), "add " + key})
		}
	}
	for i, item := range n.Items() {
		if s.Items != nil {
			all = append(all, s.Items.Check(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	}
	for _, entry := range n.Entries() {
		all = append(all, s.CheckEntry(strings.TrimPrefix(path+"."+entry.Key, "."), entry)...)
	}
	// Of the alternatives that all fail, the one for the value's type says most.
	var nearest []Violation
	for _, alternative := range s.AnyOf {
		found := alternative.Check(path, n)
		if len(found) == 0 {
			return all
		}
		if nearest == nil || alternative.takesKind(n) {
			nearest = found
		}
	}
	return append(all, nearest...)
}

// wants says what a value must be, or is "" if it is that.
func (s *Schema) wants(n *tree.Node) string {
	var value string
	if n.IsScalar() {
		value = fmt.Sprint(n.Value())
	}
	number, notNumber := strconv.ParseFloat(value, 64)
	switch fewest := lo.Ternary(n.Is(tree.Map), s.MinKeys, s.MinItems); {
	case !s.takesKind(n):
		return diag.Alternatives(lo.Map(s.Types, func(name string, _ int) string { return typeWords[name] }))
	case s.Enum != nil && !slices.Contains(s.Enum, value):
		return diag.Alternatives(s.Enum)
	case n.Is(tree.String) && !matches(s.Pattern, n.Text):
		return "text that matches " + s.Pattern
	case s.Minimum != nil && notNumber == nil && !n.Is(tree.String) && number < *s.Minimum:
		return fmt.Sprint("at least ", *s.Minimum)
	case (n.Is(tree.List) || n.Is(tree.Map)) && len(n.Children) < fewest:
		return fmt.Sprintf("%s with at least %d in it", n.Kind, fewest)
	case s.Maximum != nil && notNumber == nil && !n.Is(tree.String) && number > *s.Maximum:
		return fmt.Sprint("at most ", *s.Maximum)
	case n.Is(tree.String) && len(n.Text) < s.MinLength:
		return "text that is not empty"
	case n.Is(tree.String) && s.MaxLength > 0 && utf8.RuneCountInString(n.Text) > s.MaxLength:
		return fmt.Sprintf("at most %d characters", s.MaxLength)
	case s.MaxKeys > 0 && len(n.Entries()) > s.MaxKeys:
		return fmt.Sprintf("a map of at most %d", s.MaxKeys)
	case s.MaxItems > 0 && len(n.Items()) > s.MaxItems:
		return fmt.Sprintf("a list of at most %d", s.MaxItems)
	case s.Unique && len(lo.UniqBy(n.Items(), (*tree.Node).Inline)) < len(n.Items()):
		return "a list with no repeats"
	}
	return ""
}

var patterns sync.Map // string -> *regexp.Regexp

// matches is true for a pattern that Go cannot read.
func matches(pattern, s string) bool {
	if pattern == "" {
		return true
	}
	cached, isCached := patterns.Load(pattern)
	compiled, _ := cached.(*regexp.Regexp)
	if !isCached {
		compiled, _ = regexp.Compile(pattern)
		patterns.Store(pattern, compiled)
	}
	return compiled == nil || compiled.MatchString(s)
}

// CheckEntry is Check for one entry of a map.
func (s *Schema) CheckEntry(path string, entry *tree.Node) []Violation {
	applying := lo.Compact([]*Schema{s.Properties[entry.Key]})
	for _, pattern := range slices.Sorted(maps.Keys(s.Patterns)) {
		if matches(pattern, entry.Key) {
			applying = append(applying, s.Patterns[pattern])
		}
	}
	switch {
	case len(applying) > 0:
		return lo.FlatMap(applying, func(one *Schema, _ int) []Violation { return one.Check(path, entry) })
	case s.Closed:
		hint := diag.Suggest(entry.Key, lo.Keys(s.Properties), "check its name and its place").String()
		return []Violation{{entry, true, "unknown key " + path, hint}}
	case s.Others != nil:
		return s.Others.Check(path, entry)
	}
	return nil
}
