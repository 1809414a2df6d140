package powershell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/diag"
)

// end is what the grammar sees after the last character.
const end rune = 0

// plainRune maps the characters that PowerShell treats alike to their ASCII form.
func plainRune(c rune) rune {
	switch {
	case c >= ' ' && c < utf8.RuneSelf:
	case isSingleQuote(c):
		return '\''
	case isDoubleQuote(c):
		return '"'
	case c >= '\u2013' && c <= '\u2015':
		return '-'
	case c != '\n' && unicode.IsSpace(c):
		return ' '
	}
	return c
}

func isNameRune(c rune) bool     { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }
func isVariableRune(c rune) bool { return c == '?' || isNameRune(c) }

func endsToken(c rune) bool {
	switch c {
	case end, ' ', '\n', '{', '}', '(', ')', ';', ',', '|', '&':
		return true
	}
	return false
}

func (g *grammar) ahead(n int) rune {
	if g.at+n >= len(g.source) {
		return end
	}
	return g.source[g.at+n]
}

func (g *grammar) peek() rune { return g.ahead(0) }

func (g *grammar) has(ascii string) bool {
	for i := range len(ascii) {
		if g.ahead(i) != rune(ascii[i]) {
			return false
		}
	}
	return true
}

func (g *grammar) take(ascii string) bool {
	found := g.has(ascii)
	if found {
		g.at += len(ascii)
	}
	return found
}

// nextToken quotes what comes next, for a message.
func (g *grammar) nextToken() string {
	if g.peek() == end || g.peek() == '\n' {
		return "the end of the line"
	}
	length := 1
	for !endsToken(g.ahead(length)) {
		length++
	}
	return strconv.Quote(diag.Short(string(g.source[g.at : g.at+length])))
}

func (g *grammar) word() string {
	start := g.at
	for isNameRune(g.peek()) {
		g.at++
	}
	return string(g.source[start:g.at])
}

func (g *grammar) isKeyword(keyword string) bool {
	start := g.at
	found := strings.EqualFold(g.word(), keyword) && (endsToken(g.peek()) || g.peek() == '[' || g.peek() == '#')
	g.at = start
	return found
}

// takeKeyword reads a keyword on this line or a later one, if that is what comes next.
func (g *grammar) takeKeyword(keyword string) bool {
	start := g.at
	g.skipLines()
	found := g.isKeyword(keyword)
	if found {
		g.word()
	} else if g.err == nil {
		g.at = start
	}
	return found
}

// nextAcrossLines moves to a character on this line or a later one, if that is what comes next.
func (g *grammar) nextAcrossLines(c rune) bool {
	start := g.at
	g.skipLines()
	if g.peek() != c && g.err == nil {
		g.at = start
		return false
	}
	return g.peek() == c
}

func (g *grammar) skipToLineEnd() {
	for g.peek() != '\n' && g.peek() != end {
		g.at++
	}
}

// skipPast moves behind the closer of what opened at an offset.
func (g *grammar) skipPast(closer string, opened int, message string) {
	for !g.take(closer) {
		if g.peek() == end {
			g.failAt(opened, message)
			return
		}
		g.at++
	}
}

// skipSpace skips blanks, comments and line continuations.
func (g *grammar) skipSpace() {
	for {
		switch c := g.peek(); {
		case c == ' ':
			g.at++
		case c == '`' && g.ahead(1) == '\n' && g.ahead(2) == end:
			g.fail("it ends in a line continuation")
		case c == '`' && (g.ahead(1) == '\n' || g.ahead(1) == ' '):
			g.at += 2
		case c == '#':
			g.skipToLineEnd()
		case c == '<' && g.ahead(1) == '#':
			g.skipPast("#>", g.at, "a <# comment is never closed")
		default:
			return
		}
	}
}

func (g *grammar) skipLines() {
	for g.skipSpace(); g.take("\n"); {
		g.skipSpace()
	}
}

func (g *grammar) skipSeparators() {
	for g.skipLines(); g.take(";"); {
		g.skipLines()
	}
}

// skipVerbatim skips what follows --%, which PowerShell passes on unread.
func (g *grammar) skipVerbatim() {
	for inQuotes := false; g.peek() != '\n' && g.peek() != end && (inQuotes || (g.peek() != '|' && !g.has("&&"))); g.at++ {
		inQuotes = inQuotes != (g.peek() == '"')
	}
}

var number = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(0x[0-9a-f]+|(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?)(ul|us|uy|[dlnsuy])?([kmgtp]b)?`)
})

// numberLength is that of the number at which the grammar stands, or 0 if a word only starts like one.
func (g *grammar) numberLength() int {
	const longest = 64
	if g.peek() != '.' && !unicode.IsDigit(g.peek()) {
		return 0
	}
	digits := number().FindString(string(g.source[min(g.at, len(g.source)):min(g.at+longest, len(g.source))]))
	length := len(digits)
	if strings.HasSuffix(digits, ".") && g.ahead(length) == '.' { // a range
		return length - 1
	}
	if next := g.ahead(length); endsToken(next) || strings.ContainsRune("]!#%*+-/<=>", next) || (next == '.' && g.ahead(length+1) == '.') {
		return length
	}
	return 0
}

// variable reads from a $ on.
func (g *grammar) variable() {
	start := g.at
	if !g.take("$") {
		return
	}
	switch {
	case g.peek() == '{':
		g.skipPast("}", start, "this ${ is never closed")
	case g.take("$") || g.take("^") || g.take("?"):
	default:
		for isVariableRune(g.peek()) || (g.peek() == ':' && g.ahead(1) != ':' && g.at > start+1) {
			g.at++
		}
		if name := string(g.source[start+1 : g.at]); strings.HasSuffix(name, ":") && strings.Count(name, ":") == 1 {
			g.failAt(start, fmt.Sprintf("$%s reads as the name of a drive; write ${%s}:", name, strings.TrimSuffix(name, ":")))
		}
	}
}

// expandable reads one piece of text in which $ and ` are special.
func (g *grammar) expandable() {
	switch {
	case g.has("$("):
		g.at++
		g.nested(')', func() { g.statements(')') })
	case g.peek() == '$':
		g.variable()
	case g.peek() == '`' && g.ahead(1) != end:
		g.at += 2
	default:
		g.at++
	}
}

// bareWord reads an argument that is not in quotes, though parts of it may be.
func (g *grammar) bareWord() {
	for !endsToken(g.peek()) {
		if g.peek() == '\'' || g.peek() == '"' {
			g.quoted()
		} else {
			g.expandable()
		}
	}
}

func (g *grammar) quoted() {
	opened, quote := g.at, g.peek()
	for g.at++; g.peek() != quote || g.ahead(1) == quote; {
		switch {
		case g.peek() == end:
			g.failAt(opened, "this string is never closed")
			return
		case g.peek() == quote:
			g.at += 2
		case quote == '"':
			g.expandable()
		default:
			g.at++
		}
	}
	g.at++
}

func (g *grammar) hereString() {
	opened, quote := g.at, string(g.ahead(1))
	for g.at += 2; g.peek() == ' '; {
		g.at++
	}
	if g.peek() != '\n' {
		g.fail("nothing may follow @" + quote + " on its line")
	}
	for !g.take("\n" + quote + "@") {
		switch {
		case g.peek() == end:
			g.failAt(opened, "this here-string is never closed at the start of a line")
			return
		case quote == `"` && !g.has("`\n"):
			g.expandable()
		default:
			g.at++
		}
	}
}
