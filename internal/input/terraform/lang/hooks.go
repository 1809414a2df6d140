package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

type (
	node      = hclsyntax.Expression
	valueFunc = func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics)
)

// hooked is a node of HCL's tree, with something done around its evaluation.
type hooked struct {
	node
	value valueFunc
}

func (h *hooked) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return h.value(ctx) }

// hooker puts the hooks into one tree, in place.
type hooker struct {
	*Evaluator
	// references are those of the nodes that it has passed.
	references []node
}

func (e *Evaluator) hook(root node) node { return (&hooker{Evaluator: e}).hook(root) }

func (h *hooker) hook(n node) node {
	first := len(h.references)
	for _, child := range childrenOf(n) {
		if *child != nil {
			*child = h.hook(*child)
		}
	}
	inside := h.references[first:]
	derive := func(ctx *hcl.EvalContext) cty.Value { return h.derive(n, inside, ctx) }

	switch n := n.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		h.references = append(h.references, &hooked{node: n, value: h.reference(n)})
		return h.references[len(h.references)-1]
	case *hclsyntax.RelativeTraversalExpr:
		return h.guard(n, h.relative(n), derive)
	case *hclsyntax.TemplateExpr:
		return h.guard(n, h.template(n), derive)
	case *hclsyntax.TemplateJoinExpr:
		return h.guard(n, h.templateLoop(n), derive)
	case *hclsyntax.ConditionalExpr:
		return h.guard(n, h.conditional(n, derive), derive)
	case *hclsyntax.IndexExpr:
		return h.guard(n, h.index(n, derive), derive)
	case *hclsyntax.FunctionCallExpr:
		if spellsOutSecret := n.Name == "sensitive" && len(inside) == 0; spellsOutSecret {
			h.texts[n.NameRange.Filename].HoldsSecrets = true
		}
		return h.guard(n, h.call(n, derive), derive)
	case *hclsyntax.ObjectConsExpr:
		return h.guard(n, h.object(n), derive)
	case *hclsyntax.BinaryOpExpr:
		n.LHS, n.RHS = h.operand(n.LHS, n.Op), h.operand(n.RHS, n.Op)
		return h.guard(n, h.built(n, stepsPerCall, derive), derive)
	case *hclsyntax.UnaryOpExpr:
		n.Val = h.operand(n.Val, n.Op)
		return h.guard(n, h.built(n, stepsPerCall, derive), derive)
	case *hclsyntax.ForExpr:
		n.CollExpr = h.counted(n.CollExpr)
		if n.KeyExpr != nil {
			n.KeyExpr = h.key(n.KeyExpr)
		}
		if n.CondExpr != nil {
			n.CondExpr = h.operand(n.CondExpr, hclsyntax.OpLogicalNot)
		}
		return h.guard(n, h.built(n, stepsPerObject, derive), derive)
	case *hclsyntax.SplatExpr:
		n.Source = h.splatted(n.Source)
		return h.guard(n, h.built(n, stepsPerCall, derive), derive)
	case *hclsyntax.TupleConsExpr:
		return h.guard(n, h.built(n, stepsPerValue*(1+len(n.Exprs)), derive), derive)
	case *hclsyntax.LiteralValueExpr:
		if isHugeNumber(n.Val) {
			n.Val = cty.DynamicVal
		}
	}
	return n
}

func childrenOf(n node) []*node {
	switch n := n.(type) {
	case *hclsyntax.ParenthesesExpr:
		return []*node{&n.Expression}
	case *hclsyntax.RelativeTraversalExpr:
		return []*node{&n.Source}
	case *hclsyntax.FunctionCallExpr:
		return pointersTo(n.Args)
	case *hclsyntax.ConditionalExpr:
		return []*node{&n.Condition, &n.TrueResult, &n.FalseResult}
	case *hclsyntax.IndexExpr:
		return []*node{&n.Collection, &n.Key}
	case *hclsyntax.TupleConsExpr:
		return pointersTo(n.Exprs)
	case *hclsyntax.ObjectConsExpr:
		var children []*node
		for i := range n.Items {
			children = append(children, &n.Items[i].KeyExpr, &n.Items[i].ValueExpr)
		}
		return children
	case *hclsyntax.ObjectConsKeyExpr:
		if bareKey(n) != "" {
			return nil
		}
		return []*node{&n.Wrapped}
	case *hclsyntax.ForExpr:
		return []*node{&n.CollExpr, &n.KeyExpr, &n.ValExpr, &n.CondExpr}
	case *hclsyntax.SplatExpr:
		return []*node{&n.Source, &n.Each}
	case *hclsyntax.BinaryOpExpr:
		return []*node{&n.LHS, &n.RHS}
	case *hclsyntax.UnaryOpExpr:
		return []*node{&n.Val}
	case *hclsyntax.TemplateExpr:
		return pointersTo(n.Parts)
	case *hclsyntax.TemplateJoinExpr:
		return []*node{&n.Tuple}
	case *hclsyntax.TemplateWrapExpr:
		return []*node{&n.Wrapped}
	default:
		return nil
	}
}

