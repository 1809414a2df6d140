package lang

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// identity tells a string from an equal one that was written elsewhere, by where its bytes are in memory.
//
// HCL and cty pass a string on without copying it, through any variable, loop, merge() or conversion, and as a key too.
// So a table by identity follows it there. cty's marks would not: a key cannot have one, and most functions pool them.
// A string that is not in the table is blamed on the nearest thing around it that is.
type identity struct {
	bytes  *byte
	length int
}

func identityOf(s string) identity { return identity{bytes: unsafe.StringData(s), length: len(s)} }

// origin is what is known of where a string comes from.
type origin struct {
	traced *text.Traced
	// plain is what the string is the base64 of, if it is.
	plain *text.Traced
	// entry is the value that was written beside the string, if that is a key.
	entry cty.Value
	// source is made when it is first needed.
	source *finding.Source
}

func (o *origin) start() finding.Place {
	if o.source == nil {
		o.source = &finding.Source{Traced: o.traced}
	}
	return finding.Place{Source: o.source, Line: 1, Column: 1}
}

// remember returns the text as a value. Each traced text has bytes of its own, and so an identity.
func (e *Evaluator) remember(o *origin) cty.Value {
	s := o.traced.String()
	if len(s) > mostText {
		e.Refuse(o.start(), finding.Limit, "this is part of a string that is over the limit of 8 MiB")
	}
	if o.entry != cty.NilVal { // one key may be beside many values
		s = strings.Clone(s)
	}

	value := cty.StringVal(s)
	if s != "" {
		e.origins[identityOf(value.AsString())] = o
	}
	return value
}

// String is a text as a value.
func (e *Evaluator) String(traced *text.Traced) cty.Value { return e.remember(&origin{traced: traced}) }

// Traced is nil for anything but a string whose origin is known.
func (e *Evaluator) Traced(v cty.Value) *text.Traced {
	s, _ := stringOf(v)
	if o := e.origins[identityOf(s)]; o != nil && len(o.traced.String()) == len(s) {
		return o.traced
	}
	return nil
}

func startOf(traced *text.Traced) finding.Place {
	return finding.Place{Source: &finding.Source{Traced: traced}, Line: 1, Column: 1}
}

// Export gives a value its places. Any part of it whose own is not known is at the given one.
func (e *Evaluator) Export(v cty.Value, name string, at finding.Place) *attribute.Value {
	return e.export(v, v, name, at)
}

// export also takes v as it was written, before any conversion. In a list or map of objects, all share the keys of one.
func (e *Evaluator) export(v, written cty.Value, name string, at finding.Place) *attribute.Value {
	exported := &attribute.Value{At: at, KeyAt: at}
	switch entries, isPartial := KnownPart(v); {
	case isPartial:
		gap := attribute.New(HoleFor(v, name), at)
		gap.Key = gap.Text
		exported.Kind = attribute.Map
		exported.Children = append(e.exportEntries(entries, entries, at), gap)
	case !v.IsKnown():
		exported.Text = HoleFor(v, name)
	case v.IsNull():
		exported.Kind = attribute.Null
	case HasKeys(v):
		exported.Kind = attribute.Map
		exported.Children = e.exportEntries(v, written, at)
	case IsCollection(v):
		exported.Kind = attribute.List
		exported.Children = e.exportItems(v, written, name, at)
	default:
		exported.Text, _ = Text(v)
		if exported.Traced = e.Traced(v); exported.Traced != nil {
			o := e.origins[identityOf(exported.Text)]
			exported.At = o.start()
			exported.Plain = o.plain
		}
	}
	return exported
}

func (e *Evaluator) exportEntries(v, written cty.Value, at finding.Place) []*attribute.Value {
	writtenKeys := map[string]*origin{}
	for name := range keysOf(written) {
		writtenKeys[name] = e.origins[identityOf(name)]
	}

	var entries []*attribute.Value
	for key, element := range Elements(v) {
		name := key.AsString()
		keyAt, writtenElement := at, element
		if o := cmp.Or(writtenKeys[name], e.origins[identityOf(name)]); o != nil {
			keyAt = o.start()
			if o.entry != cty.NilVal {
				writtenElement = o.entry
			}
		}

		entry := e.export(element, writtenElement, text.ShowHoles(name), keyAt)
		entry.Key = name
		entries = append(entries, entry)
	}
	return entries
}

func (e *Evaluator) exportItems(v, written cty.Value, name string, at finding.Place) []*attribute.Value {
	elements := bare(v).AsValueSlice()
	writtenElements := elements
	if keepsOrder := !v.Type().IsSetType(); keepsOrder && IsCollection(written) && bare(written).LengthInt() == len(elements) {
		writtenElements = bare(written).AsValueSlice()
	}

	var items []*attribute.Value
	for i, element := range elements {
		items = append(items, e.export(element, writtenElements[i], name, at))
	}
	return items
}

// Import is the way back, for a scalar.
func (e *Evaluator) Import(v *attribute.Value) cty.Value {
	if isSwitch := v.Traced == nil && (v.Text == "true" || v.Text == "false"); isSwitch {
		return cty.BoolVal(v.Text == "true")
	}
	return e.remember(&origin{traced: text.Assemble(v.Piece()), plain: v.Plain})
}
