package cloudinit

import (
	"strings"
	"unicode"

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
		comment := commentStart(line)
		for column, c := range line {
			isHarmful := c <= unicode.MaxLatin1 || column < comment
			if c > unicode.MaxASCII && isHarmful {
				return offset + column
			}
		}
		offset += len(line)
	}
	return -1
}

// commentStart is the length of the line if it is not sure to have a comment. After a quote, a # may be part of a string.
func commentStart(line string) int {
	const before = " " // so that a # at the margin is found too
	code, _, _ := strings.Cut(before+strings.ReplaceAll(line, "\t", " "), " #")
	if strings.ContainsAny(code, `"'`) {
		return len(line)
	}
	return len(code) - len(before)
}
