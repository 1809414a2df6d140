package lang

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/udgen/udgen/internal/text"
)

// Type is that of a variable, with the defaults of its optional attributes.
type Type struct {
	cty.Type
	defaults *typeexpr.Defaults
	// steps is what the defaults may add to one object.
	steps int
}

// AnyType takes each value as it is.
var AnyType = Type{Type: cty.DynamicPseudoType}

// TypeOf is [AnyType] for a type that Terraform would refuse.
func (e *Evaluator) TypeOf(expression hclsyntax.Expression) Type {
	if inJSON := Literal(expression); inJSON != "" {
		traced := text.Assemble(e.pieceAt(expression.Range(), inJSON))
		traced.Name = e.addUnnamed(traced)

		var ok bool
		if expression, ok = ParseExpression(traced); !ok {
			return AnyType
		}
	}

	e.hookDefaults(expression)
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expression)
	if diagnostics.HasErrors() {
		return AnyType
	}

	s := sizeUpTo(cty.NullVal(wanted), MostSteps)
	return Type{Type: wanted, defaults: defaults, steps: s.stepsToWalk()}
}

// hookDefaults gives the default of each optional() its origins and the limits, although HCL evaluates it.
func (e *Evaluator) hookDefaults(n node) {
	children := childrenOf(n)
	if call, isCall := n.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "optional" && len(call.Args) == 2 {
		children = children[:1]
		if _, isDone := call.Args[1].(*hooked); !isDone {
			call.Args[1] = e.hookDefault(call.Args[1])
		}
	}

	for _, child := range children {
		e.hookDefaults(*child)
	}
}

func (e *Evaluator) hookDefault(n node) node {
	return &hooked{node: n, value: func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value := e.Evaluate(n, nil, nil)
		if s := e.measure(value, n.Range()); !e.Spend(s.stepsToWalk()+s.stepsToUnify(), n.Range()) {
			return cty.DynamicVal, nil
		}
		return value, nil
	}}
}

// Conform gives a value its type's defaults, and converts it. One that does not fit is left as it is:
// a string with a hole fits no number, and Terraform itself reports any real mismatch.
func (e *Evaluator) Conform(v cty.Value, wanted Type, at hcl.Range) cty.Value {
	if wanted.Type == cty.DynamicPseudoType {
		return v
	}
	if !e.SpendOn(v, at) || !e.Spend(wanted.steps*mostElements([]cty.Value{v}), at) {
		return cty.DynamicVal
	}

	return unlessItPanics(func() cty.Value {
		if wanted.defaults != nil && !v.IsNull() {
			v = wanted.defaults.Apply(v)
		}
		if converted, ok := e.convert(v, wanted.Type, at); ok {
			return converted
		}
		return v
	})
}

// unlessItPanics gives an unknown value where cty's conversions panic, as they do for some maps that meet optional attributes.
func unlessItPanics(conversion func() cty.Value) (converted cty.Value) {
	defer func() {
		if recover() != nil {
			converted = cty.DynamicVal
		}
	}()
	return conversion()
}

// convert takes a collection's elements one by one if their type is stated, which spares cty's search for a common one.
func (e *Evaluator) convert(v cty.Value, wanted cty.Type, at hcl.Range) (converted cty.Value, ok bool) {
	if wanted.IsCollectionType() && !wanted.HasDynamicTypes() {
		v = uniform(mapElements(v, func(element cty.Value) cty.Value {
			if converted, ok := e.convert(element, wanted.ElementType(), at); ok {
				return converted
			}
			return element
		}))

		if v.Type().Equals(wanted.WithoutOptionalAttributesDeep()) {
			return v, e.Refusal == nil
		}
	}

	if s := e.measure(v, at); !e.Spend(s.stepsToWalk()+s.stepsToUnify(), at) {
		return v, false
	}
	converted, err := convert.Convert(v, wanted)
	return converted, err == nil
}

// uniform makes a list of a tuple, and a map of an object, if all the elements have one type.
func uniform(v cty.Value) cty.Value {
	if !IsCollection(v) || isEmpty(v) || v.Type().IsCollectionType() {
		return v
	}

	v = bare(v)
	if HasKeys(v) {
		if entries := v.AsValueMap(); haveOneType(slices.Collect(maps.Values(entries))) {
			return cty.MapVal(entries)
		}
	} else if items := v.AsValueSlice(); haveOneType(items) {
		return cty.ListVal(items)
	}
	return v
}

func haveOneType(values []cty.Value) bool {
	return !slices.ContainsFunc(values, func(v cty.Value) bool { return !v.Type().Equals(values[0].Type()) })
}
