package powershell

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

// Literals lists what a script spells out. It follows no variable: each is a hole.
func Literals(source literal.Text) literal.Script {
	r := literalReader{text: source, scanner: scanner{source: text.EndLine(source.Value)}}
	r.statements(0, 0, r.statement)

	r.Unread = source.From(r.readUpTo)
	return r.Script
}

type literalReader struct {
	literal.Script
	scanner
	text     literal.Text
	readUpTo int
}

func (r *literalReader) written(w word) literal.Text { return r.text.Slice(w.start, w.end) }

func (r *literalReader) statement(words []word, _ int) {
	r.readUpTo = max(r.readUpTo, words[len(words)-1].end)
	method := r.methodBefore(words[0].start)
	words = r.withKeySplitOff(words)

	// A param block is one statement with several assignments.
	start := 0
	for i, w := range words {
		if r.written(w).Value != "=" || i == 0 {
			continue
		}
		start = i + 1
		if start < len(words) && isConstant(r.written(words[start]).Value) {
			value := valuesIn(r.written(words[start]))[0]
			r.Assignments = append(r.Assignments, literal.Assignment{Name: r.nameOf(words[:i]), Value: value})
		}
	}

	r.addPipeline(method, words[start:])
}

// withKeySplitOff makes three words of an entry of a hash table, which the scanner leaves whole if it has no spaces.
func (r *literalReader) withKeySplitOff(words []word) []word {
	first := words[0]
	key, _, hasValue := strings.Cut(r.written(first).Value, "=")
	isQuotedKey := len(key) > 2 && isQuoted(key) && key[len(key)-1] == key[0]
	if !hasValue || (!isQuotedKey && !text.IsMadeOf(key, "_")) {
		return words
	}

	equals := first.start + len(key)
	split := []word{{first.start, equals}, {equals, equals + 1}}
	if equals+1 < first.end {
		split = append(split, word{equals + 1, first.end})
	}
	return append(split, words[1:]...)
}

// nameOf is the variable, property or key that is assigned to: the last name before the = or +=.
func (r *literalReader) nameOf(target []word) string {
	for _, w := range slices.Backward(target) {
		if written := strings.TrimRight(r.written(w).Value, `+]}"'`); written != "" {
			return written[strings.LastIndexAny(written, `$:.[{"'`)+1:]
		}
	}
	return ""
}

// isConstant tells a string or a number from a command, which is any other word on the right of an =.
func isConstant(written string) bool {
	if strings.HasPrefix(written, "[") { // a cast
		_, written, _ = strings.Cut(written, "]")
	}
	for _, first := range strings.TrimPrefix(written, "@") {
		return isSingleQuote(first) || isDoubleQuote(first) || (first >= '0' && first <= '9')
	}
	return false
}

// methodBefore is the name of the method or type whose arguments start at an offset. It is empty if there is none.
func (r *literalReader) methodBefore(offset int) literal.Text {
	before, isInBrackets := strings.CutSuffix(strings.TrimRight(r.source[:offset], " \t\n"), "(")
	if !isInBrackets {
		return literal.Text{}
	}

	before = strings.TrimSuffix(before, "]::new")
	start := strings.LastIndexFunc(before, func(c rune) bool { return !text.IsAlphanumeric(c) }) + 1
	return r.text.Slice(start, len(before))
}

func (r *literalReader) addPipeline(method literal.Text, words []word) {
	if len(words) == 0 {
		return
	}

	commands := []literal.Command{{IsValues: isConstant(r.written(words[0]).Value)}}
	if method.Value != "" {
		commands[0] = literal.Command{Words: []literal.Text{method}}
	}
	for i, w := range words {
		last := &commands[len(commands)-1]
		switch written := r.written(w); {
		case written.Value == "|":
			commands = append(commands, literal.Command{})
		case i > 0 && strings.Trim(r.written(words[i-1]).Value, ">") == "":
			last.Output = valuesIn(written)[0].Value
		case strings.Trim(written.Value, ">&") != "":
			last.Words = append(last.Words, valuesIn(written)...)
		}
	}
	r.Pipelines = append(r.Pipelines, commands)
}

// LooksLike tells PowerShell with no tags from a shell script: a line of it assigns to a $variable, or starts with a cmdlet or a [type].
func LooksLike(source string) bool {
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		first, rest, _ := strings.Cut(line, " ")
		verb, noun, _ := strings.Cut(first, "-")

		assigns := strings.HasPrefix(line, "$") && (strings.Contains(first, "=") || strings.HasPrefix(strings.TrimSpace(rest), "= "))
		hasType := len(line) > 1 && line[0] == '[' && text.IsLetter(line[1]) && strings.ContainsAny(line, "$:")
		if assigns || hasType || (isCapitalised(verb) && isCapitalised(noun)) || strings.Contains(line, "$env:") {
			return true
		}
	}
	return false
}

func isCapitalised(word string) bool {
	return text.IsMadeOf(word, "") && word[0] >= 'A' && word[0] <= 'Z'
}
