package powershell

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

var namedBlocks = []string{"begin", "process", "end", "dynamicparam"}

// scriptBody reads a script or script block, which may have parameters and named blocks.
func (g *grammar) scriptBody(closer rune) {
	for g.skipSeparators(); g.isKeyword("using"); g.skipSeparators() {
		g.skipToLineEnd()
	}
	g.paramBlock()

	g.skipSeparators()
	if slices.ContainsFunc(namedBlocks, g.isKeyword) {
		g.namedBlocks(closer)
	} else {
		g.statements(closer)
	}
}

func (g *grammar) scriptBlock() { g.nested('}', func() { g.scriptBody('}') }) }

func (g *grammar) namedBlocks(closer rune) {
	for slices.ContainsFunc(namedBlocks, g.isKeyword) {
		g.block(g.word())
		g.skipSeparators()
	}

	if g.isKeyword("clean") {
		g.needs7("the clean block")
	} else if g.isBefore(closer) {
		g.fail("only begin, process and end blocks may follow one of them")
	}
}

// paramBlock reads param(...) with its attributes, if that is what comes next.
func (g *grammar) paramBlock() {
	start := g.at
	for g.peek() == '[' {
		g.typeOrAttribute()
		g.skipLines()
	}

	if g.takeKeyword("param") && g.nextAcrossLines('(') {
		g.parameterList()
	} else {
		g.goBack(start)
	}
}

func (g *grammar) parameterList() { g.nested(')', func() { g.commaSeparated(g.parameterDeclaration) }) }

func (g *grammar) parameterDeclaration() {
	for g.nextAcrossLines('[') {
		g.typeOrAttribute()
	}

	if !g.nextAcrossLines('$') {
		g.fail("a parameter must be a variable, such as $Name")
	}
	g.variable()

	if g.takeAcrossLines('=') {
		g.operand("=", g.listItem)
	}
}

func (g *grammar) statements(closer rune) {
	for g.skipSeparators(); g.isBefore(closer); g.skipSeparators() {
		if g.isAnyOf(")}") {
			g.fail("this " + string(g.peek()) + " closes nothing")
		}

		if closer == end && g.startsLine() {
			g.statementStarts = append(g.statementStarts, g.offsetOf(g.at))
		}
		g.statement()
	}
}

// block reads the braces that must follow something.
func (g *grammar) block(after string) {
	if !g.nextAcrossLines('{') {
		g.fail("a block in { } must follow " + after)
		return
	}
	g.nested('}', func() { g.statements('}') })
}

func (g *grammar) condition(keyword string) {
	if !g.nextAcrossLines('(') {
		g.fail("a condition in ( ) must follow " + keyword)
		return
	}
	g.parenthesized()
}

func (g *grammar) statement() {
	g.descend()
	defer g.ascend()

	g.skipLabel()
	start := g.at
	keyword := strings.ToLower(g.word())
	if !endsToken(g.peek()) {
		keyword = "" // it only starts the name of a command, as in do-it
	}

	switch keyword {
	case "if":
		g.ifStatement()
	case "while":
		g.conditionAndBlock(keyword)
	case "do":
		g.doLoop()
	case "for":
		g.loop(keyword, g.forHead)
	case "foreach":
		g.loop(keyword, g.foreachHead)
	case "switch":
		g.switchStatement()
	case "try":
		g.tryStatement()
	case "trap":
		g.trapStatement()
	case "function", "filter":
		g.function()
	case "class", "enum", "data", "configuration", "workflow":
		g.skipDeclaration()
	case "return", "throw", "exit", "break", "continue":
		g.optionalPipeline()
	case "from", "define", "var":
		g.failAt(start, keyword+" is a reserved word")
	default:
		g.at = start
		g.checkTouchingComment()
		g.pipeline()
	}
}

// checkTouchingComment is for a comment that touches the number or variable at the start of a statement, as in $a = 0#it's.
// PowerShell first reads the two as the name of a command, and a quote that is never closed in that reading stays an error.
func (g *grammar) checkTouchingComment() {
	length := g.numberLength()
	if g.peek() == '$' {
		length = 1
		for isNameRune(g.ahead(length)) {
			length++
		}
	}

	touchesComment := g.ahead(length) == '#' || (g.ahead(length) == '<' && g.ahead(length+1) == '#')
	if touchesComment {
		start := g.at
		g.bareWord()
		g.goBack(start)
	}
}

