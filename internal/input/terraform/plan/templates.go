package plan

import (
	"slices"
	"strconv"

	"github.com/samber/lo"
)

// trait is something by which resources can be looked up.
type trait struct{ of func(*Resource) string }

var (
	byID        = &trait{of: func(r *Resource) string { return r.Text("id") }}
	byName      = &trait{of: func(r *Resource) string { return r.Text("name") }}
	bySource    = &trait{of: func(r *Resource) string { return nameInSource(callsOf(r.Module), r.Type, r.Name) }}
	byModule    = &trait{of: func(r *Resource) string { return r.Module }}
	byIndex     = &trait{of: func(r *Resource) string { return r.Index }}
	byReference = &trait{of: func(r *Resource) string { return r.Type + "." + r.Name + "[" + r.Index + "]" }}
	byIsNew     = &trait{of: func(r *Resource) string { return strconv.FormatBool(r.IsUnknown("id")) }}
)

// resourceSet indexes its resources by each trait that it is asked for, since a plan may have thousands of templates.
type resourceSet struct {
	all     []*Resource
	subsets map[*trait]map[string]*resourceSet
}

// where is nil if no resource of the set has that value.
func (s *resourceSet) where(t *trait, value string) *resourceSet {
	if s.subsets == nil {
		s.subsets = map[*trait]map[string]*resourceSet{}
	}
	if s.subsets[t] == nil {
		s.subsets[t] = lo.MapValues(lo.GroupBy(s.all, t.of), func(all []*Resource, _ string) *resourceSet { return &resourceSet{all: all} })
	}
	return s.subsets[t][value]
}

// candidates are sets that share no resource.
type candidates []*resourceSet

func (c candidates) where(t *trait, values ...string) candidates {
	var kept candidates
	for _, set := range c {
		for _, value := range lo.Uniq(values) {
			kept = append(kept, set.where(t, value))
		}
	}
	return lo.Compact(kept)
}

// prefer is where, unless that would leave none.
func (c candidates) prefer(t *trait, values ...string) candidates {
	if preferred := c.where(t, values...); len(preferred) > 0 {
		return preferred
	}
	return c
}

// TemplateOf finds the launch template that a resource names in some block, with keys for its ID and its name.
// It is nil if the plan does not show which it is.
func (p *Plan) TemplateOf(user *Resource, block []string, idKey, nameKey string) *Resource {
	below := func(keys ...string) []string { return slices.Concat(block, keys) }

	// Where an Auto Scaling group gives only a name, the provider plans the word "unknown" for the ID.
	if id := user.Text(below(idKey)...); id != "" && id != "unknown" {
		return p.firstTemplate(byID, id)
	}
	if name := user.Text(below(nameKey)...); name != "" {
		return p.firstTemplate(byName, name)
	}

	// The template is yet to be made, so only the source shows which it is.
	var references []string
	for _, key := range []string{idKey, nameKey} {
		references = append(references, p.Expression(user, below(key, "references")...).Strings()...)
	}
	sources := p.follow(callsOf(user.Module), references, map[string]bool{})

	all := candidates{p.templates}
	found := all.where(bySource, sources...)
	if len(found) == 0 { // it goes through a local value, so it is a new one of the same module
		found = all.where(byModule, user.Module).where(byIsNew, "true")
	}

	found = found.prefer(byModule, user.Module).prefer(byReference, references...).prefer(byIndex, user.Index)
	if len(found) != 1 || len(found[0].all) != 1 {
		return nil
	}
	return found[0].all[0]
}

func (p *Plan) firstTemplate(t *trait, value string) *Resource {
	if found := p.templates.where(t, value); found != nil {
		return found.all[0]
	}
	return nil
}
