// Package scriptholes lets the parsers of shell and PowerShell read a script with holes.
//
// A ${NAME} in a script is either the script's own use of a variable, or text that some tool fills in before the node sees it.
// So a hole is read as a variable wherever the language takes one, and elsewhere as a plain word, such as a function's name.
package scriptholes

import (
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// NoError is the offset of the first syntax error in a script that has none.
const NoError = -1

// mostTries limits how often a script with a syntax error is parsed again.
const mostTries = 200

// Script is a script whose holes are spelled for a parser. The zero value has no holes.
type Script struct {
	// Text has the length of the source, so that an offset means the same in both.
	Text  string
	holes []Hole
	// words has the word of each hole, by the name of the variable that stands for it.
	words    map[string]string
	restorer *strings.Replacer
}

// Hole is the word of a hole, and where a text has it.
type Hole struct {
	Offset int
	Word   string
}

// variable is shorter than the word by the three characters of ${}.
func (h Hole) variable() string { return h.Word[len("${}"):] }

// Spell prepares a script for a parser. firstError parses a text, and returns the offset of its first syntax error.
func Spell(source string, firstError func(script string) int) Script {
	script := Script{Text: source, holes: In(source)}
	if len(script.holes) == 0 {
		return script
	}

	script.spellAsVariables()
	script.spellAsWordsWhereNeeded(firstError)
	return script
}

// Restore puts the holes back in a piece of Text, or in a value that was read from it.
func (s Script) Restore(piece string) string {
	if s.restorer == nil {
		return piece
	}
	return s.restorer.Replace(piece)
}

// Word is the hole that a variable of Text stands for.
func (s Script) Word(variable string) (word string, isHole bool) {
	word, isHole = s.words[variable]
	return word, isHole
}

// In lists the holes of a text, in order.
func In(source string) []Hole {
	var holes []Hole
	done := 0
	text.ReplaceHoles(source, func(written string) string {
		word := text.Hole(written)
		if skipped := strings.Index(source[done:], word); skipped >= 0 {
			holes = append(holes, Hole{Offset: done + skipped, Word: word})
			done += skipped + len(word)
		}
		return word
	})
	return holes
}

func (s *Script) spellAsVariables() {
	spelled := []byte(s.Text)
	s.words = map[string]string{}
	for _, h := range s.holes {
		copy(spelled[h.Offset:], "${"+h.variable()+"}")
		s.words[h.variable()] = h.Word
	}
	s.Text = string(spelled)

	var pairs []string
	for variable, word := range s.words {
		pairs = append(pairs, "${"+variable+"}", word)
		pairs = append(pairs, "{"+variable+"}", word) // after another $, the parser has taken the two for $$
	}
	s.restorer = strings.NewReplacer(pairs...)
}

// spellAsWordsWhereNeeded tries each hole on the line of a syntax error as a word, and keeps those that cure an error.
func (s *Script) spellAsWordsWhereNeeded(firstError func(script string) int) {
	failure := firstError(s.Text)
	tries := 0
	for _, h := range s.holes {
		if failure == NoError || tries == mostTries {
			return
		}
		if !s.isOneLine(h.Offset, failure) {
			continue
		}

		tries++
		withWord := s.Text[:h.Offset] + h.Word + s.Text[h.Offset+len(h.Word):]
		next := firstError(withWord)

		// A bracket that is never closed is found later, but reported at an earlier line.
		isCured := next == NoError || next > failure || !s.isOneLine(next, failure)
		if isCured {
			s.Text = withWord
			failure = next
		}
	}
}

func (s *Script) isOneLine(a, b int) bool {
	end := min(max(a, b), len(s.Text))
	start := min(a, b, end)
	return !strings.Contains(s.Text[start:end], "\n")
}
