package powershell

import (
	"slices"
	"strings"
	"unicode"

	"github.com/udgen/udgen/internal/text"
)

// Several methods here return isTarget, which says that what they have read can be assigned to.

var (
	unaryOperators  = strings.Fields("-not -bnot -split -join -isplit -csplit")
	binaryOperators = strings.Fields("-and -or -xor -band -bor -bxor -shl -shr -is -isnot -as -f -join")
	// comparisons follow -, -i or -c.
	comparisons = strings.Fields("eq ne gt ge lt le like notlike match notmatch replace contains notcontains in notin split")
)

func isBinaryOperator(operator string) bool {
	for _, prefix := range []string{"-", "-i", "-c"} {
		if name, hasPrefix := strings.CutPrefix(operator, prefix); hasPrefix && slices.Contains(comparisons, name) {
			return true
		}
	}
	return slices.Contains(binaryOperators, operator)
}

// dashWord is the dash at which the grammar stands, with the letters after it in lower case.
func (g *grammar) dashWord() string {
	length := 1
	for text.IsLetter(g.ahead(length)) {
		length++
	}
	return strings.ToLower(g.next(length))
}

// startsExpression tells an expression from a command.
func (g *grammar) startsExpression() bool {
	next := g.ahead(1)
	switch {
	case g.atDashWord():
		return slices.Contains(unaryOperators, g.dashWord())
	case g.isAnyOf("-+!"):
		startsWord := text.IsLetter(next) || (next == g.peek() && text.IsLetter(g.ahead(2))) // as in --help
		return !startsWord && next != '='
	case g.peek() == '$':
		return isVariableRune(next) || strings.ContainsRune("({$^", next)
	}
	return g.isAnyOf(`@'"([{,`) || g.numberLength() > 0
}

// listItem is an expression that a comma ends.
func (g *grammar) listItem() { g.expression(false) }

func (g *grammar) expression(withCommas bool) (isTarget bool) {
	isTarget = g.unary()
	for {
		g.skipSpace()
		operator := g.binaryOperator(withCommas)
		if operator == "" {
			return isTarget
		}

		g.at += len(operator)
		isRightTarget := g.unaryAfter(operator)
		isListOfTargets := operator == "," && isRightTarget // as in $a, $b = 1, 2
		isTarget = isTarget && isListOfTargets
	}
}

// binaryOperator is the one that comes next, or "".
func (g *grammar) binaryOperator(withCommas bool) string {
	isAssignmentOrRedirection := g.ahead(1) == '=' || g.has("*>")
	switch {
	case g.atDashWord():
		if operator := g.dashWord(); isBinaryOperator(operator) {
			return operator
		}
	case g.has(".."):
		return ".."
	case g.has("??"):
		g.needs7("??")
	case g.peek() == '?':
		g.needs7("the operator ? :")
	case g.peek() == ',' && withCommas:
		return ","
	case g.isAnyOf("+-*/%") && !isAssignmentOrRedirection:
		return g.next(1)
	}
	return ""
}

// unaryOperator is the one that comes next, or "".
func (g *grammar) unaryOperator() string {
	switch {
	case g.atDashWord():
		if operator := g.dashWord(); slices.Contains(unaryOperators, operator) {
			return operator
		}
	case g.has("++"), g.has("--"):
		return g.next(2)
	case g.isAnyOf("-+!,"):
		return g.next(1)
	}
	return ""
}

func (g *grammar) unaryAfter(operator string) (isTarget bool) {
	g.operand(operator, func() { isTarget = g.unary() })
	return isTarget
}

func (g *grammar) unary() (isTarget bool) {
	g.descend()
	defer g.ascend()

	if g.peek() == '[' {
		return g.typed()
	}
	if operator := g.unaryOperator(); operator != "" {
		g.at += len(operator)
		g.unaryAfter(operator)
		return false
	}

	isTarget = g.postfix(g.primary())
	g.skipSpace()
	if g.take("++") || g.take("--") {
		return false
	}
	return isTarget
}

// typed reads a type with its static members, or a cast.
func (g *grammar) typed() (isTarget bool) {
	if isAttribute := g.typeOrAttribute(); isAttribute {
		return g.unaryAfter("an attribute")
	}

	isFraction := g.peek() == '.' && unicode.IsDigit(g.ahead(1))
	if g.memberOperator() != "" && !isFraction {
		return g.postfix(false)
	}

	g.skipSpace()
	isCast := g.peek() != ',' && g.startsExpression()
	if !isCast {
		return false
	}
	return g.unary()
}

