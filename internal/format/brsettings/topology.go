package brsettings

import (
	"maps"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

// topologyOptions has a type for each option, whereas kubelet takes strings.
var topologyOptions = tree.Object(tree.Fields{"prefer-closest-numa-nodes": boolean, "max-allowable-numa-nodes": integer})

// areTopologyOptions reports whether a table has only known options of the right types, so that it can be written back as it is.
func areTopologyOptions(table *tree.Node) bool {
	return table.Is(tree.Map) && lo.EveryBy(table.Entries(), func(option *tree.Node) bool {
		shape := topologyOptions.Fields[option.Key]
		return shape != nil && shape.Takes(option.Kind)
	})
}

// setTopologyOption gives one of kubelet's options its type.
func setTopologyOption(r *finding.Report, options *tree.Node, setting *kubelet.Setting) {
	value, shape := setting.Value.Clone(), topologyOptions.Fields[setting.Entry]
	if r.Unchecked(setting.At, setting.Entry, value.Text) {
		value.Style = tree.Bare
		options.Set(setting.Entry, value)
		return
	}

	number, numberErr := strconv.ParseInt(value.Text, 10, 32)
	isOn, boolErr := strconv.ParseBool(value.Text)

	switch {
	case shape == nil:
		known := slices.Sorted(maps.Keys(topologyOptions.Fields))
		r.Errorf(setting.At, finding.FamilyUnsupported, "Bottlerocket has no setting for %s", setting.Key).
			Hint("use %s", finding.Alternatives(known))
	case shape.Takes(tree.Int) && numberErr == nil:
		options.Set(setting.Entry, tree.NewInt(number))
	case shape.Takes(tree.Bool) && boolErr == nil:
		options.Set(setting.Entry, tree.NewBool(isOn))
	default:
		r.Errorf(setting.At, finding.FamilyUnsupported, "Bottlerocket does not take %q for %s", finding.Short(value.Text), setting.Key).
			Hint("give prefer-closest-numa-nodes true or false, and max-allowable-numa-nodes a whole number")
	}
}
