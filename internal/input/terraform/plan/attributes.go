package plan

import (
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// AfterApply is the name of the hole for any value that the plan does not know.
const AfterApply = "known_after_apply"

// Attributes are all at one place, as a plan has no lines.
func (r *Resource) Attributes(at finding.Place) *attribute.Value {
	return valueOf(r.After, r.unknown, r.sensitive, at)
}

// valueOf also takes the two masks, in which true holds for all that is below.
func valueOf(n, unknown, sensitive *tree.Node, at finding.Place) *attribute.Value {
	value := attribute.New(n.String(), at)
	value.IsSensitive = sensitive.String() == "true"
	below := func(mask *tree.Node) *tree.Node {
		if value.IsSensitive {
			return sensitive
		}
		return mask
	}

	switch {
	case unknown.String() == "true":
		value.Text = text.Hole("${" + AfterApply + "}")
	case n.Is(tree.Map):
		value.Kind = attribute.Map
		for _, key := range tree.Keys(n, unknown) {
			entry := valueOf(n.Get(key), unknown.Get(key), below(sensitive.Get(key)), at)
			entry.Key = key
			value.Children = append(value.Children, entry)
		}
	case n.Is(tree.List):
		value.Kind = attribute.List
		for i, item := range n.Children {
			item := valueOf(item, lo.NthOrEmpty(unknown.Items(), i), below(lo.NthOrEmpty(sensitive.Items(), i)), at)
			value.Children = append(value.Children, item)
		}
	case n.IsEmpty():
		value.Kind = attribute.Null
	}
	return value
}
