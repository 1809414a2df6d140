package terraform

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// module is a module's source, as far as the plan holds it. Local values and dynamic blocks are not in it.
type module struct {
	Resources []*struct {
		Address     string
		Expressions json.RawMessage
	}
	Outputs map[string]*struct{ Expression expression }
	Calls   map[string]*struct {
		Expressions map[string]expression
		Module      *module
	} `json:"module_calls"`
}

type expression struct{ References []string }

var instanceKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[("(\\.|[^"\\])*"|\d+)\]`) })

// callsOf turns module.a["x"].module.b into a and b.
func callsOf(address string) []string {
	return lo.Filter(strings.Split(instanceKey().ReplaceAllString(address, ""), "."), func(_ string, i int) bool { return i%2 == 1 })
}

func (p *Plan) module(calls []string) *module {
	m := cmp.Or(p.root, &module{})
	for _, name := range calls {
		if call := m.Calls[name]; call != nil && call.Module != nil {
			m = call.Module
		} else {
			return &module{}
		}
	}
	return m
}

// Expression is an argument as it is written, with its constant_value or its references.
func (p *Plan) Expression(r *Resource, path ...string) *tree.Node {
	for _, source := range lo.Compact(p.module(callsOf(r.Module)).Resources) {
		if source.Address == r.Type+"."+r.Name {
			return at(parse(new(diag.Report), diag.Place{}, source.Expressions), path)
		}
	}
	return nil
}

// target is a resource in the source: every instance of it has these.
type target struct{ calls, kind, name string }

// follow resolves references through the variables and outputs of modules.
func (p *Plan) follow(calls, references []string, seen map[string]bool) (targets []target) {
	for _, reference := range references {
		words, here := strings.Split(instanceKey().ReplaceAllString(reference, ""), "."), strings.Join(calls, ".")
		if seen[here+" "+reference] || len(words) < 2 {
			continue
		}
		seen[here+" "+reference] = true
		switch last := len(calls) - 1; {
		case words[0] == "var" && last >= 0:
			if call := p.module(calls[:last]).Calls[calls[last]]; call != nil {
				targets = append(targets, p.follow(calls[:last], call.Expressions[words[1]].References, seen)...)
			}
		case words[0] == "module" && len(words) > 2:
			below := append(slices.Clone(calls), words[1])
			if output := p.module(below).Outputs[words[2]]; output != nil {
				targets = append(targets, p.follow(below, output.Expression.References, seen)...)
			}
		default:
			targets = append(targets, target{here, words[0], words[1]})
		}
	}
	return targets
}

// TemplateOf finds the launch template of a resource with a launch_template block. It is nil if the plan does not show which it is.
func (p *Plan) TemplateOf(user *Resource) *Resource {
	templates := p.Of("aws_launch_template")
	var references []string
	for _, key := range []string{"id", "name"} {
		if value := user.Text("launch_template", key); value != "" {
			return lo.FindOrElse(templates, nil, func(t *Resource) bool { return t.Text(key) == value })
		}
		references = append(references, p.Expression(user, "launch_template", key, "references").Strings()...)
	}
	targets := p.follow(callsOf(user.Module), references, map[string]bool{})
	candidates := lo.Filter(templates, func(t *Resource, _ int) bool {
		return slices.Contains(targets, target{strings.Join(callsOf(t.Module), "."), t.Type, t.Name})
	})
	if len(candidates) == 0 { // it goes through a local value, so it is a new one of the same module
		candidates = lo.Filter(templates, func(t *Resource, _ int) bool { return t.Module == user.Module && t.IsUnknown("id") })
	}
	for _, isNearer := range []func(t *Resource, _ int) bool{
		func(t *Resource, _ int) bool { return t.Module == user.Module },
		func(t *Resource, _ int) bool { return slices.Contains(references, t.Type+"."+t.Name+"["+t.Index+"]") },
		func(t *Resource, _ int) bool { return t.Index == user.Index },
	} {
		if nearer := lo.Filter(candidates, isNearer); len(nearer) > 0 {
			candidates = nearer
		}
	}
	return lo.Ternary(len(candidates) == 1, lo.FirstOrEmpty(candidates), nil)
}
