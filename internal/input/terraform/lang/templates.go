package lang

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// template joins the parts of a string one by one, since HCL makes all of it unknown if one part is.
func (e *Evaluator) template(n *hclsyntax.TemplateExpr) valueFunc {
	literals := make([]*text.Traced, len(n.Parts))
	for i, part := range n.Parts {
		if written, isLiteral := part.(*hclsyntax.LiteralValueExpr); isLiteral && written.Val.Type() == cty.String {
			literals[i] = e.traceLiteral(written)
		}
	}

	if len(literals) == 1 && literals[0] != nil {
		return e.constant(literals[0])
	}

	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		var pieces []text.Piece
		var diagnostics hcl.Diagnostics
		for i, part := range n.Parts {
			traced := literals[i]
			if traced == nil {
				value, ofPart := part.Value(ctx)
				diagnostics = diagnostics.Extend(ofPart)
				if value.IsNull() || IsCollection(value) {
					diagnostics = failure
				}
				traced = e.interpolate(value, part)
			}

			if !e.Spend(stepsPerPiece+stepsOfText(len(traced.String())), n.Range()) {
				return cty.DynamicVal, nil
			}
			pieces = append(pieces, traced.Whole())
		}

		e.Spend(stepsPerString, n.Range())
		return e.String(text.Assemble(pieces...)), diagnostics
	}
}

func (e *Evaluator) traceLiteral(n *hclsyntax.LiteralValueExpr) *text.Traced {
	file := e.texts[n.SrcRange.Filename]
	start := min(n.SrcRange.Start.Byte, len(file.String()))
	return file.Retrace(n.Val.AsString(), start, start+len(e.Written(n.SrcRange)))
}

// constant gives the same string each time, so that a loop does not copy it.
func (e *Evaluator) constant(traced *text.Traced) valueFunc {
	o := &origin{traced: traced}
	value := e.remember(o)
	return func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		if s := value.AsString(); s != "" {
			e.origins[identityOf(s)] = o // again, after a restart
		}
		return value, nil
	}
}

// interpolate is a value as part of a string.
func (e *Evaluator) interpolate(value cty.Value, part node) *text.Traced {
	value = e.withoutHiddenHoles(value)
	if traced := e.Traced(value); traced != nil {
		return traced
	}

	e.Spend(stepsPerString+stepsToPrint(value), part.Range())
	s, isKnown := Text(value)
	if !isKnown {
		written := e.Written(part.Range())
		s = HoleFor(value, nameOfExpression(written))

		// A directive around whole lines has swallowed the end of the last one.
		if strings.HasPrefix(written, "%{") && strings.Contains(written, "\n") {
			s += "\n"
		}
	}
	return text.Assemble(e.pieceAt(part.Range(), s))
}

// withoutHiddenHoles is for base64 inside a longer text, where no check would see its holes.
func (e *Evaluator) withoutHiddenHoles(v cty.Value) cty.Value {
	if s, _ := stringOf(v); text.HasHole(s) {
		return v
	}
	return e.unknownIfHoled(v)
}

// templateLoop joins the turns of a %{ for }.
func (e *Evaluator) templateLoop(n *hclsyntax.TemplateJoinExpr) valueFunc {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		turns, diagnostics := n.Tuple.Value(ctx)
		if !turns.IsKnown() || !e.spendOn(turns, n.Range(), true) {
			return turns, diagnostics
		}

		var pieces []text.Piece
		for _, turn := range Elements(turns) {
			pieces = append(pieces, e.interpolate(turn, n).Whole())
		}
		return e.String(text.Assemble(pieces...)), diagnostics
	}
}

// Render is what templatefile() gives for a template with some variables.
func (e *Evaluator) Render(template *text.Traced, variables cty.Value) (rendered cty.Value, ok bool) {
	parsed := e.parseTemplate(template)
	if parsed == nil || !variables.IsKnown() {
		return cty.DynamicVal, parsed != nil
	}

	bindings := Bindings{}
	for key, value := range Elements(variables) {
		if name, isString := stringOf(key); isString {
			bindings[name] = value
		}
	}

	if e.depth >= MostDepth {
		e.Refuse(startOf(template), finding.Limit, "this template calls itself, or others, deeper than the limit of 500")
	}

	// An error is a hole in its own place, and hides nothing else.
	return e.Evaluate(parsed, nil, bindings), true
}

// parseTemplate is nil for a template that Terraform would refuse.
func (e *Evaluator) parseTemplate(template *text.Traced) node {
	if parsed, isCached := e.templates[template]; isCached {
		return parsed
	}

	name := e.addUnnamed(template)
	e.templates[template] = nil

	if !e.Spend(stepsPerToken*mostTokens(template.String()), hcl.Range{Filename: name}) {
		return nil
	}
	if offset := tooDeepAt(template.String(), hclsyntax.LexTemplate); offset >= 0 {
		e.Refuse(placeIn(template, hcl.Pos{Byte: offset}), finding.Limit, "this template is nested deeper than the limit of 500")
		return nil
	}

	parsed, diagnostics := hclsyntax.ParseTemplate([]byte(template.String()), name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		e.BrokenTemplates = append(e.BrokenTemplates, syntaxError(template, diagnostics))
		return nil
	}

	e.templates[template] = parsed
	return parsed
}
