package tree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestJSONThatYAMLRefuses(t *testing.T) {
	documents := mustYAML(t, `{"a": "\ud83d\ude00", "b": [1, 1.5, true, null]}`+"\n"+`{"c": 1}`)

	want := map[string]any{"a": "😀", "b": []any{1, 1.5, true, nil}}
	expect.Equal[any](t, "the first document", want, documents[0].Value())
	expect.Equal(t, "the line of the second", 2, documents[1].Get("c").Line)
}

func TestARepeatedKeyPointsAtTheEarlierOne(t *testing.T) {
	for _, source := range []string{"{\"a\": 1,\n\"a\": 2}", "a: 1\na: 2"} {
		var r finding.Report
		documents, _ := tree.ParseYAML(&r, finding.Start(&finding.Source{}), source, tree.Dialect{LastKeyWins: true})

		found := present.Findings(&r)
		expect.Findings(t, found, []string{"warning syntax:2"})
		expect.Equal(t, "the earlier line", 1, found[0].Related[0].Line)
		expect.Equal(t, "the value", "2", documents[0].Get("a").Text)
	}
}

func TestValuesKeepTheirText(t *testing.T) {
	root := mustYAML(t, "[1, 1.5, 1.20, 0755, .5, yes, true]")[0]
	expect.Equal[any](t, "values", []any{1, 1.5, "1.20", "0755", ".5", "yes", true}, root.Value())

	back, err := tree.FromValue(map[string]any{"b": []int{1}, "a": map[string]string{"c": "d"}, "e": true})
	expect.Equal(t, fmt.Sprint("from values: ", err), "{a:{c:d} b:[1] e:true}", outline(back))
}

func TestMergeKeysGiveWayToOwnKeys(t *testing.T) {
	root := mustYAML(t, "a: &a {x: 1, y: 1}\nb: {<<: [*a, {y: 3, z: 3}], x: 2}")[0]
	expect.Equal(t, "merged", "{x: 2, y: 1, z: 3}", root.Get("b").Inline())
}

func TestALongStreamIsReadAsOne(t *testing.T) {
	const count = 3
	stream := strings.Repeat("a: &a "+strings.Repeat("x", 70_000)+"\n---\n", count)

	for last, want := range map[string][]string{"b: 1": nil, "b: *a": nil, "b: {c: 1, c: 2}": {"error syntax:7"}} {
		var r finding.Report
		documents, _ := tree.ParseYAMLInParallel(&r, finding.Start(&finding.Source{}), stream+last)

		expect.Findings(t, present.Findings(&r), want)
		expect.Equal(t, "the last line", 2*count+1, documents[count].Line)
	}
}

func TestDeleteRemovesTheMapsThatItEmpties(t *testing.T) {
	root := mustTOML(t, "a.b.c = 1\nd.e = 1\nd.f = 1")
	root.Delete("a", "b", "c")
	root.Delete("d", "e")

	flat := map[string]string{}
	root.Flatten("", flat)
	expect.Equal(t, "keys", []string{"d"}, tree.Keys(root))
	expect.Equal(t, "values", map[string]string{"d.f": "1"}, flat)
}
