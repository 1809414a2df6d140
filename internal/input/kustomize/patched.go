package kustomize

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
)

// A cluster's own overlay often patches Flux's Kustomizations, or the ConfigMap with their variables. So it is built first.

// asBuilt replaces those of the installers of some overlays that another overlay has a part in.
func (b *builder) asBuilt(installers []*manifest.Document, installed []*overlay) (all []*manifest.Document, differ bool) {
	f := b.focusOnInstallers(installed)
	if len(f.isWanted) == 0 {
		return installers, false
	}

	changesAny := func(k *kustomization) bool {
		return b.patchMentions(k, "Kustomization") || b.patchMentions(k, "Application") || f.mentions(k)
	}
	outer := lo.Filter(b.candidates(installers), func(o *overlay, _ int) bool {
		return f.leadsTo(o.root) && slices.ContainsFunc(closure(o.root), changesAny)
	})

	builds := b.prepare(outer, f)
	for _, one := range builds {
		one.isForInstallers = true
	}

	isReplaced := map[string]bool{}
	for _, built := range tool.SideBySide(builds, (*build).run) {
		b.run.ConfigMaps.Built = append(b.run.ConfigMaps.Built, built.configMaps...)
		for _, d := range lo.FlatMap(built.files, func(file *manifest.File, _ int) []*manifest.Document { return installersOf(file) }) {
			all = append(all, d)
			isReplaced[b.run.Key(d.File.Name)] = true
		}
	}

	kept := lo.Reject(installers, func(d *manifest.Document, _ int) bool { return isReplaced[b.run.Key(d.File.Name)] })
	return append(kept, all...), len(all) > 0
}

// focusOnInstallers takes in the kustomizations that change their ConfigMaps.
func (b *builder) focusOnInstallers(installed []*overlay) *focus {
	isWanted := map[string]bool{}
	var configMaps []string
	for _, o := range installed {
		if o.installer == nil {
			continue
		}

		isWanted[b.run.Key(o.installer.File.Name)] = true
		for _, reference := range o.installer.Root.Get("spec", "postBuild", "substituteFrom").Items() {
			configMaps = append(configMaps, reference.Get("name").String())
		}
	}

	configMaps = lo.Uniq(configMaps)
	mentions := func(k *kustomization) bool {
		return slices.ContainsFunc(configMaps, func(name string) bool { return b.changesConfigMap(k, name) })
	}
	return &focus{graph: b.graph, isWanted: isWanted, mentions: mentions, known: map[*kustomization]bool{}}
}

func (b *builder) isPatchedConfigMap(name string) bool {
	return slices.ContainsFunc(b.listed, func(k *kustomization) bool { return b.changesConfigMap(k, name) })
}

func (b *builder) changesConfigMap(k *kustomization, name string) bool {
	isIt := func(generator *tree.Node) bool { return generator.Get("name").String() == name }
	return slices.ContainsFunc(field(k.Root, "configMapGenerator").Items(), isIt) || b.patchMentions(k, "ConfigMap", name)
}

// patchMentions reports whether one of a kustomization's patches, with its target, has all of some words.
func (b *builder) patchMentions(k *kustomization, words ...string) bool {
	return slices.ContainsFunc(k.patches(), func(patch *tree.Node) bool {
		written := patch.Inline()
		if name := pathIn(patch); name != nil {
			content, _ := b.run.ReadText(b.pathOf(k, name.Text)) // a build reports the error
			written += content.String()
		}
		return lo.EveryBy(words, func(word string) bool { return strings.Contains(written, word) })
	})
}
