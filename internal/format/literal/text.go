// Package literal holds the values that a parser has read, with the place in the source of each of their bytes.
// A value can be parsed again, as a script in a YAML string is, and its pieces still know where they stand.
package literal

import (
	"iter"
	"strings"
)

// Hole stands in a value for a variable or a command's output. It is a character for private use, which every format takes.
const Hole = "\ue002"

// Span is a range of bytes in the source.
type Span struct{ Start, End int }

// Text is a value with its quotes and escapes resolved.
type Text struct {
	Value string
	// origins has the source of each byte. It is nil if Value stands in the source as it is, at start.
	origins []origin
	start   int
}

type origin struct{ start, end int32 }

// Of is the whole of a source.
func Of(source string) Text { return Text{Value: source} }

// Span is where the text stands in the source.
func (t Text) Span() Span {
	if len(t.origins) == 0 {
		return Span{Start: t.start, End: t.start + len(t.Value)}
	}
	return Span{Start: int(t.origins[0].start), End: int(t.origins[len(t.origins)-1].end)}
}

// Runs are the stretches of the source that the text is made of. Quotes or indentation may lie between them.
func (t Text) Runs() []Span {
	if t.origins == nil {
		return []Span{t.Span()}
	}

	var runs []Span
	for _, o := range t.origins {
		span := Span{Start: int(o.start), End: int(o.end)}
		last := len(runs) - 1
		switch {
		case span.Start == span.End: // a byte that the source does not have
		case last >= 0 && span.continues(runs[last]):
			runs[last].End = span.End
		default:
			runs = append(runs, span)
		}
	}
	return runs
}

// continues reports whether a byte's origin follows a run, or is that of the run's last byte too, as for one escape.
func (s Span) continues(run Span) bool { return s.Start == run.End || s.End == run.End }

// Slice is Value[start:end], as far as that exists.
func (t Text) Slice(start, end int) Text {
	end = min(max(end, 0), len(t.Value))
	start = min(max(start, 0), end)

	piece := Text{Value: t.Value[start:end], start: t.start + start}
	if t.origins != nil {
		piece.origins = t.origins[start:end]
	}
	return piece
}

// From is Value[start:].
func (t Text) From(start int) Text { return t.Slice(start, len(t.Value)) }

// Cut is strings.Cut.
func (t Text) Cut(separator string) (before, after Text, found bool) {
	i := strings.Index(t.Value, separator)
	if i < 0 {
		return t, Text{}, false
	}
	return t.Slice(0, i), t.From(i + len(separator)), true
}

// Split is strings.SplitSeq.
func (t Text) Split(separator string) iter.Seq[Text] {
	return func(yield func(Text) bool) {
		for rest, hasMore := t, true; hasMore; {
			var piece Text
			piece, rest, hasMore = rest.Cut(separator)
			if !yield(piece) {
				return
			}
		}
	}
}

// Trim is strings.Trim.
func (t Text) Trim(cutset string) Text {
	start := len(t.Value) - len(strings.TrimLeft(t.Value, cutset))
	return t.Slice(start, start+len(strings.Trim(t.Value, cutset)))
}

// TrimSpace is strings.TrimSpace, for ASCII.
func (t Text) TrimSpace() Text { return t.Trim(" \t\r\n") }

// Builder joins pieces of a source into a Text.
type Builder struct{ pieces []Text }

// Add adds a piece as it is.
func (b *Builder) Add(piece Text) {
	if piece.Value != "" {
		b.pieces = append(b.pieces, piece)
	}
}

// AddAs adds what a piece stands for, such as the character of an escape, or a Hole.
func (b *Builder) AddAs(piece Text, value string) {
	span := piece.Span()
	origins := make([]origin, len(value))
	for i := range origins {
		origins[i] = origin{start: int32(span.Start), end: int32(span.End)}
	}
	b.Add(Text{Value: value, origins: origins})
}

// Text is all that has been added.
func (b *Builder) Text() Text {
	if len(b.pieces) == 1 {
		return b.pieces[0]
	}

	var value strings.Builder
	var origins []origin
	for _, piece := range b.pieces {
		value.WriteString(piece.Value)
		if piece.origins != nil {
			origins = append(origins, piece.origins...)
			continue
		}

		for i := range len(piece.Value) {
			origins = append(origins, origin{start: int32(piece.start + i), end: int32(piece.start + i + 1)})
		}
	}
	return Text{Value: value.String(), origins: origins}
}
