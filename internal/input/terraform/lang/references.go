package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func (e *Evaluator) reference(n *hclsyntax.ScopeTraversalExpr) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		if !e.Spend(len(n.Traversal), n.SrcRange) {
			return cty.DynamicVal, nil
		}

		if bound, isBound := boundIn(ctx, n.Traversal.RootName()); isBound {
			return e.traverse(bound, n.Traversal[1:])
		}
		if e.scope == nil {
			return Unknown(n.Traversal.RootName()+" (the template is not given it)", ""), failure
		}
		if value, rest, found := e.scope.Resolve(n.Traversal); found {
			return e.traverse(value, rest)
		}
		return Unknown(e.Written(n.Range()), ""), failure
	}
}

func boundIn(ctx *hcl.EvalContext, name string) (value cty.Value, isBound bool) {
	for ; ctx != nil; ctx = ctx.Parent() {
		if value, isBound = ctx.Variables[name]; isBound {
			return value, true
		}
	}
	return cty.NilVal, false
}

func (e *Evaluator) traverse(value cty.Value, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	for i, step := range steps {
		if !value.IsKnown() {
			return partAt(value, steps[i:]), nil
		}

		if entry, found := e.entryOrUnknown(value, keyOfStep(step), step.SourceRange()); found {
			value = entry
			continue
		}

		var diagnostics hcl.Diagnostics
		if HasKeys(value) || !e.Spend(stepsPerValue, step.SourceRange()) {
			return cty.DynamicVal, failure
		}
		if value, diagnostics = step.TraversalStep(bare(value)); diagnostics.HasErrors() {
			return cty.DynamicVal, failure
		}
	}
	return value, nil
}

func keyOfStep(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return keyText(step.Key)
	default:
		return ""
	}
}

func (e *Evaluator) relative(n *hclsyntax.RelativeTraversalExpr) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		source, ofSource := n.Source.Value(ctx)
		e.Spend(len(n.Traversal), n.SrcRange)

		value, ofSteps := e.traverse(source, n.Traversal)
		return value, ofSource.Extend(ofSteps)
	}
}

// index finds a key with a hole only if the collection has the same hole. Failing that, it may be any key.
func (e *Evaluator) index(n *hclsyntax.IndexExpr, derive deriveFunc) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		collection, ofCollection := n.Collection.Value(ctx)
		key, ofKey := n.Key.Value(ctx)
		diagnostics := ofCollection.Extend(ofKey)

		if !collection.IsKnown() {
			return derive(ctx), diagnostics
		}
		if !e.spendOn(key, n.Range(), true) {
			return cty.DynamicVal, nil
		}

		if !key.IsKnown() || e.holesIn(key) != "" {
			if element, found := Entry(collection, keyText(key)); found {
				return element, diagnostics
			}
			return derive(ctx), diagnostics
		}
		if name, isName := Text(key); isName {
			if element, found := e.entryOrUnknown(collection, name, n.Range()); found {
				return element, diagnostics
			}
		}

		element, ofIndex := hcl.Index(collection, key, nil)
		return element, diagnostics.Extend(ofIndex)
	}
}

func keyText(key cty.Value) string {
	if !key.IsKnown() {
		return HoleFor(key, "key")
	}

	s, _ := Text(key)
	return s
}
