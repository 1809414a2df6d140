package tree_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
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

func readYAML(r *finding.Report, at finding.Place, content string) {
	tree.ParseYAML(r, at, content, tree.Dialect{})
}

func nested(opening, closing string, depth int) string {
	return strings.Repeat(opening, depth) + strings.Repeat(closing, depth)
}

// aliasBomb has ten times as many values with each level.
func aliasBomb(levels int) string {
	source := "a0: &a0 x\n"
	for i := 1; i <= levels; i++ {
		source += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return source
}

func TestYAMLRules(t *testing.T) {
	const syntax, tooDeep = "error syntax:", "deeper than the limit of 100"
	deepAnchor := "a: &a " + nested("[", "]", 50) + "\nb: "

	expect.Rules(t, expect.InText(readYAML), []expect.Rule[string]{
		rule("a: 1\nb:\n  c: 1\n  d: 1\n@e: 1\n", " ", "  ", syntax+"5", "invalid YAML"),
		rule("a: 1\n@: 2\n", "a", "b", syntax+"2", `duplicate key "a"`),
		rule("{\"a\": 1,\n\"@\": 2}", "a", "b", syntax+"2", "its earlier value is lost"),
		rule("{\"a\": 1,\n\"@\": 2, c: 3}", "a", "b", syntax+"2", "merge the two"),
		rule("a: 1\n@: 2\n", "[b]", "b", syntax+"2", "a key must be a single value"),
		rule("a: &a [@]\n", "*a", "a", syntax+"1", "inside its own anchor"),
		rule("a: &a @\nb:\n  <<: *a\n", "1", "{c: 1}", syntax+"3", "takes a map"),
		rule("a: 1\nb: @\n", "{{ .Values.b }}", "'{{ .Values.b }}'", "error template-unexpanded:2", "Helm"),
		rule("a: 1\n@\nb: 1\n", "%{ if c }", "", "error template-unexpanded:2", "Terraform"),
		{Name: "variable", Wrong: "a: [${B}]", Right: "a: ${B}", Want: "error template-unexpanded:1", Says: "envsubst"},
		rule("a: @", nested("[", "]", 100), nested("[", "]", 99), "error limit:1", tooDeep),
		rule("@", nested("[", "]", 101), nested("[", "]", 100), "error limit:1", tooDeep),
		rule("a: @", nested("[", "]", 10_001), "[]", "error limit:1", tooDeep),
		rule(deepAnchor+"@", nested("[", "", 50)+"*a"+nested("", "]", 50), nested("[", "", 49)+"*a"+nested("", "]", 49),
			"error limit:2", tooDeep),
		rule("@", aliasBomb(6), aliasBomb(5), "error limit:7", "32 MiB"),
		rule("a: '@'", strings.Repeat(",", 1_000_000), strings.Repeat(",", 999_999), "error limit:1", "2 million"),

		// A hole neither hides a fault nor moves it.
		rule("$A\na:\n  $B\n  b: 1\n$C\n  @: 2\n", "b", "c", syntax+"6", "duplicate key"),
		rule("a: 1\n$A\nb: @\nc: 1\n", "d: e", "d", syntax+"3", "mapping values"),
		rule("a:\n  <<: @\n", "b", "$A", syntax+"2", "merge key"),
	})
}

func TestTOMLRules(t *testing.T) {
	const syntax, tooDeep = "error syntax:", "deeper than the limit of 100"
	readTOML := func(r *finding.Report, at finding.Place, content string) { tree.ParseTOML(r, at, content) }

	expect.Rules(t, expect.InText(readTOML), []expect.Rule[string]{
		rule("a = 1\nb = @\n", "c", "'c'", syntax+"2", "invalid TOML"),
		rule("[a]\n[@]\n", "a", "b", syntax+"2", "define each key and table once"),
		rule("@a = 1", strings.Repeat("a.", 100), strings.Repeat("a.", 99), "error limit:1", tooDeep),
		rule("a = @", nested("[", "]", 101), nested("[", "]", 100), "error limit:1", tooDeep),

		rule("$A\na = $B\nb = [\n$C\n]\nc = @\n", "d", "1", syntax+"6", "quote strings"),
		rule("a = $A\n@ = $B\n", "a", "b", syntax+"2", "already defined"),
		rule("a = \"$A@\n", "", "\"", syntax+"1", "string"),
	})
}

func TestChecker(t *testing.T) {
	const invalid, unchecked = "error nodeconfig-invalid:", "note value-unchecked:"
	str, integer := tree.Of(tree.String), tree.Of(tree.Int)
	pair := &tree.Shape{
		Kinds: []tree.Kind{tree.List},
		Valid: tree.Must("led by a", func(n *tree.Node) bool { return n.Children[0].Text == "a" }),
		Needs: func(n *tree.Node) []*tree.Node { return n.Children[:1] },
	}
	shape := tree.Object(tree.Fields{
		"text":     str,
		"number":   integer,
		"mode":     tree.Enum("on", "off"),
		"numbers":  {Kinds: []tree.Kind{tree.List}, Each: integer, OrTable: tree.MapOf(integer)},
		"named":    {Kinds: []tree.Kind{tree.Map}, Each: integer, Key: tree.Enum("a")},
		"tolerant": {Kinds: []tree.Kind{tree.Map}, Fields: tree.Fields{"a": nil}, Tolerant: true},
		"pair":     pair,
	})
	shape.Mistaken = map[string]string{"texts": "text"}

	check := func(r *finding.Report, at finding.Place, content string) {
		documents, _ := tree.ParseYAML(r, at, content, tree.Dialect{})
		checker := tree.Checker{
			Report:         r,
			Place:          func(n *tree.Node) finding.Place { return n.In(at) },
			Invalid:        finding.NodeConfigInvalid,
			Unknown:        finding.NodeConfigUnknown,
			UnknownIsFatal: true,
		}
		checker.Check("", documents[0], shape)
	}

	expect.Rules(t, expect.InText(check), []expect.Rule[string]{
		rule("text: @", "1", "'1'", invalid+"1", `quote it: "1"`),
		rule("text: @", "{a: b}", "", invalid+"1", "a value that holds a colon"),
		rule("number: @", "'1'", "1", invalid+"1", "without quotes"),
		rule("numbers: @", "a", "[1]", invalid+"1", "write a list"),
		rule("numbers:\n- 1\n- @", "a", "2", invalid+"3", "numbers[1] must be an integer"),
		rule("numbers:\n  a.b: @", "a", "2", invalid+"2", "numbers.'a.b' must be"),
		rule("mode: @", "auto", "on", invalid+"1", `one of ["on" "off"]`),
		rule("named: {@: 1}", "b", "a", invalid+"1", "the last key of named.b"),
		rule("pair: [@, $B]", "b", "a", invalid+"1", "led by a"),
		rule("@: a", "texts", "text", invalid+"1", "there is no key texts"),
		rule("@: 1", "numbr", "number", "error nodeconfig-unknown:1", "did you mean"),
		rule("tolerant: {@: 1}", "b", "a", "warning nodeconfig-unknown:1", "it is ignored"),

		rule("number: @", "'$A'", "$A", invalid+"1", "not a string"),
		rule("numbers: [$A, @]", "a", "1", invalid+"1", "numbers[1]"),
		rule("named: {$A: @}", "a", "1", invalid+"1", "named.${A} must be"),
		rule("@: $A", "number", "text", unchecked+"1", "${A}"),
		rule("@: '$A'", "mode", "text", unchecked+"1", "${A}"),
		rule("text: a\n@", "$A: 1", "$A", unchecked+"2", "${A}"),
		rule("@: {$A: 1}", "named", "numbers", unchecked+"1", "${A}"),
		rule("pair: @", "[$A, a]", "[a, $A]", unchecked+"1", "${A}"),
	})
}
