package nodeconfig

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// Is reports whether body, which has no cloud-init marker, is meant as a
// NodeConfig. One that a script holds in a here-document is not.
func Is(body string) bool {
	first := firstContent(body)
	key, _, _ := strings.Cut(first, ":")
	key = strings.Trim(key, `"'`)

	startsAsOne := strings.HasPrefix(first, "{") || slices.Contains([]string{"apiVersion", "kind", "spec", "metadata"}, key)
	return startsAsOne && (strings.Contains(body, "node.eks.aws") || strings.Contains(body, Kind))
}

// firstContent is the first line that is no document marker, comment or directive, and does not start with a hole.
func firstContent(body string) string {
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "---"))
		isPreamble := line == "" || line[0] == '#' || line[0] == '%'
		if !isPreamble && !strings.HasPrefix(line, text.HolePrefix) {
			return line
		}
	}
	return ""
}

// Chunk is one YAML document's text, and the line on which it starts.
type Chunk struct {
	Text string
	Line int
}

// Split cuts a stream into documents, since nodeadm reads one from each part.
// A stream with one document is left as it is.
func Split(body string) []Chunk {
	pieces := cutAtMarkers(body)
	first := slices.IndexFunc(pieces, Chunk.isDocument)
	documents := slices.DeleteFunc(pieces, func(piece Chunk) bool { return !piece.isDocument() })

	// One piece may come before the first ---. A second would be an empty document, and nodeadm would read that.
	if len(documents) == 1 && first <= 1 {
		return []Chunk{{Text: body, Line: 1}}
	}
	return documents
}

// isDocument is false for comments and directives.
func (c Chunk) isDocument() bool {
	return text.FirstCode(c.Text) != "" && !strings.HasPrefix(c.Text, "%")
}

// cutAtMarkers returns what stands before, between and after the lines --- and ...
func cutAtMarkers(body string) []Chunk {
	const markerAndSpace = len("--- ")

	var pieces []Chunk
	start, startLine := 0, 1
	offset, number := 0, 1
	for line := range strings.Lines(body) {
		marker := strings.TrimSpace(line[:min(len(line), markerAndSpace)])
		if (marker == "---" || marker == "...") && line[0] != ' ' {
			pieces = append(pieces, Chunk{Text: body[start:offset], Line: startLine})

			start, startLine = offset+len(line), number+1
			if text.FirstCode(line[len(marker):]) != "" { // the document starts on the marker's own line
				start, startLine = offset+markerAndSpace, number
			}
		}

		offset += len(line)
		number++
	}
	return append(pieces, Chunk{Text: body[start:], Line: startLine})
}
