// Package kustomize finds what Kustomize would change, so that no patch is taken for a whole manifest.
package kustomize

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// Kind is Kustomize's and Flux's Kustomization.
var Kind = load.Kind{
	Marks: []manifest.Mark{
		{Text: "patches", Weak: true, Files: "kustomization."},
		{Text: "Node", After: "kind", Weak: true}, // a Flux Kustomization with a patch for one of Karpenter's kinds
	},
	Claims: isKustomization,
	Survey: skipPatches,
}

// patchedKinds are those whose patches change nodes.
var patchedKinds = []string{"NodePool", "EC2NodeClass"}

func isKustomization(d *manifest.Document) bool {
	hasItsName := text.HasPrefixFold(filepath.Base(d.File.Name), "kustomization.")
	return d.Kind() == "Kustomization" || (hasItsName && (d.Kind() == "Component" || d.Kind() == ""))
}

// skipPatches warns of each patch, in a kustomization or in a file of its own, and leaves out the files that hold nothing else.
func skipPatches(run *load.Run, files []*manifest.File) {
	kustomizationOf := map[string]*manifest.File{} // by the path of a patch
	for _, file := range files {
		kustomizations := kustomizationsIn(file)
		for _, k := range kustomizations {
			k.skipInlinePatch(run)
			for _, path := range k.patchFiles() {
				kustomizationOf[path] = file
			}
		}

		holdsNothingElse := len(kustomizations) == len(file.Documents) && len(file.Findings) == 0
		if len(kustomizations) > 0 && holdsNothingElse {
			run.LeaveOut(file)
		}
	}

	for _, file := range files {
		owner := kustomizationOf[filepath.Clean(file.Name)]
		if owner == nil || file.Named || file.Template != "" {
			continue
		}

		run.Skip(load.Skip{File: file, Command: buildCommand(owner)}, file.Whole(), "this is a Kustomize patch, and not a whole manifest")
		run.LeaveOut(file)
	}
}

type kustomization struct{ *manifest.Document }

func kustomizationsIn(file *manifest.File) []kustomization {
	var all []kustomization
	for _, root := range file.Documents {
		if d := (&manifest.Document{File: file, Root: root}); isKustomization(d) {
			all = append(all, kustomization{d})
		}
	}
	return all
}

// isFlux reports whether it is Flux's, which has its fields under spec.
func (k kustomization) isFlux() bool { return k.Root.Get("spec") != nil }

func (k kustomization) patches() []*tree.Node {
	fields := cmp.Or(k.Root.Get("spec"), k.Root)

	var patches []*tree.Node
	for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
		patches = append(patches, fields.Get(key).Items()...)
	}
	return patches
}

func (k kustomization) patchFiles() []string {
	var paths []string
	for _, patch := range k.patches() {
		if path := cmp.Or(patch.Get("path"), patch); path.IsScalar() {
			paths = append(paths, filepath.Join(filepath.Dir(k.File.Name), path.Text))
		}
	}
	return paths
}

func (k kustomization) skipInlinePatch(run *load.Run) {
	patch, found := lo.Find(k.patches(), changesNodes)
	if !found {
		return
	}

	command := buildCommand(k.File)
	if k.isFlux() {
		command = "flux build kustomization " + load.ShellWord(k.Name()) + " --path PATH" + load.IntoUdgen
	}
	run.Skip(load.Skip{File: k.File, Command: command}, k.File.At(patch), "this patches a NodePool or an EC2NodeClass")
}

func changesNodes(patch *tree.Node) bool {
	written := patch.Inline()
	return lo.SomeBy(patchedKinds, func(kind string) bool { return strings.Contains(written, kind) })
}

func buildCommand(file *manifest.File) string {
	return "kustomize build " + load.ShellWord(filepath.Dir(file.Name)) + load.IntoUdgen
}
