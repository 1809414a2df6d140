package powershell

import "strings"

// grammar checks a script against the syntax of Windows PowerShell 5.1, and stops at the first error. It builds no tree.
// Each of its methods reads one construct. They are in the files grammar_*.go, from statements down to tokens.
type grammar struct {
	source  []rune // with plain quotes, dashes and spaces
	offsets []int  // of each rune in the script's bytes, and of its end
	at      int    // in source
	depth   int

	comments        []span
	statementStarts []int
	err             *syntaxError
}

func newGrammar(script string) *grammar {
	g := &grammar{source: make([]rune, 0, len(script)), offsets: make([]int, 0, len(script)+1)}
	for offset, c := range script {
		g.source = append(g.source, plainRune(c))
		g.offsets = append(g.offsets, offset)
	}

	g.offsets = append(g.offsets, len(script))
	return g
}

func (g *grammar) offsetOf(at int) int { return g.offsets[min(at, len(g.source))] }

// failAt keeps the first error. It moves to the end of the script, where every loop of the grammar stops.
func (g *grammar) failAt(at int, message string) {
	if g.err == nil {
		g.err = &syntaxError{offset: g.offsetOf(at), message: message}
	}
	g.at = len(g.source)
}

func (g *grammar) fail(message string) { g.failAt(g.at, message) }

func (g *grammar) needs7(what string) {
	if g.err == nil {
		g.fail(what)
		g.err.needs7 = true
	}
}

// goBack undoes a look ahead, unless that has found an error.
func (g *grammar) goBack(start int) {
	if g.err == nil {
		g.at = start
	}
}

// descend counts one more bracket, statement or operand, so that no script fills the stack. Its caller defers ascend.
func (g *grammar) descend() {
	const deepest = 400
	g.depth++
	if g.depth > deepest {
		g.fail("it is nested deeper than the limit of about 100 levels")
	}
}

func (g *grammar) ascend() { g.depth-- }

// nested reads an opening bracket, what it holds, and then its closer.
func (g *grammar) nested(closer rune, content func()) {
	g.descend()
	defer g.ascend()
	if g.err != nil {
		return
	}

	opened := g.at
	g.at++
	content()

	g.skipLines()
	switch {
	case g.peek() == end:
		g.failAt(opened, "this "+string(g.source[opened])+" is never closed")
	case !g.take(string(closer)):
		g.fail("a " + string(closer) + " is missing before " + g.nextToken())
	}
}

// operand reads what must follow an operator, on the same line or a later one.
func (g *grammar) operand(operator string, read func()) {
	start := g.at
	g.skipLines()
	if g.atPipelineEnd() || g.peek() == '|' {
		g.failAt(start, "something must follow "+operator)
		return
	}

	read()
}

// commaSeparated reads the items between two parentheses. There may be none.
func (g *grammar) commaSeparated(item func()) {
	if g.nextAcrossLines(')') {
		return
	}

	item()
	for g.takeAcrossLines(',') {
		item()
	}
}

func (g *grammar) atPipelineEnd() bool {
	g.skipSpace()
	return g.peek() == end || g.isAnyOf("\n;)}")
}

func (g *grammar) atCommandEnd() bool { return g.atPipelineEnd() || g.isAnyOf("|&") }

// isBefore reports whether there is more to read before a closer.
func (g *grammar) isBefore(closer rune) bool { return g.peek() != closer && g.peek() != end }

// isAnyOf reports whether the next character is one of some.
func (g *grammar) isAnyOf(characters string) bool { return strings.ContainsRune(characters, g.peek()) }
