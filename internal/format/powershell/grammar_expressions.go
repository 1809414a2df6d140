package powershell

import (
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
)

// operand reads what must follow an operator, on the same line or a later one.
func (g *grammar) operand(operator string, read func()) {
	at := g.at
	g.skipLines()
	if g.atPipelineEnd() || g.peek() == '|' {
		g.failAt(at, "something must follow "+operator)
		return
	}
	read()
}

func (g *grammar) atPipelineEnd() bool {
	g.skipSpace()
	c := g.peek()
	return c == end || c == '\n' || c == ';' || c == ')' || c == '}'
}

func (g *grammar) parenthesized() { g.nested(')', func() { g.operand("(", g.pipeline) }) }

func (g *grammar) pipeline() {
	g.skipSpace()
	if g.peek() == '|' {
		g.fail("a pipeline cannot start with |; in PowerShell 5.1 the | must end the line before")
	}
	if !g.startsExpression() {
		g.command()
	} else if g.expressionOrAssignment() {
		return
	}
	for g.peek() == '|' && g.ahead(1) != '|' {
		g.at++
		g.operand("|", g.pipedCommand)
	}
	switch {
	case g.has("&&") || g.has("||"):
		g.needs7(string(g.source[g.at : g.at+2]))
	case g.peek() == '&':
		g.needs7("an & after a command")
	case !g.atPipelineEnd():
		g.fail("unexpected " + g.nextToken())
	}
}

func (g *grammar) pipedCommand() {
	if g.startsExpression() {
		g.fail("only a command may follow |")
	}
	g.command()
}

// expressionOrAssignment reports whether it has read an assignment, and so the whole pipeline.
func (g *grammar) expressionOrAssignment() bool {
	start := g.at
	isTarget := g.expression(true)
	for _, operator := range []string{"=", "+=", "-=", "*=", "/=", "%="} {
		if g.take(operator) {
			if !isTarget {
				g.failAt(start, "only a variable or a property can be assigned to; to compare, use -eq")
			}
			g.operand(operator, g.statement)
			return true
		}
	}
	for g.redirection() {
		g.skipSpace()
	}
	return false
}

func (g *grammar) startsExpression() bool {
	switch c, next := g.peek(), g.ahead(1); {
	case c == '-' && text.IsLetter(next):
		return slices.Contains(unaryOperators, g.dashOperator())
	case c == '-' || c == '+' || c == '!':
		return !text.IsLetter(next) && next != '=' && (next != c || !text.IsLetter(g.ahead(2)))
	case c == '$':
		return next == '(' || next == '{' || isVariableRune(next) || next == '$' || next == '^'
	case unicode.IsDigit(c) || (c == '.' && unicode.IsDigit(next)):
		return g.numberLength() > 0
	default:
		return strings.ContainsRune(`@'"([{,`, c)
	}
}

var (
	unaryOperators  = []string{"not", "bnot", "split", "join", "isplit", "csplit"}
	binaryOperators = strings.Fields("and or xor band bor bxor shl shr is isnot as f join")
	// comparisons may also start with an i or a c.
	comparisons = strings.Fields("eq ne gt ge lt le like notlike match notmatch replace contains notcontains in notin split")
)

func isBinaryOperator(name string) bool {
	return slices.Contains(binaryOperators, name) || slices.Contains(comparisons, name) ||
		(name != "" && (name[0] == 'i' || name[0] == 'c') && slices.Contains(comparisons, name[1:]))
}

// dashOperator is the word after the dash at which the grammar stands.
func (g *grammar) dashOperator() string {
	length := 1
	for text.IsLetter(g.ahead(length)) {
		length++
	}
	return strings.ToLower(string(g.source[g.at+1 : g.at+length]))
}

// expression reports whether what it has read can be assigned to.
func (g *grammar) expression(withCommas bool) (isTarget bool) {
	isTarget = g.unary()
	for {
		g.skipSpace()
		operator := g.binaryOperator(withCommas)
		if operator == "" {
			return isTarget
		}
		g.at += len(operator)
		g.operand(operator, func() { isTarget = g.unary() && isTarget && operator == "," })
	}
}

func (g *grammar) binaryOperator(withCommas bool) string {
	switch c := g.peek(); {
	case c == '-' && text.IsLetter(g.ahead(1)):
		return lo.Ternary(isBinaryOperator(g.dashOperator()), "-"+g.dashOperator(), "")
	case g.has(".."):
		return ".."
	case g.has("??"):
		g.needs7("??")
	case c == '?':
		g.needs7("the operator ? :")
	case c == ',' && withCommas, strings.ContainsRune("+-*/%", c) && g.ahead(1) != '=' && !g.has("*>"):
		return string(c)
	}
	return ""
}

