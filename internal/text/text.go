// Package text reads text as people save it.
package text

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/diag"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\ufeff"

// Decode returns s as UTF-8 with LF line ends and no byte order mark.
func Decode(s string) string {
	switch {
	case strings.HasPrefix(s, "\xff\xfe"):
		s = fromUTF16(s, binary.LittleEndian)
	case strings.HasPrefix(s, "\xfe\xff"):
		s = fromUTF16(s, binary.BigEndian)
	}
	for strings.HasPrefix(s, BOM) {
		s = s[len(BOM):]
	}
	if strings.IndexByte(s, '\r') < 0 {
		return s
	}
	if strings.IndexByte(s, '\n') < 0 {
		return strings.ReplaceAll(s, "\r", "\n")
	}
	// A file that went through two converters ends its lines in CR CR LF.
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\r\n", "\n"), "\r\n", "\n")
}

func fromUTF16(s string, order binary.ByteOrder) string {
	if len(s)%2 != 0 {
		return s // cut short: Check reports it
	}
	units := make([]uint16, len(s)/2)
	for i := range units {
		units[i] = order.Uint16([]byte{s[2*i], s[2*i+1]})
	}
	return string(utf16.Decode(units))
}

// Check reports the first byte that keeps s from being text.
func Check(r *diag.Report, at diag.Place, s string) bool {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return true
	}
	offset := 0
	for offset < len(s) {
		c, size := utf8.DecodeRuneInString(s[offset:])
		if c == 0 || (c == utf8.RuneError && size == 1) {
			break
		}
		offset += size
	}
	r.Errorf(at.At(Position(s, offset)), diag.Encoding, "this is not UTF-8 text: it holds the byte 0x%02x", s[offset]).
		Hint("save the file as UTF-8")
	return false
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
	return s != "" && !strings.ContainsFunc(s, func(c rune) bool { return !IsAlphanumeric(c) && !strings.ContainsRune(others, c) })
}

// HasControl reports whether s holds a line end or another control character.
func HasControl(s string) bool {
	for _, c := range s {
		if (c < ' ' || c > '~') && (c <= 0x9f || c == '\u2028' || c == '\u2029' || c == utf8.RuneError) {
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
