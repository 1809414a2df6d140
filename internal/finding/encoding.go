package finding

import (
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/text"
)

// CheckText reports the first byte that keeps s from being text.
func CheckText(r *Report, at Place, s string) bool {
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

	r.Errorf(at.At(text.Position(s, offset)), Encoding, "this is not UTF-8 text: it holds the byte 0x%02x", s[offset]).
		Hint("save the file as UTF-8")
	return false
}
