package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/text"
)

// parseJSON gives a JSON file the tree of HCL's own syntax, which is the one that takes hooks.
func parseJSON(file *text.Traced, labels map[string]int) (*hclsyntax.Body, *SyntaxError) {
	root, diagnostics := json.ParseExpression([]byte(file.String()), file.Name)
	if diagnostics.HasErrors() {
		return nil, syntaxError(file, diagnostics)
	}

	if labels == nil { // variables' values, in which a string is no template
		return jsonReader{}.body(root), nil
	}

	reader := jsonReader{hasTemplates: true}
	body := &hclsyntax.Body{}
	for _, pair := range pairsOf(root) {
		if count, isBlock := labels[keyOf(pair)]; isBlock {
			start := hclsyntax.Block{Type: keyOf(pair), TypeRange: pair.Key.Range()}
			body.Blocks = append(body.Blocks, reader.blocks(start, pair.Value, count)...)
		}
	}
	return body, nil
}

type jsonReader struct{ hasTemplates bool }

// pairsOf takes an object, or a list of them.
func pairsOf(value hcl.Expression) []hcl.KeyValuePair {
	pairs, _ := hcl.ExprMap(value)
	items, _ := hcl.ExprList(value)
	for _, item := range items {
		pairs = append(pairs, pairsOf(item)...)
	}
	return pairs
}

func keyOf(pair hcl.KeyValuePair) string {
	key, _ := pair.Key.Value(nil)
	s, _ := stringOf(key)
	return s
}

// blocks takes each level of keys for a label, until a block has all of its own.
func (r jsonReader) blocks(start hclsyntax.Block, value hcl.Expression, labels int) (all []*hclsyntax.Block) {
	if items, mismatch := hcl.ExprList(value); !mismatch.HasErrors() {
		for _, item := range items {
			all = append(all, r.blocks(start, item, labels)...)
		}
		return all
	}

	if len(start.Labels) == labels {
		start.Body = r.body(value)
		start.CloseBraceRange = value.Range()
		return []*hclsyntax.Block{&start}
	}

	for _, pair := range pairsOf(value) {
		labelled := start
		labelled.Labels = append(slices.Clone(start.Labels), keyOf(pair))
		labelled.TypeRange = pair.Key.Range()
		all = append(all, r.blocks(labelled, pair.Value, labels)...)
	}
	return all
}

// body leaves most nested blocks as attributes, which give the same values.
func (r jsonReader) body(value hcl.Expression) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: value.Range()}
	for _, pair := range pairsOf(value) {
		name := keyOf(pair)
		switch {
		case name == "//": // a comment
		case name == "dynamic" && r.hasTemplates:
			body.Blocks = append(body.Blocks, r.blocks(hclsyntax.Block{Type: name}, pair.Value, 1)...)
		case (name == "content" || name == "lifecycle") && r.hasTemplates && len(pairsOf(pair.Value)) > 0:
			body.Blocks = append(body.Blocks, r.blocks(hclsyntax.Block{Type: name, TypeRange: pair.Key.Range()}, pair.Value, 0)...)
		default:
			body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: r.expression(pair.Value), NameRange: pair.Key.Range()}
		}
	}
	return body
}

func (r jsonReader) expression(value hcl.Expression) node {
	at := value.Range()
	if items, mismatch := hcl.ExprList(value); !mismatch.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, r.expression(item))
		}
		return tuple
	}

	if pairs, mismatch := hcl.ExprMap(value); !mismatch.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, pair := range pairs {
			item := hclsyntax.ObjectConsItem{KeyExpr: r.expression(pair.Key), ValueExpr: r.expression(pair.Value)}
			object.Items = append(object.Items, item)
		}
		return object
	}

	scalar, _ := value.Value(nil)
	written := &hclsyntax.LiteralValueExpr{Val: scalar, SrcRange: at}
	s, isString := stringOf(scalar)
	switch {
	case !isString:
		return written
	case !r.hasTemplates:
		return &hclsyntax.TemplateExpr{Parts: []node{written}, SrcRange: at}
	case !isWithinLimits(s, hclsyntax.LexTemplate):
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}

	afterQuote := hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
	template, diagnostics := hclsyntax.ParseTemplate([]byte(s), at.Filename, afterQuote)
	if diagnostics.HasErrors() {
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	return template
}