func pointersTo(nodes []node) []*node {
	pointers := make([]*node, len(nodes))
	for i := range nodes {
		pointers[i] = &nodes[i]
	}
	return pointers
}

type deriveFunc = func(*hcl.EvalContext) cty.Value

// guard ends the work after a refusal. It also sees that an unknown result has a cause, and that a known one has none.
func (e *Evaluator) guard(n node, value valueFunc, derive deriveFunc) node {
	at := n.Range()
	return &hooked{node: n, value: func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		if e.nodes >= mostNodes {
			e.Refuse(e.PlaceOf(at), finding.Limit, "this value depends on expressions that are nested over 10,000 deep in all")
		}
		if !e.Spend(1, at) {
			return cty.DynamicVal, nil
		}

		e.nodes++
		result, diagnostics := value(ctx)
		e.nodes--
		if diagnostics.HasErrors() {
			diagnostics = failure // a loop would pile them up
		}

		switch {
		case e.Refusal != nil:
			return cty.DynamicVal, nil
		case result.IsKnown():
			return bare(result), diagnostics
		case !result.IsMarked():
			return derive(ctx), diagnostics
		default:
			return result, diagnostics
		}
	}}
}

// built is for a node that HCL evaluates, and that makes a new value.
func (e *Evaluator) built(n node, steps int, derive deriveFunc) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		result, diagnostics := n.Value(ctx)
		if e.Spend(steps, n.Range()) && !result.IsKnown() {
			return derive(ctx), diagnostics
		}
		return result, diagnostics
	}
}

// after passes the value of a node through a change.
func after(n node, change func(cty.Value) cty.Value) node {
	return &hooked{node: n, value: func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		result, diagnostics := n.Value(ctx)
		return change(result), diagnostics
	}}
}

// operand is needed whole: with a hole anywhere inside, it is unknown.
func (e *Evaluator) operand(n node, operation *hclsyntax.Operation) node {
	takesNumbers := operation.Impl.Params()[0].Type == cty.Number
	return after(n, func(v cty.Value) cty.Value {
		if IsCollection(v) { // which cty walks several times to compare it
			const walks = 4
			s := e.measure(v, n.Range())
			e.Spend(walks*s.stepsToWalk(), n.Range())
		}
		if !e.spendOn(v, n.Range(), true) || e.hasHoles(v) {
			return cty.DynamicVal
		}

		if s, isString := stringOf(v); isString && takesNumbers && isHugeNumberText(s) {
			return cty.DynamicVal
		}
		return v
	})
}

// counted is for the collection of a loop, which takes its time even if it keeps nothing.
func (e *Evaluator) counted(n node) node {
	return after(n, func(v cty.Value) cty.Value {
		steps := stepsPerTurn
		if v.Type().IsSetType() {
			steps += stepsPerMember
		}

		if !e.Spend(steps*mostElements([]cty.Value{v}), n.Range()) {
			return cty.DynamicVal
		}
		return v
	})
}

// splatted is for the collection before [*]. For a list, cty compares the types of all the results.
func (e *Evaluator) splatted(n node) node {
	return after(e.counted(n), func(v cty.Value) cty.Value {
		if v.Type().IsCollectionType() && !e.SpendOn(v, n.Range()) {
			return cty.DynamicVal
		}
		return v
	})
}

// key is for that of a loop. An unknown one becomes a hole, where HCL would give up all of the object.
func (e *Evaluator) key(n node) node {
	return after(n, func(v cty.Value) cty.Value {
		if !e.spendOn(v, n.Range(), true) || !e.Spend(stepsPerKey, n.Range()) {
			return cty.DynamicVal
		}

		if !v.IsKnown() {
			return e.String(text.Assemble(e.pieceAt(n.Range(), keyText(v))))
		}
		if _, isSmall := smallInteger(v); isSmall {
			return cty.StringVal(keyText(v))
		}
		return v
	})
}

