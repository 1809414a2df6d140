package kubelet

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// A hole can stand for more than one value. A Set holds each such hole in this way:
//   - for a whole map, or some of its entries: an entry whose key and value are both the hole;
//   - for a whole list, or some of its items: an item;
//   - for a field or a flag: a setting whose field's name has the hole. The group's own settings are written out again,
//     where such a setting has no place, so there the caller sets Node.HasUnknownFields.

// beforeHole is the part of s that is sure to come first, whatever its holes become.
func beforeHole(s string) string {
	start, _, _ := strings.Cut(s, text.HolePrefix)
	return start
}

// mayBecome reports whether s has a hole, and can become name.
func mayBecome(s, name string) bool { return text.HasHole(s) && strings.HasPrefix(name, beforeHole(s)) }

// mayBeValid is isValid for a word that may have a hole. Only its start is judged then, as the hole may end the word.
func mayBeValid(word string, isValid func(string) bool) bool {
	if !text.HasHole(word) {
		return isValid(word)
	}

	start := beforeHole(word)
	return isValid(start) || isValid(start+"a")
}

// unnamedSetting stands for whatever is set by a field or a flag with a hole in its name.
func unnamedSetting(name string, at finding.Place) Setting {
	return *NewSetting(name, tree.NewString(name), at)
}

// isUnknown reports whether a setting's value can become anything, even the zero of its type.
func (s *Setting) isUnknown() bool {
	isKnown := func(item *tree.Node) bool { return !text.HasHole(item.Text) }
	items := s.Value.Items()
	hasOnlyHoles := len(items) > 0 && !slices.ContainsFunc(items, isKnown)

	return hasOnlyHoles || unknown.In(s.Value.Text)
}

// isWholeMap reports whether an entry is a hole that stands for any number of entries.
func (s *Setting) isWholeMap() bool { return text.HasHole(s.Entry) && s.Entry == s.Value.Text }

// knownItems are those of a list that have nothing unknown in them.
func knownItems(setting *Setting) []string {
	return slices.DeleteFunc(setting.Value.Strings(), unknown.In)
}

// holeMaySet reports whether a field or a flag with a hole in its name can turn out to set a field.
// Each rule that relies on a field being absent must ask this.
func (c checker) holeMaySet(field string) bool {
	return c.HasUnknownFields || slices.ContainsFunc(c.unnamed, func(name string) bool {
		row, _ := Lookup(field)
		mayBeItsFlag := row.Flag != "" && mayBecome(name, "--"+row.Flag)
		return mayBecome(name, field) || mayBeItsFlag
	})
}

// holeMayBeKey reports whether an item of a list lacks a key, and has one with a hole that can become it.
func holeMayBeKey(item *tree.Node, key string) bool {
	mayBeIt := func(other string) bool { return mayBecome(other, key) }
	return item.Get(key) == nil && slices.ContainsFunc(tree.Keys(item), mayBeIt)
}

// mayHaveOtherKeys reports whether a map field can turn out to have keys that the settings do not show.
func (c checker) mayHaveOtherKeys(field string) bool {
	hasUnknownKey := func(setting *Setting) bool { return unknown.In(setting.Entry) }
	return c.holeMaySet(field) || slices.ContainsFunc(c.entries(field), hasUnknownKey)
}

// namesWithHoles lists the fields and flags with a hole in their name among some settings.
func namesWithHoles(settings Set) []string {
	var names []string
	for _, setting := range settings {
		if text.HasHole(setting.Field) {
			names = append(names, setting.Field)
		}
	}
	return names
}
