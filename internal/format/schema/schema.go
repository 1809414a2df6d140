// Package schema checks a tree against the part of JSON Schema that cloud-init and Karpenter's CRDs use.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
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

// Violation is a value that the schema refuses.
type Violation struct {
	Node *tree.Node
	// IsUnknown says that only its key is at fault.
	IsUnknown     bool
	Message, Hint string
}

// Result is what a schema says of a value.
type Result struct {
	Violations []Violation
	// Holes have kept some part of the schema from being checked. Gaps are not among them.
	Holes []Hole
}

// Hole is in the key or the text of a node.
type Hole struct {
	Node *tree.Node
	Text string
}

// ReportHoles records the holes that kept some part of the schema from being checked. The document starts at base.
func (r *Result) ReportHoles(report *finding.Report, base finding.Place) {
	for _, h := range r.Holes {
		report.Unchecked(h.Node.In(base), h.Text)
	}
}

func (r *Result) refuse(n *tree.Node, message, hint string) {
	r.Violations = append(r.Violations, Violation{Node: n, Message: message, Hint: hint})
}

// Check returns what the schema refuses of a value, whose name is path. It skips each single value that has a hole.
func (s *Schema) Check(path string, n *tree.Node) []Violation { return s.Judge(path, n).Violations }

// Judge is Check for a caller that also reports the holes.
func (s *Schema) Judge(path string, n *tree.Node) *Result {
	result := new(Result)
	result.value(s, path, n)
	return result
}

// JudgeEntry is Judge for one entry of a map.
func (s *Schema) JudgeEntry(path string, entry *tree.Node) *Result {
	result := new(Result)
	result.entry(s, path, entry)
	return result
}

func (r *Result) value(s *Schema, path string, n *tree.Node) {
	if n.HasHole() {
		if !n.IsGap() && !s.takesAnyString() {
			r.Holes = append(r.Holes, Hole{Node: n, Text: n.Text})
		}
		return
	}
	if want := s.wants(n); want != "" {
		r.refuse(n, fmt.Sprintf("%s must be %s, not %q", path, want, finding.Short(n.Inline())), "write "+want)
		return
	}

	for _, key := range s.Required {
		if n.Is(tree.Map) && n.Lacks(key) {
			r.refuse(n, fmt.Sprintf("%s has no %s", path, key), "add "+key)
		}
	}
	if s.Items != nil {
		for i, item := range n.Items() {
			r.value(s.Items, fmt.Sprintf("%s[%d]", path, i), item)
		}
	}
	for _, entry := range n.Entries() {
		r.entry(s, strings.TrimPrefix(path+"."+entry.Key, "."), entry)
	}
	r.anyOf(s.AnyOf, path, n)
}

// anyOf takes the result of the first alternative that passes. If all fail, the one for the value's type says most.
func (r *Result) anyOf(alternatives []*Schema, path string, n *tree.Node) {
	var nearest Result
	for i, alternative := range alternatives {
		result := alternative.Judge(path, n)
		if len(result.Violations) == 0 {
			nearest = *result
			break
		}
		if i == 0 || alternative.takesKind(n.Kind) {
			nearest = *result
		}
	}

	r.Violations = append(r.Violations, nearest.Violations...)
	r.Holes = append(r.Holes, nearest.Holes...)
}

func (r *Result) entry(s *Schema, path string, entry *tree.Node) {
	if entry.IsGap() {
		return
	}
	if entry.HasUnknownKey() && s.dependsOnKey() {
		r.Holes = append(r.Holes, Hole{Node: entry, Text: entry.Key})
		return
	}

	applying := s.forKey(entry.Key)
	for _, one := range applying {
		r.value(one, path, entry)
	}

	switch {
	case len(applying) > 0:
	case s.Closed:
		hint := finding.Suggest(entry.Key, slices.Collect(maps.Keys(s.Properties)), "check its name and its place").String()
		r.Violations = append(r.Violations, Violation{Node: entry, IsUnknown: true, Message: "unknown key " + path, Hint: hint})
	case s.Others != nil:
		r.value(s.Others, path, entry)
	}
}

// dependsOnKey reports whether the entries of a map are judged by their keys.
func (s *Schema) dependsOnKey() bool { return s.Closed || len(s.Properties)+len(s.Patterns) > 0 }

// forKey lists the schemas that name a key, or have a pattern for it.
func (s *Schema) forKey(key string) []*Schema {
	var applying []*Schema
	if named := s.Properties[key]; named != nil {
		applying = append(applying, named)
	}

	for _, pattern := range slices.Sorted(maps.Keys(s.Patterns)) {
		if matches(pattern, key) {
			applying = append(applying, s.Patterns[pattern])
		}
	}
	return applying
}
