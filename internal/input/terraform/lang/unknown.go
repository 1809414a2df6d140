package lang

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// A value that udgen cannot know is cty's unknown value, marked with its cause. Inside a string it becomes a hole.

// cause is why a value is unknown.
type cause struct {
	// name is what the user would look for, such as var.ami.
	name string
	// digest stands for how the value is worked out. diff takes two unknown values for equal only if their digests are.
	digest uint64
}

// Unknown is a value of that name which udgen cannot know. definition is whatever else decides it, and may be empty.
func Unknown(name, definition string) cty.Value {
	c := cause{name: name}
	if definition != "" {
		c.digest = digestOf(definition)
	}
	return cty.DynamicVal.Mark(c)
}

func digestOf(s string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(s)) // a hash takes anything
	return hash.Sum64()
}

// causeOf joins the causes of a value. Its name is "" if it has none.
func causeOf(v cty.Value) (joined cause) {
	for mark := range v.Marks() {
		c, isCause := mark.(cause)
		if !isCause {
			continue
		}

		if joined.name == "" || c.name < joined.name {
			joined.name = c.name
		}
		joined.digest += c.digest
	}
	return joined
}

// HoleFor is the hole that stands for an unknown value. It gets the name if the value has none.
func HoleFor(v cty.Value, name string) string {
	c := causeOf(v)
	if c.name != "" {
		name = c.name
	}

	if c.digest == 0 {
		return text.Hole("${" + name + "}")
	}
	return text.DistinctHole("${"+name+"}", strconv.FormatUint(c.digest, 36))
}

// holesIn is a text with the holes of a string, which may be hidden in its base64. It is "" if there are none.
func (e *Evaluator) holesIn(v cty.Value) string {
	s, _ := stringOf(v)
	if o := e.origins[identityOf(s)]; o != nil && o.plain != nil {
		s = o.plain.String()
	}

	if !text.HasHole(s) {
		return ""
	}
	return s
}

// unknownIfHoled is for a value that is needed whole: a string with a hole is then no better than an unknown one.
func (e *Evaluator) unknownIfHoled(v cty.Value) cty.Value {
	if holed := e.holesIn(v); holed != "" {
		return Unknown(text.HoleNames(holed)[0], holed)
	}
	return v
}

// hasHoles looks at all the strings and keys inside a value.
func (e *Evaluator) hasHoles(v cty.Value) bool {
	return !walk(v, func(part cty.Value) bool { return e.holesIn(part) == "" && holedKey(part) == "" })
}

// holedKey is the first key of a map that has a hole, or "". Such a map may have any key.
func holedKey(v cty.Value) (first string) {
	for key := range keysOf(v) {
		if text.HasHole(key) && (first == "" || key < first) {
			first = key
		}
	}
	return first
}

// entryOrUnknown is like [Entry], but for a key that a hole may stand for it finds an unknown value.
func (e *Evaluator) entryOrUnknown(v cty.Value, key string, at hcl.Range) (value cty.Value, found bool) {
	if value, found = Entry(v, key); found || !HasKeys(v) {
		return value, found
	}

	const keysPerStep = 4
	steps := bare(v).LengthInt() / keysPerStep
	if v.Type().IsMapType() { // whose keys cty sorts
		steps = bare(v).LengthInt() * stepsPerValue
	}
	if !e.Spend(steps, at) {
		return cty.DynamicVal, true
	}

	if holed := holedKey(v); holed != "" {
		return Unknown(text.HoleNames(holed)[0], holed+key), true
	}
	return cty.NilVal, false
}

// Hide makes a sensitive value unknown, but for its shape. What udgen does not know, it cannot print.
func Hide(v cty.Value, name string) cty.Value {
	return mapLeaves(v, func(leaf cty.Value) cty.Value {
		if !leaf.IsKnown() {
			return PartOf(leaf) // without any entries that are known
		}

		secret, isKnown := Text(leaf)
		if !isKnown || secret == "" {
			return leaf
		}
		return Unknown("sensitive("+name+")", secret)
	})
}

// HideLinesOf keeps findings from showing the files in which the strings of a value were written.
func (e *Evaluator) HideLinesOf(v cty.Value) {
	walk(v, func(part cty.Value) bool {
		if traced := e.Traced(part); traced != nil {
			file, _, _ := traced.Origin(1, 1)
			file.HoldsSecrets = true
		}
		return true
	})
}

// derive gives an unknown result of an expression its cause: the first unknown value that the expression refers to.
func (e *Evaluator) derive(expression hclsyntax.Expression, references []hclsyntax.Expression, ctx *hcl.EvalContext) cty.Value {
	const stepsToDerive, bytesPerStepOfSource = 40, 8

	written := e.Written(expression.Range())
	if !e.Spend(stepsToDerive+len(written)/bytesPerStepOfSource, expression.Range()) {
		return cty.DynamicVal
	}

	written = strings.Join(strings.Fields(written), " ")
	name := ""
	var definition strings.Builder
	definition.WriteString(written)

	// A loop over a large map may pick from it in each turn, and would become quadratic. Any other function has walked it already.
	mostParts := 200
	if call, isCall := expression.(*hclsyntax.FunctionCallExpr); isCall && !slices.Contains(picking, call.Name) && call.Name != "try" {
		mostParts = MostSteps
	}

	for _, reference := range references {
		// The variable of a loop inside the expression gives an error.
		if value, diagnostics := reference.Value(ctx); !diagnostics.HasErrors() {
			name = cmp.Or(name, e.describe(&definition, value, mostParts, expression.Range()))
		}
	}

	if name == "" {
		name = nameOfExpression(written)
	}
	return Unknown(name, definition.String())
}

// describe adds a value to a definition, and returns the name of the first unknown value in it, or "".
func (e *Evaluator) describe(definition *strings.Builder, v cty.Value, mostParts int, at hcl.Range) (name string) {
	const stepsPerPart = 10

	parts := 0
	walk(v, func(part cty.Value) bool {
		c := causeOf(e.unknownIfHoled(part))
		name = cmp.Or(name, c.name)
		parts++

		content, _ := Text(part)
		if HasKeys(part) {
			content = strings.Join(slices.Sorted(keysOf(part)), " ")
		}
		fmt.Fprint(definition, c, content)

		steps := stepsPerPart + stepsToPrint(part) + len(content)/bytesPerStep + Length(part)
		return e.Spend(steps, at) && parts < mostParts
	})
	return name
}

// nameOfExpression leaves out the arguments of a call, which may be secrets.
func nameOfExpression(written string) string {
	if start, _, isCall := strings.Cut(written, "("); isCall {
		written = start + "(...)"
	}
	return finding.Short(strings.Trim(written, `"${}%~ `))
}
