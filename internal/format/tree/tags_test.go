package tree_test

import (
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

func TestTagsAreKeptOnlyIfAskedFor(t *testing.T) {
	const source = "a: !Join [!Ref b, !!str 1]\n"

	for keepsTags, want := range map[bool]string{false: "{a: [b, 1]}", true: "{a: {!Join: [{!Ref: b}, 1]}}"} {
		documents, _ := tree.ParseYAML(new(finding.Report), finding.Place{}, source, tree.Dialect{KeepsTags: keepsTags})

		if got := documents[0].Inline(); got != want {
			t.Errorf("want %s, got %s", want, got)
		}
		if a := documents[0].Get("a"); a.Column != 1 || a.ValueColumn != 4 {
			t.Errorf("the key is in column %d, and the value in %d", a.Column, a.ValueColumn)
		}
	}
}
