package powershell

import (
	"strings"

	"github.com/udgen/udgen/internal/format/literal"
)

// valueReader resolves the quotes and escapes of one word.
type valueReader struct {
	scanner
	written literal.Text
	value   literal.Builder
}

// valuesIn has the value of a word, or one for each item if commas make a list of it.
func valuesIn(written literal.Text) []literal.Text {
	if cast, rest, _ := written.Cut("]"); strings.HasPrefix(cast.Value, "[") && isConstant(rest.Value) {
		written = rest
	}

	var values []literal.Text
	r := valueReader{scanner: scanner{source: written.Value}, written: written}
	for !r.atEnd() {
		c, size := r.peek()
		startsItem := r.offset == 0 || r.source[r.offset-1] == ','

		switch {
		case c == ',':
			r.offset++
			values = append(values, r.value.Text())
			r.value = literal.Builder{}
		case isQuote(c):
			r.skip(size)
			r.quotedString(c)
		case r.startsWith(`@"`) || r.startsWith("@'"):
			r.wholeHereString()
		case c == '$' && startsItem: // a variable with its members
			r.hole(r.skipToNextItem)
		case c == '(' || c == '{':
			r.hole(func() { r.skipGroup(0, nil) })
		default:
			r.next(true)
		}
	}

	if last := r.value.Text(); last.Value != "" || values == nil {
		values = append(values, last)
	}
	return values
}

// hole puts a hole in the place of what skip passes over.
func (r *valueReader) hole(skip func()) {
	start := r.offset
	skip()
	r.value.AddAs(r.written.Slice(start, r.offset), literal.Hole)
}

func (r *valueReader) skipToNextItem() {
	for !r.atEnd() && !r.startsWith(",") {
		if r.startsWith("(") {
			r.skipGroup(0, nil)
		} else {
			r.offset++
		}
	}
}

// quotedString reads a string whose opening quote has been read.
func (r *valueReader) quotedString(opener rune) {
	for !r.atEnd() {
		c, size := r.peek()
		if !closes(c, opener) {
			r.next(isDoubleQuote(opener))
			continue
		}

		start := r.offset
		r.offset += size
		second, size := r.peek()
		if !closes(second, opener) {
			return
		}
		r.offset += size
		r.value.AddAs(r.written.Slice(start, r.offset), string(second))
	}
}

func (r *valueReader) wholeHereString() {
	quote := r.source[r.offset+1 : r.offset+2]
	r.offset += len("@") + len(quote)

	closer := "\n" + quote + "@"
	for !r.atEnd() && !r.startsWith(closer) {
		r.next(quote == `"`)
	}
	r.skip(len(closer))
}

var escapes = strings.NewReplacer("n", "\n", "r", "\r", "t", "\t")

// next reads a variable, an escape or some plain text.
func (r *valueReader) next(expands bool) {
	start := r.offset
	rest := r.source[start+1:]
	switch {
	case !expands:
		r.plainText()
	case r.startsWith("$("):
		r.hole(func() {
			r.offset++
			r.skipGroup(0, nil)
		})
	case r.startsWith("$") && variableName(rest) != "":
		r.hole(func() { r.offset += len("$") + len(variableName(rest)) })
	case r.startsWith("`") && rest != "":
		r.offset += 2
		r.value.AddAs(r.written.Slice(start, r.offset), escapes.Replace(rest[:1]))
	default:
		r.plainText()
	}
}

// plainText reads at least one byte, and on to the next that may mean something.
func (r *valueReader) plainText() {
	mayMeanSomething := func(c byte) bool { return isSpecial[c] || c == ',' }

	start := r.offset
	r.offset++
	for !r.atEnd() && !mayMeanSomething(r.source[r.offset]) {
		r.offset++
	}
	r.value.Add(r.written.Slice(start, r.offset))
}
