package cel

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/udgen/udgen/internal/finding"
)

// parser works out the type of each part as it reads it. It stops at the first problem.
type parser struct {
	tokens    []string
	problem   *Problem
	isStopped bool
}

// stop ends the reading, with no problem unless there is one already.
func (p *parser) stop() valueType {
	p.tokens = nil
	p.isStopped = true
	return anything
}

func (p *parser) fail(problem Problem) valueType {
	if !p.isStopped {
		p.problem = &problem
	}
	return p.stop()
}

func (p *parser) failAt(token string) valueType {
	if token == "" {
		return p.fail(Problem{Text: "is incomplete"})
	}
	return p.fail(Problem{Text: fmt.Sprintf("does not parse at %q", finding.Short(token))})
}

// peek is "" at the end.
func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	token := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *parser) accept(token string) bool {
	isThere := p.peek() == token
	if isThere {
		p.next()
	}
	return isThere
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.failAt(p.peek())
	}
}

func (p *parser) conditional() valueType {
	condition := p.binary(0)
	if !p.accept("?") {
		return condition
	}

	ifTrue := p.binary(0)
	p.expect(":")
	ifFalse := p.conditional()

	switch {
	case condition != boolean:
		return p.fail(Problem{Text: fmt.Sprintf("has %s before ?, not a condition", condition)})
	case ifTrue != ifFalse:
		return p.mismatch("? :", ifTrue, ifFalse)
	default:
		return ifTrue
	}
}

// operators has those that bind least first.
var operators = [][]string{{"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">=", "in"}, {"+", "-"}, {"*", "/", "%"}}

func (p *parser) binary(level int) valueType {
	if level == len(operators) {
		return p.unary()
	}

	left := p.binary(level + 1)
	for slices.Contains(operators[level], p.peek()) {
		operator := p.next()
		right := p.binary(level + 1)

		result, takesType := resultOf(operator, left)
		if left != right || !takesType {
			return p.mismatch(operator, left, right)
		}
		left = result
	}
	return left
}

// resultOf is for two operands of one type. CEL converts none by itself.
func resultOf(operator string, operands valueType) (result valueType, takesType bool) {
	switch operator {
	case "||", "&&":
		return boolean, operands == boolean
	case "+":
		return operands, operands != boolean
	case "-", "*", "/":
		return operands, isNumber(operands)
	case "%":
		return operands, operands == integer
	default:
		return boolean, operator != "in" // which needs a list or a map
	}
}

func isNumber(t valueType) bool { return t == integer || t == double }

func (p *parser) mismatch(operator string, left, right valueType) valueType {
	problem := Problem{Text: fmt.Sprintf("applies %s to %s and %s", operator, left, right)}
	if isNumber(left) && isNumber(right) {
		problem.Hint = "convert one with double() or int(), as in double(vcpus) * 1.5"
	}
	return p.fail(problem)
}

func (p *parser) unary() valueType {
	operator := p.peek()
	if operator != "-" && operator != "!" {
		return p.member()
	}

	p.next()
	if p.peek() == operator { // CEL drops such a pair, whatever follows
		return p.stop()
	}

	operand := p.unary()
	if takesType := (operator == "-" && isNumber(operand)) || (operator == "!" && operand == boolean); !takesType {
		return p.fail(Problem{Text: fmt.Sprintf("applies %s to %s", operator, operand)})
	}
	return operand
}

var stringTests = []string{"startsWith", "endsWith", "contains", "matches"}

func (p *parser) member() valueType {
	receiver := p.operand()
	if !p.accept(".") {
		return receiver
	}

	isStringTest := receiver == text && slices.Contains(stringTests, p.next()) && p.accept("(")
	if !isStringTest || !slices.Equal(p.arguments(), []valueType{text}) || p.peek() == "." {
		return p.stop()
	}
	return boolean
}

// otherNames are those of CEL's own types, values and functions that udgen does not follow.
var otherNames = strings.Fields(`null int uint double bool string bytes list map type null_type dyn size has matches
	timestamp duration google`)

func (p *parser) operand() valueType {
	token := p.next()

	switch {
	case token == "(":
		inner := p.conditional()
		p.expect(")")
		return inner
	case token == "true" || token == "false":
		return boolean
	case len(token) > 1 && strings.ContainsAny(token[:1], `"'`):
		return text
	case token != "." && strings.IndexAny(token, ".0123456789") == 0:
		return typeOfNumber(token)
	case strings.IndexFunc(token, func(c rune) bool { return unicode.IsLetter(c) || c == '_' }) != 0:
		return p.failAt(token)
	case p.accept("("):
		return p.call(token)
	case slices.Contains(otherNames, token):
		return p.stop()
	case variables[token] == anything:
		return p.fail(unknownVariable(token))
	default:
		return variables[token]
	}
}

func typeOfNumber(token string) valueType {
	if strings.ContainsAny(token, ".eE") && !strings.HasPrefix(token, "0x") {
		return double
	}
	return integer
}

// arguments reads up to the closing parenthesis.
func (p *parser) arguments() []valueType {
	if p.accept(")") {
		return nil
	}

	types := []valueType{p.conditional()}
	for p.accept(",") {
		types = append(types, p.conditional())
	}
	p.expect(")")
	return types
}

func (p *parser) call(name string) valueType {
	switch {
	case name == "min" || name == "max":
		return p.minOrMax(name, p.arguments())
	case name == "int":
		return p.conversion(name, integer, p.arguments())
	case name == "double":
		return p.conversion(name, double, p.arguments())
	case slices.Contains(otherNames, name):
		return p.stop()
	default:
		hint := "use min, max, int or double"
		return p.fail(Problem{Text: "calls the unknown function " + finding.Short(name), Hint: hint, IsUnknownName: true})
	}
}

// minOrMax are Karpenter's own, and alone in taking an int beside a double.
func (p *parser) minOrMax(name string, arguments []valueType) valueType {
	switch {
	case len(arguments) != 2 || !isNumber(arguments[0]) || !isNumber(arguments[1]):
		return p.fail(Problem{Text: "does not give " + name + " two numbers", Hint: "for more than two, nest the calls"})
	case slices.Contains(arguments, double):
		return double
	default:
		return integer
	}
}

func (p *parser) conversion(name string, result valueType, arguments []valueType) valueType {
	if len(arguments) != 1 || arguments[0] == boolean {
		return p.fail(Problem{Text: "does not give " + name + " one number or string"})
	}
	return result
}
