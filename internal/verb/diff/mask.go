package diff

import (
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/secret"
)

// Masked is the comparisons with their secrets hidden.
func Masked(all []Comparison, masker *secret.Masker) []Comparison {
	return lo.Map(all, func(c Comparison, _ int) Comparison {
		c.Changes = lo.Map(c.Changes, func(value change.Change, _ int) change.Change { return maskedChange(value, masker) })
		c.Scripts = lo.Map(c.Scripts, func(script Text, _ int) Text { return script.masked(masker) })
		return c
	})
}

func maskedChange(c change.Change, masker *secret.Masker) change.Change {
	if c.Old != nil {
		c.Old = new(masker.Value(c.Name, *c.Old))
	}
	if c.New != nil {
		c.New = new(masker.Value(c.Name, *c.New))
	}
	return c
}

func (t Text) masked(masker *secret.Masker) Text {
	before, after := masker.Document(t.before), masker.Document(t.after)
	if before == t.before && after == t.after {
		return t
	}
	return textOf(t.Name, before, after)
}
