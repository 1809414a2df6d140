package lang

import (
	"errors"
	"io/fs"
	"path"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/udgen/udgen/internal/text"
)

// Files are those that a configuration may read. A path is relative to its root module.
type Files interface {
	// Read returns fs.ErrNotExist for a file that Terraform would not find either.
	Read(path string) (*text.Traced, error)
	// Match lists the files below a folder that match a glob, with paths from that folder.
	Match(folder, pattern string) ([]string, error)
}

func (e *Evaluator) fileFunctions() map[string]function.Function {
	return map[string]function.Function{
		"file": e.ofFile(func(file *text.Traced) (cty.Value, error) {
			if !utf8.ValidString(file.String()) {
				return cty.NilVal, errRefused
			}
			return e.String(file), nil
		}),
		"filebase64":     e.ofFile(func(file *text.Traced) (cty.Value, error) { return e.Base64(file, false), nil }),
		"fileexists":     ofStrings(1, e.fileExists),
		"fileset":        ofStrings(2, e.fileSet),
		"templatefile":   ofValues(2, e.templateFile),
		"templatestring": ofValues(2, e.templateString),
		"abspath":        ofStrings(1, absolutePath),
	}
}

// absolutePath leaves a relative path relative, since it only ever leads back to a file.
func absolutePath(args []string) (cty.Value, error) { return cty.StringVal(path.Clean(args[0])), nil }

func (e *Evaluator) ofFile(use func(*text.Traced) (cty.Value, error)) function.Function {
	return ofStrings(1, func(args []string) (cty.Value, error) { return e.withFile(args[0], use) })
}

// withFile gives an unknown value for a file that udgen may not read, or cannot.
func (e *Evaluator) withFile(name string, use func(*text.Traced) (cty.Value, error)) (cty.Value, error) {
	if e.Files == nil {
		return cty.DynamicVal, nil
	}

	file, err := e.Files.Read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cty.NilVal, err
	case err != nil || !e.Spend(len(file.String())/bytesPerStep, e.caller):
		return cty.DynamicVal, nil
	default:
		return use(file)
	}
}

func (e *Evaluator) fileExists(args []string) (cty.Value, error) {
	exists, err := e.withFile(args[0], func(*text.Traced) (cty.Value, error) { return cty.True, nil })
	if err != nil {
		return cty.False, nil
	}
	return exists, nil
}

func (e *Evaluator) fileSet(args []string) (cty.Value, error) {
	const stepsPerSearch = 1000
	if e.Files == nil || !e.Spend(stepsPerSearch, e.caller) {
		return cty.DynamicVal, nil
	}

	names, err := e.Files.Match(args[0], args[1])
	if err != nil {
		return cty.DynamicVal, nil
	}
	if len(names) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}

	var values []cty.Value
	for _, name := range names {
		values = append(values, cty.StringVal(name))
	}
	return cty.SetVal(values), nil
}

func (e *Evaluator) templateFile(args []cty.Value) (cty.Value, error) {
	if !isScalarOrUnknown(args[0]) || !mayBeVariables(args[1]) {
		return cty.NilVal, errRefused
	}

	name, isKnown := Text(e.unknownIfHoled(args[0]))
	if !isKnown {
		return cty.DynamicVal, nil
	}
	return e.withFile(name, func(file *text.Traced) (cty.Value, error) { return e.renderOrRefuse(file, args[1]) })
}

func (e *Evaluator) templateString(args []cty.Value) (cty.Value, error) {
	if !isScalarOrUnknown(args[0]) || !mayBeVariables(args[1]) {
		return cty.NilVal, errRefused
	}

	template, isKnown := Text(args[0])
	if !isKnown {
		return cty.DynamicVal, nil
	}
	return e.renderOrRefuse(e.tracedOrCaller(template), args[1])
}

// mayBeVariables reports whether v is unknown, or a map whose keys are names that a template can use.
func mayBeVariables(v cty.Value) bool {
	if !HasKeys(v) {
		return !v.IsKnown()
	}

	for key := range Elements(v) {
		if !hclsyntax.ValidIdentifier(key.AsString()) {
			return false
		}
	}
	return true
}

func (e *Evaluator) renderOrRefuse(template *text.Traced, variables cty.Value) (cty.Value, error) {
	rendered, ok := e.Render(template, variables)
	if !ok {
		return cty.NilVal, errRefused
	}
	return rendered, nil
}
