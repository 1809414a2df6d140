package powershell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

// Literals lists what a script spells out. It follows no variable: each is a literal.Hole.
func Literals(source literal.Text) literal.Script {
	script := outline{code: text.EndLine(source.Value)}
	if hasHashInWord(script.code) {
		script = outlineOf(script.code)
	}

	r := literalReader{text: source, code: script.code}
	script.eachStatement(r.statement)

	for _, comment := range script.comments {
		r.Comments = append(r.Comments, r.written(comment))
	}
	r.Unread = source.From(r.readUpTo)
	return r.Script
}

// hasHashInWord reports whether a # touches what is before it. Only then does it take the grammar to find the comments.
func hasHashInWord(code string) bool {
	for i := 1; i < len(code); i++ {
		if code[i] == '#' && !strings.ContainsRune(" \t\n#<", rune(code[i-1])) {
			return true
		}
	}
	return false
}

type literalReader struct {
	literal.Script
	text     literal.Text
	code     string // as the scanner sees it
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
	if !hasValue || !isHashKey(key) {
		return words
	}

	equals := first.start + len(key)
	split := []word{{start: first.start, end: equals}, {start: equals, end: equals + 1}}
	if equals+1 < first.end {
		split = append(split, word{start: equals + 1, end: first.end})
	}
	return append(split, words[1:]...)
}

func isHashKey(written string) bool {
	if len(written) > len("''") && isQuoted(written) {
		return written[len(written)-1] == written[0]
	}
	return text.IsMadeOf(written, "_")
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

	first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(written, "@"))
	isDigit := first >= '0' && first <= '9'
	return isDigit || isQuote(first)
}

// methodBefore is the name of the method or type whose arguments start at an offset. It is empty if there is none.
func (r *literalReader) methodBefore(offset int) literal.Text {
	before, isInBrackets := strings.CutSuffix(strings.TrimRight(r.code[:offset], " \t\n"), "(")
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
		written := r.written(w)
		followsRedirection := i > 0 && strings.Trim(r.written(words[i-1]).Value, ">") == ""

		switch {
		case written.Value == "|":
			commands = append(commands, literal.Command{})
		case followsRedirection:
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
		startsLikePowerShell := startsWithAssignment(line) || startsWithCmdlet(line) || startsWithType(line)
		if startsLikePowerShell || strings.Contains(line, "$env:") {
			return true
		}
	}
	return false
}

func startsWithAssignment(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	assigns := strings.Contains(first, "=") || strings.HasPrefix(strings.TrimSpace(rest), "= ")
	return assigns && strings.HasPrefix(first, "$")
}

func startsWithCmdlet(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	verb, noun, _ := strings.Cut(first, "-")
	return isCapitalised(verb) && isCapitalised(noun)
}

// startsWithType tells [string]$a and [IO.File]::Open from the heading of a TOML table.
func startsWithType(line string) bool {
	name, hasBracket := strings.CutPrefix(line, "[")
	if !hasBracket || name == "" {
		return false
	}
	return text.IsLetter(name[0]) && strings.ContainsAny(name, "$:")
}

func isCapitalised(word string) bool {
	return text.IsMadeOf(word, "") && word[0] >= 'A' && word[0] <= 'Z'
}
