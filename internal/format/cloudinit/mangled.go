package cloudinit

import (
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/text"
)

// FirstMangled is the offset of the first character that does harm in a part with no transfer
// encoding, or -1. One up to U+00FF keeps a script from running. Any other becomes an escape, which a comment can bear.
func FirstMangled(body string) int {
	if text.IsASCII(body) {
		return -1
	}
	offset := 0
	for line := range strings.Lines(body) {
		code, _, _ := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		for column, c := range line {
			if c >= utf8.RuneSelf && (c <= 0xff || column < len(code)-1 || strings.ContainsAny(code, `"'`)) {
				return offset + column
			}
		}
		offset += len(line)
	}
	return -1
}
