package tree

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/text"
)

// A hole is good TOML inside a string, a key or a table's header. Anywhere else it is replaced by a stand-in of the same
// length before the library sees it, so that every line and column stays.

// standIn is a piece of TOML that has a hole outside quotes.
type standIn struct {
	written string
	offset  int
	isGap   bool
}

// tomlToken matches a comment, a string of several lines, a phrase, or one other character. A phrase is words and
// short strings with only spaces between them. A string that is never closed ends with its line, or with the text.
var tomlToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		comment    = `#[^\n]*`
		longString = `"""(?s:\\.?|[^\\])*?(?:"{3,5}|\z)|'''(?s:.)*?(?:'{3,5}|\z)`
		word       = `(?:[^\s,\[\]{}#="']+|` + shortString + `)`
		phrase     = word + `(?:[ \t]*` + word + `)*`
	)
	return regexp.MustCompile(comment + `|` + longString + `|` + phrase + `|[^ \t\r]`)
})

const shortString = `"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?`

var tomlShortString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(shortString) })

// token is a piece of TOML other than a comment.
type token struct {
	text   string
	offset int
}

// tomlTokens leaves out the line ends inside brackets and braces, where they mean nothing.
func tomlTokens(source string) []token {
	var tokens []token
	depth := 0
	for _, match := range tomlToken().FindAllStringIndex(source, -1) {
		piece := source[match[0]:match[1]]
		switch piece {
		case "[", "{":
			depth++
		case "]", "}":
			depth--
		}

		isMeaningless := piece[0] == '#' || (piece == "\n" && depth > 0)
		if !isMeaningless {
			tokens = append(tokens, token{text: piece, offset: match[0]})
		}
	}
	return tokens
}

func (t token) hasBareHole() bool {
	isLongString := strings.HasPrefix(t.text, `"""`) || strings.HasPrefix(t.text, `'''`)
	if isLongString || !text.HasHole(t.text) {
		return false
	}
	return text.HasHole(tomlShortString().ReplaceAllString(t.text, " "))
}

// tomlScope is what a token is directly inside of.
type tomlScope uint8

const (
	inDocument tomlScope = iota
	inHeader
	inArray
	inInlineTable
)

// tomlMasker replaces the holes of one document.
type tomlMasker struct {
	masked []byte
	// standIns are filed under the offset of the string that the library will find in their place.
	standIns map[int]standIn
	scopes   []tomlScope
	previous string
}

// maskTOML returns a document that the library can read, and what each stand-in in it has replaced.
func maskTOML(source string) (masked []byte, standIns map[int]standIn) {
	if !text.HasHole(source) {
		return []byte(source), nil
	}

	m := tomlMasker{masked: []byte(source), standIns: map[int]standIn{}, scopes: []tomlScope{inDocument}, previous: "\n"}
	tokens := append(tomlTokens(source), token{text: "\n", offset: len(source)})
	for i, current := range tokens[:len(tokens)-1] {
		m.read(current, tokens[i+1].text)
	}
	return m.masked, m.standIns
}

func (m *tomlMasker) scope() tomlScope { return m.scopes[len(m.scopes)-1] }

func (m *tomlMasker) expectsValue() bool { return m.previous == "=" || m.scope() == inArray }

func (m *tomlMasker) read(current token, next string) {
	isKey := m.scope() == inHeader || (next == "=" && !m.expectsValue())
	if !isKey && current.hasBareHole() {
		m.replace(current, next)
		return
	}

	switch current.text {
	case "{":
		m.scopes = append(m.scopes, inInlineTable)
	case "[":
		opened := inHeader
		if m.expectsValue() {
			opened = inArray
		}
		m.scopes = append(m.scopes, opened)
	case "]", "}":
		m.scopes = m.scopes[:max(len(m.scopes)-1, 1)]
	}
	m.previous = current.text
}

// replace writes an empty string over a value, and a key with an empty string over a gap. The shortest hole has room for both.
func (m *tomlMasker) replace(hole token, next string) {
	// Among items, a hole may bring the commas around it.
	isItem := m.scope() != inDocument && m.previous != "="
	before, after := "", ""
	if isItem && !slices.Contains([]string{"[", "{", ","}, m.previous) {
		before = ","
	}
	if isItem && !slices.Contains([]string{"]", "}", ","}, next) {
		after = ","
	}

	isGap := !m.expectsValue()
	if isGap {
		uniqueKey := "-" + strconv.FormatInt(int64(len(m.standIns)), 36)
		before += uniqueKey + "="
	}

	place := m.masked[hole.offset : hole.offset+len(hole.text)]
	copy(place, before+"''"+after+strings.Repeat(" ", len(place)))
	m.standIns[hole.offset+len(before)] = standIn{written: hole.text, offset: hole.offset, isGap: isGap}

	m.previous = hole.text
	if after != "" {
		m.previous = after
	}
}