func (g *grammar) typeOrAttribute() (isAttribute bool) {
	g.nested(']', func() {
		g.typeName()

		g.skipSpace()
		isAttribute = g.peek() == '('
		if isAttribute {
			g.nested(')', func() { g.commaSeparated(g.attributeArgument) })
		} else {
			g.skipTypeArguments()
		}
	})
	return isAttribute
}

func (g *grammar) typeName() {
	g.skipLines()
	if !isNameRune(g.peek()) {
		g.fail("the name of a type must follow [")
	}

	for isNameRune(g.peek()) || g.isAnyOf(".`+#\\") {
		g.at++
	}
}

// skipTypeArguments only pairs the brackets of generic arguments and array ranks, and skips the name of an assembly.
func (g *grammar) skipTypeArguments() {
	for open := 0; g.isBefore('\n'); g.at++ {
		switch {
		case g.peek() == '[':
			open++
		case open == 0:
			g.skipAssemblyName()
			return
		case g.peek() == ']':
			open--
		}
	}
}

func (g *grammar) skipAssemblyName() {
	if g.take(",") {
		for g.peek() != ']' && g.isBefore('\n') {
			g.at++
		}
	}
}

// attributeArgument reads a value, a name, or both with an = between them.
func (g *grammar) attributeArgument() {
	g.skipLines()
	if !text.IsLetter(g.peek()) {
		g.listItem()
		return
	}

	g.word()
	g.skipSpace()
	if g.take("=") {
		g.operand("=", g.listItem)
	}
}

// primary reads a single value, and reports whether it can be assigned to.
func (g *grammar) primary() (isTarget bool) {
	switch {
	case g.has("$("), g.has("@("):
		g.subexpression()
	case g.has("@{"):
		g.at++
		g.nested('}', g.hashEntries)
	case g.atHereString():
		g.hereString()

	case g.peek() == '$' && g.startsExpression():
		g.variable()
		return true
	case g.peek() == '(':
		g.parenthesized()
		return true // as in ($a) = 1

	case g.peek() == '{':
		g.scriptBlock()
	case g.atQuote():
		g.quoted()
	case g.numberLength() > 0:
		g.at += g.numberLength()

	default:
		g.fail("a value is missing before " + g.nextToken() + "; text needs quotes here, and a command needs ( )")
	}
	return false
}

// subexpression reads $(...) or @(...).
func (g *grammar) subexpression() {
	g.at++
	g.nested(')', func() { g.statements(')') })
}

// postfix reads members, calls and indexes, which follow with no space. Each of them can be assigned to.
func (g *grammar) postfix(isTarget bool) bool {
	for {
		dot := g.memberOperator()
		switch {
		case g.has("?."), g.has("?["):
			g.needs7(g.next(2))
		case g.peek() == '[':
			g.index()
		case dot != "" && !g.has(".."):
			g.take(dot)
			g.operand("the dot", g.member)
		default:
			return isTarget
		}
		isTarget = true
	}
}

// memberOperator is the . or :: that comes next, or "".
func (g *grammar) memberOperator() string {
	switch {
	case g.has("."):
		return "."
	case g.has("::"):
		return "::"
	}
	return ""
}

func (g *grammar) index() {
	g.nested(']', func() {
		g.operand("[", func() { g.expression(true) })
	})
}

func (g *grammar) member() {
	if g.word() == "" {
		g.primary()
	}

	switch g.peek() {
	case '(':
		g.nested(')', func() { g.commaSeparated(g.methodArgument) })
	case '{':
		g.scriptBlock()
	}
}

func (g *grammar) methodArgument() { g.operand("the comma", g.listItem) }

func (g *grammar) hashEntries() {
	seen := map[string]bool{}
	for g.skipSeparators(); g.isBefore('}'); g.skipSeparators() {
		start := g.at
		key := g.hashKey()
		isName := text.IsMadeOf(key, "_-") && text.IsLetter(key[0]) // any other key is known only when the line runs
		if isName && seen[key] {
			g.failAt(start, "duplicate key "+key+" in a hash table")
		}
		seen[key] = true

		g.skipSpace()
		if !g.take("=") {
			g.fail("an = must follow the key in a hash table")
		}
		g.operand("=", g.statement)
	}
}

// hashKey reads a key, and returns it in lower case without its quotes.
func (g *grammar) hashKey() string {
	start := g.at
	if isNameRune(g.peek()) && !unicode.IsDigit(g.peek()) {
		g.word()
	} else {
		g.unary()
	}

	return strings.ToLower(strings.Trim(string(g.source[start:g.at]), `'" `))
}
