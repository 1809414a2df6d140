package cli

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/cloudformation"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/terraform/config"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
)

// readVariables reads --var-file, and then --var, which wins.
func (f *groupFlags) readVariables(stdin io.Reader) error {
	f.filled = map[string]string{}
	f.terraform.Variables = map[string]string{}

	for _, name := range f.variableFiles {
		content, err := inspect.ReadFile(name, stdin, tree.MaxFile)
		if err != nil {
			return err
		}

		var r finding.Report
		switch parameters, areParameters := cloudformation.ParseParameters(content); {
		case config.IsVarFile(name):
			f.readTerraformVariables(&r, name, content)
		case areParameters:
			f.setVariables(parameters)
		default:
			f.setVariables(manifest.ParseVariables(&r, finding.Start(&finding.Source{Name: files.Name(name)}), content))
		}
		if r.Failed() {
			return present.Findings(&r)
		}
	}

	for _, pair := range f.variables {
		name, value, found := strings.Cut(pair, "=")
		if !found || !text.IsMadeOf(name, "_-") {
			return terminal.Usagef("--var takes NAME=VALUE, and %q is not a valid NAME", finding.Short(name))
		}
		f.setVariables(map[string]string{name: value})
	}
	return nil
}

func (f *groupFlags) setVariables(values map[string]string) {
	maps.Copy(f.filled, values)
	maps.Copy(f.terraform.Variables, values)
}

// readTerraformVariables takes the scalars for the manifests. Terraform's reader gets the file itself, so that findings have its lines.
func (f *groupFlags) readTerraformVariables(r *finding.Report, name, content string) {
	scalars, syntaxError := config.Scalars(name, content)
	if syntaxError != nil {
		r.Errorf(syntaxError.At, finding.TerraformSyntax, "Terraform cannot parse this file: %s", syntaxError.Message).
			Hint(`write each variable as name = "value"`)
		return
	}

	maps.Copy(f.filled, scalars)
	maps.DeleteFunc(f.terraform.Variables, func(variable, _ string) bool { return lo.HasKey(scalars, variable) })
	f.terraform.VarFiles = append(f.terraform.VarFiles, name)
}

// namedValues are the variables, whose names may be all that shows them to be secrets.
func namedValues(options nodegroup.Options) (values []secret.Value) {
	add := func(variables map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			values = append(values, secret.Value{Name: name, Text: variables[name]})
		}
	}

	add(options.Variables)
	for _, d := range options.Deployments {
		add(d.Variables)
	}
	return values
}
