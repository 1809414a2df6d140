package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/text"
)

// metaArguments are Terraform's own, and no part of a resource or of a module's inputs.
var metaArguments = []string{"count", "for_each", "depends_on", "provider", "providers", "lifecycle", "provisioner", "connection"}

func (one *instance) place() finding.Place { return one.evaluator.PlaceOf(one.block.TypeRange) }

func (one *instance) resource() *attribute.Resource {
	r := &attribute.Resource{Type: one.block.Labels[0], Address: one.address, At: one.place(), Unchanging: one.ignoredChanges()}
	r.Attributes = one.exportBody(one.block, one.bindings)

	// This manifest is an object, and its reader takes text.
	if manifest := one.block.Body.Attributes["manifest"]; manifest != nil {
		value, _ := one.argument("manifest")
		r.Attributes.Set("yaml_body", one.export(one.evaluator.YAML(value, manifest.NameRange), manifest))
	}
	return r
}

func (one *instance) export(value cty.Value, argument *hclsyntax.Attribute) *attribute.Value {
	if !one.evaluator.SpendOnExport(value, argument.NameRange) {
		value = cty.DynamicVal
	}
	return one.evaluator.Export(value, argument.Name, one.evaluator.PlaceOf(argument.NameRange))
}

// exportBody gives the nested blocks of each type as a list.
func (one *instance) exportBody(block *hclsyntax.Block, bindings lang.Bindings) *attribute.Value {
	body := attribute.NewMap(one.evaluator.PlaceOf(block.TypeRange))

	if !one.evaluator.Spend(stepsPerBlock+stepsPerEntry*len(block.Body.Attributes)+stepsOfNesting(block), block.TypeRange) {
		return body
	}

	isMeta := func(name string) bool { return block == one.block && slices.Contains(metaArguments, name) }

	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		if isMeta(name) {
			continue
		}

		argument := block.Body.Attributes[name]
		if entry := one.export(one.evaluator.Evaluate(argument.Expr, one.module, bindings), argument); entry.IsSet() {
			entry.Key = name
			body.Children = append(body.Children, entry)
		}
	}

	for _, nested := range block.Body.Blocks {
		name := typeOf(nested)
		if isMeta(name) {
			continue
		}

		list := cmp.Or(body.Get(name), attribute.NewList(one.evaluator.PlaceOf(nested.TypeRange)))
		list.Children = append(list.Children, one.exportBlocks(nested, bindings)...)
		body.Set(name, list)
	}
	return body
}

// stepsOfNesting is for finding each nested block's list among the entries.
func stepsOfNesting(block *hclsyntax.Block) int {
	const pairsPerStep = 16
	blocks := len(block.Body.Blocks)
	return blocks * (blocks + len(block.Body.Attributes)) / pairsPerStep
}

// exportBlocks gives one unknown item for a dynamic block whose for_each is unknown.
func (one *instance) exportBlocks(block *hclsyntax.Block, bindings lang.Bindings) []*attribute.Value {
	if block.Type != "dynamic" {
		return []*attribute.Value{one.exportBody(block, bindings)}
	}

	forEach := block.Body.Attributes["for_each"]
	if forEach == nil || len(block.Body.Blocks) == 0 {
		return nil
	}

	collection := one.evaluator.Evaluate(forEach.Expr, one.module, bindings)
	if !collection.IsKnown() {
		return []*attribute.Value{one.export(collection, forEach)}
	}

	iterator := typeOf(block)
	if named := block.Body.Attributes["iterator"]; named != nil {
		iterator = cmp.Or(hcl.ExprAsKeyword(named.Expr), constant(block, "iterator"))
	}

	var items []*attribute.Value
	for key, value := range lang.Elements(collection) {
		if !one.evaluator.Spend(stepsPerBlock, forEach.NameRange) {
			break
		}

		inside := lang.Bindings{}
		maps.Copy(inside, bindings)
		inside[iterator] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
		items = append(items, one.exportBody(block.Body.Blocks[0], inside))
	}
	return items
}

var pathSpelling = strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "", `"`, "")

// ignoredChanges spells each as a dotted path.
func (one *instance) ignoredChanges() (paths []string) {
	for _, block := range one.block.Body.Blocks {
		ignored := block.Body.Attributes["ignore_changes"]
		if block.Type != "lifecycle" || ignored == nil {
			continue
		}

		if cmp.Or(hcl.ExprAsKeyword(ignored.Expr), lang.Literal(ignored.Expr)) == "all" {
			return []string{attribute.All}
		}

		items, _ := hcl.ExprList(ignored.Expr)
		for _, item := range items {
			paths = append(paths, pathSpelling.Replace(one.evaluator.Written(item.Range())))
		}
	}
	return paths
}

// Call is one instance of a call of a module whose source udgen does not have.
type Call struct {
	Address, Source, Version string
	// At is the block's place, and VersionAt that of its version, or else of its source.
	At, VersionAt finding.Place
	// WhyUnread is set for a local module.
	WhyUnread string

	instance *instance
}

func (one *instance) call() *Call {
	c := &Call{Address: one.address, At: one.place(), VersionAt: one.place(), instance: one}
	c.Source = constant(one.block, "source")
	c.Version = constant(one.block, "version")
	_, c.WhyUnread = one.calledFolder(one.folder, c.Source)

	if stated := cmp.Or(one.block.Body.Attributes["version"], one.block.Body.Attributes["source"]); stated != nil {
		c.VersionAt = one.evaluator.PlaceOf(stated.NameRange)
	}
	return c
}

// InputNames are those that the call sets, in order.
func (c *Call) InputNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.instance.block.Body.Attributes)), func(name string) bool {
		return name == "source" || name == "version" || slices.Contains(metaArguments, name)
	})
}

// Input is nil if the call does not set it.
func (c *Call) Input(name string) *attribute.Value {
	value, isGiven := c.instance.argument(name)
	if !isGiven {
		return nil
	}

	exported := c.instance.export(value, c.instance.block.Body.Attributes[name])
	exported.Key = name
	return exported
}

// RenderFile is templatefile() with scalars for variables. It also returns the template's own text. ok is false if it cannot be read.
func (c *Call) RenderFile(path string, variables *attribute.Value) (rendered *text.Traced, template string, ok bool) {
	evaluator := c.instance.evaluator
	file, err := evaluator.Files.Read(path)
	if err != nil {
		return nil, "", false
	}

	values := map[string]cty.Value{}
	for _, variable := range variables.Entries() {
		values[variable.Key] = evaluator.Import(variable)
	}

	value, _ := evaluator.Render(file, cty.ObjectVal(values))
	exported := evaluator.Export(value, path, c.At)
	return text.Assemble(exported.Piece()), file.String(), true
}
