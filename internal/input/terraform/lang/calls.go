package lang

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/text"
)

// What a function makes of a string with a hole. For any that is not listed, such a string is unknown.
var (
	// picking functions return one of the values that they are given.
	picking = []string{"lookup", "element", "one", "coalesce", "coalescelist", "sensitive", "nonsensitive", "tostring", "length"}
	// arranging functions move values about, and do not look into strings.
	arranging = []string{
		"merge", "concat", "flatten", "values", "keys", "zipmap", "slice", "reverse", "chunklist", "compact", "distinct",
		"tolist", "tomap", "toset",
	}
	// editing functions change a string, and may leave its holes as they are.
	editing = []string{"trimspace", "chomp", "indent", "replace", "lower", "trim", "trimprefix", "trimsuffix"}
	// writing functions put values into a text or take them out, and deal with holes themselves.
	writing = []string{
		"join", "format", "yamlencode", "jsonencode", "yamldecode", "jsondecode", "base64encode", "base64decode", "base64gzip",
		"templatefile", "templatestring", "split", decodeManifest, decodeManifests,
	}
)

func (e *Evaluator) call(n *hclsyntax.FunctionCallExpr, derive deriveFunc) valueFunc {
	name := strings.TrimPrefix(n.Name, "core::")
	switch _, isKnown := e.functions[name]; {
	case name == "try":
		return try(n.Args)
	case name == "can" && len(n.Args) == 1:
		return e.can(n.Args[0])
	case !isKnown: // with no error, or try() would pass over it
		return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return derive(ctx), nil }
	}

	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		args, diagnostics := argumentsOf(n, ctx)
		if picked, isPicked := e.pick(name, args, n.Range()); isPicked {
			return picked, diagnostics
		}
		if !e.prepareArguments(name, args, n.Range()) {
			return cty.DynamicVal, nil
		}

		result, ofCall := e.invoke(name, args, n, ctx)
		diagnostics = diagnostics.Extend(ofCall)

		isPicked := slices.Contains(picking, name)
		e.SpendOn(result, n.Range())

		switch {
		case result.IsKnown() || (isPicked && !slices.ContainsFunc(args, isUnknown)):
			return result, diagnostics
		case name == "merge":
			return e.withKnownPart(derive(ctx), n.Range(), args...), diagnostics
		default:
			return derive(ctx), diagnostics
		}
	}
}

// pick answers the usual questions about a collection without cty, which would walk all of it for each call.
func (e *Evaluator) pick(name string, args []cty.Value, at hcl.Range) (picked cty.Value, isPicked bool) {
	if len(args) == 0 || !IsCollection(args[0]) {
		return cty.NilVal, false
	}
	collection := bare(args[0])

	switch {
	case name == "length" && len(args) == 1 && !collection.Type().IsSetType():
		return cty.NumberIntVal(int64(collection.LengthInt())), true
	case name == "lookup" && (len(args) == 2 || len(args) == 3):
		return e.pickEntry(args, at)
	case name == "element" && len(args) == 2 && (collection.Type().IsListType() || collection.Type().IsTupleType()):
		if index, isKnown := smallInteger(args[1]); isKnown && index >= 0 && !isEmpty(collection) {
			return collection.Index(cty.NumberIntVal(index % int64(collection.LengthInt()))), true
		}
	}
	return cty.NilVal, false
}

// pickEntry is lookup(), which must not give its default if a key with a hole may be the one.
func (e *Evaluator) pickEntry(args []cty.Value, at hcl.Range) (picked cty.Value, isPicked bool) {
	key, isKnown := Text(args[1])
	if !isKnown || text.HasHole(key) || !e.spendOn(args[1], at, true) {
		return cty.NilVal, false
	}
	if entry, found := e.entryOrUnknown(args[0], key, at); found && !entry.IsKnown() {
		return entry, true
	}

	outer := e.caller
	e.caller = at
	picked, err := e.lookUp(args)
	e.caller = outer
	return picked, err == nil
}

