// Package kustomize builds the overlays that have to do with nodes, as kustomize, Flux or Argo CD would.
package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// Kind is Kustomize's and Flux's Kustomization.
var Kind = load.Kind{
	IsOn:       func(options load.Options) bool { return options.GitOps },
	Marks:      []manifest.Mark{markOfKinds, {Text: "xcd.io/", After: "toolkit.flu", Weak: true}},
	Claims:     isKustomization,
	IsIndirect: true,
	NewBuilder: func(run *load.Run) load.Builder { return &builder{run: run} },

	// The builder reads each of these, whatever marks it has.
	Takes: func(_ *load.Run, name string) bool { return slices.Contains(namesOfKustomization, filepath.Base(name)) },
}

// markOfKinds is in a patch for one of Karpenter's kinds, and in a template whose apiVersion is a value.
var markOfKinds = manifest.Mark{Text: "Node", After: "kind", Weak: true}

func isKustomization(d *manifest.Document) bool {
	hasItsName := text.HasPrefixFold(filepath.Base(d.File.Name), "kustomization.")
	return d.Kind() == "Kustomization" || (hasItsName && (d.Kind() == "Component" || d.Kind() == ""))
}

// namesNodes reports whether a patch, or its target, may be for one of Karpenter's kinds.
func namesNodes(written string) bool {
	return strings.Contains(written, "NodePool") || strings.Contains(written, "EC2NodeClass")
}

func buildCommand(folder string) string {
	return "kustomize build " + load.ShellWord(folder) + load.IntoUdgen
}
