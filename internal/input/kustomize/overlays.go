package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
)

// overlay is one thing to build.
type overlay struct {
	root        *kustomization
	environment manifest.Environment
	// installer is the Flux Kustomization or the Argo CD Application that asks for it, or nil.
	installer *manifest.Document
	variables map[string]string
}

// installersIn leaves out the patches for installers.
func (b *builder) installersIn(files []*manifest.File) []*manifest.Document {
	isPatch := map[string]bool{}
	for _, k := range b.listed {
		for _, path := range k.patchFiles {
			isPatch[b.run.Key(path)] = true
		}
	}

	var installers []*manifest.Document
	for _, file := range files {
		if !isPatch[b.run.Key(file.Name)] {
			installers = append(installers, installersOf(file)...)
		}
	}
	return installers
}

// candidates are the overlays of the options, those that something installs, and those that no other has below it.
func (b *builder) candidates(installers []*manifest.Document) []*overlay {
	installed := lo.FlatMap(installers, func(d *manifest.Document, _ int) []*overlay { return b.overlaysOf(d) })
	installed = lo.Reject(installed, func(o *overlay, _ int) bool { return b.run.IsExcluded(o.root.folder) })

	overlays := b.withDeployments(installed)
	return append(overlays, b.roots(overlays)...)
}

func (b *builder) withNodes(candidates []*overlay) ([]*overlay, *focus) {
	nodes := b.focusOnNodes(candidates)
	return lo.Filter(candidates, func(o *overlay, _ int) bool { return nodes.leadsTo(o.root) }), nodes
}

func (o *overlay) label() string {
	name := cmp.Or(o.environment.Name, o.environment.Scope)
	if o.installer == nil || o.root.folder == "" {
		return name
	}
	return name + " (" + o.root.folder + ")"
}

// withDeployments adds the overlays of the options. One for a folder that has a single installer is built as that one builds it.
func (b *builder) withDeployments(installed []*overlay) []*overlay {
	var deployed, replaced []*overlay
	for _, d := range b.run.Deployments {
		if d.Kustomize == "" {
			continue
		}

		o := &overlay{environment: d.Environment(), variables: lo.Assign(b.run.Variables, d.Variables)}
		isOfFolder := func(other *overlay, _ int) bool {
			return other.root.folder != "" && b.run.Key(other.root.folder) == b.run.Key(d.Kustomize)
		}
		if own := lo.Filter(installed, isOfFolder); len(own) == 1 {
			o.root, o.installer = own[0].root, own[0].installer
			replaced = append(replaced, own[0])
		} else {
			o.root = &kustomization{Settings: manifest.Settings{File: manifest.Parse(d.Kustomize, "")}, folder: d.Kustomize}
			o.root.resources = b.resourcesIn(d.Kustomize, nil, true)
		}
		deployed = append(deployed, o)
	}
	return append(deployed, lo.Without(installed, replaced...)...)
}

// roots are the overlays that nothing is seen to install.
func (b *builder) roots(installed []*overlay) []*overlay {
	isBase := map[*kustomization]bool{}
	for _, k := range b.listed {
		for _, p := range k.parts() {
			isBase[p.child] = isBase[p.child] || !areSiblingEnvironments(k.folder, p.path)
		}
	}

	rootOf := func(k *kustomization) *overlay {
		return &overlay{root: k, environment: manifest.Environment{Scope: k.folder}, variables: b.run.Variables}
	}

	var roots []*overlay
	for _, k := range lo.Without(b.listed, belowAll(installed)...) {
		if !isBase[k] {
			roots = append(roots, rootOf(k))
		}
	}

	// Kustomizations that only list each other have no root, so the first stands for one.
	for left := lo.Without(b.listed, belowAll(slices.Concat(installed, roots))...); len(left) > 0; {
		roots = append(roots, rootOf(left[0]))
		left = lo.Without(left, closure(left[0])...)
	}
	return roots
}

// areSiblingEnvironments is for a staging overlay that is built on production, which is then still deployed by itself.
func areSiblingEnvironments(a, b string) bool {
	return filepath.Dir(a) == filepath.Dir(b) && load.IsNameOfEnvironment(filepath.Base(a)) && load.IsNameOfEnvironment(filepath.Base(b))
}
