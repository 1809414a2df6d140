package kubelet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// Key names a field, or one entry of a map field.
type Key struct{ Field, Entry string }

func (k Key) String() string {
	if k.Entry == "" {
		return k.Field
	}
	return k.Field + "." + k.Entry
}

// Setting is a value and where it was set.
type Setting struct {
	Key
	Value *tree.Node
	At    diag.Place
	// Of is the field's row of the table.
	Of *Field
}

// NewSetting sets a field that is not a map.
func NewSetting(field string, value *tree.Node, at diag.Place) *Setting {
	row, _ := Lookup(field)
	return &Setting{Key{Field: field}, value, at, row}
}

// Given is the setting's value as text, with its place.
func (s *Setting) Given() diag.Value { return diag.Value{Text: s.Value.Inline(), At: s.At} }

func compare(a, b *Setting) int {
	if order := cmp.Compare(a.Of.rank, b.Of.rank); order != 0 {
		return order
	}
	if a.Field != b.Field {
		return strings.Compare(a.Field, b.Field)
	}
	return strings.Compare(a.Entry, b.Entry)
}

// Set is one layer of configuration, in the order of Fields with unknown fields
// last. Maps are held entry by entry, so that laying one Set over another merges
// them by key. No method changes a Set.
type Set []*Setting

// setOf keeps the last of the settings that have one key.
func setOf(settings []Setting) Set { return Set(nil).With(lo.ToSlicePtr(settings)...) }

// from drops the settings that stand before a key. It may drop all if the field is not set.
func (s Set) from(key Key) Set {
	// The rules ask for many fields that a usual set lacks, which a glance along it shows.
	const usual = 64
	if len(s) <= usual && !slices.ContainsFunc(s, func(setting *Setting) bool { return setting.Field == key.Field }) {
		return nil
	}
	row, _ := Lookup(key.Field)
	i, _ := slices.BinarySearchFunc(s, &Setting{Key: key, Of: row}, compare)
	return s[i:]
}

// Find returns the setting with a key, or nil.
func (s Set) Find(key Key) *Setting {
	if rest := s.from(key); len(rest) > 0 && rest[0].Key == key {
		return rest[0]
	}
	return nil
}

// Get returns a field that is not a map, or nil.
func (s Set) Get(field string) *Setting { return s.Find(Key{Field: field}) }

// First returns a field, or the first entry of a map field, or nil.
func (s Set) First(field string) *Setting {
	if rest := s.from(Key{Field: field}); len(rest) > 0 && rest[0].Field == field {
		return rest[0]
	}
	return nil
}

// With lays later settings over s.
func (s Set) With(later ...*Setting) Set {
	all := slices.Concat(s, Set(later))
	slices.SortStableFunc(all, compare)
	kept := all[:0]
	for i, setting := range all {
		if i+1 == len(all) || all[i+1].Key != setting.Key {
			kept = append(kept, setting)
		}
	}
	return kept
}

// Without leaves out the settings that drop is true for.
func (s Set) Without(drop func(*Setting) bool) Set { return slices.DeleteFunc(slices.Clone(s), drop) }

// Tree is the set as a KubeletConfiguration document. It shares what lies below each value.
func (s Set) Tree() *tree.Node {
	root := tree.NewMap()
	for _, setting := range s {
		table, key := root, setting.Field
		if strings.Contains(key, ".") {
			path := strings.Split(key, ".")
			table, key = root.Table(path[:len(path)-1]...), path[len(path)-1]
		}
		if setting.Entry != "" {
			table, key = table.Table(key), setting.Entry
		}
		table.Set(key, new(*setting.Value))
	}
	return root
}

// Effective is what kubelet runs with. A flag replaces the whole of the config
// file's value, maps included; only feature gates merge.
func Effective(config, flags Set) Set {
	return config.Without(func(setting *Setting) bool {
		return setting.Value.IsEmpty() || (setting.Field != FeatureGates && flags.First(setting.Field) != nil)
	}).With(flags...)
}