func (g *grammar) unary() (isTarget bool) {
	g.depth++
	if g.depth > deepest {
		g.fail(tooDeep)
	}
	defer func() { g.depth-- }()
	prefix := ""
	switch c := g.peek(); {
	case c == '-' && text.IsLetter(g.ahead(1)):
		prefix = lo.Ternary(slices.Contains(unaryOperators, g.dashOperator()), "-"+g.dashOperator(), "")
	case g.has("++") || g.has("--"):
		prefix = string([]rune{c, c})
	case strings.ContainsRune("-+!,", c):
		prefix = string(c)
	case c == '[':
		return g.typed()
	}
	if prefix != "" {
		g.at += len(prefix)
		g.operand(prefix, func() { g.unary() })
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
		g.operand("an attribute", func() { isTarget = g.unary() })
		return isTarget
	}
	if g.has("::") || (g.peek() == '.' && !unicode.IsDigit(g.ahead(1))) {
		return g.postfix(false)
	}
	g.skipSpace()
	if g.peek() != ',' && g.startsExpression() && !g.has("+=") && !g.has("-=") {
		return g.unary()
	}
	return false
}

func (g *grammar) typeOrAttribute() (isAttribute bool) {
	g.nested(']', func() {
		g.skipLines()
		if !isNameRune(g.peek()) {
			g.fail("the name of a type must follow [")
		}
		for isNameRune(g.peek()) || strings.ContainsRune(".`+#\\", g.peek()) {
			g.at++
		}
		g.skipSpace()
		if g.peek() == '(' {
			isAttribute = true
			g.nested(')', g.attributeArguments)
			return
		}
		// Generic arguments, array ranks and assembly names are only paired.
		for open := 0; (open > 0 || g.peek() == '[' || g.peek() == ',') && g.peek() != '\n' && g.peek() != end; g.at++ {
			if g.peek() == ',' && open == 0 {
				for g.ahead(1) != ']' && g.ahead(1) != '\n' && g.ahead(1) != end {
					g.at++
				}
			}
			open += strings.Count(string(g.peek()), "[") - strings.Count(string(g.peek()), "]")
		}
	})
	return isAttribute
}

func (g *grammar) attributeArguments() {
	for more := !g.nextAcrossLines(')'); more; more = g.nextAcrossLines(',') && g.take(",") {
		g.skipLines()
		if !text.IsLetter(g.peek()) {
			g.expression(false)
			continue
		}
		g.word()
		g.skipSpace()
		if g.take("=") {
			g.operand("=", func() { g.expression(false) })
		}
	}
}

func (g *grammar) primary() (isTarget bool) {
	switch c := g.peek(); {
	case g.has("$(") || g.has("@("):
		g.at++
		g.nested(')', func() { g.statements(')') })
	case g.has("@{"):
		g.at++
		g.nested('}', g.hashEntries)
	case g.has("@'") || g.has(`@"`):
		g.hereString()
	case c == '$' && g.startsExpression():
		g.variable()
		return true
	case c == '(':
		g.parenthesized()
		return true // as in ($a) = 1
	case c == '{':
		g.scriptBlock()
	case c == '\'' || c == '"':
		g.quoted()
	case g.numberLength() > 0:
		g.at += g.numberLength()
	default:
		g.fail("a value is missing before " + g.nextToken() + "; text needs quotes here, and a command needs ( )")
	}
	return false
}

// postfix reads members, calls and indexes, which follow with no space.
func (g *grammar) postfix(isTarget bool) bool {
	for {
		switch {
		case g.has("?.") || g.has("?["):
			g.needs7(string(g.source[g.at : g.at+2]))
		case g.peek() == '[':
			g.nested(']', func() { g.operand("[", func() { g.expression(true) }) })
		case g.has("::") || (g.peek() == '.' && g.ahead(1) != '.'):
			g.at += lo.Ternary(g.peek() == '.', 1, 2)
			g.operand("the dot", g.member)
		default:
			return isTarget
		}
		isTarget = true
	}
}

func (g *grammar) member() {
	if g.word() == "" {
		g.primary()
	}
	switch g.peek() {
	case '(':
		g.nested(')', g.methodArguments)
	case '{':
		g.scriptBlock()
	}
}

