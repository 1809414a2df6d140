package text

import "reflect"

// MapStrings applies change to each string that is not empty in a value: in its exported fields, its items, and its maps' keys and values.
// It copies whatever it changes, so the caller's value stays as it is.
func MapStrings[T any](value T, change func(string) string) (mapped T, isChanged bool) {
	result, isChanged := stringMapper(change).apply(reflect.ValueOf(&value).Elem())
	if !isChanged {
		return value, false
	}

	reflect.ValueOf(&mapped).Elem().Set(result)
	return mapped, true
}

// WithHolesShown is a value as the user wrote it.
func WithHolesShown[T any](value T) T {
	shown, _ := MapStrings(value, ShowHoles)
	return shown
}

type stringMapper func(string) string

func (change stringMapper) apply(v reflect.Value) (reflect.Value, bool) {
	if !v.IsValid() || v.IsZero() { // as most fields are
		return v, false
	}

	switch v.Kind() {
	case reflect.String:
		if changed := change(v.String()); changed != v.String() {
			return reflect.ValueOf(changed).Convert(v.Type()), true
		}
	case reflect.Interface:
		return change.apply(v.Elem())
	case reflect.Pointer:
		if target, isChanged := change.apply(v.Elem()); isChanged {
			return copyOf(target).Addr(), true
		}
	case reflect.Struct:
		return change.applyToFields(v)
	case reflect.Slice:
		return change.applyToItems(v)
	case reflect.Map:
		return change.applyToEntries(v)
	}
	return v, false
}

func copyOf(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}

func (change stringMapper) applyToFields(v reflect.Value) (result reflect.Value, isCopy bool) {
	result = v
	for i := range v.NumField() {
		if !v.Field(i).CanInterface() {
			continue
		}

		if field, isChanged := change.apply(v.Field(i)); isChanged {
			if !isCopy {
				result, isCopy = copyOf(v), true
			}
			result.Field(i).Set(field)
		}
	}
	return result, isCopy
}

func (change stringMapper) applyToItems(v reflect.Value) (result reflect.Value, isCopy bool) {
	result = v
	for i := range v.Len() {
		if item, isChanged := change.apply(v.Index(i)); isChanged {
			if !isCopy {
				result, isCopy = reflect.AppendSlice(reflect.Zero(v.Type()), v), true
			}
			result.Index(i).Set(item)
		}
	}
	return result, isCopy
}

func (change stringMapper) applyToEntries(v reflect.Value) (result reflect.Value, isCopy bool) {
	result = v
	for key, value := range v.Seq2() {
		newKey, isKeyChanged := change.apply(key)
		newValue, isValueChanged := change.apply(value)
		if !isKeyChanged && !isValueChanged {
			continue
		}

		if !isCopy {
			result, isCopy = cloneMap(v), true
		}
		result.SetMapIndex(key, reflect.Value{})
		if !isValueChanged {
			newValue = value // which may be a nil interface
		}
		result.SetMapIndex(newKey, newValue)
	}
	return result, isCopy
}

func cloneMap(v reflect.Value) reflect.Value {
	clone := reflect.MakeMapWithSize(v.Type(), v.Len())
	for key, value := range v.Seq2() {
		clone.SetMapIndex(key, value)
	}
	return clone
}
