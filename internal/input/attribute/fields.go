package attribute

import (
	"iter"
	"strconv"

	"github.com/udgen/udgen/internal/text"
)

// Fields yields each scalar in v that has content, under its dotted path. A sensitive list or map is one field.
func (v *Value) Fields(path string) iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) { v.yieldFields(path, yield) }
}

func (v *Value) yieldFields(path string, yield func(string, *Value) bool) (goesOn bool) {
	if !v.HasContent() {
		return true
	}
	if v.IsSensitive || v.Is(Scalar) {
		return yield(path, v)
	}

	for i, child := range v.Children {
		step := strconv.Itoa(i)
		if v.Is(Map) {
			step = text.ShowHoles(child.Key)
		}

		if !child.yieldFields(path+"."+step, yield) {
			return false
		}
	}
	return true
}

// Comparable is a scalar's text, or what it encodes, since base64 would hide the holes in that.
func (v *Value) Comparable() string {
	if v.Plain != nil {
		return v.Plain.String()
	}
	return v.Text
}
