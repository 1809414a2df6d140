// Package crdverdicts keeps what a real API server has said of Karpenter's manifests. The conformance tests record it, and the
// tests of udgen's own rules replay it.
package crdverdicts

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/sample"
)

// Path is where the record for one version's CRDs is kept, as YAML.
func Path(version karpenterversion.Version) string {
	return filepath.Join(sample.Root(), "internal", "input", "karpenter", "testdata", "verdicts-"+version.String()+".yaml")
}

// Record is the content of that file.
type Record struct {
	// Source names the API server and the CRDs.
	Source    string     `yaml:"source"`
	Manifests []Manifest `yaml:"manifests"`
}

// Manifest is one that the API server accepts, and its verdicts on single edits of it.
type Manifest struct {
	Base string `yaml:"base"`
	// Edits are listed by the path of their value, such as spec/template/spec/taints/0.
	Edits map[string]Verdicts `yaml:"edits"`
}

// Verdicts sorts the edits of one value. Each is as [Apply] takes it.
type Verdicts struct {
	Accepted []string `yaml:"accepted,omitempty"`
	Refused  []string `yaml:"refused,omitempty"`
}

// Parse reads one YAML value as kubectl does. It panics if there is none.
func Parse(source string) *tree.Node {
	documents, ok := tree.ParseYAML(new(finding.Report), finding.Place{}, source, tree.Dialect{YAML11: true})
	if !ok || len(documents) != 1 {
		panic(fmt.Sprintf("%q is not one YAML document", source))
	}
	return documents[0]
}

// Apply returns a copy of a manifest, with one edit of the value at a path:
//
//	remove           takes the value out
//	repeat           appends a copy of it to its list
//	set VALUE        replaces it
//	add {KEY: VALUE} sets an entry of the map that it is
func Apply(base *tree.Node, path, edit string) *tree.Node {
	manifest := base.Clone()
	steps := strings.Split(path, "/")
	parent := manifest.Closest(steps[:len(steps)-1])
	value := manifest.Closest(steps)

	verb, argument, _ := strings.Cut(edit, " ")
	switch verb {
	case "remove":
		parent.Children = lo.Without(parent.Children, value)
	case "repeat":
		parent.Children = append(parent.Children, value.Clone())
	case "set":
		replacement := Parse("value: " + argument).Get("value")
		replacement.Key = value.Key
		*value = *replacement
	case "add":
		entry := Parse(argument).Children[0]
		value.Set(entry.Key, entry)
	default:
		panic(fmt.Sprintf("%q is not an edit", edit))
	}
	return manifest
}

// Place is a value below a manifest's spec.
type Place struct {
	Path, ParentPath string
	IsInList         bool
}

// Places lists the values below a manifest's spec, in the order in which they are written.
func Places(manifest *tree.Node) []Place { return placesBelow(manifest.Get("spec"), "spec") }

func placesBelow(parent *tree.Node, parentPath string) []Place {
	var places []Place
	for i, child := range parent.Children {
		step := child.Key
		if parent.Is(tree.List) {
			step = strconv.Itoa(i)
		}

		path := parentPath + "/" + step
		places = append(places, Place{Path: path, ParentPath: parentPath, IsInList: parent.Is(tree.List)})
		places = append(places, placesBelow(child, path)...)
	}
	return places
}
