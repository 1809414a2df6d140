package tree

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/parallel"
)

// ParseYAMLInParallel is ParseYAML for a stream that may hold thousands of
// documents. It cuts the stream at document markers and uses every core.
func ParseYAMLInParallel(r *finding.Report, at finding.Place, source string) ([]*Node, bool) {
	if isTooDense(r, at, source) {
		return nil, false
	}

	if chunks := cutStream(source); len(chunks) > 1 {
		if documents, isClean := parseChunks(chunks); isClean {
			return documents, true
		}
	}

	// Errors, and aliases that reach across a cut, are for one reader of the whole.
	return ParseYAML(r, at, source, Dialect{})
}

// chunk is some whole documents of a stream.
type chunk struct {
	text        string
	linesBefore int
}

func cutStream(source string) []chunk {
	const leastSize = 64 << 10

	var chunks []chunk
	lines := 0
	for len(source) > leastSize {
		marker := strings.Index(source[leastSize:], "\n---\n")
		if marker < 0 {
			break
		}

		end := leastSize + marker + len("\n")
		chunks = append(chunks, chunk{text: source[:end], linesBefore: lines})
		lines += strings.Count(source[:end], "\n")
		source = source[end:]
	}
	return append(chunks, chunk{text: source, linesBefore: lines})
}

// parseChunks reports nothing. isClean is false if there is anything to report.
func parseChunks(chunks []chunk) (documents []*Node, isClean bool) {
	type result struct {
		documents []*Node
		weight    int
		isClean   bool
	}
	results := parallel.Map(chunks, func(c chunk) result {
		reader := yamlReader{report: new(finding.Report), source: c.text, linesBefore: c.linesBefore}
		documents, ok := reader.parse()
		return result{documents: documents, weight: reader.weight(), isClean: ok && reader.report.IsEmpty()}
	})

	weight := 0
	for _, one := range results {
		if !one.isClean {
			return nil, false
		}
		documents = append(documents, one.documents...)
		weight += one.weight
	}
	return documents, weight <= MaxFile
}
