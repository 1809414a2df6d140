package mime

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// boundaryLine is a line that opens a part, or closes the archive.
type boundaryLine struct {
	// start and end are offsets in the archive's body, and number counts its lines from 1.
	start, end, number int
	closes             bool
}

// boundaryLines finds each line that equals opening, up to the one that closes the archive.
func boundaryLines(body, opening string) []boundaryLine {
	var found []boundaryLine
	offset, number := 0, 1
	for line := range strings.Lines(body) {
		rest, isBoundary := strings.CutPrefix(strings.TrimRight(line, " \t\n"), opening)
		if isBoundary && rest == "" {
			found = append(found, boundaryLine{start: offset, end: offset + len(line), number: number})
		} else if isBoundary && rest == "--" {
			return append(found, boundaryLine{start: offset, end: offset + len(line), number: number, closes: true})
		}

		offset += len(line)
		number++
	}
	return found
}

// firstDashedLine is the first line that could be a boundary, or "".
func firstDashedLine(body string) string {
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "--") {
			return strings.TrimRight(line, " \t\n")
		}
	}
	return ""
}

func (r *reader) readMultipart(parent *Part, depth int) {
	if parent.stillEncoded {
		r.add(&Part{Body: parent.Body, Nested: depth > 0, At: parent.BodyAt, BodyAt: parent.BodyAt, stillEncoded: true})
		return
	}

	lines := r.findBoundaries(parent, depth)
	if len(lines) == 0 {
		return
	}

	body := parent.Body
	after := func(line boundaryLine) finding.Place { return parent.BodyAt.At(line.number+1, 0) }
	r.readPreamble(parent.BodyAt, body[:lines[0].start], depth)

	for i, line := range lines[:len(lines)-1] {
		// The line end before a boundary belongs to the boundary.
		content := strings.TrimSuffix(body[line.end:lines[i+1].start], "\n")
		r.readPart(after(line), content, depth)
		if r.isFull {
			return
		}
	}

	last := lines[len(lines)-1]
	if last.closes {
		r.warnOfStrayText(after(last), body[last.end:], "after the closing")
		return
	}

	content := r.noteOpenEnd(parent, body[last.end:])
	r.readPart(after(last), content, depth)
}

// findBoundaries returns no lines if it has dealt with the whole of the body.
func (r *reader) findBoundaries(parent *Part, depth int) []boundaryLine {
	boundary := parent.parameter("Content-Type", "boundary")
	hiddenBy := boundary
	if boundary == "" {
		hiddenBy = parent.Type + parent.Header("Content-Type")
	}
	if boundary == "" && !text.HasHole(hiddenBy) {
		r.fail(parent.At, finding.MIMEInvalid, "the multipart Content-Type names no boundary").Hint(`add ; boundary="..." to it`)
		return nil
	}

	if boundary != "" {
		if lines := boundaryLines(parent.Body, "--"+boundary); len(lines) > 0 {
			return lines
		}
	}

	// A hole on either side may make the header and the body agree.
	likely := firstDashedLine(parent.Body)
	if likely != "" && r.report.Unchecked(parent.At, hiddenBy, likely) {
		return boundaryLines(parent.Body, likely)
	}
	if content, skipped := text.SkipBlank(parent.Body); startsWithHole(content) {
		r.addUnknownParts(parent.BodyAt.At(skipped+1, 0), content, depth)
		return nil
	}

	r.fail(parent.BodyAt, finding.MIMEInvalid, "no line of the archive is its boundary %q, so no part would run",
		finding.Short("--"+boundary)).
		Hint("start each part with that line, not indented")
	return nil
}

// readPreamble takes the text before the first boundary.
func (r *reader) readPreamble(at finding.Place, preamble string, depth int) {
	if content, skipped := text.SkipBlank(preamble); startsWithHole(content) {
		r.addUnknownParts(at.At(skipped+1, 0), content, depth)
		return
	}
	r.warnOfStrayText(at, preamble, "before the first")
}

// addUnknownParts keeps text that starts with a hole where a boundary belongs. It may stand for any number of parts.
func (r *reader) addUnknownParts(at finding.Place, content string, depth int) {
	r.report.Unchecked(at, content)
	r.add(&Part{Body: onlyHoles(content), Nested: depth > 0, At: at, BodyAt: at})
}

func (r *reader) readPart(at finding.Place, content string, depth int) {
	if !isBlank(content) {
		r.readEntity(at, content, depth+1)
	}
}

// noteOpenEnd takes what follows the last boundary of an archive with no closing one, and returns the last part.
func (r *reader) noteOpenEnd(parent *Part, content string) string {
	lastLine := strings.Count(strings.TrimSuffix(parent.Body, "\n"), "\n") + 1
	end := parent.BodyAt.At(lastLine, 0)

	trimmed := strings.TrimRight(content, " \t\n")
	lineStart := strings.LastIndexByte(trimmed, '\n') + 1
	line := trimmed[lineStart:]
	boundary := parent.parameter("Content-Type", "boundary")
	looksClosing := strings.HasPrefix(line, "--") && strings.HasSuffix(line, "--")

	switch {
	case startsWithHole(line): // it may end in the closing boundary
		r.report.Unchecked(end, line)
	case looksClosing && text.HasHole(line+boundary):
		r.report.Unchecked(end, line, boundary)
		return content[:lineStart]
	default:
		r.archive.Unclosed = &end
		r.archive.EndsOpen = trimmed == ""
	}
	return content
}

func (r *reader) warnOfStrayText(at finding.Place, content, where string) {
	content, skipped := text.SkipBlank(content)
	at = at.At(skipped+1, 1)

	switch {
	case content == "" || text.HasPrefixFold(content, "This is a multi"):
	case text.IsOnlyHoles(content):
		r.report.Unchecked(at, content)
	default:
		r.report.Warnf(at, finding.PartIgnored, "text %s boundary belongs to no part, and never runs", where).
			Hint("move it into a part, or remove it")
	}
}
