package template

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// Invalid names the hole in the place of a value that has been reported, so that it causes no further finding.
const Invalid = "invalid value"

func invalid(at finding.Place) *attribute.Value { return opaque(at, Invalid, "") }

// opaque is a value of which only a name is known. Two are equal if their identities are too.
func opaque(at finding.Place, name, identity string) *attribute.Value {
	return attribute.New(text.DistinctHole("${"+name+"}", identity), at)
}

// derived is the result of a function that needs an unknown value. It is named after the parameter that the user could
// give, if there is one, and else after the function.
func (e evaluator) derived(c call, cause string, inputs ...*attribute.Value) *attribute.Value {
	all := attribute.NewList(c.at, inputs...)
	all.Contains(func(input *attribute.Value) bool { return !e.spend(c.at, 1+len(input.Text)/bytesPerStep) })
	if e.Refusal != nil {
		return invalid(c.at)
	}

	name := "result of " + c.name
	names := text.HoleNames(cause)
	if i := slices.IndexFunc(names, func(name string) bool { return name == Invalid || text.IsMadeOf(name, "_") }); i >= 0 {
		name = names[i]
	}
	return opaque(c.at, name, attribute.New(c.name+cause+all.Digest(), c.at).Digest())
}

func (e evaluator) importValue(c call) *attribute.Value {
	return imported(c.at, e.value(c.argument).Text)
}

func imported(at finding.Place, name string) *attribute.Value {
	return opaque(at, "ImportValue "+nameInHole(name), attribute.New(name, at).Digest())
}

// nameInHole is a short form of a text that may have holes itself.
func nameInHole(s string) string {
	const longest = 160
	return strings.NewReplacer("${", "", "}", "").Replace(text.ShowHoles(text.Truncate(s, longest)))
}

// inSSM is the value of an SSM parameter.
func (d *Deployment) inSSM(at finding.Place, path string) *attribute.Value {
	value := opaque(at, "ssm "+nameInHole(path), attribute.New(path, at).Digest())
	if d.ssmPaths == nil {
		d.ssmPaths = map[string]string{}
	}

	d.ssmPaths[value.Text] = path
	return value
}

// SSMPath is the path of the SSM parameter that a value is read from, or "".
func (d *Deployment) SSMPath(value *attribute.Value) string { return d.ssmPaths[value.String()] }

var dynamicReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{resolve:([\w-]+):([^{}\n]*)\}\}`) })

// resolved makes a hole of each {{resolve:...}} in a string.
func (e evaluator) resolved(value *attribute.Value) *attribute.Value {
	if !strings.Contains(value.Text, "{{resolve:") {
		return value
	}

	var replacements []text.Replacement
	for _, match := range dynamicReference().FindAllStringSubmatchIndex(value.Text, -1) {
		if !e.spend(value.At, 1) {
			return invalid(value.At)
		}

		service, key := value.Text[match[2]:match[3]], value.Text[match[4]:match[5]]
		hole := opaque(value.At, "secret "+nameInHole(key), service)
		if service == "ssm" {
			hole = e.inSSM(value.At, key)
		}
		replacements = append(replacements, text.Replacement{Start: match[0], End: match[1], Value: hole.Text})
	}

	result := *value
	result.Traced = tracedOf(value).Replace(replacements)
	result.Text = result.Traced.String()
	return &result
}

// finish does what CloudFormation does once the functions are applied. Its result shares nothing with other values.
func (e evaluator) finish(value *attribute.Value) *attribute.Value {
	if !e.spend(value.At, 1+len(value.Text)/bytesPerStep) {
		return invalid(value.At)
	}

	finished := *e.resolved(value)
	finished.Children = nil
	for _, child := range value.Children {
		finished.Children = append(finished.Children, e.finish(child))
	}
	return &finished
}
