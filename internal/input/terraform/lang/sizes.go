package lang

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// size is what a value comes to, with a shared part counted each time.
type size struct {
	values, bytes int
	// longest is the most elements of any collection, and widest that of a tuple or an object.
	longest, widest int
	// extraSteps are for sets and numbers.
	extraSteps int
	isTooDeep  bool

	mostSteps int
}

// sizeUpTo stops once a walk would take over mostSteps.
func sizeUpTo(v cty.Value, mostSteps int) size {
	s := size{mostSteps: mostSteps}
	s.addValue(v, 0)
	return s
}

func (s *size) stepsToWalk() int  { return stepsPerValue*s.values + s.extraSteps }
func (s *size) stepsToUnify() int { return s.values * s.widest / pairsPerStep }

// addOne reports whether to go on.
func (s *size) addOne(depth int) bool {
	s.values++
	s.isTooDeep = s.isTooDeep || depth > MostDepth
	return !s.isTooDeep && s.stepsToWalk() <= s.mostSteps
}

func (s *size) addValue(v cty.Value, depth int) {
	if !s.addOne(depth) {
		return
	}

	if entries, isPartial := KnownPart(v); isPartial {
		s.addValue(entries, depth)
	}

	v = bare(v)
	s.longest = max(s.longest, Length(v))

	switch t := v.Type(); {
	case isEmpty(v) || !v.IsKnown():
		s.addInnerTypes(t, depth)
	case t == cty.String:
		s.bytes += len(v.AsString())
	case t == cty.Number:
		s.extraSteps += stepsToPrint(v)
	case t.IsObjectType(): // Elements would sort the names
		s.widest = max(s.widest, v.LengthInt())
		for name := range t.AttributeTypes() {
			s.bytes += len(name)
			s.addValue(v.GetAttr(name), depth+1)
		}
	case IsCollection(v):
		s.addElements(v, depth)
	}
}

func (s *size) addElements(v cty.Value, depth int) {
	if v.Type().IsTupleType() {
		s.widest = max(s.widest, v.LengthInt())
	}

	valuesBefore, bytesBefore := s.values, s.bytes
	for key, element := range v.Elements() {
		if v.Type().IsMapType() {
			s.bytes += len(key.AsString())
		}
		s.addValue(element, depth+1)
	}

	if v.Type().IsSetType() {
		s.extraSteps += stepsPerMember*(s.values-valuesBefore) + (s.bytes-bytesBefore)/2
	}
}

// addInnerTypes is for a value with nothing in it, whose type may still be huge.
func (s *size) addInnerTypes(t cty.Type, depth int) {
	var inner []cty.Type
	switch {
	case t.IsCollectionType():
		inner = []cty.Type{t.ElementType()}
	case t.IsTupleType():
		inner = t.TupleElementTypes()
	case t.IsObjectType():
		inner = slices.Collect(maps.Values(t.AttributeTypes()))
	}

	for _, each := range inner {
		if s.addOne(depth + 1) {
			s.addInnerTypes(each, depth+1)
		}
	}
}

// stepsToPrint is 0 for anything but a number that is costly to print or compare.
func stepsToPrint(v cty.Value) int {
	if !hasValue(v) || v.Type() != cty.Number {
		return 0
	}

	if _, isSmall := smallInteger(v); isSmall {
		return 0
	}
	if isHugeNumber(v) {
		return MostSteps + 1
	}
	return stepsPerDigits
}

func isHugeNumber(v cty.Value) bool {
	if !hasValue(v) || v.Type() != cty.Number {
		return false
	}

	exponent := bare(v).AsBigFloat().MantExp(nil)
	return max(exponent, -exponent) > mostBits
}

func isHugeNumberText(s string) bool {
	if len(s) > mostBits {
		return true
	}

	number, err := cty.ParseNumberVal(s)
	return err == nil && isHugeNumber(number)
}
