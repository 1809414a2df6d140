// Package attribute holds the values of a cloud resource, with the place where each was written. They may come from
// several files, and any of them may be a hole.
package attribute

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// Kind is the shape of a value.
type Kind uint8

// The kinds. A value that is wholly unknown is a Scalar whose Text is a hole.
const (
	Scalar Kind = iota
	Null
	List
	Map
)

// Value is one value, with its key if it is in a map. Its methods accept nil, which is a value that is not set.
type Value struct {
	Kind     Kind
	Key      string
	Text     string
	Children []*Value

	// At is where the value was written, and KeyAt where its key was.
	At, KeyAt finding.Place
	// Traced is Text with the origin of each part. Plain is the same for what Text encodes, if it is base64. Either may be nil.
	Traced, Plain *text.Traced
	// IsSensitive says that the value may be checked, but never shown.
	IsSensitive bool
	// MayBeNull says that an unknown value may turn out not to be set.
	MayBeNull bool
}

// New returns a scalar that was written at a place.
func New(s string, at finding.Place) *Value { return &Value{Text: s, At: at, KeyAt: at} }

// NewMap returns an empty map.
func NewMap(at finding.Place) *Value { return &Value{Kind: Map, At: at, KeyAt: at} }

// NewList returns a list.
func NewList(at finding.Place, items ...*Value) *Value {
	return &Value{Kind: List, Children: items, At: at, KeyAt: at}
}

// Set gives a map an entry, unless the value is not set. It returns the map.
func (v *Value) Set(key string, value *Value) *Value {
	if !value.IsSet() {
		return v
	}

	entry := *value
	entry.Key = key
	v.Children = append(slices.DeleteFunc(v.Children, func(old *Value) bool { return old.Key == key }), &entry)
	return v
}

// Get follows a path of keys. A block, which is a list of one, needs no index. All that is below an unknown value is that value.
func (v *Value) Get(path ...string) *Value {
	for _, key := range path {
		if v.Is(List) && len(v.Children) > 0 {
			v = v.Children[0]
		}
		if v.IsUnknown() {
			return v
		}
		v = cmp.Or(v.entry(key), v.Gap())
	}
	return v
}

func (v *Value) entry(key string) *Value {
	for _, entry := range v.Entries() {
		if entry.Key == key {
			return entry
		}
	}
	return nil
}

// Gap is the entry that stands for those of a map that are not known, or nil. Its key and its text are the same hole.
func (v *Value) Gap() *Value {
	if entries := v.Entries(); len(entries) > 0 {
		if last := entries[len(entries)-1]; last.Key == last.Text && last.IsUnknown() {
			return last
		}
	}
	return nil
}

// Is reports whether v exists and has the kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// IsSet is false for nil and for null.
func (v *Value) IsSet() bool { return v != nil && v.Kind != Null }

// HasContent is false also for an empty string, list or map.
func (v *Value) HasContent() bool { return v.IsSet() && (v.Text != "" || len(v.Children) > 0) }

// IsUnknown reports whether nothing at all is known of v.
func (v *Value) IsUnknown() bool { return v != nil && text.IsOnlyHoles(v.Text) }

// String is a scalar's text, and "" for anything else.
func (v *Value) String() string {
	if v == nil {
		return ""
	}
	return v.Text
}

// Int is nil unless v is a known whole number.
func (v *Value) Int() *int32 {
	n, err := strconv.ParseInt(v.String(), 10, 32)
	if err != nil {
		return nil
	}
	return new(int32(n))
}

// Entries are those of a map, and nil for anything else.
func (v *Value) Entries() []*Value {
	if !v.Is(Map) {
		return nil
	}
	return v.Children
}

// Items are the elements of a list or of a map, less the nulls.
func (v *Value) Items() []*Value {
	if v == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.Children), func(item *Value) bool { return !item.IsSet() })
}

// Blocks is Items for nested blocks, of which JSON may give a single one without a list around it.
func (v *Value) Blocks() []*Value {
	if v.Is(Map) {
		return []*Value{v}
	}
	return v.Items()
}

// Contains reports whether the test holds for v, or for any value below it.
func (v *Value) Contains(test func(*Value) bool) bool {
	return v != nil && (test(v) || slices.ContainsFunc(v.Children, func(child *Value) bool { return child.Contains(test) }))
}

// Digest changes with any key or text in v, and does not show them.
func (v *Value) Digest() string {
	hash := sha256.New()
	v.Contains(func(part *Value) bool {
		fmt.Fprintf(hash, "%q %q %d\n", part.Key, part.Text, len(part.Children))
		return false
	})
	return hex.EncodeToString(hash.Sum(nil))
}

// Piece is v's text, for assembling a longer one.
func (v *Value) Piece() text.Piece {
	if v.Traced != nil {
		return v.Traced.Whole()
	}
	return PieceAt(v.At, v.Text)
}

// PieceAt is a text that a tool adds, and for which it blames a place in a traced text.
func PieceAt(at finding.Place, s string) text.Piece {
	return at.Source.Traced.Substitute(at.Source.Traced.Offset(at.Line, at.Column), s)
}

// Resource is one instance of a resource. Its attributes have the names that Terraform's AWS provider gives them.
type Resource struct {
	Type, Address string
	At            finding.Place
	Attributes    *Value
	// Unchanging are the dotted paths whose changes the tool does not apply, or [All].
	Unchanging []string
}

// All stands for every attribute of a resource.
const All = "all"

// Get is the value at a path. It accepts a nil resource.
func (r *Resource) Get(path ...string) *Value {
	if r == nil {
		return nil
	}
	return r.Attributes.Get(path...)
}
