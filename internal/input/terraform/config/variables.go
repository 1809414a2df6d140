package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/text"
)

// IsVarFile reports whether a file's name is that of Terraform's values.
func IsVarFile(name string) bool {
	return strings.HasSuffix(name, ".tfvars") || strings.HasSuffix(name, ".tfvars.json")
}

// IsAutomatic reports whether Terraform reads a file of that name in the root module's folder without being told to.
func IsAutomatic(name string) bool {
	stem := strings.TrimSuffix(name, ".json")
	return stem == "terraform.tfvars" || strings.HasSuffix(stem, ".auto.tfvars")
}

// Scalars are the strings, numbers and booleans that such a file sets.
func Scalars(name, content string) (map[string]string, *lang.SyntaxError) {
	file := text.File(name, text.Decode(content))
	file.HoldsSecrets = true // nothing says which of its values are

	body, syntaxError := lang.Parse(file, nil)
	if syntaxError != nil {
		return nil, syntaxError
	}

	evaluator := lang.NewEvaluator()
	evaluator.Add(file)

	scalars := map[string]string{}
	for variable, given := range body.Attributes {
		if s, isScalar := lang.Text(evaluator.Evaluate(given.Expr, nil, nil)); isScalar {
			scalars[variable] = s
		}
	}
	return scalars, nil
}

// varFiles are in the order in which Terraform reads them. A later one wins.
func (c *Configuration) varFiles() []string {
	names, _ := c.Repository.Names(c.root.path)

	var standard, automatic []string
	for _, name := range names {
		switch {
		case strings.TrimSuffix(name, ".json") == "terraform.tfvars":
			standard = append(standard, c.Repository.Resolve(c.root.path, name))
		case IsAutomatic(name):
			automatic = append(automatic, c.Repository.Resolve(c.root.path, name))
		}
	}
	return slices.Concat(standard, automatic, c.VarFiles)
}

func (c *Configuration) readVarFiles() {
	c.given = hclsyntax.Attributes{}
	for _, name := range c.varFiles() {
		file := c.parse(name, nil)
		if file.broken != nil {
			file.text.HoldsSecrets = true
			c.BrokenVarFiles = append(c.BrokenVarFiles, *file.broken)
			continue
		}

		// In JSON, a secret may share its line with any other value, and only a module further down may call it sensitive.
		file.text.HoldsSecrets = strings.HasSuffix(name, ".json")
		for variable := range file.body.Attributes {
			if declared := c.root.blocks["var."+variable]; declared != nil && isSensitive(declared) {
				file.text.HoldsSecrets = true
			}
		}

		c.evaluator.Add(file.text)
		maps.Copy(c.given, file.body.Attributes)
	}
}

func (m *module) variable(declared *hclsyntax.Block) cty.Value {
	name := declared.Labels[0]
	wanted := m.typeOf(declared)

	value, isGiven := m.givenValue(name, wanted.Type)
	takesDefault := !isGiven || (value.IsNull() && constant(declared, "nullable") == "false")
	if fallback := declared.Body.Attributes["default"]; takesDefault && fallback != nil {
		value = m.evaluator.Evaluate(fallback.Expr, nil, nil)
	} else if !isGiven {
		value = lang.Unknown("var."+name, "")
	}

	value = m.evaluator.Conform(value, wanted, declared.TypeRange)
	return m.hiddenIfSensitive(value, declared, "var."+name)
}

// hiddenIfSensitive takes the block of a variable or an output.
func (m *module) hiddenIfSensitive(value cty.Value, declared *hclsyntax.Block, name string) cty.Value {
	if isSensitive(declared) {
		return m.hide(value, name, declared.TypeRange)
	}
	return value
}

func isSensitive(declared *hclsyntax.Block) bool { return constant(declared, "sensitive") == "true" }

func (m *module) hide(value cty.Value, name string, at hcl.Range) cty.Value {
	if !m.evaluator.SpendOnExport(value, at) {
		return cty.DynamicVal
	}

	m.evaluator.HideLinesOf(value)
	return lang.Hide(value, name)
}

func (m *module) typeOf(declared *hclsyntax.Block) lang.Type {
	argument := declared.Body.Attributes["type"]
	if argument == nil {
		return lang.AnyType
	}

	if _, isCached := m.types[declared]; !isCached {
		m.types[declared] = m.evaluator.TypeOf(argument.Expr)
	}
	return m.types[declared]
}

func (m *module) givenValue(name string, wanted cty.Type) (value cty.Value, isGiven bool) {
	if m.caller != nil {
		return m.caller.argument(name)
	}

	if flag, isSet := m.Variables[name]; isSet {
		return m.valueOfFlag(name, flag, wanted), true
	}
	if given := m.given[name]; given != nil {
		return m.evaluator.Evaluate(given.Expr, nil, nil), true
	}
	return cty.NilVal, false
}

// valueOfFlag reads an expression for a list, map or object, as Terraform does.
func (m *module) valueOfFlag(name, flag string, wanted cty.Type) cty.Value {
	file := text.File("--var "+name, flag)
	hasBrackets := strings.HasPrefix(flag, "[") || strings.HasPrefix(flag, "{")
	if wanted.IsPrimitiveType() || (wanted == cty.DynamicPseudoType && !hasBrackets) {
		return m.evaluator.String(file)
	}

	expression, ok := lang.ParseExpression(file)
	if !ok {
		return lang.Unknown("var."+name, flag)
	}

	m.evaluator.Add(file)
	return m.evaluator.Evaluate(expression, nil, nil)
}
