package tree_test

import (
	"fmt"
	"testing"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

func TestOnlyLFEndsALine(t *testing.T) {
	for _, other := range []string{"\u2028", "\u2029", "\u0085", "\r", " "} {
		note := "note: \"a" + other + " b" + other + " c\"\n"
		var r diag.Report
		documents, _ := tree.ParseYAML(&r, diag.Start(&diag.Source{}), note+"flow: {a: '"+other+"', b: 1}\r\nlast: 1\n", tree.Dialect{})
		b, last := documents[0].Get("flow", "b"), documents[0].Get("last")
		if got := fmt.Sprint(b.Line, b.Column, last.Line, last.Column); got != "2 16 3 1" {
			t.Errorf("with %q the positions are %s", other, got)
		}

		tree.ParseYAML(&r, diag.Start(&diag.Source{}), note+"a: b: c\n\n\n", tree.Dialect{})
		if len(r.Findings) != 1 || r.Findings[0].Place.Line != 2 {
			t.Errorf("with %q the error is %+v", other, r.Findings[0])
		}
	}
}
