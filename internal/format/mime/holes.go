package mime

import (
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// IsUnknown reports whether holes hide all of the part's content.
func (p *Part) IsUnknown() bool { return p.stillEncoded || text.IsOnlyHoles(p.Body) }

// HasUnknownStart reports whether there is a hole where the part's #! or other marker would be.
func (p *Part) HasUnknownStart() bool { return p.stillEncoded || HidesMarker(p.Body) }

// KnownBody is the body from its first known line on. Lines keep their numbers.
func (p *Part) KnownBody() string {
	if p.stillEncoded {
		return ""
	}
	return WithoutLeadingHoles(p.Body)
}

// HidesMarker reports whether a text has a hole where #! or another marker would be.
func HidesMarker(body string) bool {
	firstLine, _, _ := strings.Cut(strings.TrimLeft(body, " \t\n"), "\n")
	if !text.HasHole(firstLine) {
		return false
	}

	before, _, _ := strings.Cut(firstLine, text.HolePrefix)
	mayStartMarker := strings.HasPrefix(before, "#") && !strings.ContainsAny(before, "! \t")
	return before == "" || mayStartMarker
}

// WithoutLeadingHoles takes out the holes that come before a text's marker or first known line. Lines keep their numbers.
func WithoutLeadingHoles(body string) string {
	if !text.HasHole(body) {
		return body
	}

	rest, emptied := body, 0
	for line := range strings.Lines(body) {
		if !isBlank(text.WithoutHoles(line)) {
			break
		}
		rest = rest[len(line):]
		emptied++
	}

	if beforeMarker, _, found := strings.Cut(rest, "#"); found && text.IsOnlyHoles(beforeMarker) {
		rest = rest[len(beforeMarker):]
	}
	return strings.Repeat("\n", emptied) + rest
}

// OrderIsKnown reports whether two filenames sort the same way whatever their holes stand for.
func OrderIsKnown(a, b string) bool {
	if !text.HasHole(a) && !text.HasHole(b) {
		return true
	}

	startOfA, _, _ := strings.Cut(a, text.HolePrefix)
	startOfB, _, _ := strings.Cut(b, text.HolePrefix)
	return !strings.HasPrefix(startOfA, startOfB) && !strings.HasPrefix(startOfB, startOfA)
}

func startsWithHole(s string) bool { return strings.HasPrefix(s, text.HolePrefix) && text.HasHole(s) }

// hidesHeader reports whether a line among the headers has a hole in the place of a header's name.
func hidesHeader(line string) bool {
	name, _, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
	return startsWithHole(name) || (text.HasHole(name) && text.IsMadeOf(name, "-"))
}

// Holes lists the holes of s.
func Holes(s string) []string {
	var holes []string
	text.ReplaceHoles(s, func(written string) string {
		holes = append(holes, text.Hole(written))
		return ""
	})
	return holes
}

func onlyHoles(s string) string { return strings.Join(Holes(s), "") }
