package secret

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Redact puts the Placeholder in the place of each secret, for a text that is to be stored, and returns the secrets
// in order. The others' secrets are taken out too. Base64 of a text is encoded anew, so that the rest of that text stays.
func Redact(value Value, others ...Value) (redacted string, secrets []string) {
	var known knownSecrets
	known.learn(append(slices.Clip(others), value))

	redacted = redact(value.Text, known.inDocument(value), &secrets)
	return redacted, secrets
}

// Hide is Redact for a value that goes into a message.
func Hide(value Value) string {
	return replace(value.Text, value.find(), func(Match) string { return Placeholder })
}

func redact(content string, matches []Match, secrets *[]string) string {
	return replace(content, withWholeEncodings(matches), func(match Match) string {
		written := content[match.Start:match.End]
		if !match.canBeEncodedAnew() {
			*secrets = append(*secrets, written)
			return Placeholder
		}

		e := match.encoded
		plain := redact(e.plain, e.secrets, secrets)
		return e.wrapAsBefore(content, base64.StdEncoding.EncodeToString([]byte(plain)))
	})
}

// canBeEncodedAnew is false for gzip, whose bytes may vary between versions of Go.
func (m Match) canBeEncodedAnew() bool { return m.encoded != nil && !m.encoded.isGzip }

// withWholeEncodings makes one match of the lines of each encoded text.
func withWholeEncodings(matches []Match) (joined []Match) {
	for _, match := range matches {
		if last := len(joined) - 1; last >= 0 && match.canBeEncodedAnew() && joined[last].encoded == match.encoded {
			joined[last].End = match.End
		} else {
			joined = append(joined, match)
		}
	}

	// A text of which another match has taken a line cannot be encoded anew.
	for i, match := range joined {
		if e := match.encoded; e != nil && (match.Start != e.lines[0].Start || match.End != e.lines[len(e.lines)-1].End) {
			joined[i].encoded = nil
		}
	}
	return joined
}

// wrapAsBefore gives new base64 the width and the indentation of the old.
func (e *encoded) wrapAsBefore(content, encoding string) string {
	if len(e.lines) == 1 {
		return encoding
	}
	first, second := e.lines[0], e.lines[1]
	return strings.Join(lo.ChunkString(encoding, first.End-first.Start), content[first.End:second.Start])
}
