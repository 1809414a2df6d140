package golden

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
)

const maskedHeader = header + inspect.MaskedMark

func isMasked(stored string) bool { return strings.HasPrefix(text.Decode(stored), maskedHeader) }

// maskedContent has a digest of the secrets in its header, so that a changed one fails the
// comparison. It has the header even if there is no secret, so that the file stays masked.
func maskedContent(userData string, variables []secret.Value) string {
	masked, secrets := secret.Redact(secret.Value{Text: text.Decode(userData)}, variables...)
	return maskedHeader + digestOf(secrets) + encodingMark(userData) + "\n" + masked
}

// digestOf has 16 bits, which is too few to confirm a guess.
func digestOf(secrets []string) string {
	return fmt.Sprintf("%.2x", sha256.Sum256([]byte(strings.Join(secrets, "\n"))))
}

// encodingMark covers the line ends and the byte order mark that a masked text has lost. A digest of all the bytes would confirm a guess.
func encodingMark(userData string) string {
	if text.Decode(userData) == userData {
		return ""
	}

	lineEnds := slices.DeleteFunc([]byte(userData), func(c byte) bool { return c != '\r' && c != '\n' })
	return fmt.Sprintf(" ends:%.4x", sha256.Sum256(append(lineEnds, userData[0])))
}

// standsFor reports whether a masked file is the user data with some pieces taken out, and has their digest.
// It does not ask what is a secret, so it also holds for a file of a release that masked more, or less.
func standsFor(stored, userData string) bool {
	first, masked, _ := strings.Cut(text.Decode(stored), "\n")
	digest, encoding, hasEncoding := strings.Cut(strings.TrimPrefix(first, maskedHeader), " ")
	if hasEncoding && " "+encoding != encodingMark(userData) {
		return false
	}

	f := filling{digest: digest, stepsLeft: 100_000, digestsLeft: 8}
	kept := strings.Split(masked, secret.Placeholder)
	rest, startsAlike := strings.CutPrefix(text.Decode(userData), kept[0])
	return startsAlike && f.fill(kept[1:], rest)
}

// filling searches for the pieces that stood in the place of the placeholders.
type filling struct {
	digest    string
	pieces    []string
	stepsLeft int
	// digestsLeft is small, as among many ways to fill a file one would have its short digest by chance.
	digestsLeft int
}

// fill takes the text that was kept after each placeholder, and the user data from the first placeholder on. No piece has a line end.
func (f *filling) fill(kept []string, rest string) bool {
	if len(kept) == 0 {
		return rest == "" && f.hasDigest()
	}

	line, _, _ := strings.Cut(rest, "\n")
	found := len(f.pieces)
	for length := 1; length <= len(line) && f.stepsLeft > 0 && f.digestsLeft > 0; length++ {
		after, goesOn := strings.CutPrefix(rest[length:], kept[0])
		if !goesOn {
			continue
		}

		f.stepsLeft--
		f.pieces = f.pieces[:found]
		if piece := rest[:length]; piece != secret.Placeholder { // which the user data may hold itself
			f.pieces = append(f.pieces, piece)
		}
		if f.fill(kept[1:], after) {
			return true
		}
	}
	return false
}

func (f *filling) hasDigest() bool {
	f.digestsLeft--
	return digestOf(f.pieces) == f.digest
}
