package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// typeNames has the types of JSON Schema that a value of each kind belongs to.
var typeNames = map[tree.Kind][]string{
	tree.Null:   {"null"},
	tree.String: {"string"},
	tree.Int:    {"integer", "number"},
	tree.Float:  {"number"},
	tree.Bool:   {"boolean"},
	tree.List:   {"array"},
	tree.Map:    {"object"},
}

// typeWords has each type as a message words it.
var typeWords = map[string]string{
	"null":    "empty",
	"string":  "a string",
	"integer": "an integer",
	"number":  "a number",
	"boolean": "true or false",
	"array":   "a list",
	"object":  "a map",
}

func (s *Schema) takesKind(kind tree.Kind) bool {
	return s.Types == nil || lo.Some(s.Types, typeNames[kind])
}

func (s *Schema) takesAnyString() bool {
	limitsText := s.Enum != nil || s.Pattern != "" || s.MinLength+s.MaxLength > 0
	if limitsText || !s.takesKind(tree.String) {
		return false
	}
	return s.AnyOf == nil || slices.ContainsFunc(s.AnyOf, (*Schema).takesAnyString)
}

// wants says what a value must be, or is "" if it is that. It does not look at the values inside.
func (s *Schema) wants(n *tree.Node) string {
	if !s.takesKind(n.Kind) {
		return finding.Alternatives(lo.Map(s.Types, func(name string, _ int) string { return typeWords[name] }))
	}
	if s.Enum != nil && !slices.Contains(s.Enum, asText(n)) {
		return finding.Alternatives(s.Enum)
	}

	switch n.Kind {
	case tree.String:
		return s.wantsOfString(n.Text)
	case tree.Int, tree.Float:
		return s.wantsOfNumber(n)
	case tree.List:
		return s.wantsOfList(n)
	case tree.Map:
		return wantsOfSize(n, s.MinKeys, s.MaxKeys)
	}
	return ""
}

// asText spells a single value as Enum does.
func asText(n *tree.Node) string {
	if !n.IsScalar() {
		return ""
	}
	return fmt.Sprint(n.Value())
}

func (s *Schema) wantsOfString(value string) string {
	switch {
	case !matches(s.Pattern, value):
		return "text that matches " + s.Pattern
	case len(value) < s.MinLength:
		return "text that is not empty"
	case s.MaxLength > 0 && utf8.RuneCountInString(value) > s.MaxLength:
		return fmt.Sprintf("at most %d characters", s.MaxLength)
	}
	return ""
}

func (s *Schema) wantsOfNumber(n *tree.Node) string {
	number, err := strconv.ParseFloat(n.Text, 64)
	switch {
	case err != nil: // such as 0x10
		return ""
	case s.Minimum != nil && number < *s.Minimum:
		return fmt.Sprint("at least ", *s.Minimum)
	case s.Maximum != nil && number > *s.Maximum:
		return fmt.Sprint("at most ", *s.Maximum)
	}
	return ""
}

func (s *Schema) wantsOfList(n *tree.Node) string {
	if want := wantsOfSize(n, s.MinItems, s.MaxItems); want != "" || !s.Unique {
		return want
	}

	items := lo.Reject(n.Children, func(item *tree.Node, _ int) bool { return item.IsGap() })
	if len(lo.UniqBy(items, (*tree.Node).Inline)) < len(items) {
		return "a list with no repeats"
	}
	return ""
}

// wantsOfSize counts the members of a list or a map. A gap may be any number of them. most is 0 if there is no limit.
func wantsOfSize(n *tree.Node, fewest, most int) string {
	size := len(n.Children) - lo.CountBy(n.Children, (*tree.Node).IsGap)
	switch {
	case size < fewest && !n.MayHaveMore():
		return fmt.Sprintf("%s with at least %d in it", n.Kind, fewest)
	case most > 0 && size > most:
		return fmt.Sprintf("%s of at most %d", n.Kind, most)
	}
	return ""
}

// compiledPatterns maps each pattern to its *regexp.Regexp, which is nil if Go cannot read it.
var compiledPatterns sync.Map

// matches is true for a pattern that Go cannot read.
func matches(pattern, s string) bool {
	if pattern == "" {
		return true
	}

	cached, isCached := compiledPatterns.Load(pattern)
	compiled, _ := cached.(*regexp.Regexp)
	if !isCached {
		compiled, _ = regexp.Compile(pattern)
		compiledPatterns.Store(pattern, compiled)
	}
	return compiled == nil || compiled.MatchString(s)
}
