package kustomize

import (
	"cmp"
	"path/filepath"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Unbuilt is a Kustomization in a run that builds none. It keeps a patch from being taken for a whole manifest.
var Unbuilt = load.Kind{
	IsOn: func(options load.Options) bool { return !options.GitOps },
	Marks: []manifest.Mark{
		{Text: "patches", Weak: true, Files: "kustomization."},
		markOfKinds,
	},
	Claims: isKustomization,
	Survey: skipPatches,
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

		skip := load.Skip{File: file, Command: buildCommand(filepath.Dir(owner.Name))}
		run.Skip(skip, file.Whole(), "this is a Kustomize patch, and not a whole manifest")
		run.LeaveOut(file)
	}
}

type unbuilt struct{ *manifest.Document }

func kustomizationsIn(file *manifest.File) []unbuilt {
	var all []unbuilt
	for _, root := range file.Documents {
		if d := (&manifest.Document{File: file, Root: root}); isKustomization(d) {
			all = append(all, unbuilt{d})
		}
	}
	return all
}

// isFlux reports whether it is Flux's, which has its fields under spec.
func (k unbuilt) isFlux() bool { return k.Root.Get("spec") != nil }

func (k unbuilt) patches() []*tree.Node { return patchesIn(cmp.Or(k.Root.Get("spec"), k.Root)) }

func (k unbuilt) patchFiles() []string {
	var paths []string
	for _, patch := range k.patches() {
		if path := pathIn(patch); path != nil {
			paths = append(paths, filepath.Join(filepath.Dir(k.File.Name), path.Text))
		}
	}
	return paths
}

func (k unbuilt) skipInlinePatch(run *load.Run) {
	patch, found := lo.Find(k.patches(), func(patch *tree.Node) bool { return namesNodes(patch.Inline()) })
	if !found {
		return
	}

	command := buildCommand(filepath.Dir(k.File.Name))
	if k.isFlux() {
		command = "flux build kustomization " + load.ShellWord(k.Name()) + " --path PATH" + load.IntoUdgen
	}
	run.Skip(load.Skip{File: k.File, Command: command}, k.File.At(patch), "this patches a NodePool or an EC2NodeClass")
}
