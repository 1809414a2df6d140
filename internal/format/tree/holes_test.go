package tree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

func mustTOML(t *testing.T, source string) *tree.Node {
	t.Helper()
	var r finding.Report
	root := tree.ParseTOML(&r, finding.Start(&finding.Source{}), withHoles(source))
	if !r.IsEmpty() {
		t.Fatalf("%q gives %v", source, present.Findings(&r))
	}
	return root
}

func mustYAML(t *testing.T, source string) []*tree.Node {
	t.Helper()
	var r finding.Report
	documents, _ := tree.ParseYAML(&r, finding.Start(&finding.Source{}), withHoles(source), tree.Dialect{})
	if !r.IsEmpty() {
		t.Fatalf("%q gives %v", source, present.Findings(&r))
	}
	return documents
}

// outline shows a tree in its own order, with ... before a gap and ? before a value of unknown kind.
func outline(n *tree.Node) string {
	var members []string
	for _, child := range n.Children {
		if n.Is(tree.Map) && !child.IsGap() {
			members = append(members, child.Key+":"+outline(child))
		} else {
			members = append(members, outline(child))
		}
	}

	shown := n.Text
	switch {
	case n.Is(tree.Map):
		shown = "{" + strings.Join(members, " ") + "}"
	case n.Is(tree.List):
		shown = "[" + strings.Join(members, " ") + "]"
	case n.IsGap():
		shown = "..." + shown
	case n.HasUnknownKind():
		shown = "?" + shown
	}
	return text.ReplaceHoles(shown, func(written string) string { return strings.Trim(written, "${}") })
}

func TestHolesInTOML(t *testing.T) {
	for source, want := range map[string]string{
		`a = "x $A" # $B`:                   "{a:x A}",
		`a = "\" $A = \\"`:                  `{a:" A = \}`,
		"a = '''\n$A\n'''\nb = $B":          "{a:A\n b:?B}",
		"a = \"\"\"\n$A\n\\\"\"\"\"\n$B":    "{a:A\n\" ...B}",
		"a = $A # it's\nb = ${B}Mi":         "{a:?A b:?BMi}",
		"a = 1$A.$B $C":                     "{a:?1A.B C}",
		"a = 'x'$A":                         "{a:?'x'A}",
		"a = [$A,$B, [$C], {b = $D}]":       "{a:[?A ?B [?C] {b:?D}]}",
		"a = [\n 1\n $A\n $B # c\n 2,\n$C]": "{a:[1 ?A ?B 2 ?C]}",
		"a = {$A}":                          "{a:{...A}}",
		"a = {b = 1, $A, $B = $C}":          "{a:{b:1 ...A B:?C}}",
		"$A = 1\nb.$B.'$C' = 2":             "{A:1 b:{B:{C:2}}}",
		"[a.$A]\n[[$B]]\n$C":                "{a:{A:{}} B:[{...C}]}",
		"$A\n[a]\n  $B $C # d\n$A\n$A\nb=1": "{...A a:{...B C ...A b:1}}",
	} {
		root := mustTOML(t, source)
		expect.Equal(t, source, want, outline(root))

		var written strings.Builder
		root.TOML(&written)
		expect.Equal(t, "written back as "+written.String(), root.Inline(), mustTOML(t, written.String()).Inline())
	}
}

func TestHolesInYAML(t *testing.T) {
	for source, want := range map[string]string{
		"a: $A\nb: '$B'\n$C: [$D, {e: ${E}Mi}]":  "{a:?A b:B C:[?D {e:?EMi}]}",
		"$A\na: 1\n$B # c\n$B\nb: 2\n    $C":     "{...A a:1 ...B b:2 ...C}",
		"a:\n  b: 1\n  $A\n$B\nc: 1":             "{a:{b:1 ...A} ...B c:1}",
		"a:\n$A\n  b: 1\n$B\n  c: 1":             "{a:{...A b:1 ...B c:1}}",
		"a:\n  $A\n  $B\nb:":                     "{a:?A B b:}",
		"a:\n$A\nb: 1":                           "{a:?A ...A b:1}",
		"a:\n  - 1\n  $A\n  - b: 1\n    $B\n $C": "{a:[1 ...A {b:1 ...B} ...C]}",
		"a: [\n  1,\n  $A\n  2\n]":               "{a:[1 ...A 2]}",
		"a: |\n  $A\n  b\n    $B # c\n$C":        "{a:A\nb\n  B # c\n ...C}",
		"a: |\n  b\n$A\n\n  c\n":                 "{a:b\nA\n\nc\n}",
		"a: |\n    b\n  $A\n    c\n":             "{a:b\nA\nc\n}",
		"a: \"b\n  $A\n  c\"\n$B":                "{a:b A c ...B}",
		"a: b\n  $A\n  c":                        "{a:?b A c}",
		"a: &a\n  b: 1\n  $A\nc: *a":             "{a:{b:1 ...A} c:{b:1 ...A}}",
		"a:\n  <<: $A\n  b: 1":                   "{a:{b:1 ...A}}",
		"a: 1\r\n$A\r\nb: 1\r\n":                 "{a:1 ...A b:1}",
		"{\"a\": $A}":                            "{a:?A}",
	} {
		root := mustYAML(t, source)[0]
		expect.Equal(t, source, want, outline(root))

		var written strings.Builder
		root.YAML(&written)
		expect.Equal(t, "written back as "+written.String(), root.Inline(), mustYAML(t, written.String())[0].Inline())
	}
}