// skipLabel skips the name of a loop, as in :outer while.
func (g *grammar) skipLabel() {
	if g.peek() == ':' && isNameRune(g.ahead(1)) {
		g.at++
		g.word()
		g.skipLines()
	}
}

func (g *grammar) conditionAndBlock(keyword string) {
	g.condition(keyword)
	g.block("the condition")
}

func (g *grammar) ifStatement() {
	g.conditionAndBlock("if")
	for g.takeKeyword("elseif") {
		g.conditionAndBlock("elseif")
	}

	if g.takeKeyword("else") {
		g.block("else")
	}
}

func (g *grammar) doLoop() {
	g.block("do")

	if !g.takeKeyword("while") && !g.takeKeyword("until") {
		g.fail("while or until must follow the block of do")
	}
	g.condition("while or until")
}

func (g *grammar) loop(keyword string, head func()) {
	if !g.nextAcrossLines('(') {
		g.fail("a ( must follow " + keyword)
		return
	}

	g.nested(')', head)
	g.block(keyword + " (...)")
}

// forHead reads the three parts of a for loop. A line end may take the place of a semicolon.
func (g *grammar) forHead() {
	for part := range 3 {
		if part > 0 {
			g.take(";")
		}
		g.skipLines()
		g.optionalPipeline()
	}
}

func (g *grammar) foreachHead() {
	if !g.nextAcrossLines('$') {
		g.fail("foreach needs a variable, as in foreach ($item in $list)")
	}
	g.variable()

	g.skipLines()
	if !strings.EqualFold(g.word(), "in") {
		g.fail("in must follow the variable of foreach")
	}
	g.operand("in", g.pipeline)
}

func (g *grammar) switchStatement() {
	hasFile := false
	for g.takeAcrossLines('-') {
		if option := g.word(); option != "" && text.HasPrefixFold("file", option) {
			hasFile = true
			g.operand("-File", g.argument)
		}
	}
	if !hasFile {
		g.condition("switch")
	}

	if !g.nextAcrossLines('{') {
		g.fail("the cases in { } must follow switch")
		return
	}
	g.nested('}', g.switchCases)
}

func (g *grammar) switchCases() {
	for g.skipSeparators(); g.isBefore('}'); g.skipSeparators() {
		g.argument()
		g.block("each case of switch")
	}
}

func (g *grammar) tryStatement() {
	g.block("try")

	hasCatch := false
	catchesAll := false
	for g.takeKeyword("catch") {
		if catchesAll {
			g.fail("the catch with no type must be the last")
		}
		hasCatch = true
		catchesAll = !g.nextAcrossLines('[')
		g.catchClause()
	}

	if g.takeKeyword("finally") {
		g.block("finally")
	} else if !hasCatch {
		g.fail("try needs a catch or a finally")
	}
}

func (g *grammar) catchClause() {
	for g.nextAcrossLines('[') {
		g.typeOrAttribute()
		g.takeAcrossLines(',')
	}
	g.block("catch")
}

func (g *grammar) trapStatement() {
	if g.nextAcrossLines('[') {
		g.typeOrAttribute()
	}
	g.block("trap")
}

func (g *grammar) function() {
	g.skipLines()
	if endsToken(g.peek()) || g.isAnyOf(`$'"`) {
		g.fail("a function needs a name")
	}
	g.bareWord()

	if g.nextAcrossLines('(') {
		g.parameterList()
	}

	if !g.nextAcrossLines('{') {
		g.fail("a body in { } must follow the name of a function")
		return
	}
	g.scriptBlock()
}

// skipDeclaration only pairs the brackets and quotes of a class or the like.
func (g *grammar) skipDeclaration() {
	for g.isBefore('{') {
		g.at++
	}

	if g.peek() == '{' {
		g.nested('}', g.skipBalanced)
	}
}

func (g *grammar) skipBalanced() {
	for g.skipLines(); g.isBefore('}'); g.skipLines() {
		switch {
		case g.peek() == '{':
			g.nested('}', g.skipBalanced)
		case g.atQuote():
			g.quoted()
		case g.atHereString():
			g.hereString()
		default:
			g.at++
		}
	}
}
