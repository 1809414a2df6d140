package powershell

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// grammar checks a script against the syntax of Windows PowerShell 5.1, and stops at
// the first error. It builds nothing. This file has the statements, grammar_expressions.go
// the pipelines and expressions, and grammar_tokens.go the smallest pieces.
type grammar struct {
	source []rune // with plain quotes and dashes
	at     int
	depth  int
	err    *syntaxError
}

type syntaxError struct {
	at      int // in runes
	message string
	// needs7 says that PowerShell 7 would take it.
	needs7 bool
}

// deepest counts brackets, statements and operands.
const deepest = 400

const tooDeep = "it is nested deeper than the limit of about 100 levels"

// checkSyntax reports the first error, with which none of the script would run.
func checkSyntax(r *diag.Report, at diag.Place, source string) {
	g := grammar{source: []rune(source)}
	for i, c := range g.source {
		g.source[i] = plainRune(c)
	}

	g.scriptBody(end)
	if g.err == nil {
		return
	}
	at = at.At(text.Position(source, len(string([]rune(source)[:g.err.at]))))
	if g.err.needs7 {
		r.Errorf(at, diag.PowerShellInvalid, "nodes run Windows PowerShell 5.1, so none of the script runs: %s needs PowerShell 7",
			g.err.message).
			Hint("rewrite it with if statements, or run that part with pwsh.exe")
		return
	}
	r.Errorf(at, diag.PowerShellInvalid, "PowerShell cannot read the script, so none of it runs: %s", g.err.message).
		Hint("correct the syntax here or just above; curly quotes count as quotes")
}

