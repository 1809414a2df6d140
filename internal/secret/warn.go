package secret

import (
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// shortestSecret is the length below which a value may be anything.
const shortestSecret = 6

func (m Match) deservesWarning() bool { return !m.isDoubtful && len(m.value) >= shortestSecret }

// Warn reports each secret in a value that will be user data. Of one with several lines it reports the first.
func Warn(r *finding.Report, at finding.Place, value Value) {
	cursor := text.Cursor{Text: value.Text}
	lastLine, lastWhat := 0, ""
	for _, match := range value.find() {
		line, column := cursor.Position(match.Start)
		goesOn := match.hasMoreLines && line == lastLine+1 && match.What == lastWhat
		lastLine, lastWhat = line, match.What

		if !goesOn && match.deservesWarning() {
			r.Warnf(at.At(line, column), finding.SecretInUserData, "this holds a secret (%s), and anything on the node can read user data",
				match.What).Hint("fetch it at boot from Secrets Manager or Parameter Store")
		}
	}
}

// HideInErrors takes the secrets of some values out of a report's errors, which callers of the library write to their logs.
func HideInErrors(r *finding.Report, values []Value) {
	known := sync.OnceValue(func() *knownSecrets {
		known := new(knownSecrets)
		known.learn(values)
		return known
	})
	r.Redact(func(message string) string { return known().hideIn(message) })
}

// hideIn uses no numbers, which a Masker may give to other secrets in the same output.
func (k *knownSecrets) hideIn(message string) string {
	first := ""
	return replace(message, k.inMessage(message), func(match Match) string {
		if first != "" && match.value != first {
			return "(another secret)"
		}
		first = match.value
		return Placeholder
	})
}
