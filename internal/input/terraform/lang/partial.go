package lang

import (
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// partial marks an unknown map of which some entries are known: the merge() of a known and an unknown map, or a map that an
// unknown condition may leave out. Expressions take it for unknown, but whatever reads the result can check those entries.
type partial struct{ entries cty.Value }

// KnownPart is the entries that an unknown map may well have.
func KnownPart(v cty.Value) (entries cty.Value, found bool) {
	if v.IsKnown() {
		return cty.EmptyObjectVal, false
	}

	for mark := range v.Marks() {
		if p, isPartial := mark.(*partial); isPartial {
			return p.entries, true
		}
	}
	return cty.EmptyObjectVal, false
}

// withKnownPart marks an unknown result that is made of some maps.
func (e *Evaluator) withKnownPart(result cty.Value, at hcl.Range, parts ...cty.Value) cty.Value {
	known := map[string]cty.Value{}
	for _, m := range parts {
		if entries, found := KnownPart(m); found {
			m = entries
		}
		if HasKeys(m) && e.Spend(stepsPerKey*bare(m).LengthInt(), at) {
			maps.Copy(known, bare(m).AsValueMap())
		}
	}

	entries := cty.ObjectVal(known)
	if len(known) == 0 || !e.SpendOn(entries, at) {
		return result
	}
	return result.Mark(&partial{entries: entries})
}

// PartOf is for something inside an unknown value, which has the same cause but not the same entries.
func PartOf(unknown cty.Value) cty.Value {
	if c := causeOf(unknown); c.name != "" {
		return cty.DynamicVal.Mark(c)
	}
	return cty.DynamicVal
}

// partAt is [PartOf] for what some steps lead to, which differs from what others do.
func partAt(unknown cty.Value, steps hcl.Traversal) cty.Value {
	c := causeOf(unknown)
	if c.name == "" {
		return cty.DynamicVal
	}

	for _, step := range steps {
		c.digest = digestOf(strconv.FormatUint(c.digest, 10) + "." + keyOfStep(step))
	}
	return cty.DynamicVal.Mark(c)
}

// isEmpty is true for null, and for a collection with nothing in it.
func isEmpty(v cty.Value) bool { return v.IsNull() || (IsCollection(v) && bare(v).LengthInt() == 0) }
