package tree_test

import (
	"fmt"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
)

func TestOnlyLFEndsALine(t *testing.T) {
	for _, other := range []string{"\u2028", "\u2029", "\u0085", "\r", " "} {
		note := "note: \"a" + other + " b" + other + " c\"\n"
		var r finding.Report
		source := note + "flow: {a: '" + other + "', b: 1}\r\nlast: 1\n"
		documents, _ := tree.ParseYAML(&r, finding.Start(&finding.Source{}), source, tree.Dialect{})
		b, last := documents[0].Get("flow", "b"), documents[0].Get("last")
		if got := fmt.Sprint(b.Line, b.Column, last.Line, last.Column); got != "2 16 3 1" {
			t.Errorf("with %q the positions are %s", other, got)
		}

		tree.ParseYAML(&r, finding.Start(&finding.Source{}), note+"a: b: c\n\n\n", tree.Dialect{})
		if found := present.Findings(&r); len(found) != 1 || found[0].Line != 2 {
			t.Errorf("with %q the findings are %+v", other, found)
		}
	}
}
