package tree

import (
	"fmt"
	"slices"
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
	// Valid says what a value of the right kind must be, or "" if it is good. It never sees a single value with a hole.
	Valid func(*Node) string
	// Needs lists the values inside a list or a map that Valid reads. If one has a hole, Valid is not asked.
	Needs func(*Node) []*Node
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

// Must is a function for [Shape.Valid] that asks for want unless valid is true.
func Must(want string, valid func(*Node) bool) func(*Node) string {
	return func(n *Node) string {
		if valid(n) {
			return ""
		}
		return want
	}
}

// StringThat accepts the strings for which valid is true.
func StringThat(want string, valid func(string) bool) *Shape {
	return &Shape{Kinds: []Kind{String}, Valid: Must(want, func(n *Node) bool { return valid(n.Text) })}
}

// Enum accepts the given strings.
func Enum(values ...string) *Shape {
	return StringThat(fmt.Sprintf("one of %q", values), func(s string) bool { return slices.Contains(values, s) })
}

// Takes reports whether a value may be of the kind.
func (s *Shape) Takes(kind Kind) bool { return slices.Contains(s.Kinds, kind) }