func isUnknown(v cty.Value) bool { return !v.IsKnown() }

// try differs from HCL's in that it keeps a value of which only a part is unknown.
func try(choices []node) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		for _, choice := range choices {
			if value, diagnostics := choice.Value(ctx); !diagnostics.HasErrors() {
				return value, nil
			}
		}
		return cty.DynamicVal, failure
	}
}

// can is unknown if any part of the value is, as that part may be what fails.
func (e *Evaluator) can(tried node) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value, diagnostics := tried.Value(ctx)
		switch {
		case diagnostics.HasErrors():
			return cty.False, nil
		case !e.spendOn(value, tried.Range(), true) || !value.IsWhollyKnown() || e.hasHoles(value):
			return cty.DynamicVal, nil
		default:
			return cty.True, nil
		}
	}
}

func argumentsOf(n *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) (args []cty.Value, diagnostics hcl.Diagnostics) {
	for i, arg := range n.Args {
		value, ofArg := arg.Value(ctx)
		diagnostics = diagnostics.Extend(ofArg)

		if isExpanded := n.ExpandFinal && i == len(n.Args)-1; isExpanded && IsCollection(value) {
			args = append(args, bare(value).AsValueSlice()...)
		} else {
			args = append(args, value)
		}
	}
	return args, diagnostics
}

// prepareArguments changes them in place, and reports whether the call stays within the limits.
func (e *Evaluator) prepareArguments(name string, args []cty.Value, at hcl.Range) bool {
	readsText := !slices.Contains(picking, name) && !slices.Contains(arranging, name)
	for i, arg := range args {
		if !e.spendOn(arg, at, readsText) {
			return false
		}

		if readsText && !takesHoles(name, i) && e.hasHoles(arg) {
			args[i] = cty.DynamicVal
		}
	}

	if isConversion := name == "toset" || name == "tolist" || name == "tomap" || name == "sort"; isConversion && len(args) == 1 {
		args[0] = uniform(args[0])
	}
	return e.Spend(stepsPerCall+stepsOfCall(name, args), at)
}

// takesHoles is false for what an editing function looks for, as a hole there may match anything.
func takesHoles(name string, argument int) bool {
	if slices.Contains(editing, name) {
		return argument == subjectOf(name) || (name == "replace" && argument == 2)
	}
	return slices.Contains(writing, name)
}

// subjectOf is the argument that an editing function changes.
func subjectOf(name string) int {
	if name == "indent" {
		return 1
	}
	return 0
}

// invoke leaves it to HCL to convert the arguments to the function's types.
func (e *Evaluator) invoke(name string, args []cty.Value, n node, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	call := hclsyntax.FunctionCallExpr{Name: name}
	for _, arg := range args {
		call.Args = append(call.Args, literal(arg, n))
	}

	outer := e.caller
	e.caller = n.Range()
	result, diagnostics := call.Value(ctx)
	e.caller = outer

	if slices.Contains(editing, name) && !diagnostics.HasErrors() {
		result = e.edited(result, args[subjectOf(name)], n.Range())
	}
	return result, diagnostics
}

// edited gives the result of an editing function the origins of its string. It is unknown if the edit has touched a hole.
func (e *Evaluator) edited(result, subject cty.Value, at hcl.Range) cty.Value {
	before, _ := stringOf(subject)
	after, isString := stringOf(result)
	keepsHoles := lo.Every(text.HoleNames(after), text.HoleNames(before))

	switch traced := e.Traced(subject); {
	case !isString:
		return result
	case !keepsHoles:
		return cty.DynamicVal
	case after == before:
		return subject
	case traced == nil:
		return result
	case !e.Spend(stepsPerString+stepsToRetrace(result)+len(after)/bytesPerStep, at):
		return cty.DynamicVal
	default:
		return e.String(traced.Retrace(after, 0, len(before)))
	}
}
