package manifest

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Embedded makes user data of a string in the file. The lines of a literal block are the file's, so it gets their numbers.
func (f *File) Embedded(n *tree.Node) userdata.Document {
	document := userdata.Document{Content: n.String()}
	if n != nil && n.Style == tree.Literal {
		document.Name = f.Name
		document.FirstLine = int(n.ValueLine) + 1
	}
	return document
}

// Wrap traces a string in the file, with the text that a tool puts before and after it.
func (f *File) Wrap(before string, n *tree.Node, after string) *text.Traced {
	parsed := f.source.Traced
	atKey := parsed.Offset(int(n.Line), int(n.Column))
	if n.Style != tree.Literal {
		return text.Assemble(parsed.Substitute(atKey, before+n.Text+after))
	}

	pieces := []text.Piece{parsed.Substitute(atKey, before)}
	number := int(n.ValueLine)
	for line := range strings.Lines(n.Text) {
		number++
		pieces = append(pieces, f.lineOfBlock(number, line)...)
	}
	return text.Assemble(append(pieces, parsed.Substitute(atKey, after))...)
}

// lineOfBlock traces a line of a literal block, which is the file's line without its indentation.
func (f *File) lineOfBlock(number int, line string) []text.Piece {
	parsed := f.source.Traced
	start, inFile := parsed.Offset(number, 1), parsed.Line(number)
	content := strings.TrimSuffix(line, "\n")
	if !strings.HasSuffix(inFile, content) {
		return []text.Piece{parsed.Substitute(start, line)}
	}

	end := start + len(inFile)
	return []text.Piece{parsed.Copy(end-len(content), end), parsed.Substitute(end, line[len(content):])}
}

// InBlock is the place in the file of a position in a literal block that [File.Embedded] has numbered.
func (f *File) InBlock(at finding.Place) finding.Place {
	line, inBlock := at.FileLine(), at.LineText()
	column := text.ShownColumn(inBlock, at.Column)

	inFile, shown := f.Line(line), text.ShowHoles(inBlock)
	if column > 0 && strings.HasSuffix(inFile, shown) {
		column += len(inFile) - len(shown)
	}
	return finding.Place{Source: f.source, Line: line, Column: column}
}

// InString looks for a line of a folded or quoted string, whose lines are not the file's. Failing that, it gives the string's start.
func (f *File) InString(n *tree.Node, line string) finding.Place {
	// Further on, the line is more likely to have been folded or to hold an escape.
	const telling = 24
	wanted := strings.TrimSpace(text.ShowHoles(line))
	wanted = wanted[:min(len(wanted), telling)]
	if wanted == "" {
		return f.At(n)
	}

	// The search keeps to the string's own stretch of a line, which in JSON may be all of the file.
	const longestEscape, slack = len(`\u0000`), 256
	reach := len(n.Key) + longestEscape*len(n.Text) + slack

	left := len(n.Text)
	for number := int(n.ValueLine); left >= 0; number++ {
		inFile := f.Line(number)
		start := 0
		if number == int(n.Line) {
			start = min(max(int(n.Column)-1, 0), len(inFile))
		}

		if offset := strings.Index(inFile[start:min(start+reach, len(inFile))], wanted); offset >= 0 {
			return f.Start().At(number, start+offset+1)
		}
		left -= len(strings.TrimSpace(inFile))/2 + 1 // escapes make a line longer in the file than in the string
	}
	return f.At(n)
}
