package karpenter

import (
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/manifest"
)

// Requirement limits the values that a label has on a NodePool's nodes.
type Requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

func (r Requirement) hasVariable() bool {
	return manifest.HasVariable(r.Key) || manifest.HasVariable(r.Operator) || slices.ContainsFunc(r.Values, manifest.HasVariable)
}

// Allows reports whether a label with this value meets a requirement.
func Allows(operator string, values []string, value string) bool {
	switch operator {
	case "In", "NotIn":
		return slices.Contains(values, value) == (operator == "In")
	case "Exists", "DoesNotExist":
		return operator == "Exists"
	}

	number, err := strconv.Atoi(value)
	if err != nil || len(values) != 1 {
		return false
	}

	bound, err := strconv.Atoi(values[0])
	holds := map[string]bool{"Gt": number > bound, "Gte": number >= bound, "Lt": number < bound, "Lte": number <= bound}
	return err == nil && holds[operator]
}

// Values are those that a label may have under all the requirements on its key. The zero value allows any.
type Values struct {
	// listings counts, for each value, the In requirements that list it, and lists counts those requirements.
	listings map[string]int
	lists    int
	excluded map[string]bool
	others   []comparison
	// mustExist is set by a requirement that a node without the label fails.
	mustExist bool
}

type comparison struct {
	operator string
	values   []string
}

// Require adds a requirement.
func (v *Values) Require(operator string, values []string) {
	if v.listings == nil {
		v.listings, v.excluded = map[string]int{}, map[string]bool{}
	}
	v.mustExist = v.mustExist || (operator != "NotIn" && operator != "DoesNotExist")

	switch operator {
	case "In":
		v.lists++
		for _, value := range lo.Uniq(values) {
			v.listings[value]++
		}
	case "NotIn":
		for _, value := range values {
			v.excluded[value] = true
		}
	default:
		v.others = append(v.others, comparison{operator: operator, values: values})
	}
}

// Has reports whether a label with this value meets every requirement.
func (v *Values) Has(value string) bool {
	isInEveryList := v.listings[value] == v.lists
	if !isInEveryList || v.excluded[value] {
		return false
	}
	return lo.EveryBy(v.others, func(c comparison) bool { return Allows(c.operator, c.values, value) })
}

// MayBeAbsent reports whether a node without the label meets every requirement.
func (v *Values) MayBeAbsent() bool { return !v.mustExist }
