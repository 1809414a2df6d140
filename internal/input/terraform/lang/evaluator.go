// Package lang evaluates Terraform's expressions with HCL, and adds what HCL does not keep: where each string was written,
// and the known parts of a string that has an unknown one.
package lang

import (
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// Scope gives the names of one module their values.
type Scope interface {
	// Resolve takes a reference such as var.name or module.a.b, and returns the steps of it that it has not followed.
	// found is false if Terraform would refuse the reference.
	Resolve(reference hcl.Traversal) (value cty.Value, rest hcl.Traversal, found bool)
}

// Bindings are the names that hold in one block only, such as each and count.
type Bindings map[string]cty.Value

// Evaluator evaluates expressions, one at a time.
type Evaluator struct {
	// Files serves file() and the other functions for files. If it is nil, they give unknown values.
	Files Files
	// BrokenTemplates are those that could not be parsed, since the last restart.
	BrokenTemplates []*SyntaxError

	functions map[string]function.Function
	texts     map[string]*text.Traced // by the file's name
	hooked    map[hclsyntax.Expression]hclsyntax.Expression
	templates map[*text.Traced]hclsyntax.Expression
	origins   map[identity]*origin
	places    map[hcl.Range]finding.Place

	scope Scope
	// caller is the call of the function that is running.
	caller hcl.Range
	budget
}

// NewEvaluator returns an evaluator that can do the work of one configuration. See [Evaluator.Restart].
func NewEvaluator() *Evaluator {
	e := &Evaluator{
		texts:     map[string]*text.Traced{},
		hooked:    map[hclsyntax.Expression]hclsyntax.Expression{},
		templates: map[*text.Traced]hclsyntax.Expression{},
	}
	e.functions = e.allFunctions()
	e.Restart()
	return e
}

// Restart forgets the values of a configuration, and renews the limits for the next.
func (e *Evaluator) Restart() {
	e.origins = map[identity]*origin{}
	e.places = map[hcl.Range]finding.Place{}
	e.BrokenTemplates = nil
	maps.DeleteFunc(e.templates, func(_ *text.Traced, parsed node) bool { return parsed == nil })
	e.budget = budget{left: MostSteps}
}

// Add makes a file known, so that its expressions can be evaluated.
func (e *Evaluator) Add(file *text.Traced) { e.texts[file.Name] = file }

// addUnnamed makes a text known that need not be a file, and returns the name for its ranges.
func (e *Evaluator) addUnnamed(traced *text.Traced) (name string) {
	name = "text " + strconv.Itoa(len(e.texts))
	e.texts[name] = traced
	return name
}

// Evaluate never fails: what Terraform would refuse, or udgen cannot follow, is unknown.
func (e *Evaluator) Evaluate(expression hclsyntax.Expression, scope Scope, bindings Bindings) cty.Value {
	if e.hooked[expression] == nil {
		e.hooked[expression] = e.hook(expression)
	}

	outer := e.scope
	e.scope = scope
	e.depth++
	defer func() {
		e.scope = outer
		e.depth--
	}()

	if e.depth > MostDepth {
		e.Refuse(e.PlaceOf(expression.Range()), finding.Limit, "this value depends on a chain of over 500 others")
	}
	if e.Refusal != nil {
		return cty.DynamicVal
	}

	value, _ := e.hooked[expression].Value(&hcl.EvalContext{Variables: bindings, Functions: e.functions})
	return value
}

// PlaceOf is the start of a range in a file that was added.
func (e *Evaluator) PlaceOf(r hcl.Range) finding.Place {
	if _, isCached := e.places[r]; !isCached {
		e.places[r] = placeIn(e.texts[r.Filename], r.Start)
	}
	return e.places[r]
}

// placeIn goes by the offset. HCL counts columns in characters, and takes each \n in a JSON string for another line.
func placeIn(file *text.Traced, at hcl.Pos) finding.Place {
	line, column := file.Position(at.Byte)
	return finding.Place{Source: &finding.Source{Name: file.Name, Traced: file}, Line: line, Column: column}
}

// Written is the text of a range.
func (e *Evaluator) Written(r hcl.Range) string {
	content := e.texts[r.Filename].String()
	return content[min(r.Start.Byte, len(content)):min(max(r.Start.Byte, r.End.Byte), len(content))]
}

// failure is an error that only try() and can() look at.
var failure = hcl.Diagnostics{{Severity: hcl.DiagError}}

// Literal is the text of an expression that is only a string, a number or a boolean, and "" for any other.
func Literal(expression hclsyntax.Expression) string {
	if template, isTemplate := expression.(*hclsyntax.TemplateExpr); isTemplate && len(template.Parts) == 1 {
		expression = template.Parts[0]
	}

	written, isLiteral := expression.(*hclsyntax.LiteralValueExpr)
	if !isLiteral {
		return ""
	}

	s, _ := Text(written.Val)
	return s
}
