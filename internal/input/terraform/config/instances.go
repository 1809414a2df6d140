package config

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/text"
)

// The steps for each thing are about what it takes in memory.
const (
	stepsPerInstance = 30
	stepsPerModule   = 100
	stepsPerBlock    = 20
	stepsPerEntry    = 4
	stepsPerLazy     = 4
)

// mostInstances is for one block. No run takes more groups than that.
const mostInstances = 50_000

// instances are those of a resource, a data source or a module call.
type instances struct {
	module *module
	name   string
	block  *hclsyntax.Block

	all   []*instance
	byKey map[string]*instance
	// isAssumed says that count or for_each is unknown, so that one instance stands for however many there are.
	isAssumed bool
}

type instance struct {
	*module
	block *hclsyntax.Block
	// name is its address within the module, and key its index as text.
	name, address, key string
	bindings           lang.Bindings
	// called is nil unless it is a call of a local module, and has been asked for.
	called *module
}

func (m *module) instancesOf(name string) *instances {
	if m.instances[name] == nil {
		m.instances[name] = &instances{module: m, name: name, block: m.folder.blocks[name], byKey: map[string]*instance{}}
	}

	set := m.instances[name]
	m.once(lazy{name: name}, set.block.TypeRange, func() cty.Value {
		set.expand()
		return cty.True
	})
	return set
}

func (s *instances) has(argument string) bool { return s.block.Body.Attributes[argument] != nil }

func (s *instances) evaluate(argument string) cty.Value {
	return s.module.evaluator.Evaluate(s.block.Body.Attributes[argument].Expr, s.module, nil)
}

func (s *instances) expand() {
	switch {
	case s.has("count"):
		s.expandCount()
	case s.has("for_each"):
		s.expandForEach()
	default:
		s.add("", "", nil)
	}
}

func (s *instances) expandCount() {
	count, isKnown := lang.Int(s.evaluate("count"))
	if !isKnown {
		count = 1
		s.isAssumed = true
	}

	if !s.hasRoomFor(count) {
		return
	}
	for i := range count {
		index := cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(i))})
		s.add(strconv.Itoa(i), fmt.Sprintf("[%d]", i), lang.Bindings{"count": index})
	}
}

func (s *instances) hasRoomFor(count int) bool {
	evaluator := s.module.evaluator
	if count > mostInstances {
		evaluator.Refuse(evaluator.PlaceOf(s.block.TypeRange), finding.Limit, "this block is over the limit of 50,000 instances")
	}
	return evaluator.Spend(stepsPerInstance*count, s.block.TypeRange)
}

func (s *instances) expandForEach() {
	collection := s.evaluate("for_each")
	addEach := func(key, value cty.Value) {
		name, isKnown := lang.Text(key)
		if !isKnown {
			name = lang.HoleFor(key, "each.key")
			key = cty.StringVal(name)
		}

		each := cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
		s.add(name, "["+strconv.Quote(text.ShowHoles(name))+"]", lang.Bindings{"each": each})
	}

	if !collection.IsKnown() {
		s.isAssumed = true
		addEach(collection, lang.PartOf(collection))
		collection, _ = lang.KnownPart(collection)
	}

	if !s.hasRoomFor(lang.Length(collection)) {
		return
	}
	for key, value := range lang.Elements(collection) {
		if !lang.HasKeys(collection) { // a set
			key = value
		}
		if s.module.evaluator.SpendOnExport(key, s.block.TypeRange) {
			addEach(key, value)
		}
	}
}

func (s *instances) add(key, suffix string, bindings lang.Bindings) {
	one := &instance{module: s.module, block: s.block, name: s.name + suffix, key: key, bindings: bindings}
	one.address = s.module.prefix() + one.name

	s.all = append(s.all, one)
	s.byKey[key] = one
}

// resolve works out no more than the one attribute that a reference names, if it names one.
func (s *instances) resolve(steps hcl.Traversal) (value cty.Value, rest hcl.Traversal, found bool) {
	one, rest := s.byKey[""], steps
	if s.has("count") || s.has("for_each") {
		key, hasKey := keyAt(steps)
		if !hasKey {
			return s.whole(), steps, true
		}

		one, rest = s.byKey[key], steps[1:]
		if one == nil && s.isAssumed && len(s.all) > 0 {
			one = s.all[0]
		}
	}

	switch name := attributeAt(rest); {
	case one == nil:
		return cty.NilVal, nil, false
	case name == "":
		return one.whole(), rest, true
	default:
		value, found = one.attribute(name)
		return value, rest[1:], found
	}
}

func keyAt(steps hcl.Traversal) (key string, hasKey bool) {
	if len(steps) == 0 {
		return "", false
	}

	if step, isIndex := steps[0].(hcl.TraverseIndex); isIndex {
		return lang.Text(step.Key)
	}
	name := attributeAt(steps)
	return name, name != ""
}

func (s *instances) whole() cty.Value {
	return s.module.once(lazy{name: s.name + "[*]", isWhole: true}, s.block.TypeRange, func() cty.Value {
		var list []cty.Value
		byKey := map[string]cty.Value{}
		for _, one := range s.all {
			list = append(list, one.whole())
			byKey[one.key] = list[len(list)-1]
		}

		if s.has("count") {
			return cty.TupleVal(list)
		}
		return cty.ObjectVal(byKey)
	})
}

// argument is as the block gives it.
func (one *instance) argument(name string) (value cty.Value, isGiven bool) {
	argument := one.block.Body.Attributes[name]
	if argument == nil {
		return cty.NullVal(cty.DynamicPseudoType), false
	}

	evaluate := func() cty.Value { return one.evaluator.Evaluate(argument.Expr, one.module, one.bindings) }
	return one.once(lazy{name: one.name + "." + name}, argument.NameRange, evaluate), true
}

// attribute is what a reference to the instance gives.
func (one *instance) attribute(name string) (value cty.Value, found bool) {
	if one.block.Type != "module" {
		return one.exported(name), true
	}
	if called := one.calledModule(); called != nil {
		return called.output(name)
	}

	return one.once(lazy{name: one.name + " output " + name}, one.block.TypeRange, func() cty.Value {
		if output := one.Output(one.call(), name); output.IsSet() {
			return one.evaluator.Import(output)
		}
		return lang.Unknown(one.address+"."+name, "")
	}), true
}

func (one *instance) whole() cty.Value {
	return one.once(lazy{name: one.name + ".*", isWhole: true}, one.block.TypeRange, func() cty.Value {
		if called := one.calledModule(); called != nil {
			return called.outputs()
		}

		all := map[string]cty.Value{}
		for _, name := range one.exportedNames() {
			all[name] = one.exported(name)
		}

		if len(all) == 0 {
			return one.unknown("")
		}

		// This key stands for all the other attributes.
		others := lang.Unknown(one.address, "")
		all[lang.HoleFor(others, "")] = others
		return cty.ObjectVal(all)
	})
}

// calledModule is nil for anything but a call of a local module that can be read.
func (one *instance) calledModule() *module {
	if one.called != nil || one.block.Type != "module" {
		return one.called
	}

	f, _ := one.calledFolder(one.folder, constant(one.block, "source"))
	if f == nil || !one.evaluator.Spend(stepsPerModule+len(f.names)+len(one.address), one.block.TypeRange) {
		return nil
	}

	for caller := one; caller != nil; caller = caller.caller {
		if caller.folder == f {
			one.evaluator.Refuse(one.evaluator.PlaceOf(one.block.TypeRange), finding.ValueInvalid, "this module calls itself")
			return nil
		}
	}

	one.called = one.newModule(f, one)
	return one.called
}
