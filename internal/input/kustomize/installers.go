package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
)

// overlay is one thing to build.
type overlay struct {
	root        *kustomization
	environment manifest.Environment
	// installer is the Flux Kustomization or the Argo CD Application that asks for it, or nil.
	installer *manifest.Document
	variables map[string]string
}

func isOfFlux(d *manifest.Document) bool {
	return d != nil && strings.HasPrefix(d.APIVersion(), "kustomize.toolkit.fluxcd.io/") && d.Kind() == "Kustomization"
}

func isInstaller(d *manifest.Document) bool {
	return isOfFlux(d) || (strings.HasPrefix(d.APIVersion(), "argoproj.io/") && d.Kind() == "Application")
}

func installersOf(file *manifest.File) []*manifest.Document {
	return slices.DeleteFunc(file.AllDocuments(), func(d *manifest.Document) bool { return !isInstaller(d) })
}

// overlaysOf is what an installer builds. If its path is not in the repository, the overlay has only the installer's own patches.
func (g *graph) overlaysOf(d *manifest.Document) []*overlay {
	spec := d.Root.Get("spec")
	if isOfFlux(d) {
		// Any repository has a root, so only the name that flux bootstrap gives shows that this one is meant.
		path := cmp.Or(spec.Get("path"), spec.Get("sourceRef"))
		mayBeRoot := spec.Get("sourceRef", "name").String() == "flux-system"
		return []*overlay{g.installedBy(d, spec, path, mayBeRoot)}
	}

	var overlays []*overlay
	for _, source := range append(slices.Clone(spec.Get("sources").Items()), spec.Get("source")) {
		if path := source.Get("path"); path != nil && source.Get("helm") == nil && source.Get("plugin") == nil {
			overlays = append(overlays, g.installedBy(d, source.Get("kustomize"), path, false))
		}
	}
	return overlays
}

// fieldsOfInstallers are those that Flux and Argo CD add to the folder's kustomization.
var fieldsOfInstallers = []string{"patches", "patchesStrategicMerge", "patchesJson6902", "components", "namePrefix", "nameSuffix"}

func (g *graph) installedBy(d *manifest.Document, options, path *tree.Node, mayBeRoot bool) *overlay {
	fields := tree.NewMap()
	for _, entry := range options.Entries() {
		if slices.Contains(fieldsOfInstallers, entry.Key) {
			fields.Children = append(fields.Children, entry)
		}
	}
	fields.Line, fields.Column = d.Root.Line, d.Root.Column
	k := &kustomization{Settings: manifest.Settings{File: d.File, Root: fields}}

	folder, isHere := g.run.FromRoot(d.File.Name, cmp.Or(path.String(), "."))
	isRoot := filepath.Clean("./"+path.String()) == "."
	if isHere && (mayBeRoot || !isRoot) {
		k.folder = folder
		k.resources = g.resourcesIn(folder, path, isOfFlux(d))
		g.link(k)
	}

	environment := manifest.Environment{Scope: d.Where() + "#" + d.Name(), Name: d.Name()}
	return &overlay{root: k, environment: environment, installer: d, variables: g.run.Variables}
}

// resourcesIn is a folder's kustomization. If it has none, Flux makes one of all the manifests below it.
func (g *graph) resourcesIn(folder string, at *tree.Node, isForFlux bool) []part {
	if own := g.at(folder); own != nil {
		return []part{{at: at, path: folder, child: own}}
	}
	if !isForFlux || g.run.System.IsFile(g.run.System.Resolve(folder, "Chart.yaml")) {
		return nil
	}

	var parts []part
	names, _ := g.run.System.Names(folder)
	for _, name := range names {
		path := g.run.System.Resolve(folder, name)
		isDirect := g.run.System.WithoutLinks(path) == g.run.System.Resolve(g.run.System.WithoutLinks(folder), name)

		switch {
		case g.run.IsExcluded(path):
		case slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(name)):
			parts = append(parts, part{at: at, path: path, isFound: true})
		case isDirect && g.run.System.IsDirectory(path):
			parts = append(parts, g.resourcesIn(path, at, true)...)
		}
	}
	return parts
}

// asBuilt replaces the installers that an overlay patches, as that of a cluster may do to give each its variables.
func (b *builder) asBuilt(installers []*manifest.Document) (all []*manifest.Document, differ bool) {
	f := &focus{graph: b.graph, isWanted: map[string]bool{}, known: map[*kustomization]bool{}}
	f.mentions = func(*kustomization) bool { return false }
	for _, o := range b.overlays {
		if o.installer != nil {
			f.isWanted[b.key(o.installer.File.Name)] = true
		}
	}
	if len(f.isWanted) == 0 {
		return installers, false
	}

	outer := lo.FlatMap(installers, func(d *manifest.Document, _ int) []*overlay { return b.overlaysOf(d) })
	outer = lo.Filter(append(outer, b.roots(outer)...), func(o *overlay, _ int) bool {
		return f.leadsTo(o.root) && slices.ContainsFunc(closure(o.root), b.patchesInstallers)
	})

	isReplaced := map[string]bool{}
	for _, built := range tool.SideBySide(b.prepare(outer, f), (*build).run) {
		for _, file := range built.files {
			found := installersOf(file)
			all = append(all, found...)
			isReplaced[b.key(file.Name)] = isReplaced[b.key(file.Name)] || len(found) > 0
		}
	}

	kept := lo.Reject(installers, func(d *manifest.Document, _ int) bool { return isReplaced[b.key(d.File.Name)] })
	return append(kept, all...), len(all) > 0
}

func (b *builder) patchesInstallers(k *kustomization) bool {
	namesInstaller := func(patch *tree.Node) bool {
		kind := field(field(patch, "target"), "kind").String() + patch.String() + field(patch, "patch").String()
		return strings.Contains(kind, "Kustomization") || strings.Contains(kind, "Application")
	}
	holdsInstaller := func(path string) bool {
		file := b.files[b.key(path)]
		return file != nil && slices.ContainsFunc(file.AllDocuments(), isInstaller)
	}
	return slices.ContainsFunc(k.patches(), namesInstaller) || slices.ContainsFunc(k.patchFiles, holdsInstaller)
}
