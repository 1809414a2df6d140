package tree

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
)

// Shape says what a node's reader accepts. A nil Shape accepts anything.
type Shape struct {
	Kinds  []Kind
	Fields Fields // a map's known keys
	Each   *Shape // a list's elements, or the values of a map's other keys
	Key    *Shape // a map's free keys, as strings
	// OrTable is the shape of a map that may stand in the value's place.
	OrTable *Shape
	// Mistaken has the right key for each wrong one that is known to be refused.
	Mistaken map[string]string
	// Tolerant is set where the reader passes over an unknown key that it would elsewhere refuse.
	Tolerant bool
	// Valid says what a value of the right kind must be, or "" if it is good.
	Valid func(*Node) string
}

// Fields are the known keys of a map.
type Fields map[string]*Shape

// Of accepts any value of the given kinds.
func Of(kinds ...Kind) *Shape { return &Shape{Kinds: kinds} }

// Object accepts a map with known keys.
func Object(fields Fields) *Shape { return &Shape{Kinds: []Kind{Map}, Fields: fields} }

// ListOf accepts a list of one shape.
func ListOf(each *Shape) *Shape { return &Shape{Kinds: []Kind{List}, Each: each} }

// MapOf accepts a map with free keys.
func MapOf(each *Shape) *Shape { return &Shape{Kinds: []Kind{Map}, Each: each} }

// StringThat accepts the strings for which valid is true.
func StringThat(want string, valid func(string) bool) *Shape {
	return &Shape{Kinds: []Kind{String}, Valid: func(n *Node) string {
		if valid(n.Text) {
			return ""
		}
		return want
	}}
}

// Enum accepts the given strings.
func Enum(values ...string) *Shape {
	return StringThat(fmt.Sprintf("one of %q", values), func(s string) bool { return slices.Contains(values, s) })
}

// Checker checks a document against a Shape.
type Checker struct {
	Report           *diag.Report
	Place            func(*Node) diag.Place
	Invalid, Unknown diag.Code
	// UnknownEffect says what the reader does with a key that it does not know.
	UnknownEffect string
	// UnknownIsFatal is set if the reader refuses such a key, and is no newer than the Shape.
	UnknownIsFatal bool
}

// Check reports wrong values as errors, and unknown keys as warnings unless they are fatal.
func (c *Checker) Check(name string, n *Node, shape *Shape) {
	c.check(append(make([]step, 0, 8), step{name, -1}), n, shape)
}

// step is a key, or else an index. Few paths are ever spelled out.
type step struct {
	key   string
	index int
}

func spell(path []step) string {
	spelled := strings.Clone(path[0].key)
	for _, s := range path[1:] {
		if s.index >= 0 {
			spelled += "[" + strconv.Itoa(s.index) + "]"
		} else {
			spelled += "." + TOMLKey(s.key)
		}
	}
	return strings.TrimPrefix(spelled, ".")
}

func (c *Checker) check(path []step, n *Node, shape *Shape) {
	if shape == nil || n.IsEmpty() {
		return
	}
	if n.Kind == Map && shape.OrTable != nil {
		shape = shape.OrTable
	}
	if !slices.Contains(shape.Kinds, n.Kind) {
		c.wrongKind(spell(path), n, shape)
		return
	}
	if shape.Valid != nil {
		if want := shape.Valid(n); want != "" {
			c.Report.Errorf(c.Place(n), c.Invalid, "%s must be %s, not %q", spell(path), want, diag.Short(n.Inline())).
				Hint("correct the value")
		}
	}
	for i, item := range n.Items() {
		c.check(append(path, step{index: i}), item, shape.Each)
	}
	for _, entry := range n.Entries() {
		c.checkEntry(append(path, step{entry.Key, -1}), entry, shape)
	}
}

func (c *Checker) checkEntry(path []step, entry *Node, parent *Shape) {
	if parent.Key != nil {
		if want := parent.Key.Valid(NewString(entry.Key)); want != "" {
			c.Report.Errorf(c.Place(entry), c.Invalid, "the last key of %s must be %s", spell(path), want).Hint("correct the key")
			return
		}
	}
	switch field, known := parent.Fields[entry.Key]; {
	case known:
		c.check(path, entry, field)
	case parent.Fields == nil || parent.Each != nil:
		c.check(path, entry, parent.Each)
	case parent.Mistaken[entry.Key] != "":
		c.Report.Errorf(c.Place(entry), c.Invalid, "there is no key %s", spell(path)).Hint("did you mean %s?", parent.Mistaken[entry.Key])
	default:
		severity, effect := lo.Ternary(c.UnknownIsFatal, diag.Error, diag.Warning), c.UnknownEffect
		if parent.Tolerant {
			severity, effect = diag.Warning, "it is ignored"
		}
		c.Report.Add(severity, c.Place(entry), c.Unknown, "unknown key %s: %s", spell(path), effect).
			Hint("%s", diag.Suggest(entry.Key, slices.Collect(maps.Keys(parent.Fields)), "check its name and its place"))
	}
}

func (c *Checker) wrongKind(path string, n *Node, shape *Shape) {
	wanted := make([]string, len(shape.Kinds))
	for i, kind := range shape.Kinds {
		wanted[i] = kind.String()
	}
	finding := c.Report.Errorf(c.Place(n), c.Invalid, "%s must be %s, not %s", path, strings.Join(wanted, " or "), n.Kind)
	switch wantsString := slices.Contains(shape.Kinds, String); {
	case wantsString && n.IsScalar():
		finding.Hint("quote it: %q", diag.Short(n.Text))
	case wantsString && n.Kind == Map:
		finding.Hint("quote a key that holds a dot, and a value that holds a colon")
	case n.Kind == String && shape.Kinds[0] < List:
		finding.Hint("write it without quotes")
	default:
		finding.Hint("write %s", wanted[0])
	}
}
