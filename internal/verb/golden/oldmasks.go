package golden

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
)

// A stored file may come from a release that masked more than this one, or less.

const (
	// mostSteps ends the search in a file of many placeholders.
	mostSteps = 100_000
	// mostGuesses is small, as among many guesses one would have the file's short digest by chance.
	mostGuesses = 8
)

// isMaskedFormOf reports whether a masked file is the user data with some pieces taken out, and has their digest.
// It does not ask what is a secret.
func isMaskedFormOf(stored, userData string) bool {
	first, masked, _ := strings.Cut(text.Decode(stored), "\n")
	digest, encoding, hasEncoding := strings.Cut(strings.TrimPrefix(first, maskedHeader), " ")
	if hasEncoding && " "+encoding != encodingMark(userData) {
		return false
	}

	search := pieceSearch{digest: digest}
	kept := strings.Split(masked, secret.Placeholder)
	rest, startsAlike := strings.CutPrefix(text.Decode(userData), kept[0])
	return startsAlike && search.find(kept[1:], rest)
}

// pieceSearch looks for the pieces of the user data that the placeholders replaced. Where one ends can be
// ambiguous: in (secret):(secret) for a:b:c, the first is a or a:b. So each end is tried, and the digest decides.
type pieceSearch struct {
	digest         string
	pieces         []string
	steps, guesses int
}

// find takes the text that was kept after each placeholder, and the user data from the first placeholder on. No piece has a line end.
func (s *pieceSearch) find(kept []string, rest string) bool {
	if len(kept) == 0 {
		return rest == "" && s.hasDigest()
	}

	line, _, _ := strings.Cut(rest, "\n")
	found := len(s.pieces)
	for length := 1; length <= len(line) && !s.isExhausted(); length++ {
		after, goesOn := strings.CutPrefix(rest[length:], kept[0])
		if !goesOn {
			continue
		}

		s.steps++
		s.pieces = s.pieces[:found]
		if piece := rest[:length]; piece != secret.Placeholder { // which the user data may hold itself
			s.pieces = append(s.pieces, piece)
		}
		if s.find(kept[1:], after) {
			return true
		}
	}
	return false
}

func (s *pieceSearch) isExhausted() bool { return s.steps >= mostSteps || s.guesses >= mostGuesses }

func (s *pieceSearch) hasDigest() bool {
	s.guesses++
	return digestOf(s.pieces) == s.digest
}

// firstUnmaskedLine is the first line of want with a literal where the stored file has a placeholder, or 0.
func firstUnmaskedLine(stored, want string) int {
	storedLines := strings.Split(text.Decode(stored), "\n")
	wantLines := strings.Split(want, "\n")
	removedMasks := lo.Filter(lo.Without(storedLines, wantLines...), func(line string, _ int) bool {
		return strings.Contains(line, secret.Placeholder)
	})

	unchanged := lo.Keyify(storedLines)
	for i, line := range wantLines {
		if lo.HasKey(unchanged, line) {
			continue
		}
		if slices.ContainsFunc(removedMasks, func(masked string) bool { return unmasks(line, masked) }) {
			return i + 1
		}
	}
	return 0
}

// unmasks reports whether line is the masked one, with a literal in the place of a placeholder.
func unmasks(line, masked string) bool {
	start := masked[:strings.Index(masked, secret.Placeholder)]
	end := masked[strings.LastIndex(masked, secret.Placeholder)+len(secret.Placeholder):]
	if strings.TrimSpace(start+end) == "" { // any line would fit
		return false
	}

	middle, startsAlike := strings.CutPrefix(line, start)
	middle, endsAlike := strings.CutSuffix(middle, end)
	if !startsAlike || !endsAlike {
		return false
	}

	isFetchedAtBoot := strings.ContainsAny(middle, "$`")
	return !isFetchedAtBoot && strings.Count(middle, secret.Placeholder) < strings.Count(masked, secret.Placeholder)
}
