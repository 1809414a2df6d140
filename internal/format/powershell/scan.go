package powershell

import (
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// PowerShell takes the typographic quotes for the plain ones.
func isSingleQuote(c rune) bool { return c == '\'' || (c >= '\u2018' && c <= '\u201b') }
func isDoubleQuote(c rune) bool { return c == '"' || (c >= '\u201c' && c <= '\u201e') }

var singleQuotes = []string{"'", "\u2018", "\u2019", "\u201a", "\u201b"}

// Quote makes s one literal string.
func Quote(s string) string {
	for _, quote := range singleQuotes {
		s = strings.ReplaceAll(s, quote, quote+quote)
	}
	return "'" + s + "'"
}

// Unquote is the reverse of Quote.
func Unquote(quoted string) string {
	s := quoted[1 : len(quoted)-1]
	for _, quote := range singleQuotes {
		s = strings.ReplaceAll(s, quote+quote, quote)
	}
	return s
}

// isSpecial has the bytes at which the scanner has to look. 0xe2 starts each curly quote.
var isSpecial = [256]bool{
	' ': true, '\t': true, '\n': true, ';': true, '|': true, '(': true, ')': true, '{': true, '}': true,
	'=': true, '`': true, '@': true, '$': true, '\'': true, '"': true, 0xe2: true,
}

// skipPlain moves on to the next special byte, and reports whether there is one.
func (s *scanner) skipPlain() bool {
	for s.offset < len(s.source) && !isSpecial[s.source[s.offset]] {
		s.offset++
	}
	return s.offset < len(s.source)
}

// word is a span of the source: a word with its strings, a bracket or an operator.
type word struct{ start, end int }

// scanner cuts a script into statements, and knows only where strings,
// comments and brackets begin and end.
type scanner struct {
	source string
	offset int
	words  []word // of the statements that are still open, outermost first
}

// stop gives up at an error, which the grammar reports.
func (s *scanner) stop() { s.offset = len(s.source) }

func (s *scanner) peek() (rune, int) {
	if s.offset >= len(s.source) {
		return 0, 0
	}
	if c := s.source[s.offset]; c < utf8.RuneSelf {
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(s.source[s.offset:])
}

func (s *scanner) skipTo(end string) {
	length := strings.Index(s.source[s.offset:], end)
	if length < 0 {
		s.stop()
		return
	}
	s.offset += length + len(end)
}

func (s *scanner) skipToLineEnd() {
	line, _, _ := strings.Cut(s.source[s.offset:], "\n")
	s.offset += len(line)
}

// statements calls visit for each statement up to the closer, inner ones first.
// The words are valid only during the call.
func (s *scanner) statements(closer byte, depth int, visit func(words []word, depth int)) {
	const deepest = 200
	if depth > deepest {
		s.stop()
	}
	first := len(s.words)
	flush := func() {
		if len(s.words) > first && visit != nil {
			visit(s.words[first:], depth)
		}
		s.words = s.words[:first]
	}
	for s.offset < len(s.source) {
		start := s.offset
		switch c := s.source[start]; {
		case c == ' ' || c == '\t' || (c == '\n' && s.continues(s.words[first:], depth)):
			s.offset++
		case c == '\n' || c == ';':
			s.offset++
			flush()
		case c == '`' && strings.HasPrefix(s.source[start:], "`\n"):
			s.offset += 2
		case strings.HasPrefix(s.source[start:], "--% "): // the rest of the line is passed on unread
			s.skipToLineEnd()
		case c == '#':
			s.skipToLineEnd()
		case c == '<' && strings.HasPrefix(s.source[start:], "<#"):
			s.skipTo("#>")
		case c == ')' || c == '}':
			s.offset++
			if c != closer {
				s.stop()
			}
			flush()
			return
		default:
			s.word(depth, visit)
			s.words = append(s.words, word{start, s.offset})
		}
	}
	flush()
}

// continues reports whether the last word makes the statement go on in the next line.
func (s *scanner) continues(words []word, depth int) bool {
	if len(words) == 0 {
		return false
	}

	first, last := words[0], words[len(words)-1]
	switch s.source[last.start:last.end] {
	case "|":
		return true
	case "=": // after a command it is only an argument, but inside braces it may follow a hashtable's key
		return depth > 0 || s.source[first.start] == '$' || s.source[first.start] == '['
	}
	return s.source[last.end-1] == ','
}

func (s *scanner) word(depth int, visit func([]word, int)) {
	start := s.offset
	if c := s.source[start]; c == '|' || c == '&' || c == '=' {
		s.offset++
		return
	}
	for s.skipPlain() {
		switch c := s.source[s.offset]; c {
		case ' ', '\t', '\n', ';', '|', ')', '}':
			return
		case '=':
			if first := s.source[start]; first == '$' || first == '[' {
				return
			}
			s.offset++
		case '`':
			if strings.HasPrefix(s.source[s.offset:], "`\n") {
				return
			}
			s.offset = min(s.offset+2, len(s.source))
		case '(', '{':
			s.group(depth, visit)
			if next, _ := s.peek(); next == '#' || c == '{' && next != '.' && next != '\\' {
				return
			}
		case '@':
			s.offset++
			s.hereString()
		default:
			opener, size := s.peek()
			s.offset += size
			if isSingleQuote(opener) || isDoubleQuote(opener) {
				s.quoted(opener, depth)
				if next, _ := s.peek(); next == '#' {
					return
				}
			}
		}
	}
}

func (s *scanner) group(depth int, visit func([]word, int)) {
	opener := s.source[s.offset]
	s.offset++
	switch {
	case opener == '(':
		s.statements(')', depth+1, visit)
	case s.offset >= 2 && s.source[s.offset-2] == '$':
		s.skipTo("}")
	default:
		s.statements('}', depth+1, visit)
	}
}

// hereString skips a here-string, if one starts after the @ that has been read.
func (s *scanner) hereString() {
	quote, size := s.peek()
	if (quote == '\'' || quote == '"') && strings.HasPrefix(strings.TrimLeft(s.source[s.offset+size:], " \t"), "\n") {
		s.skipTo("\n" + string(quote) + "@")
	}
}

// quoted skips a string whose opening quote has been read.
func (s *scanner) quoted(opener rune, depth int) {
	single := isSingleQuote(opener)
	for s.skipPlain() {
		c, size := s.peek()
		s.offset += size
		switch {
		case (single && isSingleQuote(c)) || (!single && isDoubleQuote(c)):
			return // a doubled quote reads as two strings side by side
		case single:
		case c == '`':
			s.offset = min(s.offset+1, len(s.source))
		case c == '$' && strings.HasPrefix(s.source[s.offset:], "("):
			s.group(depth, nil)
		}
	}
}

// expand gives the value of a word, or of the part that can be known.
func expand(raw string, variables map[string]string) string {
	if inner, isArray := strings.CutPrefix(raw, "@("); isArray && !strings.Contains(inner, "(") {
		raw = strings.Join(strings.Fields(strings.TrimSuffix(inner, ")")), "")
	}
	var b strings.Builder
	var quote rune
	for i := 0; i < len(raw) && b.Len() < packing.MaxUserData; {
		c, size := utf8.DecodeRuneInString(raw[i:])
		next, nextSize := utf8.DecodeRuneInString(raw[i+size:])
		i += size
		sameKind := isSingleQuote
		if isDoubleQuote(quote) {
			sameKind = isDoubleQuote
		}
		switch {
		case quote == 0 && (isSingleQuote(c) || isDoubleQuote(c)):
			quote = c
		case quote != 0 && sameKind(c) && sameKind(next), c == '`' && !isSingleQuote(quote) && nextSize > 0:
			b.WriteRune(next)
			i += nextSize
		case quote != 0 && sameKind(c):
			quote = 0
		case isSingleQuote(quote):
			b.WriteRune(c)
		case (quote == 0 && (c == '(' || c == '{' || (c == '@' && i == 1))) || (c == '$' && next == '('):
			return b.String() + unknown.Marker
		case c == '$' && variableName(raw[i:]) != "":
			name := variableName(raw[i:])
			value, known := variables[strings.ToLower(strings.Trim(name, "{}"))]
			i += len(name)
			if !known || (quote == 0 && strings.HasPrefix(raw[i:], ".")) {
				value = unknown.Marker
			}
			b.WriteString(value)
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}

// variableName is the name at the start of s, with its braces if it has them.
func variableName(s string) string {
	if strings.HasPrefix(s, "{") {
		return s[:strings.IndexByte(s, '}')+1]
	}
	end := strings.IndexFunc(s, func(c rune) bool {
		return c != '_' && c != ':' && !text.IsAlphanumeric(c)
	})
	if end < 0 {
		return s
	}
	return s[:end]
}
