package text

import (
	"encoding/base32"
	"iter"
	"regexp"
	"strings"
	"sync"
)

// A hole is a value that udgen cannot know, such as a ${NAME} that nothing has filled in. Inside a string it is one word of
// lower-case letters and digits, which no format quotes, splits or refuses. The word spells out how the user wrote the hole.
const (
	// HolePrefix starts each such word.
	HolePrefix = "udgenhole"
	holeSuffix = "z"
)

var (
	holeEncoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)
	holeWord     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(HolePrefix + `([0-9a-v]+)` + holeSuffix) })
)

// Hole returns the word for a value that the user wrote as written, such as ${NAME}.
func Hole(written string) string {
	return HolePrefix + holeEncoding.EncodeToString([]byte(written)) + holeSuffix
}

// identitySeparator is in no text that a user wrote.
const identitySeparator = "\x00"

// DistinctHole is a [Hole] that shows as written, but equals only those of the same identity.
func DistinctHole(written, identity string) string {
	return Hole(written + identitySeparator + identity)
}

// HasHole reports whether part of s is a hole.
func HasHole(s string) bool { return strings.Contains(s, HolePrefix) && holeWord().MatchString(s) }

// IsOnlyHoles reports whether s has a hole, and nothing else but white space.
func IsOnlyHoles(s string) bool { return HasHole(s) && strings.TrimSpace(WithoutHoles(s)) == "" }

// holeSpan is one hole in a string.
type holeSpan struct {
	start, end int
	written    string
}

func holesIn(s string) iter.Seq[holeSpan] {
	return func(yield func(holeSpan) bool) {
		if !strings.Contains(s, HolePrefix) {
			return
		}

		for _, match := range holeWord().FindAllStringSubmatchIndex(s, -1) {
			decoded, _ := holeEncoding.DecodeString(s[match[2]:match[3]]) // the pattern lets only its alphabet pass
			written, _, _ := strings.Cut(string(decoded), identitySeparator)
			if !yield(holeSpan{start: match[0], end: match[1], written: written}) {
				return
			}
		}
	}
}

// ReplaceHoles puts in each hole what replace returns for it. replace gets the hole as the user wrote it.
func ReplaceHoles(s string, replace func(written string) string) string {
	var replaced strings.Builder
	done := 0
	for hole := range holesIn(s) {
		replaced.WriteString(s[done:hole.start])
		replaced.WriteString(replace(hole.written))
		done = hole.end
	}

	if done == 0 {
		return s
	}
	return replaced.String() + s[done:]
}

// ShowHoles returns s as the user wrote it. All that is printed must pass through it.
func ShowHoles(s string) string {
	return ReplaceHoles(s, func(written string) string { return written })
}

// WithoutHoles is the shortest text that s can become.
func WithoutHoles(s string) string {
	return ReplaceHoles(s, func(string) string { return "" })
}

// HoleNames lists the names of the holes in s: NAME for $NAME, ${NAME} and ${NAME:=default}.
func HoleNames(s string) []string {
	var names []string
	for hole := range holesIn(s) {
		name := strings.Trim(hole.written, "${} ")
		if end := strings.IndexAny(name, ":=-"); end > 0 && IsMadeOf(name[:end], "_") {
			name = name[:end]
		}
		names = append(names, name)
	}
	return names
}

// ShownColumn is where a column of a line is once its holes are shown. A hole's word is longer than what the user wrote,
// so a column after it moves left by the difference, and one inside it moves to its start.
func ShownColumn(line string, column int) int {
	shown := column
	for hole := range holesIn(line) {
		if hole.end < column {
			shown -= hole.end - hole.start - len(hole.written)
		} else if hole.start < column {
			shown -= column - 1 - hole.start
		}
	}
	return shown
}

// Truncate keeps as much of s as takes up to length bytes when it is shown. It cuts no character and no hole.
func Truncate(s string, length int) string {
	end := length
	for hole := range holesIn(s) {
		if hole.start >= end {
			break
		}
		end = max(end+hole.end-hole.start-len(hole.written), hole.end)
	}

	if len(s) <= end {
		return s
	}
	return strings.ToValidUTF8(s[:end], "")
}
