package kubelet

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// typedValue returns a value with its field's type, or reports it and returns nil.
func (d Decoder) typedValue(field *Field, entry string, node *tree.Node, at finding.Place) *tree.Node {
	if field.Type.IsMap() && entry == "" {
		d.Report.Errorf(at, finding.KubeletInvalid, "the kubelet field %s has an empty key", field.Name).Hint("name the entry or remove it")
		return nil
	}

	isNull := d.Strict && node.IsEmpty()
	if isNull || unknown.AtBoot(node.Text) {
		return node
	}
	if text.HasHole(node.Text) {
		return valueWithHole(field, node)
	}

	key := Key{Field: field.Name, Entry: entry}
	value, wanted := d.convert(field, node)
	if value == nil {
		d.refuseValue(key, node, wanted, at)
		return nil
	}

	if d.Strict && !takesKind(field, value.Kind, node.Kind) {
		d.Report.Errorf(at, finding.KubeletInvalid,
			"the kubelet field %s must be %s, not %s: kubelet would not start", key, value.Kind, node.Kind).
			Hint("quote strings, leave numbers and booleans unquoted, and write a list in [ ]")
		return nil
	}
	return value
}

// valueWithHole makes a list of what stands for one, so that the items beside the hole are checked.
func valueWithHole(field *Field, node *tree.Node) *tree.Node {
	switch field.Type {
	case Strings:
		return tree.NewStrings(splitList(node.Text)...)
	case Objects, Integers:
		return tree.NewList(node)
	default:
		return node
	}
}

func (d Decoder) refuseValue(key Key, node *tree.Node, wanted string, at finding.Place) {
	// Only the group's own setting can be auto, which discovery replaces with a number.
	isAutoMaxPods := key.Field == MaxPods && node.Text == "auto"
	if isAutoMaxPods && !d.isInText() {
		d.Report.Errorf(at, finding.MaxPodsAuto, "maxPods: auto needs the instance types' limits from EC2").
			Hint("pass --discover and name the instance types, or give a number")
		return
	}

	d.Report.Errorf(at, finding.KubeletInvalid, "the kubelet field %s must be %s, not %q", key, wanted, finding.Short(node.Inline())).
		Hint("write %s", wanted)
}

// takesKind reports whether kubelet reads a value that is written as one kind, where the field has another.
func takesKind(field *Field, wanted, written tree.Kind) bool {
	isWholeFloat := wanted == tree.Float && written == tree.Int
	isQuantity := strings.HasSuffix(field.Name, ".infoBufferSize") // which may be a string or a number
	return written == wanted || isWholeFloat || isQuantity
}

// convert gives a value its field's type. If it cannot, it returns nil, and wanted says what the field takes.
func (d Decoder) convert(field *Field, node *tree.Node) (value *tree.Node, wanted string) {
	switch field.Type {
	case Strings, StringsMap:
		return d.toStrings(node), "a list of strings"
	case Objects:
		return toObjects(node), "a list of maps"
	case Integers:
		return toIntegers(node), "a list of integers"
	case Bool, BoolMap:
		return toBool(node), "true or false"
	case Int32, Int64:
		return toInteger(field, node), "an integer"
	case Float:
		return toFloat(node), "a number"
	}

	if !node.IsScalar() {
		return nil, "a string"
	}
	if field.Type == Duration || field.Name == gracePeriods {
		return toDuration(field, node), "a duration such as 90s or 2h"
	}
	return toString(node), ""
}

func toBool(node *tree.Node) *tree.Node {
	if parsed, ok := tree.ParseBool(node.String()); ok {
		return tree.NewBool(parsed)
	}
	if parsed, err := strconv.ParseBool(node.String()); err == nil {
		return tree.NewBool(parsed)
	}
	return nil
}

func toInteger(field *Field, node *tree.Node) *tree.Node {
	number, ok := node.Integer()
	if !ok && node.Kind == tree.Float {
		number, ok = wholeNumber(node.Text)
		if ok {
			node.Kind = tree.Int // kubelet takes 58.0 for an integer, so a strict document may have it too
		}
	}

	overflows := field.Type == Int32 && int64(int32(number)) != number
	if !ok || overflows {
		return nil
	}

	isPlainDecimal := node.Kind == tree.Int && node.Text[0] != '0' && isDigits(node.Text)
	if isPlainDecimal {
		return node
	}
	return tree.NewInt(number)
}

// wholeNumber reads a float that has no fraction, and is small enough to be exact.
func wholeNumber(s string) (int64, bool) {
	number, err := strconv.ParseFloat(s, 64)
	isExact := number == math.Trunc(number) && math.Abs(number) < 1<<53
	return int64(number), err == nil && isExact
}

func toFloat(node *tree.Node) *tree.Node {
	number, err := strconv.ParseFloat(node.String(), 64)
	isFinite := !math.IsNaN(number) && !math.IsInf(number, 0)
	if err != nil || !isFinite {
		return nil
	}
	return &tree.Node{Kind: tree.Float, Text: strconv.FormatFloat(number, 'f', -1, 64)}
}

func toDuration(field *Field, node *tree.Node) *tree.Node {
	if field.Name == "logging.flushFrequency" && node.Kind == tree.Int {
		return node // nanoseconds
	}

	duration, err := time.ParseDuration(node.Text)
	if err != nil {
		return nil
	}
	if field.Name == gracePeriods {
		return tree.NewString(duration.String()) // as Karpenter spells it
	}
	return toString(node)
}

// durationOf reads a duration, or the nanoseconds that logging.flushFrequency also takes.
func durationOf(value *tree.Node) time.Duration {
	if nanoseconds, isNumber := value.Integer(); isNumber {
		return time.Duration(nanoseconds)
	}

	duration, _ := time.ParseDuration(value.Text)
	return duration
}

func toString(node *tree.Node) *tree.Node {
	if node.Kind == tree.String {
		return node
	}
	return tree.NewString(node.Text)
}

func toObjects(node *tree.Node) *tree.Node {
	isNoMap := func(item *tree.Node) bool { return item.Kind != tree.Map && !text.HasHole(item.Text) }
	if node.Kind != tree.List || slices.ContainsFunc(node.Children, isNoMap) {
		return nil
	}
	return node
}

func toIntegers(node *tree.Node) *tree.Node {
	isNoInteger := func(item *tree.Node) bool { return item.Kind != tree.Int && !text.HasHole(item.Text) }
	if node.Kind != tree.List || slices.ContainsFunc(node.Children, isNoInteger) {
		return nil
	}
	return node
}

func (d Decoder) toStrings(node *tree.Node) *tree.Node {
	if node.IsScalar() {
		return tree.NewStrings(splitList(node.Text)...)
	}

	isNoString := func(item *tree.Node) bool { return !d.isString(item) }
	if node.Kind != tree.List || slices.ContainsFunc(node.Children, isNoString) {
		return nil
	}
	return tree.NewStrings(node.Strings()...)
}

// isString reports whether a value reaches kubelet as a string.
func (d Decoder) isString(node *tree.Node) bool {
	if d.Strict {
		return node.Is(tree.String)
	}
	return node.IsScalar()
}

// splitList cuts at commas, and leaves out the empty items.
func splitList(s string) []string {
	var items []string
	for item := range strings.SplitSeq(s, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}
