package template

import (
	"encoding/base64"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

func fromTraced(traced *text.Traced, at finding.Place) *attribute.Value {
	value := attribute.New(traced.String(), at)
	if value.Text != "" {
		value.Traced = traced
	}
	return value
}

func tracedOf(value *attribute.Value) *text.Traced {
	if value.Traced != nil {
		return value.Traced
	}
	return text.Assemble(value.Piece())
}

func textsOf(values []*attribute.Value) []string {
	return lo.Map(values, func(value *attribute.Value, _ int) string { return value.Text })
}

// builder makes a string of others, within the limits.
type builder struct {
	pieces []text.Piece
	length int
}

func (b *builder) add(value *attribute.Value) {
	b.pieces = append(b.pieces, value.Piece())
	b.length += len(value.Text)
}

func (b *builder) copy(from *text.Traced, start, end int) {
	b.pieces = append(b.pieces, from.Copy(start, end))
	b.length += end - start
}

func (e evaluator) build(b *builder, at finding.Place) *attribute.Value {
	if !e.spend(at, len(b.pieces)) || !e.spendOnText(at, b.length) {
		return invalid(at)
	}
	return fromTraced(text.Assemble(b.pieces...), at)
}

// scalar refuses a list or a map in the place of a string.
func (e evaluator) scalar(c call, value *attribute.Value, at finding.Place) *attribute.Value {
	if !value.Is(attribute.List) && !value.Is(attribute.Map) {
		return value
	}

	e.refusef(at, "%s needs a string here, and gets a list or a map", c.name).Hint("make a string of a list with Fn::Join")
	return invalid(at)
}

func (e evaluator) join(c call) *attribute.Value {
	arguments := e.arguments(c, "DELIMITER, LIST", 2)
	if arguments == nil {
		return invalid(c.at)
	}

	delimiter, list := e.value(arguments[0]), e.value(arguments[1])
	if !list.Is(attribute.List) {
		return e.fromNoList(c, list, delimiter)
	}

	var b builder
	for i, item := range list.Children {
		if i > 0 {
			b.add(delimiter)
		}
		b.add(e.scalar(c, item, item.At))
	}
	return e.build(&b, c.at)
}

// fromNoList is the result of a function whose list is unknown, or is no list.
func (e evaluator) fromNoList(c call, list, other *attribute.Value) *attribute.Value {
	if text.HasHole(list.Text) || !list.IsSet() {
		return e.derived(c, list.Text, other)
	}

	e.refusef(c.at, "%s needs a list, and does not get one", c.name).Hint("make a list of a string with Fn::Split")
	return invalid(c.at)
}

func (e evaluator) split(c call) *attribute.Value {
	arguments := e.arguments(c, "DELIMITER, STRING", 2)
	if arguments == nil {
		return invalid(c.at)
	}

	// A hole may hold the delimiter, so not even the number of items is known.
	delimiter, whole := e.value(arguments[0]), e.resolved(e.scalar(c, e.value(arguments[1]), c.at))
	if both := whole.Text + delimiter.Text; text.HasHole(both) || delimiter.Text == "" {
		return e.derived(c, both)
	}
	return e.cut(whole, delimiter.Text, "")
}

// cut makes a list of a string, and trims some characters off each item.
func (e evaluator) cut(whole *attribute.Value, delimiter, trimmed string) *attribute.Value {
	const stepsPerItem = 4
	if !e.spend(whole.At, stepsPerItem*strings.Count(whole.Text, delimiter)) || !e.spendOnText(whole.At, len(whole.Text)) {
		return invalid(whole.At)
	}

	list, traced := attribute.NewList(whole.At), tracedOf(whole)
	offset := 0
	for part := range strings.SplitSeq(whole.Text, delimiter) {
		start := offset + len(part) - len(strings.TrimLeft(part, trimmed))
		item := text.Assemble(traced.Copy(start, start+len(strings.Trim(part, trimmed))))

		list.Children = append(list.Children, fromTraced(item, whole.At))
		offset += len(part) + len(delimiter)
	}
	return list
}

func (e evaluator) base64(c call) *attribute.Value {
	plain := e.resolved(e.scalar(c, e.value(c.argument), c.at))
	if !plain.HasContent() || plain.IsUnknown() {
		return plain
	}
	if !e.spendOnText(c.at, base64.StdEncoding.EncodedLen(len(plain.Text))) {
		return invalid(c.at)
	}

	encoded := attribute.New(base64.StdEncoding.EncodeToString([]byte(plain.Text)), c.at)
	encoded.Plain = tracedOf(plain)
	return encoded
}
