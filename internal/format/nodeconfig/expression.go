package nodeconfig

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

var (
	expressionVariables = []string{"default_enis", "ips_per_eni", "max_pods"}
	// conversions are the functions of CEL that take a number. It has no min and no max.
	conversions = []string{"int", "uint", "double", "dyn", "string", "type"}

	expressionToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d*\.\d+|\w+|[<>=!]=|&&|\|\||\S`) })
)

// expressionProblem finds the common reasons why nodeadm cannot use a maxPodsExpression.
// It passes over an expression with more of CEL than arithmetic and conditions.
func expressionProblem(expression string) string {
	tokens := expressionToken().FindAllString(expression, -1)
	if lo.Some(tokens, []string{".", "[", "{", `"`, "'"}) || strings.Contains(expression, "//") {
		return ""
	}
	wantsOperand := true
	for i, token := range tokens {
		isNumber, isWord := strings.ContainsAny(token[:1], ".0123456789"), text.IsMadeOf(token, "_")
		switch {
		case isNumber && strings.Contains(token, ".") && !slices.Contains(tokens, "double"):
			return "mixes integers with the fraction " + token
		case isWord && lo.NthOrEmpty(tokens, i+1) == "(":
			if !slices.Contains(conversions, token) {
				return "calls the unknown function " + diag.Short(token)
			}
		case isWord && !isNumber && !slices.Contains(expressionVariables, token) && token != "true" && token != "false":
			return "has the unknown name " + diag.Short(token)
		case wantsOperand && (isNumber || isWord):
			wantsOperand = false
		case wantsOperand && slices.Contains([]string{"(", "-", "!"}, token), !wantsOperand && token == ")":
		case !wantsOperand && slices.Contains(strings.Fields("+ - * / % < <= > >= == != && || ? :"), token):
			wantsOperand = true
		default:
			return fmt.Sprintf("does not parse at %q", diag.Short(token))
		}
	}
	if wantsOperand || lo.Count(tokens, "(") != lo.Count(tokens, ")") || lo.Count(tokens, "?") != lo.Count(tokens, ":") {
		return "is incomplete"
	}
	return ""
}