func (g *grammar) failAt(at int, message string) {
	if g.err == nil {
		g.err = &syntaxError{at: min(at, len(g.source)), message: message}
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

// nested reads what an opening bracket holds, and then its closer.
func (g *grammar) nested(closer rune, content func()) {
	opened := g.at
	g.at++
	g.depth++
	if g.depth > deepest {
		g.failAt(opened, tooDeep)
		return
	}
	content()
	g.depth--
	g.skipLines()
	switch {
	case g.peek() == end:
		g.failAt(opened, "this "+string(g.source[opened])+" is never closed")
	case !g.take(string(closer)):
		g.fail("a " + string(closer) + " is missing before " + g.nextToken())
	}
}

// scriptBody reads a script or script block, which may have parameters and named blocks.
func (g *grammar) scriptBody(closer rune) {
	g.skipSeparators()
	for g.isKeyword("using") {
		g.skipToLineEnd()
		g.skipSeparators()
	}
	g.paramBlock()
	g.skipSeparators()
	if !slices.ContainsFunc(namedBlocks, g.isKeyword) {
		g.statements(closer)
		return
	}
	for slices.ContainsFunc(namedBlocks, g.isKeyword) {
		g.block(g.word())
		g.skipSeparators()
	}
	if g.isKeyword("clean") {
		g.needs7("the clean block")
	} else if g.peek() != closer && g.peek() != end {
		g.fail("only begin, process and end blocks may follow one of them")
	}
}

var namedBlocks = []string{"begin", "process", "end", "dynamicparam"}

func (g *grammar) paramBlock() {
	start := g.at
	for g.peek() == '[' {
		g.typeOrAttribute()
		g.skipLines()
	}
	if g.err == nil && g.takeKeyword("param") && g.nextAcrossLines('(') {
		g.nested(')', g.parameters)
	} else if g.err == nil {
		g.at = start
	}
}

func (g *grammar) parameters() {
	if g.nextAcrossLines(')') {
		return
	}
	for more := true; more; more = g.nextAcrossLines(',') && g.take(",") {
		for g.nextAcrossLines('[') {
			g.typeOrAttribute()
		}
		if !g.nextAcrossLines('$') {
			g.fail("a parameter must be a variable, such as $Name")
		}
		g.variable()
		if g.nextAcrossLines('=') && g.take("=") {
			g.operand("=", func() { g.expression(false) })
		}
	}
}

func (g *grammar) statements(closer rune) {
	for g.skipSeparators(); g.peek() != closer && g.peek() != end; g.skipSeparators() {
		if c := g.peek(); c == ')' || c == '}' {
			g.fail("this " + string(c) + " closes nothing")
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
	g.depth++
	if g.depth > deepest {
		g.fail(tooDeep)
	}
	defer func() { g.depth-- }()
	if g.peek() == ':' && isNameRune(g.ahead(1)) { // a loop's label
		g.at++
		g.word()
		g.skipLines()
	}

	start, keyword := g.at, ""
	if word := g.word(); endsToken(g.peek()) {
		keyword = strings.ToLower(word)
	}

	switch keyword {
	case "if":
		g.ifStatement()
	case "while":
		g.condition(keyword)
		g.block("the condition")
	case "do":
		g.doLoop()
	case "for", "foreach":
		g.loop(keyword)
	case "switch":
		g.switchStatement()
	case "try":
		g.tryStatement()
	case "trap":
		if g.nextAcrossLines('[') {
			g.typeOrAttribute()
		}
		g.block(keyword)
	case "function", "filter":
		g.function()
	case "class", "enum", "data", "configuration", "workflow":
		g.skipDeclaration()
	case "return", "throw", "exit", "break", "continue":
		if !g.atPipelineEnd() {
			g.pipeline()
		}
	case "from", "define", "var":
		g.failAt(start, keyword+" is a reserved word")
	default:
		g.at = start
		g.pipeline()
	}
}

func (g *grammar) ifStatement() {
	for keyword := "if"; keyword != ""; keyword = lo.Ternary(g.takeKeyword("elseif"), "elseif", "") {
		g.condition(keyword)
		g.block("the condition")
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

func (g *grammar) loop(keyword string) {
	if !g.nextAcrossLines('(') {
		g.fail("a ( must follow " + keyword)
		return
	}
	g.nested(')', lo.Ternary(keyword == "for", g.forHead, g.foreachHead))
	g.block("the head of the loop")
}

func (g *grammar) forHead() {
	for part := range 3 {
		g.skipLines()
		if !g.atPipelineEnd() {
			g.pipeline()
		}
		if part < 2 {
			g.take(";")
		}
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
	for g.nextAcrossLines('-') && g.take("-") {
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
	g.nested('}', func() {
		for g.skipSeparators(); g.peek() != '}' && g.peek() != end; g.skipSeparators() {
			g.argument()
			g.block("each case of switch")
		}
	})
}

func (g *grammar) tryStatement() {
	g.block("try")
	handled, catchesAll := false, false
	for g.takeKeyword("catch") {
		if catchesAll {
			g.fail("the catch with no type must be the last")
		}
		handled, catchesAll = true, !g.nextAcrossLines('[')
		for g.nextAcrossLines('[') {
			g.typeOrAttribute()
			if g.nextAcrossLines(',') {
				g.at++
			}
		}
		g.block("catch")
	}
	if g.takeKeyword("finally") {
		g.block("finally")
	} else if !handled {
		g.fail("try needs a catch or a finally")
	}
}

func (g *grammar) function() {
	g.skipLines()
	if endsToken(g.peek()) || strings.ContainsRune(`$'"`, g.peek()) {
		g.fail("a function needs a name")
	}
	g.bareWord()
	if g.nextAcrossLines('(') {
		g.nested(')', g.parameters)
	}
	if !g.nextAcrossLines('{') {
		g.fail("a body in { } must follow the name of a function")
		return
	}
	g.scriptBlock()
}

func (g *grammar) scriptBlock() { g.nested('}', func() { g.scriptBody('}') }) }

// skipDeclaration only pairs the brackets and quotes of a class or the like.
func (g *grammar) skipDeclaration() {
	for g.peek() != '{' && g.peek() != end {
		g.at++
	}
	if g.peek() == '{' {
		g.nested('}', g.skipBalanced)
	}
}

func (g *grammar) skipBalanced() {
	for g.skipLines(); g.peek() != '}' && g.peek() != end; g.skipLines() {
		switch c := g.peek(); {
		case c == '{':
			g.nested('}', g.skipBalanced)
		case c == '\'' || c == '"':
			g.quoted()
		case c == '@' && (g.ahead(1) == '\'' || g.ahead(1) == '"'):
			g.hereString()
		default:
			g.at++
		}
	}
}
