package kustomize

import (
	"regexp"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// postBuild is the variables that Flux fills in.
type postBuild struct {
	values map[string]string
	// isWhole says that Flux has no others, so that it empties any that is left.
	isWhole bool
}

// postBuildOf is nil if Flux fills in nothing. Secrets are never read.
func (b *builder) postBuildOf(o *overlay) *postBuild {
	if !isOfFlux(o.installer) || o.installer.Root.Get("spec", "postBuild").IsEmpty() {
		return nil
	}
	written := o.installer.Root.Get("spec", "postBuild")

	p := &postBuild{values: map[string]string{}, isWhole: true}
	add := func(variables *tree.Node) {
		for _, variable := range variables.Entries() {
			p.values[variable.Key] = variable.String()
		}
	}

	for _, reference := range written.Get("substituteFrom").Items() {
		holder := b.run.ConfigMaps.Find(reference.Get("name").String(), o.installer)
		if holder != nil && reference.Get("kind").String() == "ConfigMap" {
			add(holder.Root.Get("data"))
		} else {
			p.isWhole = false
		}
	}
	add(written.Get("substitute"))
	return p
}

// fill fills in each ${NAME}, and makes one $ of two. It leaves the variables that have no value, and lists them.
// fits is false if the result would be over the limit for a file.
func (p *postBuild) fill(content *text.Traced) (filled *text.Traced, unset []finding.Value, fits bool) {
	written := content.String()
	size := len(written)

	var replacements []text.Replacement
	for _, match := range fluxSyntax().FindAllStringSubmatchIndex(written, -1) {
		r := text.Replacement{Start: match[0], End: match[1], Value: "$"}
		if isVariable := match[2] >= 0; isVariable {
			name, hasDefault := written[match[2]:match[3]], match[4] >= 0
			value, isGiven := p.values[name]

			r.Value = value
			switch {
			case value == "" && hasDefault && (p.isWhole || isGiven):
				r.Value = written[match[4]:match[5]]
			case !isGiven:
				unset = append(unset, finding.Value{Text: name, At: finding.AtOffset(content, r.Start)})
				continue
			}
		}

		replacements = append(replacements, r)
		size += len(r.Value)
	}

	if size > tree.MaxFile {
		return content, nil, false
	}
	return content.Replace(replacements), unset, true
}

var fluxSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$|\$\{([A-Za-z_]\w*)(?::?[-=]([^}\n]*))?\}`) })
