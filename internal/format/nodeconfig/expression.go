package nodeconfig

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

var (
	expressionVariables = []string{"default_enis", "ips_per_eni", "max_pods"}
	// conversions are the functions of CEL that take a number. It has no min and no max.
	conversions = []string{"int", "uint", "double", "dyn", "string", "type"}

	// beforeOperand may come where an operand is due, and betweenOperands after one.
	beforeOperand   = []string{"(", "-", "!"}
	betweenOperands = strings.Fields("+ - * / % < <= > >= == != && || ? :")
	// beyondArithmetic start the parts of CEL that udgen does not read: methods, lists, maps and strings.
	beyondArithmetic = []string{".", "[", "{", `"`, "'"}

	expressionToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d*\.\d+|\w+|[<>=!]=|&&|\|\||\S`) })
)

// expressionProblem finds the common reasons why nodeadm cannot use a maxPodsExpression.
// It passes over an expression with more of CEL than arithmetic and conditions.
func expressionProblem(expression string) string {
	tokens := expressionToken().FindAllString(expression, -1)
	hasComment := strings.Contains(expression, "//")
	if hasComment || lo.Some(tokens, beyondArithmetic) {
		return ""
	}

	reader := expressionReader{takesFractions: slices.Contains(tokens, "double"), wantsOperand: true}
	for i, token := range tokens {
		if problem := reader.read(token, lo.NthOrEmpty(tokens, i+1)); problem != "" {
			return problem
		}
	}

	isBalanced := lo.Count(tokens, "(") == lo.Count(tokens, ")") && lo.Count(tokens, "?") == lo.Count(tokens, ":")
	if reader.wantsOperand || !isBalanced {
		return "is incomplete"
	}
	return ""
}

// expressionReader checks that operands and operators take turns.
type expressionReader struct {
	// takesFractions is true if the expression converts some integer, as CEL never does that by itself.
	takesFractions bool
	wantsOperand   bool
}

// read returns what is wrong with one token, or "".
func (e *expressionReader) read(token, next string) string {
	isNumber := strings.ContainsAny(token[:1], ".0123456789")
	isFraction := isNumber && strings.Contains(token, ".")
	isWord := text.IsMadeOf(token, "_")
	isName := isWord && !isNumber

	switch {
	case isFraction && !e.takesFractions:
		return "mixes integers with the fraction " + token
	case isWord && next == "(":
		return functionProblem(token)
	case isName && !isKnownName(token):
		return "has the unknown name " + finding.Short(token)
	case !e.advance(token, isNumber || isWord):
		return fmt.Sprintf("does not parse at %q", finding.Short(token))
	}
	return ""
}

// advance reports whether the token may come here.
func (e *expressionReader) advance(token string, isOperand bool) bool {
	if e.wantsOperand {
		e.wantsOperand = !isOperand
		return isOperand || slices.Contains(beforeOperand, token)
	}

	e.wantsOperand = slices.Contains(betweenOperands, token)
	return e.wantsOperand || token == ")"
}

func functionProblem(name string) string {
	if slices.Contains(conversions, name) {
		return ""
	}
	return "calls the unknown function " + finding.Short(name)
}

func isKnownName(name string) bool {
	return slices.Contains(expressionVariables, name) || name == "true" || name == "false"
}