func TestEachDocumentKeepsItsGaps(t *testing.T) {
	documents := mustYAML(t, "$A\n---\na: 1\n$B\n---\n$C\nb: 1\n---\n$D\n")
	expect.Equal(t, "stream", "[{...A a:1 ...B} {...C b:1} ?D]", outline(tree.NewList(documents...)))
	expect.Equal(t, "only a hole", "?A", outline(mustYAML(t, "# a\n$A\n")[0]))
}

func TestHolesKeepPositions(t *testing.T) {
	position := func(n *tree.Node) string { return fmt.Sprint(n.Line, n.Column) }
	afterHole := fmt.Sprint(3, len(withHoles("a = {b = $B, "))+1)

	root := mustTOML(t, "\n  $A\na = {b = $B, c = 1}")
	expect.Equal(t, "a gap in TOML", "2 3", position(root.Gaps()[0]))
	expect.Equal(t, "a key after a hole", afterHole, position(root.Get("a", "c")))

	root = mustYAML(t, "a:\n  b: 1\n  $A\n$B\n  c: 1")[0]
	expect.Equal(t, "a gap in YAML", "3 3", position(root.Gaps()[0]))
	expect.Equal(t, "a key after a gap", "5 3", position(root.Get("a", "c")))
}

func TestThousandsOfHoles(t *testing.T) {
	const count = 2000 // more than two digits in base 36 can number
	var toml, yaml strings.Builder
	for i := range count {
		fmt.Fprintf(&toml, "k%d = $A\n$G%d\n", i, i)
		fmt.Fprintf(&yaml, "k%d: $A\n$G%d\n", i, i)
	}

	expect.Equal(t, "gaps in TOML", count, len(mustTOML(t, toml.String()).Gaps()))
	expect.Equal(t, "gaps in YAML", count, len(mustYAML(t, yaml.String())[0].Gaps()))
}

func TestLacks(t *testing.T) {
	for source, want := range map[string]bool{
		"a: {c: $A}":           true,
		"a: '$A'":              true,
		"$A\na: {c: 1}":        true,
		"a: {b: 1}":            false,
		"a: $A":                false,
		"a: {$A: 1}":           false,
		"c: 1\n$A":             false,
		"a:\n  c: 1\n  $A":     false,
		"a:\n  c: 1\n$A\nd: 1": false,
	} {
		expect.Equal(t, source, want, mustYAML(t, source)[0].Lacks("a", "b"))
	}
}

func TestAHoleInThePlaceOfATableSurvivesMerging(t *testing.T) {
	root := mustTOML(t, "a = $A\nb.x = 1\nc = $C")
	root.Overlay(mustTOML(t, "a.x = 1\nb = $B"), func(path []string, _, _ *tree.Node) { t.Errorf("%v is replaced", path) })
	root.Table("c").Set("x", tree.NewInt(1))

	expect.Equal(t, "merged", "{a:{...A x:1} b:{x:1 ...B} c:{...C x:1}}", outline(root))
}

func TestLiteralsAreReadAroundHoles(t *testing.T) {
	type reader = func(literal.Text) (literal.Node, bool)
	for source, read := range map[string]reader{
		"$A\na = $B\npassword = \"se\\u0063ret\"\n":       tree.TOMLLiterals,
		"a: $B\n$A\npassword: &p \"se\\u0063ret\"\nb: *p": tree.YAMLLiterals,
	} {
		source = withHoles(source)
		root, ok := read(literal.Of(source))
		if len(root.Children) == 1 { // a YAML document
			root = root.Children[0]
		}

		password := root.Get("password")
		span := password.Span()
		expect.Equal(t, source, `true secret se\u0063ret`, fmt.Sprint(ok, " ", password.Value, " ", source[span.Start:span.End]))
	}
}
