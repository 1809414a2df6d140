package tree

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// yamlBreaks end a line for the YAML library. An editor, and udgen, count only the first.
const yamlBreaks = "\n\r\u0085\u2028\u2029"

// yamlLine is a line as the YAML library counts them, and where it starts in the file.
type yamlLine struct {
	offset                  int
	fileLine, columnsBefore int
}

type yamlLines []yamlLine

func yamlLinesOf(source string) yamlLines {
	lines := yamlLines{{fileLine: 1}}
	for {
		last := lines[len(lines)-1]
		length := strings.IndexAny(source[last.offset:], yamlBreaks)
		if length < 0 {
			return lines
		}

		end := last.offset + length
		_, size := utf8.DecodeRuneInString(source[end:])
		if strings.HasPrefix(source[end:], "\r\n") {
			size++
		}

		next := yamlLine{offset: end + size, fileLine: last.fileLine + 1}
		if source[next.offset-1] != '\n' {
			next.fileLine = last.fileLine
			next.columnsBefore = last.columnsBefore + utf8.RuneCountInString(source[last.offset:next.offset])
		}
		lines = append(lines, next)
	}
}

// hasOtherBreaks reports whether the library's line numbers may differ from the file's.
func hasOtherBreaks(source string) bool {
	for _, other := range yamlBreaks[1:] {
		if strings.ContainsRune(source, other) {
			return true
		}
	}
	return false
}

// inFile turns the library's line and column into the file's. With no lines, they are the same.
func (lines yamlLines) inFile(line, column int) (fileLine, fileColumn int) {
	if len(lines) == 0 {
		return line, column
	}
	start := lines[min(max(line, 1), len(lines))-1]
	return start.fileLine, start.columnsBefore + column
}

// split cuts the source that the lines were found in. Each piece keeps its line end.
func (lines yamlLines) split(source string) []string {
	pieces := make([]string, len(lines))
	end := len(source)
	for i, line := range slices.Backward(lines) {
		pieces[i] = source[line.offset:end]
		end = line.offset
	}
	return pieces
}
