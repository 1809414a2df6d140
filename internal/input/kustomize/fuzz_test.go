package kustomize

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// Tracing may change how a document is written, but never what it says.
func FuzzTrace(f *testing.F) {
	const class = "kind: A\nmetadata:\n  name: a\nspec:\n  userData: |\n    a\n    b\n  list: [1, 2]\n"
	f.Add(class, "- {op: add, path: /spec/list/-, value: 3}", class)
	f.Add(class, class, "kind: A\nspec:\n  userData: \"a \\nb\\\n    c\"\n  z: 1\n")

	f.Fuzz(func(t *testing.T, resource, written, built string) {
		s := &stage{resources: []*text.Traced{text.File("a", resource)}, patches: []patch{{content: text.File("b", written)}}}

		for _, document := range manifest.SplitStream(built) {
			traced := newTracer(s, manifest.Parse("c", "").Start()).trace(document)
			if parse(traced.String()).Inline() != parse(document).Inline() {
				t.Errorf("%q has become %q", document, traced)
			}

			for line := range strings.Count(document, "\n") {
				if origin, _, _ := traced.Origin(line+1, 1); origin.Name == "" {
					t.Errorf("line %d is from no file", line+1)
				}
			}
		}
	})
}
