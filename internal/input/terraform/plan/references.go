package plan

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// module is a module's source, as far as the plan holds it. Local values and dynamic blocks are not in it.
type module struct {
	Resources resourcesByAddress
	Outputs   map[string]*struct{ Expression expression }
	Calls     map[string]*struct {
		Expressions map[string]expression
		Module      *module
	} `json:"module_calls"`
}

// resourcesByAddress has the arguments of each resource, as they are written.
type resourcesByAddress map[string]json.RawMessage

func (all *resourcesByAddress) UnmarshalJSON(data []byte) error {
	var list []struct {
		Address     string
		Expressions json.RawMessage
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}

	*all = resourcesByAddress{}
	for _, resource := range list {
		(*all)[resource.Address] = resource.Expressions
	}
	return nil
}

type expression struct{ References []string }

var instanceKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[("(\\.|[^"\\])*"|\d+)\]`) })

// callsOf turns module.a["x"].module.b into a and b.
func callsOf(address string) []string {
	return lo.Filter(wordsOf(address), func(_ string, i int) bool { return i%2 == 1 })
}

// wordsOf splits an address or a reference at its dots, and leaves out the keys of instances.
func wordsOf(address string) []string {
	return strings.Split(instanceKey().ReplaceAllString(address, ""), ".")
}

// module is empty if the plan lacks it.
func (p *Plan) module(calls []string) *module {
	m := cmp.Or(p.root, &module{})
	for _, name := range calls {
		call := m.Calls[name]
		if call == nil || call.Module == nil {
			return &module{}
		}
		m = call.Module
	}
	return m
}

// Expression is an argument as it is written, with its constant_value or its references.
func (p *Plan) Expression(r *Resource, path ...string) *tree.Node {
	arguments := p.module(callsOf(r.Module)).Resources[r.Type+"."+r.Name]
	return lookUp(parse(new(finding.Report), finding.Place{}, arguments), path)
}

// nameInSource names a resource in the source. Every instance of it has the same name.
func nameInSource(calls []string, kind, name string) string {
	return strings.Join(calls, ".") + " " + kind + "." + name
}

// follow resolves references to their sources, through the variables and outputs of modules.
func (p *Plan) follow(calls, references []string, seen map[string]bool) (targets []string) {
	for _, reference := range references {
		identity := strings.Join(calls, ".") + " " + reference
		words := wordsOf(reference)
		if seen[identity] || len(words) < 2 {
			continue
		}
		seen[identity] = true

		switch {
		case words[0] == "var" && len(calls) > 0:
			caller, name := calls[:len(calls)-1], calls[len(calls)-1]
			if call := p.module(caller).Calls[name]; call != nil {
				targets = append(targets, p.follow(caller, call.Expressions[words[1]].References, seen)...)
			}
		case words[0] == "module" && len(words) > 2:
			called := append(slices.Clone(calls), words[1])
			if output := p.module(called).Outputs[words[2]]; output != nil {
				targets = append(targets, p.follow(called, output.Expression.References, seen)...)
			}
		default:
			targets = append(targets, nameInSource(calls, words[0], words[1]))
		}
	}
	return targets
}
