package lang

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// collectionFunctions are those that cty lacks, or has with other rules than Terraform's.
func (e *Evaluator) collectionFunctions() map[string]function.Function {
	return map[string]function.Function{
		"length":    ofValues(1, e.length),
		"lookup":    ofAtLeast(2, e.lookUp),
		"coalesce":  ofAtLeast(1, e.coalesce),
		"one":       ofSequence(one),
		"sum":       ofSequence(sum),
		"alltrue":   ofSequence(func(items cty.Value) (cty.Value, error) { return unlessAnyIs(false, items) }),
		"anytrue":   ofSequence(func(items cty.Value) (cty.Value, error) { return unlessAnyIs(true, items) }),
		"index":     ofValues(2, indexOf),
		"transpose": ofValues(1, transpose),
	}
}

// ofSequence makes a function of one known list, set or tuple.
func ofSequence(run func(items cty.Value) (cty.Value, error)) function.Function {
	return ofValues(1, func(args []cty.Value) (cty.Value, error) {
		switch {
		case !args[0].IsKnown():
			return cty.DynamicVal, nil
		case !isSequence(args[0]):
			return cty.NilVal, errRefused
		default:
			return run(bare(args[0]))
		}
	})
}

func isSequence(v cty.Value) bool { return IsCollection(v) && !HasKeys(v) }

// isScalarOrUnknown reports whether v may serve as a string.
func isScalarOrUnknown(v cty.Value) bool { return !v.IsNull() && !IsCollection(v) }

func (e *Evaluator) length(args []cty.Value) (cty.Value, error) {
	switch subject := e.unknownIfHoled(args[0]); {
	case !subject.IsKnown():
		return cty.DynamicVal, nil
	case IsCollection(subject):
		return cty.NumberIntVal(int64(bare(subject).LengthInt())), nil
	default:
		return stdlib.Strlen(subject)
	}
}

// lookUp keeps its answer if another value of the map is unknown.
func (e *Evaluator) lookUp(args []cty.Value) (cty.Value, error) {
	collection, key, defaults := args[0], args[1], args[2:]
	if len(defaults) > 1 || !isScalarOrUnknown(key) {
		return cty.NilVal, errRefused
	}

	// A map's default must fit its values, even if it is not needed.
	if len(defaults) == 1 && collection.Type().IsMapType() && e.SpendOn(defaults[0], e.caller) {
		converted, err := convert.Convert(defaults[0], collection.Type().ElementType())
		if err == nil {
			defaults = []cty.Value{converted}
		} else if defaults[0].IsWhollyKnown() {
			return cty.NilVal, err
		}
	}

	switch value, found := Entry(collection, keyText(key)); {
	case found:
		return value, nil
	case !collection.IsKnown() || !e.unknownIfHoled(key).IsKnown():
		return cty.DynamicVal, nil
	case !HasKeys(collection) || len(defaults) == 0:
		return cty.NilVal, errRefused
	default:
		return defaults[0], nil
	}
}

// coalesce passes over empty strings too. Its result has the type that all known arguments can be converted to.
func (e *Evaluator) coalesce(args []cty.Value) (cty.Value, error) {
	var types []cty.Type
	for _, arg := range args {
		if !e.SpendOn(arg, e.caller) {
			return cty.DynamicVal, nil
		}
		if arg.IsWhollyKnown() {
			types = append(types, arg.Type())
		}
	}

	first := slices.IndexFunc(args, func(arg cty.Value) bool {
		s, isString := stringOf(arg)
		return !arg.IsNull() && (!isString || s != "")
	})
	if first < 0 {
		return cty.NilVal, errRefused
	}
	if !args[first].IsWhollyKnown() {
		return args[first], nil
	}

	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return cty.NilVal, errRefused
	}
	return convert.Convert(args[first], common)
}

func one(items cty.Value) (cty.Value, error) {
	switch all := items.AsValueSlice(); {
	case len(all) > 1:
		return cty.NilVal, errRefused
	case len(all) == 1:
		return all[0], nil
	case items.Type().IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	default:
		return cty.NullVal(items.Type().ElementType()), nil
	}
}

func sum(items cty.Value) (cty.Value, error) {
	if items.LengthInt() == 0 {
		return cty.NilVal, errRefused
	}

	total := cty.Zero
	for _, item := range Elements(items) {
		number, err := convert.Convert(item, cty.Number)
		if err != nil || number.IsNull() {
			return cty.NilVal, errRefused
		}
		total = total.Add(number)
	}
	return total, nil
}

// unlessAnyIs is the deciding value if any item has it, and else its opposite. null counts as false.
func unlessAnyIs(deciding bool, items cty.Value) (cty.Value, error) {
	isDecided, hasUnknown := false, false
	for _, item := range Elements(items) {
		verdict, err := convert.Convert(bare(item), cty.Bool)
		switch {
		case err != nil:
			return cty.NilVal, err
		case !verdict.IsKnown():
			hasUnknown = true
		case verdict.RawEquals(cty.True) == deciding:
			isDecided = true
		}
	}

	switch {
	case isDecided:
		return cty.BoolVal(deciding), nil
	case hasUnknown:
		return cty.DynamicVal, nil
	default:
		return cty.BoolVal(!deciding), nil
	}
}

func indexOf(args []cty.Value) (cty.Value, error) {
	list, wanted := args[0], args[1]
	if !list.IsWhollyKnown() || !wanted.IsWhollyKnown() {
		return cty.DynamicVal, nil
	}

	hasOrder := isSequence(list) && !list.Type().IsSetType()
	if !hasOrder || wanted.IsNull() {
		return cty.NilVal, errRefused
	}

	for position, item := range Elements(list) {
		if bare(item.Equals(wanted)).True() {
			return position, nil
		}
	}
	return cty.NilVal, errRefused
}

// transpose swaps the keys and the values of a map of lists.
func transpose(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.DynamicVal, nil
	}

	lists, err := convert.Convert(args[0], cty.Map(cty.List(cty.String)))
	if err != nil || !walk(lists, hasValue) {
		return cty.NilVal, errRefused
	}

	keysOf := map[string][]cty.Value{}
	for key, list := range Elements(lists) {
		for _, item := range Elements(list) {
			s, _ := stringOf(item)
			keysOf[s] = append(keysOf[s], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}

	swapped := map[string]cty.Value{}
	for s, keys := range keysOf {
		swapped[s] = cty.ListVal(keys)
	}
	return cty.MapVal(swapped), nil
}
