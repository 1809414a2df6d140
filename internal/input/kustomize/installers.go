package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/argocd"
	"github.com/udgen/udgen/internal/input/manifest"
)

func isOfFlux(d *manifest.Document) bool {
	return d != nil && strings.HasPrefix(d.APIVersion(), "kustomize.toolkit.fluxcd.io/") && d.Kind() == "Kustomization"
}

func isInstaller(d *manifest.Document) bool { return isOfFlux(d) || argocd.IsApplication(d) }

func installersOf(file *manifest.File) []*manifest.Document {
	return slices.DeleteFunc(file.AllDocuments(), func(d *manifest.Document) bool { return !isInstaller(d) })
}

// overlaysOf is what an installer builds. If its path is not in the repository, the overlay has only the installer's own patches.
func (g *graph) overlaysOf(d *manifest.Document) []*overlay {
	if spec := d.Root.Get("spec"); isOfFlux(d) {
		// Any repository has a root, so only the name that flux bootstrap gives shows that this one is meant.
		path := cmp.Or(spec.Get("path"), spec.Get("sourceRef"))
		mayBeRoot := spec.Get("sourceRef", "name").String() == "flux-system"
		return []*overlay{g.installedBy(d, spec, path, mayBeRoot)}
	}

	var overlays []*overlay
	for _, source := range argocd.Sources(d) {
		path := source.Get("path")
		if path == nil || source.Get("helm") != nil || source.Get("plugin") != nil {
			continue
		}

		if _, isChart := g.run.FromRoot(d.File.Name, path.Text+"/Chart.yaml"); !isChart || source.Get("kustomize") != nil {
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
	if !isHere && isOfFlux(d) { // the kind for charts does so for an Application
		g.run.Leftovers.Paths = append(g.run.Leftovers.Paths, finding.Value{Text: path.String(), At: d.File.At(path)})
	}

	environment := manifest.Environment{Scope: d.Where() + "#" + d.Name(), Name: d.Name()}
	environment.KarpenterVersion = d.File.Environment.KarpenterVersion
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
