// Package text reads text as people save it.
package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\ufeff"

// Decode returns s as UTF-8 with LF line ends and no byte order mark.
func Decode(s string) string { return withLF(asUTF8(s)) }

func asUTF8(s string) string {
	// The decoder would only copy such a text, and Render decodes each document several times.
	if s == "" || s[0] < utf8.RuneSelf {
		return s
	}

	// With no mark it changes nothing, so that finding.CheckText sees any invalid byte.
	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), s)

	// The decoder has no errors. For half a character it writes U+FFFD.
	const replacement = string(utf8.RuneError)
	isCutShort := strings.HasSuffix(decoded, replacement) && !strings.HasSuffix(s, replacement)
	if isCutShort {
		return s // for finding.CheckText to report
	}
	return strings.TrimLeft(decoded, BOM) // some tools add a mark to a file that has one
}

func withLF(s string) string {
	if strings.IndexByte(s, '\r') < 0 {
		return s
	}
	if strings.IndexByte(s, '\n') < 0 {
		return strings.ReplaceAll(s, "\r", "\n")
	}

	// A file that went through two converters ends its lines in CR CR LF.
	s = strings.ReplaceAll(s, "\r\r\n", "\n")
	return strings.ReplaceAll(s, "\r\n", "\n")
}

// Line returns line n of s, counted from 1, or "" if there is none.
func Line(s string, n int) string {
	for line := range strings.Lines(s) {
		n--
		if n == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// Position is the line and column of a byte offset, both from 1.
func Position(s string, offset int) (line, column int) {
	before := s[:min(max(offset, 0), len(s))]
	return strings.Count(before, "\n") + 1, len(before) - strings.LastIndexByte(before, '\n')
}

// Cursor turns rising offsets into positions without reading s again each time.
type Cursor struct {
	Text                     string
	offset, lines, lineStart int
}

// Position is the line and column of a byte offset, both from 1.
func (c *Cursor) Position(offset int) (line, column int) {
	offset = min(offset, len(c.Text))
	if offset < c.offset {
		*c = Cursor{Text: c.Text}
	}

	passed := c.Text[c.offset:offset]
	if n := strings.Count(passed, "\n"); n > 0 {
		c.lines += n
		c.lineStart = c.offset + strings.LastIndexByte(passed, '\n') + 1
	}
	c.offset = offset

	return c.lines + 1, offset - c.lineStart + 1
}

// SkipBlank drops leading white space, and says how many lines went with it.
func SkipBlank(s string) (rest string, lines int) {
	rest = strings.TrimLeft(s, " \t\n")
	return rest, strings.Count(s[:len(s)-len(rest)], "\n")
}

// FirstCode returns the first line that is neither blank nor a # comment.
func FirstCode(s string) string {
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return line
		}
	}
	return ""
}

// HasPrefixFold is strings.HasPrefix without regard to case.
func HasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// IsASCII reports whether every byte of s is below 0x80.
func IsASCII(s string) bool { return FirstNonASCII(s) < 0 }

// FirstNonASCII is the offset of the first byte above 0x7f, or -1.
func FirstNonASCII(s string) int {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return i
		}
	}
	return -1
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter[C byte | rune](c C) bool { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') }

// IsAlphanumeric reports whether c is an ASCII letter or digit.
func IsAlphanumeric[C byte | rune](c C) bool { return IsLetter(c) || (c >= '0' && c <= '9') }

// IsMadeOf reports whether s is not empty, and holds only ASCII letters, digits and the other characters.
func IsMadeOf(s, others string) bool {
	isForeign := func(c rune) bool { return !IsAlphanumeric(c) && !strings.ContainsRune(others, c) }
	return s != "" && !strings.ContainsFunc(s, isForeign)
}

// HasControl reports whether s holds a line end or another control character.
func HasControl(s string) bool {
	for _, c := range s {
		if c >= ' ' && c <= '~' {
			continue
		}

		isSeparator := c == '\u2028' || c == '\u2029'
		if c <= 0x9f || isSeparator || c == utf8.RuneError {
			return true
		}
	}
	return false
}

// EndLine gives s a final newline, unless it is empty.
func EndLine(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}

// Indent counts the spaces at the start of a line.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
