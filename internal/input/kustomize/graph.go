package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/text"
)

var namesOfKustomization = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomization is a file of that name, or what Flux or Argo CD puts around a folder.
type kustomization struct {
	manifest.Settings
	// folder is where its paths start from.
	folder string
	// resources and components are in the order in which they are listed.
	resources, components []part
	// patchFiles are the paths of its patches, of its replacements and of its transformers.
	patchFiles []string
}

// part is one item of resources or components.
type part struct {
	at   *tree.Node
	path string
	// child is nil unless the path is a folder with a kustomization.
	child *kustomization
	// isFound says that no kustomization lists the file: Flux takes it from a folder that has none.
	isFound bool
}

func (k *kustomization) parts() []part { return slices.Concat(k.resources, k.components) }

// field finds a key as kustomize does, in any letter case.
func field(n *tree.Node, key string) *tree.Node {
	found, _ := lo.Find(n.Entries(), func(entry *tree.Node) bool { return strings.EqualFold(entry.Key, key) })
	return found
}

// fieldsWithPatches have items that are a path, a text of several lines, or a map that may have a path.
var fieldsWithPatches = []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers"}

func (k *kustomization) patches() []*tree.Node { return patchesIn(k.Root) }

func patchesIn(fields *tree.Node) []*tree.Node {
	return lo.FlatMap(fieldsWithPatches, func(key string, _ int) []*tree.Node { return field(fields, key).Items() })
}

// onlyLists reports whether the manifests that it lists count as they are written.
func (k *kustomization) onlyLists() bool {
	return len(k.components) == 0 && lo.EveryBy(k.Root.Entries(), func(entry *tree.Node) bool {
		namesOwnFields := entry.Key == "labels" && strings.Contains(entry.Inline(), "fields") // which may be a pool's labels
		return (fieldCalled(entry.Key).isHarmless && !namesOwnFields) || entry.Inline() == "[]" || entry.IsEmpty()
	})
}

// graph is the kustomizations of a run, with all that they lead to.
type graph struct {
	run *load.Run
	// listed are those at the run's paths.
	listed   []*kustomization
	byFolder map[string]*kustomization
}

// readListed reads the kustomizations at the run's paths.
func readListed(run *load.Run) []*text.Traced {
	var names []string
	for _, e := range run.Listed() {
		if slices.Contains(namesOfKustomization, filepath.Base(e.Path)) {
			names = append(names, e.Path)
		}
	}
	return parallel.Map(lo.UniqBy(names, filepath.Dir), func(name string) *text.Traced { return read(run, name) })
}

func newGraph(run *load.Run, listed []*text.Traced) *graph {
	g := &graph{run: run, listed: parallel.Map(listed, parseKustomization), byFolder: map[string]*kustomization{}}
	for _, k := range g.listed {
		g.byFolder[run.Key(k.folder)] = k
	}
	for _, k := range g.listed {
		g.link(k)
	}

	for _, e := range run.Listed() {
		if e.IsNamed() {
			g.listOwnerOf(e.Path)
		}
	}
	return g
}

// listOwnerOf lets a patch that the user names, as a pre-commit hook does, stand for the overlay in its folder or the one above.
func (g *graph) listOwnerOf(name string) {
	for _, folder := range []string{filepath.Dir(name), g.run.System.Resolve(filepath.Dir(name), "..")} {
		if k := g.at(folder); k != nil && k.hasPatch(g.run, name) && !slices.Contains(g.listed, k) {
			g.listed = append(g.listed, k)
		}
	}
}

func (k *kustomization) hasPatch(run *load.Run, name string) bool {
	return slices.ContainsFunc(k.patchFiles, func(path string) bool { return run.Key(path) == run.Key(name) })
}

func read(run *load.Run, name string) *text.Traced {
	content, _ := run.System.Read(name, tree.MaxFile) // kustomize will say why it is of no use
	return text.File(name, text.Decode(content))
}