func (g *grammar) methodArguments() {
	if g.nextAcrossLines(')') {
		return
	}
	for more := true; more; more = g.nextAcrossLines(',') && g.take(",") {
		g.operand("the comma", func() { g.expression(false) })
	}
}

func (g *grammar) hashEntries() {
	keys := map[string]bool{}
	for g.skipSeparators(); g.peek() != '}' && g.peek() != end; g.skipSeparators() {
		start := g.at
		if isNameRune(g.peek()) && !unicode.IsDigit(g.peek()) {
			for isNameRune(g.peek()) {
				g.at++
			}
		} else {
			g.unary()
		}
		key := strings.ToLower(strings.Trim(string(g.source[start:g.at]), `'" `))
		if keys[key] && text.IsMadeOf(key, "_-") && text.IsLetter(key[0]) {
			g.failAt(start, "duplicate key "+key+" in a hash table")
		}
		keys[key] = true
		g.skipSpace()
		if !g.take("=") {
			g.fail("an = must follow the key in a hash table")
		}
		g.operand("=", g.statement)
	}
}

func (g *grammar) command() {
	g.take("<") // at the start it is part of a name, which is looked up only when the line runs
	if g.peek() == '&' || (g.peek() == '.' && (endsToken(g.ahead(1)) || strings.ContainsRune(`$'"`, g.ahead(1)))) {
		g.at++
		if g.atPipelineEnd() || g.peek() == '|' || g.peek() == '&' {
			g.fail("a command must follow & or the dot")
		}
	}
	for !g.atPipelineEnd() && g.peek() != '|' && g.peek() != '&' {
		switch {
		case g.has("--%") && endsToken(g.ahead(3)):
			g.skipVerbatim()
		case g.peek() == ',':
			g.fail("an argument is missing before the comma")
		case g.peek() == '-' && text.IsLetter(g.ahead(1)):
			g.parameter()
		case !g.redirection():
			g.argumentList()
		}
	}
}

func (g *grammar) parameter() {
	for !endsToken(g.peek()) && !strings.ContainsRune(`:.['"`, g.peek()) {
		g.at++
	}
	if g.take(":") {
		g.operand("the colon of a parameter", g.argumentList)
	} else if g.peek() == '\'' || g.peek() == '"' {
		g.argumentList()
	}
}

func (g *grammar) argumentList() {
	g.argument()
	for g.skipSpace(); g.take(","); g.skipSpace() {
		g.operand("the comma", g.argument)
	}
}

func (g *grammar) argument() {
	start := g.at
	switch c, next := g.peek(), g.ahead(1); {
	case c == '<':
		g.fail("PowerShell has no < operator: pipe from Get-Content, or use -lt")
	case c == '@' && isVariableRune(next): // splatting
		g.at++
		g.bareWord()
	case c == '$' && next != '(':
		g.variable()
		// After a variable a dot starts a member only if a name follows. Anything else makes the whole a word.
		if g.peek() == '[' || (g.peek() == '.' && isNameRune(g.ahead(1))) || (g.has("::") && isNameRune(g.ahead(2))) {
			g.argumentMembers()
		} else {
			g.bareWord()
		}
	case strings.ContainsRune(`@$({'"`, c):
		g.primary()
		g.argumentMembers()
	default:
		g.bareWord()
	}
	if g.at == start {
		g.fail("unexpected " + g.nextToken())
	}
}

// argumentMembers is postfix among a command's arguments, where a last dot is a word of its own.
func (g *grammar) argumentMembers() {
	for {
		switch {
		case g.peek() == '[':
			g.nested(']', func() { g.operand("[", func() { g.expression(true) }) })
		case g.peek() == '.' && startsMember(g.ahead(1)), g.has("::") && startsMember(g.ahead(2)):
			g.at += lo.Ternary(g.peek() == '.', 1, 2)
			g.member()
		default:
			return
		}
	}
}

func startsMember(c rune) bool { return isNameRune(c) || strings.ContainsRune(`$('"`, c) }

func (g *grammar) redirection() bool {
	stream := lo.Ternary(strings.ContainsRune("123456*", g.peek()), 1, 0)
	if g.ahead(stream) != '>' {
		return false
	}
	g.at += stream + 1
	if stream == 1 && (g.take("&1") || g.take("&2")) {
		return true
	}
	g.take(">")
	if g.atPipelineEnd() || g.peek() == '|' || g.peek() == '&' {
		g.fail("a file must follow >")
	}
	g.argument()
	return true
}