func literal(v cty.Value, n node) node {
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: n.Range()}
}

// conditional has HCL convert the result to the type of both branches, but keeps it if an unknown type makes that fail.
func (e *Evaluator) conditional(n *hclsyntax.ConditionalExpr, derive deriveFunc) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		condition, diagnostics := n.Condition.Value(ctx)
		chosen, other := n.TrueResult, n.FalseResult
		switch verdict, _ := Text(condition); verdict {
		case "true":
		case "false":
			chosen, other = other, chosen
		default:
			return e.eitherOf(chosen, other, ctx, derive(ctx)), diagnostics
		}

		result, diagnostics := chosen.Value(ctx)
		if !hasValue(result) || result.Type() == cty.String {
			return result, diagnostics
		}

		otherResult, _ := other.Value(ctx)
		if !e.isWorthUnifying(result, otherResult, n.Range()) {
			return result, diagnostics
		}

		both := hclsyntax.ConditionalExpr{
			Condition:   literal(cty.True, n),
			TrueResult:  literal(result, chosen),
			FalseResult: literal(bare(otherResult), other),
		}
		converted := unlessItPanics(func() cty.Value {
			value, _ := both.Value(ctx) // which is unknown after an error
			return value
		})

		if converted.IsKnown() {
			result = converted
		}
		return result, diagnostics
	}
}

// isWorthUnifying is false for large values, whose common type takes quadratic time to find and hardly matters.
func (e *Evaluator) isWorthUnifying(a, b cty.Value, at hcl.Range) bool {
	const mostSteps = 1000

	s := sizeUpTo(cty.TupleVal([]cty.Value{a, b}), mostSteps)
	if s.stepsToWalk() > mostSteps {
		e.Spend(s.stepsToWalk(), at)
		return false
	}
	return e.Spend(2*s.stepsToWalk()+s.stepsToUnify(), at)
}

// eitherOf is for an unknown condition. One that only switches a map on is taken to do so.
func (e *Evaluator) eitherOf(a, b node, ctx *hcl.EvalContext, unknown cty.Value) cty.Value {
	first, _ := a.Value(ctx)
	second, _ := b.Value(ctx)
	if isEmpty(first) || isEmpty(second) {
		return e.withKnownPart(unknown, a.Range(), first, second)
	}
	return unknown
}

// object remembers where each key is. An unknown key becomes a hole, where HCL would give up all of the object.
func (e *Evaluator) object(n *hclsyntax.ObjectConsExpr) valueFunc {
	for i, item := range n.Items {
		if word := bareKey(item.KeyExpr); word != "" {
			n.Items[i].KeyExpr = &hooked{node: item.KeyExpr, value: e.constant(text.Assemble(e.pieceAt(item.KeyExpr.Range(), word)))}
		}
	}

	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		var diagnostics hcl.Diagnostics
		entries := make(map[string]cty.Value, len(n.Items))
		for _, item := range n.Items {
			key, ofKey := item.KeyExpr.Value(ctx)
			value, ofValue := item.ValueExpr.Value(ctx)
			diagnostics = diagnostics.Extend(ofKey).Extend(ofValue)

			name := keyText(key)
			if !e.Spend(stepsPerKey+stepsToPrint(key)+len(name)/bytesPerStep, n.Range()) {
				return cty.DynamicVal, nil
			}

			// A key is remembered anew only if it has no origin, or has a collection to remember.
			if traced := e.Traced(key); traced == nil || IsCollection(value) {
				if traced == nil {
					traced = text.Assemble(e.pieceAt(item.KeyExpr.Range(), name))
				}
				e.Spend(stepsPerKey, n.Range())
				name = e.remember(&origin{traced: traced, entry: value}).AsString()
			}
			entries[name] = value
		}

		e.Spend(stepsPerObject, n.Range())
		return cty.ObjectVal(entries), diagnostics
	}
}

// bareKey is "" unless a key is written as a word with no quotes.
func bareKey(n node) string {
	if key, isKey := n.(*hclsyntax.ObjectConsKeyExpr); isKey && !key.ForceNonLiteral {
		return hcl.ExprAsKeyword(key.Wrapped)
	}
	return ""
}

func (e *Evaluator) pieceAt(r hcl.Range, s string) text.Piece {
	return e.texts[r.Filename].Substitute(r.Start.Byte, s)
}
