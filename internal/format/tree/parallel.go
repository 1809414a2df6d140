package tree

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/parallel"
)

// ParseYAMLInParallel is ParseYAML for a stream that may hold thousands of
// documents. It cuts the stream at document markers and uses every core.
func ParseYAMLInParallel(r *diag.Report, at diag.Place, source string) ([]*Node, bool) {
	const chunkSize = 64 << 10
	type chunk struct {
		text        string
		linesBefore int
	}
	if isTooDense(r, at, source) {
		return nil, false
	}
	var chunks []chunk
	rest, lines := source, 0
	for len(rest) > chunkSize {
		cut := strings.Index(rest[chunkSize:], "\n---\n")
		if cut < 0 {
			break
		}
		piece := rest[:chunkSize+cut+1]
		chunks, rest, lines = append(chunks, chunk{piece, lines}), rest[len(piece):], lines+strings.Count(piece, "\n")
	}
	if chunks == nil {
		return ParseYAML(r, at, source, Dialect{})
	}
	type result struct {
		documents []*Node
		size      int
		clean     bool
	}
	results := parallel.Map(append(chunks, chunk{rest, lines}), func(c chunk) result {
		reader := yamlReader{report: new(diag.Report), source: c.text, linesBefore: c.linesBefore}
		documents, ok := reader.parse()
		return result{documents, reader.weight(), ok && len(reader.report.Findings) == 0}
	})
	var documents []*Node
	size := 0
	for _, one := range results {
		documents, size = append(documents, one.documents...), size+one.size
	}
	// Errors, and aliases that reach across a cut, are for one reader of the whole.
	if size > MaxFile || slices.ContainsFunc(results, func(one result) bool { return !one.clean }) {
		return ParseYAML(r, at, source, Dialect{})
	}
	return documents, true
}
