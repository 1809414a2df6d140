package mime

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// maxFoldedLength limits a header's value, since each further line of it is joined by a copy.
const maxFoldedLength = 4096

// Is reports whether s starts with the headers of a message.
func Is(s string) bool {
	for line := range strings.Lines(s) {
		if text.HasPrefixFold(line, "MIME-Version:") || text.HasPrefixFold(line, "Content-Type:") {
			return true
		}

		mayPrecedeThem := isHeader(line) || isEnvelope(line) || hidesHeader(line)
		if !mayPrecedeThem {
			break
		}
	}
	return false
}

// isEnvelope is for the line that Python's as_string puts before the headers.
func isEnvelope(line string) bool { return strings.HasPrefix(line, "From ") }

// isHeader is narrower than the RFC: "apiVersion: x" right under a header
// is content that lacks its empty line, and would be lost as a header.
func isHeader(line string) bool {
	name, _, hasColon := strings.Cut(line, ":")
	if !hasColon || !text.IsMadeOf(name, "-") {
		return false
	}

	if strings.Contains(name, "-") {
		return name[0] != '-'
	}
	return slices.Contains([]string{"from", "to", "date", "subject"}, strings.ToLower(name))
}

// canonicalName turns content-TYPE into Content-Type. net/textproto would link all of net into every importer.
func canonicalName(name string) string {
	letters := []byte(strings.ToLower(name))
	for i, letter := range letters {
		if i == 0 || letters[i-1] == '-' {
			letters[i] = byte(unicode.ToUpper(rune(letter)))
		}
	}
	return string(letters)
}

// splitHeaders cuts the text of a part into its header lines and its body, which starts on the line bodyLine.
func splitHeaders(content string) (lines []string, body string, bodyLine int) {
	body = content
	for body != "" {
		line, rest, _ := strings.Cut(body, "\n")
		body = rest
		if isBlank(line) {
			return lines, body, len(lines) + 2
		}
		lines = append(lines, line)
	}
	return lines, "", len(lines) + 1
}

// holeThatStartsBody is the index of the line whose hole must bring the empty line with it,
// because no body follows otherwise. It is -1 if there is none.
func holeThatStartsBody(lines []string, body string) int {
	hole := -1
	for i, line := range lines {
		switch {
		case hidesHeader(line):
			if hole < 0 {
				hole = i
			}
		case isHeader(line):
			hole = -1
		case hole >= 0:
			return hole
		}
	}

	if isBlank(body) {
		return hole
	}
	return -1
}

// readHeaders gives a part its headers, its type and its body. It reports whether a hole may hide more headers.
func (r *reader) readHeaders(part *Part, content string) (mayHaveMore, ok bool) {
	lines, body, bodyLine := splitHeaders(content)
	mayHaveMore = slices.ContainsFunc(lines, hidesHeader)
	if hole := holeThatStartsBody(lines, body); hole >= 0 {
		lines = lines[:hole]
		body = strings.SplitAfterN(content, "\n", hole+1)[hole]
		bodyLine = hole + 1
	}
	part.Body = body
	part.BodyAt = part.At.At(bodyLine, 0)

	hidden := ""
	for i, line := range lines {
		at := part.At.At(i+1, 1)
		if hidesHeader(line) {
			r.report.Unchecked(at, line)
			hidden += onlyHoles(line)
		} else if !r.addHeader(part, at, line) {
			return false, false
		}
	}

	mediaType, _, _ := strings.Cut(cmp.Or(part.Header("Content-Type"), hidden), ";")
	part.Type = strings.ToLower(strings.TrimSpace(mediaType))
	return mayHaveMore, true
}

func (r *reader) addHeader(part *Part, at finding.Place, line string) bool {
	hasControl := text.HasControl(strings.ReplaceAll(line, "\t", " "))
	if hasControl || (isHeader(line) && !text.IsASCII(line)) {
		r.fail(at, finding.MIMEInvalid, "a header may hold printable ASCII characters only").Hint("remove the others")
		return false
	}

	if isHeader(line) {
		name, value, _ := strings.Cut(line, ":")
		part.Headers = append(part.Headers, Header{Name: canonicalName(name), Value: strings.TrimSpace(value)})
		return true
	}

	isIndented := line[0] == ' ' || line[0] == '\t'
	if isIndented && len(part.Headers) > 0 {
		if last := &part.Headers[len(part.Headers)-1]; len(last.Value) < maxFoldedLength {
			last.Value += " " + strings.TrimSpace(line)
			return true
		}
	}

	r.fail(at, finding.MIMEInvalid, "an empty line must follow the headers, and this line is not a header").
		Hint("add an empty line above it")
	return false
}
