package kubelet

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// Quoting is how a node splits the string that holds kubelet's arguments.
type Quoting uint8

const (
	// Systemd removes single and double quotes, and consumes backslashes.
	Systemd Quoting = iota
	// SystemdQuoted is Systemd after the string was pasted between single quotes.
	SystemdQuoted
	// Windows removes double quotes only.
	Windows
)

// Word is one argument on kubelet's command line.
type Word struct {
	Text string
	Raw  string // with its quotes
	At   finding.Place
}

// Obstacle says why s cannot pass through the node's quoting unharmed, or is "".
func (q Quoting) Obstacle(s string) string {
	switch {
	case text.HasControl(s):
		return "a line break or control character would cut kubelet's command line"
	case q == SystemdQuoted && strings.Contains(s, "'"):
		return "a single quote would break the systemd unit that bootstrap.sh writes"
	case q != Windows && strings.Contains(s, `\`):
		return "systemd would consume the backslash"
	}
	return ""
}

// Split cuts a line of arguments into words, as the node will.
func (q Quoting) Split(r *finding.Report, at finding.Place, line string) []Word {
	line = strings.ReplaceAll(line, "\t", " ")
	if obstacle := q.Obstacle(line); obstacle != "" {
		r.Errorf(at, finding.KubeletFlagInvalid, "cannot pass %q to kubelet: %s", finding.Short(line), obstacle).
			Hint("remove that character; put double quotes around a value that has spaces")
		return nil
	}

	var words []Word
	rest := strings.TrimLeft(line, " ")
	for rest != "" {
		unquoted, length, isClosed := q.firstWord(rest)
		if !isClosed {
			r.Errorf(at, finding.KubeletFlagInvalid, "the quote in the kubelet flag %s is never closed", finding.Short(rest)).
				Hint("close it, or remove it")
			return nil
		}

		words = append(words, Word{Text: unquoted, Raw: rest[:length], At: at})
		rest = strings.TrimLeft(rest[length:], " ")
	}
	return words
}

// firstWord reads up to the first space outside quotes. length is how much of the line that is.
func (q Quoting) firstWord(line string) (unquoted string, length int, isClosed bool) {
	var word []byte
	var openQuote byte
	for i := range len(line) {
		c := line[i]
		switch {
		case openQuote == 0 && c == ' ':
			return string(word), i, true
		case openQuote == 0 && q.isQuote(c):
			openQuote = c
		case c == openQuote:
			openQuote = 0
		default:
			word = append(word, c)
		}
	}
	return string(word), len(line), openQuote == 0
}

func (q Quoting) isQuote(c byte) bool {
	if c == '\'' {
		return q != Windows
	}
	return c == '"'
}

// EscapeSpecifiers doubles each % that systemd would expand in a unit file.
func EscapeSpecifiers(s string) string {
	var escaped strings.Builder
	done := 0
	for i := 0; i+1 < len(s); i++ {
		next := s[i+1]
		if s[i] == '%' && (text.IsAlphanumeric(next) || next == '%') {
			escaped.WriteString(s[done:i+1] + "%")
			done = i + 1
		}
	}
	return escaped.String() + s[done:]
}

// specifiers are the letters that systemd expands after a %.
const specifiers = "nNpPiIfcrRtuUhsmbHv"

// ExpandSpecifiers is the reverse of EscapeSpecifiers, as far as it can be known.
func ExpandSpecifiers(s string) string {
	var expanded strings.Builder
	for {
		before, after, hasPercent := strings.Cut(s, "%")
		expanded.WriteString(before)
		if !hasPercent {
			return expanded.String()
		}

		switch {
		case strings.HasPrefix(after, "%"):
			expanded.WriteByte('%')
			s = after[1:]
		case startsWithSpecifier(after):
			expanded.WriteString(unknown.Marker)
			s = after[1:]
		default:
			expanded.WriteByte('%')
			s = after
		}
	}
}

// startsWithSpecifier is false for a hole, whose first letter is not the user's.
func startsWithSpecifier(s string) bool {
	if s == "" || strings.HasPrefix(s, text.HolePrefix) {
		return false
	}
	return strings.IndexByte(specifiers, s[0]) >= 0
}
