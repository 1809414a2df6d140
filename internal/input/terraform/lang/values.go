package lang

import (
	"iter"
	"maps"
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// bare is v without the marks at its top, with which cty refuses most questions.
func bare(v cty.Value) cty.Value {
	if !v.IsMarked() {
		return v
	}

	unmarked, _ := v.Unmark()
	return unmarked
}

func hasValue(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

// IsCollection reports whether v is a known list, set, tuple, map or object.
func IsCollection(v cty.Value) bool { return hasValue(v) && bare(v).CanIterateElements() }

// HasKeys reports whether v is a known map or object.
func HasKeys(v cty.Value) bool {
	return hasValue(v) && (v.Type().IsMapType() || v.Type().IsObjectType())
}

// Elements yields the keys and values of a collection, and nothing for anything else.
func Elements(v cty.Value) iter.Seq2[cty.Value, cty.Value] {
	if !IsCollection(v) {
		return func(func(cty.Value, cty.Value) bool) {}
	}
	return bare(v).Elements()
}

// Length is 0 for anything but a collection.
func Length(v cty.Value) int {
	if !IsCollection(v) {
		return 0
	}
	return bare(v).LengthInt()
}

// keysOf yields those of a map or an object in any order, which is much faster than [Elements].
func keysOf(v cty.Value) iter.Seq[string] {
	if HasKeys(v) && v.Type().IsObjectType() {
		return maps.Keys(v.Type().AttributeTypes())
	}

	return func(yield func(string) bool) {
		for key := range Elements(v) {
			if !HasKeys(v) || !yield(key.AsString()) {
				return
			}
		}
	}
}

// Entry is the value of a key in a map or an object.
func Entry(v cty.Value, key string) (value cty.Value, found bool) {
	switch v = bare(v); {
	case !HasKeys(v):
	case v.Type().IsObjectType() && v.Type().HasAttribute(key):
		return v.GetAttr(key), true
	case v.Type().IsMapType() && v.HasIndex(cty.StringVal(key)).True():
		return v.Index(cty.StringVal(key)), true
	}
	return cty.NilVal, false
}

func stringOf(v cty.Value) (s string, isString bool) {
	if !hasValue(v) || v.Type() != cty.String {
		return "", false
	}
	return bare(v).AsString(), true
}

// Text is a known string, number or boolean, as Terraform would put it into a string.
func Text(v cty.Value) (s string, ok bool) {
	if !hasValue(v) || !v.Type().IsPrimitiveType() || isHugeNumber(v) {
		return "", false
	}
	if n, isSmall := smallInteger(v); isSmall { // which cty takes a hundred times as long to print
		return strconv.FormatInt(n, 10), true
	}

	converted, err := convert.Convert(bare(v), cty.String)
	if err != nil {
		return "", false
	}
	return stringOf(converted)
}

func smallInteger(v cty.Value) (n int64, ok bool) {
	if !hasValue(v) || v.Type() != cty.Number {
		return 0, false
	}

	n, accuracy := bare(v).AsBigFloat().Int64()
	return n, accuracy == big.Exact
}

// Int is a known whole number, which may be written as a string.
func Int(v cty.Value) (n int, ok bool) {
	converted, err := convert.Convert(bare(v), cty.Number)
	if err != nil || !hasValue(converted) {
		return 0, false
	}

	const most = 1 << 40
	whole, _ := converted.AsBigFloat().Int64()
	return int(min(max(whole, -most), most)), true
}

// walk visits v and all that is inside it, until visit returns false.
func walk(v cty.Value, visit func(cty.Value) bool) bool {
	if !visit(v) {
		return false
	}

	for _, element := range Elements(v) {
		if !walk(element, visit) {
			return false
		}
	}
	return true
}

// mapLeaves changes all in v that is no collection.
func mapLeaves(v cty.Value, change func(cty.Value) cty.Value) cty.Value {
	if !IsCollection(v) {
		return change(v)
	}
	return mapElements(v, func(element cty.Value) cty.Value { return mapLeaves(element, change) })
}

// mapElements gives a tuple or an object, as the elements' types may change. It leaves alone what is no collection.
func mapElements(v cty.Value, change func(cty.Value) cty.Value) cty.Value {
	switch {
	case HasKeys(v):
		entries := map[string]cty.Value{}
		for key, element := range Elements(v) {
			entries[key.AsString()] = change(element)
		}
		return cty.ObjectVal(entries)
	case IsCollection(v):
		var items []cty.Value
		for _, element := range Elements(v) {
			items = append(items, change(element))
		}
		return cty.TupleVal(items)
	default:
		return v
	}
}
