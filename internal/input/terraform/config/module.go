package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/terraform/lang"
)

// module is one instance of a folder, with its caller's values.
type module struct {
	*Configuration
	folder *folder
	// caller is nil for the root.
	caller *instance

	values    map[string]*lazy
	instances map[string]*instances
}

func (c *Configuration) newModule(f *folder, caller *instance) *module {
	return &module{Configuration: c, folder: f, caller: caller, values: map[string]*lazy{}, instances: map[string]*instances{}}
}

// prefix starts the address of all that is in the module.
func (m *module) prefix() string {
	if m.caller == nil {
		return ""
	}
	return m.caller.address + "."
}

// lazy is a value that is worked out once, when it is first needed.
type lazy struct {
	name   string
	value  cty.Value
	isDone bool
	// isWhole marks all of a module's outputs taken together. A cycle through those need not be one for Terraform.
	isWhole bool
}

func (m *module) once(l lazy, at hcl.Range, compute func() cty.Value) cty.Value {
	if earlier := m.values[l.name]; earlier != nil && earlier.isDone {
		return earlier.value
	} else if earlier != nil {
		m.reportCycle(earlier, at)
		return lang.Unknown(l.name, "")
	}

	m.evaluator.Spend(stepsPerLazy, at)
	m.values[l.name] = &l
	m.pending = append(m.pending, &l)
	l.value = compute()
	l.isDone = true
	m.pending = m.pending[:len(m.pending)-1]
	return l.value
}

func (m *module) reportCycle(start *lazy, at hcl.Range) {
	var names []string
	for _, l := range m.pending[slices.Index(m.pending, start):] {
		if l.isWhole {
			return
		}
		names = append(names, l.name)
	}

	cycle := finding.Short(strings.Join(append(names, start.name), " -> "))
	m.evaluator.Refuse(m.evaluator.PlaceOf(at), finding.ValueInvalid, "this value depends on itself: "+cycle)
}

// Resolve implements lang.Scope.
func (m *module) Resolve(reference hcl.Traversal) (value cty.Value, rest hcl.Traversal, found bool) {
	name, rest := nameIn(reference)
	block := m.folder.blocks[name]

	switch root := reference.RootName(); {
	case root == "local" && m.folder.locals[strings.TrimPrefix(name, "local.")] != nil:
		local := m.folder.locals[strings.TrimPrefix(name, "local.")]
		return m.once(lazy{name: name}, local.NameRange, func() cty.Value { return m.evaluator.Evaluate(local.Expr, m, nil) }), rest, true
	case name == "path.module":
		return cty.StringVal(m.pathFromRoot(m.folder)), rest, true
	case root == "path":
		return cty.StringVal("."), rest, true
	case block == nil: // terraform.workspace, or what a broken file or Terragrunt declares
		return lang.Unknown(name, ""), rest, true
	case root == "var":
		return m.once(lazy{name: name}, block.TypeRange, func() cty.Value { return m.variable(block) }), rest, true
	default:
		return m.instancesOf(name).resolve(rest)
	}
}

func (c *Configuration) pathFromRoot(f *folder) string {
	relative, _ := filepath.Rel(c.root.identity, f.identity) // both are absolute, or both in an FS
	return filepath.ToSlash(relative)
}

// nameIn splits off the steps that name a block or a local value.
func nameIn(reference hcl.Traversal) (name string, rest hcl.Traversal) {
	name, rest = reference.RootName(), reference[1:]
	steps := 1
	if name == "data" {
		steps = 2
	}

	for ; steps > 0 && attributeAt(rest) != ""; steps-- {
		name += "." + attributeAt(rest)
		rest = rest[1:]
	}
	return name, rest
}

// attributeAt is "" unless the first step is a dot and a name.
func attributeAt(steps hcl.Traversal) string {
	if len(steps) == 0 {
		return ""
	}

	step, _ := steps[0].(hcl.TraverseAttr)
	return step.Name
}

func (m *module) output(name string) (value cty.Value, found bool) {
	declared := m.folder.blocks["output."+name]
	if declared == nil || declared.Body.Attributes["value"] == nil {
		return lang.Unknown(m.prefix()+name, ""), len(m.folder.broken) > 0
	}

	return m.once(lazy{name: "output." + name}, declared.TypeRange, func() cty.Value {
		value := m.evaluator.Evaluate(declared.Body.Attributes["value"].Expr, m, nil)
		return m.hiddenIfSensitive(value, declared, m.prefix()+name)
	}), true
}

func (m *module) outputs() cty.Value {
	all := map[string]cty.Value{}
	for _, name := range m.folder.names {
		if output, isOutput := strings.CutPrefix(name, "output."); isOutput {
			all[output], _ = m.output(output)
		}
	}
	return cty.ObjectVal(all)
}
