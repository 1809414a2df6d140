package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// codec is Terraform's own pair of functions for a format. udgen's parser, which reads both, only finds the positions.
type codec struct{ encode, decode function.Function }

var (
	yamlCodec = codec{encode: ctyyaml.YAMLEncodeFunc, decode: ctyyaml.YAMLDecodeFunc}
	jsonCodec = codec{encode: stdlib.JSONEncodeFunc, decode: stdlib.JSONDecodeFunc}
)

// YAML is what yamlencode() gives for a value that is written at a range.
func (e *Evaluator) YAML(v cty.Value, at hcl.Range) cty.Value {
	if !e.spendOn(v, at, true) {
		return cty.DynamicVal
	}

	encoded, err := e.encode(v, yamlCodec, at)
	if err != nil {
		return cty.DynamicVal
	}
	return encoded
}

func (e *Evaluator) encode(v cty.Value, format codec, at hcl.Range) (cty.Value, error) {
	if !v.IsKnown() {
		return v, nil
	}

	var quotesToDrop []string
	filled := mapLeaves(v, func(leaf cty.Value) cty.Value {
		known := e.holeIfUnknown(leaf)
		if mayBeNoString := !leaf.IsKnown() && leaf.Type() != cty.String; mayBeNoString {
			quotesToDrop = append(quotesToDrop, `"`+known.AsString()+`"`, known.AsString())
		}
		return known
	})

	result, err := format.encode.Call([]cty.Value{filled})
	if err != nil {
		return cty.NilVal, err
	}

	encoded := text.File("", strings.NewReplacer(quotesToDrop...).Replace(result.AsString()))
	t := encodingTracer{encoded: encoded}
	t.add(0, e.PlaceOf(at))
	t.trace(parseForPositions(encoded), e.Export(v, "", e.PlaceOf(at)))

	e.Spend(stepsPerPiece*len(t.stretches), at)
	return e.String(t.assemble()), nil
}

func parseForPositions(document *text.Traced) *tree.Node {
	roots, _ := tree.ParseYAML(new(finding.Report), finding.Place{}, document.String(), tree.Dialect{})
	if len(roots) == 0 {
		return nil
	}
	return roots[0]
}

// encodingTracer blames each stretch of an encoded value on where that part of the value was written.
type encodingTracer struct {
	encoded   *text.Traced
	stretches []stretch
}

// stretch lasts until the next one starts.
type stretch struct {
	start int
	at    finding.Place
}

func (t *encodingTracer) add(start int, at finding.Place) {
	t.stretches = append(t.stretches, stretch{start: start, at: at})
}

func (t *encodingTracer) trace(n *tree.Node, v *attribute.Value) {
	if n == nil || v == nil {
		return
	}

	// A string's own line says more than its key's, which may be in a module that only passes it on.
	t.add(t.encoded.Offset(int(n.Line), int(n.Column)), v.At)

	if n.Style == tree.Literal && v.Traced != nil {
		for line := range strings.Count(strings.TrimSuffix(v.Text, "\n"), "\n") + 1 {
			t.add(t.encoded.Offset(int(n.ValueLine)+1+line, 1), startOf(v.Traced).At(line+1, 1))
		}
	}

	for i, child := range v.Children {
		if v.Is(attribute.Map) {
			t.trace(n.Get(child.Key), child)
		} else if i < len(n.Items()) {
			t.trace(n.Children[i], child)
		}
	}
}

func (t *encodingTracer) assemble() *text.Traced {
	slices.SortStableFunc(t.stretches, func(a, b stretch) int { return cmp.Compare(a.start, b.start) })
	content := t.encoded.String()

	var pieces []text.Piece
	for i, s := range t.stretches {
		end := len(content)
		if i+1 < len(t.stretches) {
			end = t.stretches[i+1].start
		}
		pieces = append(pieces, attribute.PieceAt(s.at, content[s.start:end]))
	}
	return text.Assemble(pieces...)
}

func (e *Evaluator) decode(document *text.Traced, format codec) (cty.Value, error) {
	var r finding.Report
	roots, _ := tree.ParseYAML(&r, finding.Place{}, document.String(), tree.Dialect{})
	if r.Has(finding.Limit) {
		e.Refuse(e.PlaceOf(e.caller), finding.Limit, "this document is over udgen's limits for YAML and JSON")
		return cty.DynamicVal, nil
	}

	decoded, err := format.decode.Call([]cty.Value{cty.StringVal(document.String())})
	switch {
	case err != nil && text.HasHole(document.String()): // which may be what mends it
		return cty.DynamicVal, nil
	case err != nil || len(roots) == 0:
		return decoded, err
	default:
		return e.withOrigins(decoded, roots[0], document), nil
	}
}

// withOrigins is a decoded value whose strings and keys lead back to the document.
func (e *Evaluator) withOrigins(v cty.Value, n *tree.Node, document *text.Traced) cty.Value {
	if n == nil || !e.Spend(2*stepsPerPiece, e.caller) {
		return v
	}
	offset := document.Offset(int(n.Line), int(n.Column))

	switch s, isString := stringOf(v); {
	case HasKeys(v):
		entries := map[string]cty.Value{}
		for key, element := range Elements(v) {
			entry := cmp.Or(n.Get(key.AsString()), n)
			traced := text.Assemble(document.Substitute(document.Offset(int(entry.Line), int(entry.Column)), key.AsString()))

			element = e.withOrigins(element, entry, document)
			entries[e.remember(&origin{traced: traced, entry: element}).AsString()] = element
		}
		return cty.ObjectVal(entries)
	case IsCollection(v):
		items := v.AsValueSlice()
		for i := range min(len(items), len(n.Items())) {
			items[i] = e.withOrigins(items[i], n.Children[i], document)
		}
		return cty.TupleVal(items)
	case n.HasUnknownKind() && text.IsOnlyHoles(s):
		return e.unknownIfHoled(v)
	case isString && n.Style == tree.Literal:
		return e.String(document.Retrace(s, document.Offset(int(n.ValueLine)+1, 1), len(document.String())))
	case isString:
		return e.String(text.Assemble(document.Substitute(offset, s)))
	default:
		return v
	}
}

// The functions of the Kubernetes provider.
const (
	decodeManifest  = "provider::kubernetes::manifest_decode"
	decodeManifests = "provider::kubernetes::manifest_decode_multi"
)

func (e *Evaluator) decodeAll(args []string) (cty.Value, error) {
	var all []cty.Value
	for _, document := range SplitDocuments(e.tracedOrCaller(args[0])) {
		decoded, err := e.decode(document, yamlCodec)
		if err != nil {
			return cty.NilVal, err
		}
		all = append(all, decoded)
	}
	return cty.TupleVal(all), nil
}

// SplitDocuments takes a stream of YAML apart. It leaves out the documents with nothing but comments.
func SplitDocuments(stream *text.Traced) (documents []*text.Traced) {
	start, end := 0, 0
	finish := func() {
		if text.FirstCode(stream.String()[start:end]) != "" {
			documents = append(documents, text.Assemble(stream.Copy(start, end)))
		}
	}

	for line := range strings.Lines(stream.String()) {
		if strings.HasPrefix(line, "---") {
			finish()
			start = end + len(line)
		}
		end += len(line)
	}

	finish()
	return documents
}
