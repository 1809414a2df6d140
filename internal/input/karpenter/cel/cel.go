// Package cel finds what keeps Karpenter from compiling an expression in spec.kubelet.
//
// It reads the part of CEL that such expressions use: arithmetic, conditions and calls. It finds no fault in one that goes beyond that.
package cel

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
)

// Problem is why an expression does not compile.
type Problem struct {
	// Text follows the expression in a sentence. Hint may be empty.
	Text, Hint string
	// IsUnknownName says that a later version may have the variable or the function.
	IsUnknownName bool
}

// valueType is named as a message words it.
type valueType string

const (
	integer  valueType = "an int"
	double   valueType = "a double"
	text     valueType = "a string"
	boolean  valueType = "a bool"
	anything valueType = ""
)

var variables = map[string]valueType{
	"vcpus": integer, "memory_mib": integer, "default_enis": integer, "ips_per_eni": integer, "max_pods": integer, "instance_type": text,
}

// longest bounds the depth of the parser's recursion.
const longest = 2000

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	const number, quoted = `0x[0-9a-fA-F]+|(?:\d*\.)?\d+(?:[eE][+-]?\d+)?`, `"[^"\n]*"|'[^'\n]*'`
	return regexp.MustCompile(number + `|` + quoted + `|\w+|[<>=!]=|&&|\|\||\S`)
})

// beyondSubset matches lists, maps, comments, escapes, unsigned numbers, other kinds of strings, and names with a leading dot.
var beyondSubset = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\[{\\` + "`" + `]|//|\b(\d+|0x\w+)[uU]\b|\b[rRbB]{1,2}["']|"""|'''|(^|[^\w\s)"'])\s*\.\s*[a-zA-Z_]`)
})

// Check is nil for an expression that compiles to a number, and for one of which udgen cannot tell.
func Check(expression string) *Problem {
	if len(expression) > longest || beyondSubset().MatchString(expression) {
		return nil
	}

	p := &parser{tokens: tokenPattern().FindAllString(expression, -1)}
	result := p.conditional()
	p.expect("")

	if result == text || result == boolean {
		p.fail(Problem{Text: fmt.Sprintf("gives %s, not a number", result)})
	}
	return p.problem
}

func unknownVariable(name string) Problem {
	known := slices.Sorted(maps.Keys(variables))
	return Problem{
		Text:          "has the unknown name " + finding.Short(name),
		Hint:          finding.Suggest(name, known, "write a number, or use the variables "+strings.Join(known, ", ")).String(),
		IsUnknownName: true,
	}
}