func parseKustomization(content *text.Traced) *kustomization {
	return &kustomization{Settings: manifest.ParseSettings(content), folder: filepath.Dir(content.Name)}
}

// at is nil for a folder with no kustomization, and for one outside the repository.
func (g *graph) at(folder string) *kustomization {
	if k, isKnown := g.byFolder[g.run.Key(folder)]; isKnown {
		return k
	}
	if direct := g.run.System.WithoutLinks(folder); g.run.Key(direct) != g.run.Key(folder) { // ../ starts from the link's target
		return g.at(direct)
	}

	g.byFolder[g.run.Key(folder)] = nil
	for _, base := range namesOfKustomization {
		if name := g.run.System.Resolve(folder, base); g.run.System.IsFile(name) && g.run.Repository().Holds(name) {
			k := parseKustomization(read(g.run, name))
			g.byFolder[g.run.Key(folder)] = k
			g.link(k)
			return k
		}
	}
	return nil
}

// link finds what a kustomization lists.
func (g *graph) link(k *kustomization) {
	partsOf := func(key string) []part {
		return lo.Map(field(k.Root, key).Items(), func(item *tree.Node, _ int) part { return g.partAt(item, g.pathOf(k, item.String())) })
	}
	k.resources = slices.Concat(k.resources, partsOf("resources"), partsOf("bases"))
	k.components = partsOf("components")

	for _, patch := range slices.Concat(k.patches(), g.transformersOf(k)) {
		if name := pathIn(patch); name != nil {
			k.patchFiles = append(k.patchFiles, g.pathOf(k, name.Text))
		}
	}
}

// transformersOf lists the configurations in a kustomization's files of transformers, each of which may name a patch.
func (g *graph) transformersOf(k *kustomization) []*tree.Node {
	var all []*tree.Node
	for _, item := range field(k.Root, "transformers").Items() {
		content, _ := g.run.ReadText(g.run.System.Resolve(k.folder, item.String())) // a build reports the error
		all = append(all, manifest.ParseSettings(content).Documents...)
	}
	return all
}

func (g *graph) partAt(at *tree.Node, path string) part {
	if g.run.IsListed(path) {
		return part{at: at, path: path}
	}
	return part{at: at, path: path, child: g.at(path)}
}

// pathOf spells the path of a linked file as that of its target, under which it is listed.
func (g *graph) pathOf(k *kustomization, written string) string {
	path := g.run.System.Resolve(k.folder, written)
	if _, isFolder := g.byFolder[g.run.Key(path)]; isFolder || g.run.IsListed(path) || !g.run.Repository().Holds(path) {
		return path
	}
	return g.run.System.WithoutLinks(path)
}

// pathIn is nil for a patch that is written in its place.
func pathIn(patch *tree.Node) *tree.Node {
	isText := strings.Contains(patch.String(), "\n") || strings.HasPrefix(patch.String(), "{")
	if patch.IsScalar() && !isText {
		return patch
	}

	if path := field(patch, "path"); path.String() != "" {
		return path
	}
	return nil
}

// closure lists some kustomizations and all below them, each once.
func closure(roots ...*kustomization) []*kustomization {
	all := lo.Uniq(roots)
	isIn := lo.Keyify(all)
	for i := 0; i < len(all); i++ {
		for _, p := range all[i].parts() {
			if p.child != nil && !lo.HasKey(isIn, p.child) {
				isIn[p.child] = struct{}{}
				all = append(all, p.child)
			}
		}
	}
	return all
}

func belowAll(overlays []*overlay) []*kustomization {
	return closure(lo.Map(overlays, func(o *overlay, _ int) *kustomization { return o.root })...)
}

// files lists the manifests and patches that a kustomization names itself.
func (k *kustomization) files() []string {
	paths := slices.Clone(k.patchFiles)
	for _, p := range k.parts() {
		if p.child == nil {
			paths = append(paths, p.path)
		}
	}
	return paths
}
