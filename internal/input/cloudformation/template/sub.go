package template

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// placeholder is a ${NAME} in a string, or the ${! that stands for a plain ${.
type placeholder struct {
	name       string
	start, end int
	isEscape   bool
}

var placeholderSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{ *!|\$\{([^}]*)\}`) })

func placeholdersIn(s string) iter.Seq[placeholder] {
	return func(yield func(placeholder) bool) {
		if !strings.Contains(s, "${") {
			return
		}

		for _, match := range placeholderSyntax().FindAllStringSubmatchIndex(s, -1) {
			p := placeholder{start: match[0], end: match[1], isEscape: match[2] < 0}
			if !p.isEscape {
				p.name = strings.TrimSpace(s[match[2]:match[3]])
			}
			if !yield(p) {
				return
			}
		}
	}
}

// placeIn is where an offset of a string was written.
func placeIn(traced *text.Traced, offset int) finding.Place {
	return finding.Start(&finding.Source{Traced: traced}).At(traced.Position(offset))
}

// partsOfSub are the string of an Fn::Sub, and its variables if it has any.
func partsOfSub(argument *tree.Node) (pattern, variables *tree.Node) {
	switch items := argument.Items(); len(items) {
	case 0:
		return argument, nil
	case 1:
		return items[0], nil
	default:
		return items[0], items[1]
	}
}

func (e evaluator) sub(c call) *attribute.Value {
	if c.argument.Is(tree.List) && e.arguments(c, "STRING, VARIABLES", 1, 2) == nil {
		return invalid(c.at)
	}
	written, variables := partsOfSub(c.argument)

	verbatim := e
	verbatim.isVerbatim = true
	pattern := e.scalar(c, verbatim.value(written), c.at)
	traced := tracedOf(pattern)

	var b builder
	done := 0
	ofVariables := map[string]*attribute.Value{}
	for p := range placeholdersIn(pattern.Text) {
		if p.isEscape {
			b.copy(traced, done, p.end-len("!"))
			done = p.end
			continue
		}

		at := placeIn(traced, p.start)
		if n := variables.Get(p.name); n != nil && ofVariables[p.name] == nil {
			ofVariables[p.name] = e.value(n)
		}

		value := ofVariables[p.name]
		if value == nil {
			value = e.substitute(p.name, at)
		}

		b.copy(traced, done, p.start)
		b.add(e.scalar(c, value, at))
		done = p.end
	}

	b.copy(traced, done, len(pattern.Text))
	return e.build(&b, c.at)
}

// substitute is the value of a name that is none of an Fn::Sub's own variables.
func (e evaluator) substitute(name string, at finding.Place) *attribute.Value {
	if id, attributeName, isAttribute := strings.Cut(name, "."); isAttribute {
		return e.attribute(id, attributeName, at)
	}
	return e.named(name, at)
}
