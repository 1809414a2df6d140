package literal_test

import (
	"slices"
	"testing"

	"github.com/udgen/udgen/internal/format/literal"
)

// wantText checks a text's value, and the runs of the source that it comes from.
func wantText(t *testing.T, source string, got literal.Text, value string, runs ...string) {
	t.Helper()
	var gotRuns []string
	for _, run := range got.Runs() {
		gotRuns = append(gotRuns, source[run.Start:run.End])
	}

	if got.Value != value || !slices.Equal(gotRuns, runs) {
		t.Errorf("want %q from %q, got %q from %q", value, runs, got.Value, gotRuns)
	}
}

func TestPiecesKnowTheirPlace(t *testing.T) {
	const source = "a = b ,c"
	whole := literal.Of(source)

	_, after, _ := whole.Cut("=")
	items := slices.Collect(after.Split(","))
	wantText(t, source, items[0].TrimSpace(), "b", "b")
	wantText(t, source, items[1], "c", "c")

	wantText(t, source, whole.Slice(-1, 99), source, source)
	wantText(t, source, whole.Slice(5, 2), "", "")
}

func TestBuiltTextKnowsItsPlace(t *testing.T) {
	const source = `x=a\tb"$c"`
	whole := literal.Of(source)

	var b literal.Builder
	b.Add(whole.Slice(2, 3))
	b.AddAs(whole.Slice(3, 5), "\t")
	b.Add(whole.Slice(5, 6))
	b.AddAs(whole.Slice(7, 9), literal.Hole)
	b.AddAs(literal.Text{}, "\n")
	built := b.Text()

	wantText(t, source, built, "a\tb"+literal.Hole+"\n", `a\tb`, "$c")
	wantText(t, source, built.Slice(1, 2), "\t", `\t`)
	if span := built.Slice(0, 3).Span(); span != (literal.Span{Start: 2, End: 6}) {
		t.Errorf("the first three bytes are at %v", span)
	}
}

func TestNodeGet(t *testing.T) {
	node := literal.Node{Children: []literal.Node{{Key: "a", Text: literal.Of("1")}, {Key: "b", Text: literal.Of("2")}}}
	if node.Get("b").Value != "2" || node.Get("c").Value != "" {
		t.Errorf("b is %q, and c is %q", node.Get("b").Value, node.Get("c").Value)
	}
}
