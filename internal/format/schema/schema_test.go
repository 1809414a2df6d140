package schema_test

import (
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/schema"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

// withHoles makes a hole of each $NAME.
func withHoles(s string) string {
	return os.Expand(s, func(name string) string { return text.Hole("${" + name + "}") })
}

// rule is a row whose two inputs differ only in what they put for the @ of a template.
func rule(template, wrong, right, want, says string) expect.Rule[string] {
	return expect.Rule[string]{
		Name:  says,
		Wrong: withHoles(strings.Replace(template, "@", wrong, 1)),
		Right: withHoles(strings.Replace(template, "@", right, 1)),
		Want:  want,
		Says:  says,
	}
}

var example = schema.MustParse([]byte(`{"closed": true, "patterns": {"^x-": {"types": ["boolean"]}}, "properties": {
	"any":    {"types": ["string"]},
	"mode":   {"enum": ["on", "1"]},
	"word":   {"pattern": "^[a-zé]*$", "minLength": 1, "maxLength": 3},
	"odd":    {"types": ["string"], "pattern": "(?!a)"},
	"number": {"types": ["number"], "minimum": 1, "maximum": 9},
	"list":   {"minItems": 1, "maxItems": 2, "unique": true, "items": {"types": ["integer"]}},
	"map":    {"minKeys": 1, "maxKeys": 2, "others": {"types": ["integer"]}},
	"pair":   {"required": ["a"]},
	"either": {"anyOf": [{"types": ["string"]}, {"types": ["integer"], "minimum": 1}, {"types": ["boolean"]}]}
}}`))

func check(r *finding.Report, at finding.Place, content string) {
	documents, _ := tree.ParseYAML(r, at, content, tree.Dialect{})
	result := example.Judge("", documents[0])
	result.ReportHoles(r, at)

	for _, v := range result.Violations {
		code := finding.ManifestRefused
		if v.IsUnknown {
			code = finding.FieldUnknown
		}
		r.Errorf(v.Node.In(at), code, "%s", v.Message).Hint("%s", v.Hint)
	}
}

const refused, unchecked = "error manifest-refused:", "note value-unchecked:"

func TestKeywords(t *testing.T) {
	expect.Rules(t, expect.InText(check), []expect.Rule[string]{
		rule("any: @", "1", "'1'", refused+"1", "must be a string"),
		rule("odd: @", "[]", "a", refused+"1", "odd must be"),
		rule("mode: @", "2", "1", refused+"1", "on or 1"),
		rule("word: @", "A", "a", refused+"1", "text that matches"),
		rule("word: @", "''", "a", refused+"1", "not empty"),
		rule("word: @", "abcd", "ééé", refused+"1", "at most 3 characters"),
		rule("number: @", "0.9", "1", refused+"1", "at least 1"),
		rule("number: @", "10", "9", refused+"1", "at most 9"),
		rule("list: [@]", "", "1", refused+"1", "a list with at least 1"),
		rule("list: [1, 2@]", ", 3", "", refused+"1", "a list of at most 2"),
		rule("list: [1, @]", "1", "2", refused+"1", "no repeats"),
		rule("list:\n- 1\n- @", "1.5", "2", refused+"3", "list[1] must be an integer"),
		rule("map: {@}", "", "a: 1", refused+"1", "a map with at least 1"),
		rule("map: {a: 1, b: 1@}", ", c: 1", "", refused+"1", "a map of at most 2"),
		rule("map:\n  a: @", "b", "1", refused+"2", "map.a must be"),
		rule("pair: {@: 1}", "b", "a", refused+"1", "pair has no a"),
		rule("x-a: @", "1", "true", refused+"1", "true or false"),
		rule("@: a", "wrd", "word", "error field-unknown:1", "did you mean"),
		rule("either: @", "0", "1", refused+"1", "either must be at least 1"),
		rule("either: @", "[]", "true", refused+"1", "either must be a string"),
	})
}

func TestHoles(t *testing.T) {
	expect.Rules(t, expect.InText(check), []expect.Rule[string]{
		rule("@: $A", "number", "any", unchecked+"1", "${A}"),
		rule("@: $A", "word", "either", unchecked+"1", "${A}"),
		rule("@: $A", "mode", "pair", unchecked+"1", "${A}"),
		rule("@", "$A: 1", "map: {$A: 1}", unchecked+"1", "${A}"),
		rule("map: {$A: @}", "b", "1", refused+"1", "map.${A} must be"),
		rule("list: [$A, @]", "b", "1", refused+"1", "list[1]"),
		rule("pair:\n  b: 1\n  @", "c: $A", "$A", refused+"1", "has no a"),
		rule("list:\n  - 1\n  - 2\n  @", "- $A", "$A\n  $A", refused+"1", "at most 2"),
	})
}
