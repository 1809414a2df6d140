package kubelet

import (
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/unknown"
)

// These are the ways in which a rule looks at other settings. None takes a field for absent if a hole may set it.

// isFlag reports whether a setting arrives as a flag, and not in the config file.
func (c checker) isFlag(setting *Setting) bool { return c.flagged.Find(setting.Key) != nil }

// known returns a field's setting, or nil if it is missing or its value is not known.
func (c checker) known(field string) *Setting {
	setting := c.set.Get(field)
	if setting == nil || setting.isUnknown() {
		return nil
	}
	return setting
}

// nonZero returns a field's setting, or nil if it is missing, not known, or the zero of its type.
func (c checker) nonZero(field string) *Setting {
	setting := c.known(field)
	if setting == nil || isZero(setting) {
		return nil
	}
	return setting
}

// isUnset reports whether a field is sure to be left to the image.
func (c checker) isUnset(field string) bool { return c.set.Get(field) == nil && !c.holeMaySet(field) }

// text is a field's value, or else its default. It is unknown if a hole may set the field.
func (c checker) text(field, fallback string) string {
	if setting := c.set.Get(field); setting != nil {
		return setting.Value.Text
	}
	if c.holeMaySet(field) {
		return unknown.Marker
	}
	return fallback
}

// integer is a field's value, or else its default.
func (c checker) integer(field string, fallback int64) (value int64, isKnown bool) {
	if setting := c.set.Get(field); setting != nil {
		return setting.Value.Integer()
	}
	return fallback, !c.holeMaySet(field)
}

// duration is a field's value, or else its default. One that is not known is 0.
func (c checker) duration(field string, fallback time.Duration) (value time.Duration, isKnown bool) {
	if c.isUnset(field) {
		return fallback, true
	}

	value, err := time.ParseDuration(c.text(field, ""))
	return value, err == nil
}

// entries are those of a map field.
func (c checker) entries(field string) Set {
	return lo.TakeWhile(c.set.from(Key{Field: field}), func(setting *Setting) bool { return setting.Field == field })
}

// isZero reports whether a value is the zero of its type in Go.
func isZero(setting *Setting) bool {
	value := setting.Value.Text
	switch setting.Of.Type {
	case Duration:
		duration, err := time.ParseDuration(value)
		return err == nil && duration == 0
	case Int32, Int64, Float:
		return value == "0"
	case Bool:
		return value == "false"
	default:
		return value == "" && len(setting.Value.Children) == 0
	}
}
