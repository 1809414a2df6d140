package golden

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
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
	markOrStart := userData[0]
	return fmt.Sprintf(" ends:%.4x", sha256.Sum256(append(lineEnds, markOrStart)))
}
