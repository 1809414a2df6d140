package kustomize

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
)

// builder builds the overlays of one run.
type builder struct {
	run *load.Run
	*graph
	// files are those with a mark, by their keys. One that has none is there as nil, once it has been looked at.
	files    map[string]*manifest.File
	nodes    *focus
	overlays []*overlay
}

// Builds is false: an installer of an overlay is followed from its own file.
func (*builder) Builds(*manifest.Document) bool { return false }

func (b *builder) Survey(files []*manifest.File) {
	b.graph = newGraph(b.run)
	b.files = lo.KeyBy(files, func(file *manifest.File) string { return b.key(file.Name) })

	installers := b.installersIn(files)
	b.plan(installers)
	if patched, differ := b.asBuilt(installers); differ {
		b.plan(patched)
	}

	for _, o := range b.overlays {
		for _, k := range closure(o.root) {
			b.leaveOut(lo.Filter(k.files(), func(path string, _ int) bool { return b.nodes.wants(path) })...)
		}
	}
	for _, k := range b.listed {
		b.leaveOut(k.Name)
	}
}

// leaveOut keeps a manifest that the user has named, who then means it as it stands.
func (b *builder) leaveOut(paths ...string) {
	for _, path := range paths {
		if file := b.files[b.key(path)]; file != nil && !file.Named {
			b.run.LeaveOut(file)
		}
	}
}

// installersIn leaves out the patches for installers.
func (b *builder) installersIn(files []*manifest.File) []*manifest.Document {
	isPatch := map[string]bool{}
	for _, k := range b.listed {
		for _, path := range k.patchFiles {
			isPatch[b.key(path)] = true
		}
	}

	var installers []*manifest.Document
	for _, file := range files {
		if !isPatch[b.key(file.Name)] {
			installers = append(installers, installersOf(file)...)
		}
	}
	return installers
}

// plan picks the overlays: those of the options, those that something installs, and those that no other has below it.
func (b *builder) plan(installers []*manifest.Document) {
	overlays := b.deployed()
	isDeployed := lo.Keyify(lo.Map(overlays, func(o *overlay, _ int) string { return b.key(o.root.folder) }))
	for _, o := range lo.FlatMap(installers, func(d *manifest.Document, _ int) []*overlay { return b.overlaysOf(d) }) {
		if !lo.HasKey(isDeployed, b.key(o.root.folder)) && !b.run.IsExcluded(o.root.folder) {
			overlays = append(overlays, o)
		}
	}
	overlays = append(overlays, b.roots(overlays)...)

	b.nodes = b.focusOnNodes(overlays)
	b.overlays = lo.Filter(overlays, func(o *overlay, _ int) bool { return b.nodes.leadsTo(o.root) })
	load.NameApart(lo.Map(b.overlays, func(o *overlay, _ int) *manifest.Environment { return &o.environment }))

	for _, o := range b.overlays {
		o.environment.Label = o.label()
	}
}

func (o *overlay) label() string {
	name := cmp.Or(o.environment.Name, o.environment.Scope)
	if o.installer == nil || o.root.folder == "" {
		return name
	}
	return name + " (" + o.root.folder + ")"
}

func (b *builder) deployed() []*overlay {
	var overlays []*overlay
	for _, d := range b.run.Deployments {
		if d.Kustomize == "" {
			continue
		}

		k := &kustomization{Settings: manifest.Settings{File: manifest.Parse(d.Kustomize, "")}, folder: d.Kustomize}
		k.resources = b.resourcesIn(d.Kustomize, nil, true)
		overlays = append(overlays, &overlay{root: k, environment: d.Environment(), variables: lo.Assign(b.run.Variables, d.Variables)})
	}
	return overlays
}

// roots are the overlays that nothing is seen to install. Kustomizations that only list each other have none, so the first stands for one.
func (b *builder) roots(installed []*overlay) []*overlay {
	isReached := map[*kustomization]bool{}
	reach := func(root *kustomization) {
		for _, k := range closure(root) {
			isReached[k] = true
		}
	}
	for _, o := range installed {
		reach(o.root)
	}

	isBase := map[*kustomization]bool{}
	for _, k := range b.listed {
		for _, p := range k.parts() {
			isBase[p.child] = isBase[p.child] || !areSiblingEnvironments(k.folder, p.path)
		}
	}

	var roots []*overlay
	tops, bases := lo.FilterReject(b.listed, func(k *kustomization, _ int) bool { return !isBase[k] })
	tops = lo.Reject(tops, func(k *kustomization, _ int) bool { return isReached[k] })
	for i, k := range slices.Concat(tops, bases) {
		if i < len(tops) || !isReached[k] {
			roots = append(roots, &overlay{root: k, environment: manifest.Environment{Scope: k.folder}, variables: b.run.Variables})
			reach(k)
		}
	}
	return roots
}

var nameOfEnvironment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(prod|prd|stag|stg|dev|qa|uat|test)`) })

// areSiblingEnvironments is for a staging overlay that is built on production, which is then still deployed by itself.
func areSiblingEnvironments(a, b string) bool {
	isEnvironment := func(folder string) bool { return nameOfEnvironment().MatchString(filepath.Base(folder)) }
	return filepath.Dir(a) == filepath.Dir(b) && isEnvironment(a) && isEnvironment(b)
}

func (b *builder) prepare(overlays []*overlay, f *focus) []*build {
	return lo.Map(overlays, func(o *overlay, _ int) *build {
		return &build{overlay: o, stage: newStage(b.run, f), postBuild: b.postBuildOf(o)}
	})
}

func (b *builder) Build() {
	var overlays []*overlay
	for _, o := range b.overlays {
		if o.root.Root.Get("kind").String() == "Component" {
			b.run.SkipAt(o.root.Whole(), "this component changes nodes, and no overlay here uses it", buildCommand("OVERLAY"))
		} else {
			overlays = append(overlays, o)
		}
	}

	for _, built := range tool.SideBySide(b.prepare(overlays, b.nodes), (*build).run) {
		built.report()
	}
}
