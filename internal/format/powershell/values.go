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
	for r.offset < len(r.source) {
		switch c, size := r.peek(); {
		case c == ',':
			r.offset++
			values = append(values, r.value.Text())
			r.value = literal.Builder{}
		case isSingleQuote(c):
			r.offset += size
			r.quotedString(isSingleQuote, false)
		case isDoubleQuote(c):
			r.offset += size
			r.quotedString(isDoubleQuote, true)
		case r.startsWith(`@"`) || r.startsWith("@'"):
			r.wholeHereString()
		case c == '$' && (r.offset == 0 || r.source[r.offset-1] == ','): // a variable with its members
			r.hole(r.skipToNextItem)
		case c == '(' || c == '{':
			r.hole(func() { r.group(0, nil) })
		default:
			r.next(true)
		}
	}

	if last := r.value.Text(); last.Value != "" || values == nil {
		values = append(values, last)
	}
	return values
}

func (r *valueReader) startsWith(prefix string) bool {
	return strings.HasPrefix(r.source[r.offset:], prefix)
}

// hole puts a hole in the place of what skip passes over.
func (r *valueReader) hole(skip func()) {
	start := r.offset
	skip()
	r.value.AddAs(r.written.Slice(start, r.offset), literal.Hole)
}

func (r *valueReader) skipToNextItem() {
	for r.offset < len(r.source) && !r.startsWith(",") {
		if r.startsWith("(") {
			r.group(0, nil)
		} else {
			r.offset++
		}
	}
}

// quotedString reads a string whose opening quote has been read.
func (r *valueReader) quotedString(isQuote func(rune) bool, expands bool) {
	for r.offset < len(r.source) {
		c, size := r.peek()
		if !isQuote(c) {
			r.next(expands)
			continue
		}

		start := r.offset
		r.offset += size
		second, size := r.peek()
		if !isQuote(second) {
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
	for r.offset < len(r.source) && !r.startsWith(closer) {
		r.next(quote == `"`)
	}
	r.offset = min(r.offset+len(closer), len(r.source))
}

var escapes = strings.NewReplacer("n", "\n", "r", "\r", "t", "\t")

// next reads a variable, an escape or some plain text.
func (r *valueReader) next(expands bool) {
	start, rest := r.offset, r.source[r.offset+1:]
	switch {
	case expands && r.startsWith("$("):
		r.hole(func() {
			r.offset++
			r.group(0, nil)
		})
	case expands && r.startsWith("$") && variableName(rest) != "":
		r.hole(func() { r.offset += len("$") + len(variableName(rest)) })
	case expands && r.startsWith("`") && rest != "":
		r.offset += 2
		r.value.AddAs(r.written.Slice(start, r.offset), escapes.Replace(rest[:1]))
	default:
		r.offset++
		for r.offset < len(r.source) && !isSpecial[r.source[r.offset]] && r.source[r.offset] != ',' {
			r.offset++
		}
		r.value.Add(r.written.Slice(start, r.offset))
	}
}
