package text

import (
	"slices"
	"strings"
	"sync"
)

// Traced is a text that knows where each part of it was written. It is either a file, or assembled from pieces of other
// texts: a manifest with its variables filled in, say, or a script between the lines that a tool puts around it.
type Traced struct {
	// Name is the file's, and empty for a text that is assembled.
	Name string
	// HoldsSecrets keeps the lines of a file out of findings.
	HoldsSecrets bool

	content string
	pieces  []Piece
	// pieceStarts has the offset of each piece in content.
	pieceStarts []int

	findsLines sync.Once
	lines      []int
}

// Piece is a stretch of an assembled text. It is a copy of what was written, or stands for it, as a variable's value or a [Hole] does.
type Piece struct {
	text   string
	from   *Traced
	offset int
	isCopy bool
}

// File returns the text of a file.
func File(name, content string) *Traced { return &Traced{Name: name, content: content} }

// Assemble joins pieces.
func Assemble(pieces ...Piece) *Traced {
	pieces = slices.DeleteFunc(slices.Clone(pieces), func(piece Piece) bool { return piece.text == "" })

	length := 0
	starts := make([]int, len(pieces))
	for i, piece := range pieces {
		starts[i] = length
		length += len(piece.text)
	}

	var content strings.Builder
	content.Grow(length)
	for i, piece := range pieces {
		content.WriteString(piece.text)
		pieces[i].text = "" // which need not be kept twice
	}
	return &Traced{content: content.String(), pieces: pieces, pieceStarts: starts}
}

func (t *Traced) String() string { return t.content }

// Copy is the piece of t between two offsets.
func (t *Traced) Copy(start, end int) Piece {
	return Piece{text: t.content[start:end], from: t, offset: start, isCopy: true}
}

// Whole is the piece that is all of t.
func (t *Traced) Whole() Piece { return t.Copy(0, len(t.content)) }

// Substitute is a piece that stands for what t has at an offset.
func (t *Traced) Substitute(offset int, value string) Piece {
	return Piece{text: value, from: t, offset: offset}
}

// Replacement puts a value between two offsets of a text.
type Replacement struct {
	Start, End int
	Value      string
}

// Replace returns t with replacements, which must be in order and apart.
func (t *Traced) Replace(replacements []Replacement) *Traced {
	if len(replacements) == 0 {
		return t
	}

	var pieces []Piece
	done := 0
	for _, r := range replacements {
		pieces = append(pieces, t.Copy(done, r.Start), t.Substitute(r.Start, r.Value))
		done = r.End
	}
	return Assemble(append(pieces, t.Copy(done, len(t.content)))...)
}

// Origin is the file, line and column at which a position of t was written. A line or column of 0 means none, and stays 0.
func (t *Traced) Origin(line, column int) (file *Traced, fileLine, fileColumn int) {
	if len(t.pieces) == 0 {
		return t, line, column
	}

	file = t
	offset := t.Offset(line, column)
	for len(file.pieces) > 0 {
		file, offset = file.stepBack(offset)
	}

	fileLine, fileColumn = file.Position(offset)
	if line == 0 {
		return file, 0, 0
	}
	if column == 0 {
		return file, fileLine, 0
	}
	return file, fileLine, fileColumn
}

// stepBack follows an offset into the text that its piece comes from.
func (t *Traced) stepBack(offset int) (from *Traced, offsetThere int) {
	i := lastAtOrBefore(t.pieceStarts, offset)
	piece := t.pieces[i]
	if !piece.isCopy {
		return piece.from, piece.offset
	}
	return piece.from, piece.offset + offset - t.pieceStarts[i]
}

// Offset is that of a line and column, both from 1. One beyond the line or the text is taken for its end.
func (t *Traced) Offset(line, column int) int {
	starts := t.lineStarts()
	line = min(max(line, 1), len(starts))
	return starts[line-1] + min(max(column-1, 0), len(t.Line(line)))
}

// Line returns a line, counted from 1, or "" if there is none.
func (t *Traced) Line(n int) string {
	starts := t.lineStarts()
	switch {
	case n < 1 || n > len(starts):
		return ""
	case n == len(starts):
		return t.content[starts[n-1]:]
	default:
		return t.content[starts[n-1] : starts[n]-len("\n")]
	}
}

// Position is the line and column of an offset, both from 1.
func (t *Traced) Position(offset int) (line, column int) {
	starts := t.lineStarts()
	i := lastAtOrBefore(starts, offset)
	return i + 1, offset - starts[i] + 1
}

func (t *Traced) lineStarts() []int {
	t.findsLines.Do(func() {
		t.lines = make([]int, 1, strings.Count(t.content, "\n")+1)
		for line := range strings.Lines(t.content) {
			if strings.HasSuffix(line, "\n") {
				t.lines = append(t.lines, t.lines[len(t.lines)-1]+len(line))
			}
		}
	})
	return t.lines
}

// lastAtOrBefore searches rising offsets that start with 0.
func lastAtOrBefore(starts []int, offset int) int {
	next, _ := slices.BinarySearch(starts, offset+1)
	return next - 1
}

// Retrace traces a text that was made from the part of t between two offsets, by edits that keep the order of its lines,
// such as a change of indentation. A line that is not found there stands for the next one that is left.
func (t *Traced) Retrace(made string, start, end int) *Traced {
	// reach keeps the search linear.
	const reach = 1024

	var pieces []Piece
	for line := range strings.Lines(made) {
		code := strings.TrimSpace(line)
		before, after, _ := strings.Cut(line, code)

		rest := t.content[start:min(start+len(code)+reach, end)]
		skipped, _, isFound := strings.Cut(rest, code)
		if isNear := strings.Count(strings.TrimLeft(skipped, " \t\r\n"), "\n") == 0; isFound && isNear {
			start += len(skipped)
			pieces = append(pieces, t.Substitute(start, before), t.Copy(start, start+len(code)), t.Substitute(start+len(code), after))
			start += len(code)
			continue
		}

		start += len(rest) - len(strings.TrimLeft(rest, " \t\r\n"))
		pieces = append(pieces, t.Substitute(start, line))
		if lineEnd := strings.IndexByte(t.content[start:min(start+len(line)+reach, end)], '\n'); lineEnd >= 0 {
			start += lineEnd
		}
	}

	if len(pieces) == 0 {
		return t.Empty(start)
	}
	return Assemble(pieces...)
}

// Empty is a text with nothing in it, which was written at an offset of t.
func (t *Traced) Empty(offset int) *Traced {
	empty := File("", "")
	empty.pieces = []Piece{t.Substitute(offset, "")}
	empty.pieceStarts = []int{0}
	return empty
}
