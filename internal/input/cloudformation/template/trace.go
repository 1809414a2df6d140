package template

import (
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

const blanks = " \t\n"

// trace finds where each byte of a scalar was written. The file has the same characters in the same order, apart from
// white space, which YAML folds and indents, and escapes.
func (t *Template) trace(n *tree.Node) *text.Traced {
	// A YAML alias, a mapping or a nested stack may ask for the same one many times.
	position := [2]int32{n.ValueLine, n.ValueColumn}
	if t.traces[position] == nil {
		t.traces[position] = t.align(n)
	}
	return t.traces[position]
}

func (t *Template) align(n *tree.Node) *text.Traced {
	a := aligner{file: t.File, source: t.File.String(), offset: t.offsetOf(n)}
	a.enterScalar(n.Style)

	for rest := n.Text; rest != ""; {
		rest = a.step(rest)
	}

	if len(a.pieces) == 0 {
		return t.File.Empty(a.offset)
	}
	return text.Assemble(a.pieces...)
}

func (t *Template) offsetOf(n *tree.Node) int {
	line, column := int(n.ValueLine), int(n.ValueColumn)
	if t.countsBytes {
		return t.File.Offset(line, column)
	}

	for offset := range t.File.Line(line) {
		if column--; column == 0 {
			return t.File.Offset(line, offset+1)
		}
	}
	return t.File.Offset(line, 1)
}

// aligner walks through a scalar as it is written.
type aligner struct {
	file   *text.Traced
	source string
	offset int
	// quote is the one that the scalar is in, or 0.
	quote  byte
	pieces []text.Piece
}

// enterScalar passes over a tag, an anchor, and the opening quote or the header of a block.
func (a *aligner) enterScalar(style tree.Style) {
	for a.isAtAny("!&#") {
		if a.isAtAny("#") {
			a.skipTo("\n")
		}
		a.skipTo(blanks)
		for a.isAtAny(blanks) {
			a.offset++
		}
	}

	switch {
	case style == tree.Literal || style == tree.Folded:
		a.skipTo("\n")
		a.offset = min(a.offset+1, len(a.source))
	case a.isAtAny(`"'`):
		a.quote = a.source[a.offset]
		a.offset++
	}
}

func (a *aligner) isAtAny(characters string) bool {
	return a.offset < len(a.source) && strings.IndexByte(characters, a.source[a.offset]) >= 0
}

func (a *aligner) skipTo(characters string) {
	for a.offset < len(a.source) && !a.isAtAny(characters) {
		a.offset++
	}
}

// step accounts for the start of the rest of the text, or of the rest of the file. It returns what is left of the text.
func (a *aligner) step(rest string) string {
	if length := a.sameLength(rest); length > 0 {
		a.pieces = append(a.pieces, a.file.Copy(a.offset, a.offset+length))
		a.offset += length
		return rest[length:]
	}

	switch {
	case a.isEscapeAt(a.offset):
		return a.escape(rest)
	case rest[0] == ' ' && a.isAtAny("\n"): // a folded line end
		return a.substitute(rest, 1, 1)
	case a.isAtAny(blanks):
		a.offset++
		return rest
	case strings.IndexByte(blanks, rest[0]) >= 0:
		return a.substitute(rest, 1, 0)
	default:
		return a.substitute(rest, len(rest), 0)
	}
}

// sameLength counts the bytes that the file has just as the text does.
func (a *aligner) sameLength(rest string) int {
	written := a.source[a.offset:]
	length := 0
	for length < min(len(rest), len(written)) && rest[length] == written[length] && !a.isEscapeAt(a.offset+length) {
		length++
	}
	return length
}

func (a *aligner) isEscapeAt(offset int) bool {
	written := a.source[offset:]
	return (a.quote == '"' && len(written) > 1 && written[0] == '\\') || (a.quote == '\'' && strings.HasPrefix(written, "''"))
}

func (a *aligner) escape(rest string) string {
	character, size := utf8.DecodeRuneInString(rest)
	isSurrogatePair := character > 0xffff

	switch letter := a.source[a.offset+1]; {
	case letter == '\n': // which joins two lines
		return a.substitute(rest, 0, len("\\\n"))
	case letter == 'x':
		return a.substitute(rest, size, len(`\x00`))
	case letter == 'u' && isSurrogatePair:
		return a.substitute(rest, size, len(`\ud800\udc00`))
	case letter == 'u':
		return a.substitute(rest, size, len(`\u0000`))
	case letter == 'U':
		return a.substitute(rest, size, len(`\U00000000`))
	default:
		return a.substitute(rest, size, len(`\n`))
	}
}

// substitute lets some bytes of the text stand for some of the file.
func (a *aligner) substitute(rest string, inText, inFile int) string {
	a.pieces = append(a.pieces, a.file.Substitute(a.offset, rest[:inText]))
	a.offset = min(a.offset+inFile, len(a.source))
	return rest[inText:]
}
