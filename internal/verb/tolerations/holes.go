package tolerations

import (
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// mayBecome reports whether s is known, or can be so once its holes are filled in.
func mayBecome(s, known string) bool {
	if !text.HasHole(s) {
		return s == known
	}

	start, end := knownEnds(s)
	rest, startsAlike := strings.CutPrefix(known, start)
	return startsAlike && strings.HasSuffix(rest, end)
}

// knownEnds are what comes before the first hole, and after the last.
func knownEnds(s string) (start, end string) {
	const separator = "\x00"
	pieces := strings.Split(text.ReplaceHoles(s, func(string) string { return separator }), separator)
	return pieces[0], pieces[len(pieces)-1]
}

// withHoles keeps the values that have one.
func withHoles(values ...string) []string {
	var kept []string
	for _, value := range values {
		if text.HasHole(value) {
			kept = append(kept, value)
		}
	}
	return kept
}
