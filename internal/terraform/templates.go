package terraform

import (
	"strconv"

	"github.com/samber/lo"
)

// trait is something by which resources can be looked up.
type trait struct{ of func(*Resource) string }

var (
	byID        = &trait{func(r *Resource) string { return r.Text("id") }}
	byName      = &trait{func(r *Resource) string { return r.Text("name") }}
	bySource    = &trait{func(r *Resource) string { return sourceOf(callsOf(r.Module), r.Type, r.Name) }}
	byModule    = &trait{func(r *Resource) string { return r.Module }}
	byIndex     = &trait{func(r *Resource) string { return r.Index }}
	byReference = &trait{func(r *Resource) string { return r.Type + "." + r.Name + "[" + r.Index + "]" }}
	byIsNew     = &trait{func(r *Resource) string { return strconv.FormatBool(r.IsUnknown("id")) }}
)

// resourceSet remembers how it was divided, so that a plan's thousandth look-up costs no more than its second.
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

// TemplateOf finds the launch template of a resource with a launch_template block. It is nil if the plan does not show which it is.
func (p *Plan) TemplateOf(user *Resource) *Resource {
	if id := user.Text("launch_template", "id"); id != "" {
		return p.firstTemplate(byID, id)
	}
	if name := user.Text("launch_template", "name"); name != "" {
		return p.firstTemplate(byName, name)
	}

	var references []string
	for _, key := range []string{"id", "name"} {
		references = append(references, p.Expression(user, "launch_template", key, "references").Strings()...)
	}
	all := candidates{p.templates}
	found := all.where(bySource, p.follow(callsOf(user.Module), references, map[string]bool{})...)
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
