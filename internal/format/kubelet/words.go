package kubelet

import (
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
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
	At   diag.Place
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
func (q Quoting) Split(r *diag.Report, at diag.Place, line string) []Word {
	line = strings.ReplaceAll(line, "\t", " ")
	if obstacle := q.Obstacle(line); obstacle != "" {
		r.Errorf(at, diag.KubeletFlagInvalid, "cannot pass %q to kubelet: %s", diag.Short(line), obstacle).
			Hint("remove that character; put double quotes around a value that has spaces")
		return nil
	}
	var words []Word
	for line = strings.TrimLeft(line, " "); line != ""; line = strings.TrimLeft(line, " ") {
		var word []byte
		var quote byte
		end := 0
		for ; end < len(line) && (quote != 0 || line[end] != ' '); end++ {
			switch c := line[end]; {
			case c == quote:
				quote = 0
			case quote == 0 && (c == '"' || (c == '\'' && q != Windows)):
				quote = c
			default:
				word = append(word, c)
			}
		}
		if quote != 0 {
			r.Errorf(at, diag.KubeletFlagInvalid, "the quote in the kubelet flag %s is never closed", diag.Short(line)).
				Hint("close it, or remove it")
			return nil
		}
		words, line = append(words, Word{string(word), line[:end], at}), line[end:]
	}
	return words
}

// EscapeSpecifiers doubles each % that systemd would expand in a unit file.
func EscapeSpecifiers(s string) string {
	var b strings.Builder
	done := 0
	for i := 0; i+1 < len(s); i++ {
		if s[i] == '%' && (text.IsAlphanumeric(s[i+1]) || s[i+1] == '%') {
			b.WriteString(s[done:i+1] + "%")
			done = i + 1
		}
	}
	return b.String() + s[done:]
}

// ExpandSpecifiers is the reverse of EscapeSpecifiers, as far as it can be known.
func ExpandSpecifiers(s string) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] != '%' || i+1 == len(s):
			b.WriteByte(s[i])
		case s[i+1] == '%':
			b.WriteByte('%')
			i++
		case strings.IndexByte("nNpPiIfcrRtuUhsmbHv", s[i+1]) >= 0:
			b.WriteString(unknown.Marker)
			i++
		default:
			b.WriteByte('%')
		}
	}
	return b.String()
}
