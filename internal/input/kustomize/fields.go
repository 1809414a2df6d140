package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// handling is what the stage does with a field of a kustomization.
type handling uint8

const (
	unknown handling = iota
	// verbatim is for a field that has no path in it.
	verbatim
	// dropped is for one that is staged in another way, or not needed.
	dropped
	withPatches
	withFiles
	withOneFile
	withTransformers
	withData
	withPlugins
	withCharts
)

type knownField struct {
	handling
	// isHarmless says that it changes nothing that udgen checks.
	isHarmless bool
}

// knownFields are in lower case.
var knownFields = map[string]knownField{
	"apiversion": {verbatim, true}, "kind": {verbatim, true}, "namespace": {verbatim, true}, "sortoptions": {verbatim, true},
	"commonlabels": {verbatim, true}, "commonannotations": {verbatim, true}, "labels": {verbatim, true},
	"images": {verbatim, true}, "imagetags": {verbatim, true}, "replicas": {verbatim, true}, "generatoroptions": {verbatim, true},
	"nameprefix": {verbatim, false}, "namesuffix": {verbatim, false}, "vars": {verbatim, false},

	"resources": {dropped, true}, "bases": {dropped, true}, "components": {dropped, true}, "metadata": {dropped, true},
	"buildmetadata": {dropped, true}, "validators": {dropped, true}, "helmglobals": {dropped, true},

	"patches": {withPatches, false}, "patchesstrategicmerge": {withPatches, false}, "patchesjson6902": {withPatches, false},
	"replacements": {withFiles, false}, "configurations": {withFiles, false}, "crds": {withFiles, false},
	"openapi": {withOneFile, false}, "transformers": {withTransformers, false},

	"configmapgenerator": {withData, false}, "secretgenerator": {withData, true}, "generators": {withPlugins, true},
	"helmcharts": {withCharts, true}, "helmchartinflationgenerator": {withCharts, true},
}

func fieldCalled(key string) knownField { return knownFields[strings.ToLower(key)] }

func isAmong(key string, keys ...string) bool {
	return slices.ContainsFunc(keys, func(known string) bool { return strings.EqualFold(key, known) })
}

// copyFields adds all but the resources and the components to a staged kustomization.
func (c copier) copyFields(staged *tree.Node) {
	if c.IsBroken() {
		c.omitUnparsed()
	}

	for _, entry := range c.Root.Entries() {
		if copied := c.copyField(entry); copied != nil {
			staged.Set(entry.Key, copied)
		}
	}
}

// copyField returns nil for one that is left out.
func (c copier) copyField(entry *tree.Node) *tree.Node {
	if entry.IsEmpty() {
		return nil
	}

	switch fieldCalled(entry.Key).handling {
	case verbatim:
		return entry.Clone()
	case withPatches:
		return c.copyItems(entry, c.copyPatch)
	case withFiles:
		return c.copyItems(entry, c.copyWithFile)
	case withOneFile:
		return c.copyWithFile(entry)
	case withTransformers:
		return c.copyItems(entry, c.copyTransformers)
	case withData:
		return c.copyItems(entry, c.copyGenerator)
	case withPlugins:
		c.omit(c.At(entry), c.weightOfGenerators(entry), "udgen runs no generator plugin")
	case withCharts:
		c.omit(c.At(entry), c.weightOfCharts(), "udgen does not let kustomize run helm")
	case unknown:
		c.omit(c.At(entry), mayChangeAll, "udgen does not know the field "+entry.Key)
	case dropped:
	}
	return nil
}

func (c copier) omitUnparsed() {
	fault := c.Findings[len(c.Findings)-1]
	at := c.Start().At(fault.Line, fault.Column)

	if c.Mentions("{{") {
		c.omit(at, mayChangeAll, "this kustomization is a template")
	} else {
		c.omit(at, isFault, fault.Message)
	}
}

// weightOfGenerators takes those for secrets, which most are, to make no nodes.
func (c copier) weightOfGenerators(list *tree.Node) weight {
	isForSecrets := func(item *tree.Node) bool {
		return strings.Contains(item.String(), "secret") || strings.Contains(item.String(), "sops")
	}
	if !c.focus.leadsTo(c.kustomization) || lo.EveryBy(list.Items(), isForSecrets) {
		return unrelated
	}
	return mayHaveNodes
}

func (c copier) weightOfCharts() weight {
	if c.focus.inflatesNodes(c.kustomization) || c.patchesNodes() || slices.ContainsFunc(c.above, (*kustomization).patchesNodes) {
		return mayHaveNodes
	}
	return unrelated
}

// copyItems leaves out those for which copyItem returns nil.
func (c copier) copyItems(list *tree.Node, copyItem func(*tree.Node) *tree.Node) *tree.Node {
	if !list.Is(tree.List) {
		c.omit(c.At(list), isFault, list.Key+" must be a list")
	}

	items := lo.Map(list.Items(), func(item *tree.Node, _ int) *tree.Node { return copyItem(item) })
	return tree.NewList(lo.Compact(items)...)
}

// contentOf is the text that an item names or holds, or nil.
func (c copier) contentOf(item *tree.Node) *text.Traced {
	if name := pathIn(item); name != nil {
		return c.read(name, c.focus.pathOf(c.kustomization, name.Text), mayChangeAll)
	}
	if written := lo.CoalesceOrEmpty(field(item, "patch"), item); written.IsScalar() {
		return c.Wrap("", written, "\n")
	}
	return nil
}

// withContent is an item that names a staged file, whether the user's has a path or a text. kustomize would take any text that it
// cannot parse for a path.
func (c copier) withContent(item *tree.Node, content *text.Traced) *tree.Node {
	origin, _, _ := content.Origin(1, 1)
	name := tree.NewString(c.write(origin.Name, content.String()))
	if item.IsScalar() {
		return name
	}

	staged := without(item, "path", "patch")
	staged.Set("path", name)
	return staged
}

// without copies a map, less some keys in any letter case.
func without(n *tree.Node, keys ...string) *tree.Node {
	copied := tree.NewMap()
	for _, entry := range n.Entries() {
		if !isAmong(entry.Key, keys...) {
			copied.Set(entry.Key, entry.Clone())
		}
	}
	return copied
}

func (c copier) copyPatch(item *tree.Node) *tree.Node {
	content := c.contentOf(item)
	if content == nil {
		return c.copyPatchOfFlux(item)
	}

	c.stage.patches = append(c.stage.patches, patch{content: content, target: field(item, "target")})
	return c.withContent(item, content)
}

// copyPatchOfFlux is for the older fields of Flux's, which have a patch as YAML and not as a text.
func (c copier) copyPatchOfFlux(item *tree.Node) *tree.Node {
	switch operations := field(item, "patch"); {
	case operations.Is(tree.List):
		return c.withContent(item, text.File(c.Name, manifest.AsJSON(operations)))
	case item.Get("kind") != nil:
		return tree.NewString(c.write(c.Name, manifest.AsJSON(item)))
	default:
		return nil
	}
}

// copyWithFile is for an item that may name a file, in which there are no more paths.
func (c copier) copyWithFile(item *tree.Node) *tree.Node {
	if item.Is(tree.Map) && pathIn(item) == nil {
		return without(item, "path")
	}

	if content := c.contentOf(item); content != nil {
		return c.withContent(item, content)
	}
	return nil
}

// transformersWithoutPaths are built into kustomize, and read no file.
var transformersWithoutPaths = []string{
	"AnnotationsTransformer", "LabelTransformer", "NamespaceTransformer", "PrefixTransformer", "SuffixTransformer",
	"PrefixSuffixTransformer", "ImageTagTransformer", "ReplicaCountTransformer",
}

// copyTransformers writes the configurations anew too, as one may have a path, or be a plugin's.
func (c copier) copyTransformers(item *tree.Node) *tree.Node {
	content := c.contentOf(item)
	if content == nil {
		return nil
	}
	written := manifest.ParseSettings(content)
	if len(written.Findings) > 0 {
		c.omit(c.At(item), mayChangeAll, "udgen cannot parse this transformer")
	}

	// Paths in it start from the kustomization's folder, but its lines are its own.
	inside := c
	inside.kustomization = &kustomization{Settings: written, folder: c.folder}

	var documents []string
	for _, root := range written.Documents {
		if staged := inside.copyTransformer(root); staged != nil {
			documents = append(documents, manifest.AsJSON(staged))
		}
	}
	return tree.NewString(c.write(written.Name, strings.Join(documents, "\n---\n")))
}

func (c copier) copyTransformer(root *tree.Node) *tree.Node {
	kind := root.Get("kind").String()
	if root.Get("apiVersion").String() != "builtin" {
		kind = ""
	}

	// An annotation can make a function of any configuration.
	safe := without(root, "apiVersion", "kind", "metadata")
	safe.Set("apiVersion", tree.NewString("builtin"))
	safe.Set("kind", tree.NewString(kind))
	safe.Table("metadata").Set("name", tree.NewString(root.Get("metadata", "name").String()))

	switch {
	case slices.Contains(transformersWithoutPaths, kind):
		return safe
	case kind == "PatchTransformer":
		return c.copyPatch(safe)
	case kind == "ReplacementTransformer":
		staged := without(safe, "replacements")
		staged.Set("replacements", c.copyItems(lo.CoalesceOrEmpty(field(root, "replacements"), tree.NewList()), c.copyWithFile))
		return staged
	default:
		c.omit(c.At(root), mayChangeAll, "udgen does not run this transformer")
		return nil
	}
}

// copyGenerator keeps a ConfigMap's data, which a replacement or a HelmRelease may use. Of a Secret it keeps no file.
// A file that is missing may well be one that git ignores.
func (c copier) copyGenerator(item *tree.Node) *tree.Node {
	staged := without(item, "files", "envs", "env")
	if isSecret := slices.Contains(field(c.Root, "secretGenerator").Items(), item); isSecret {
		return staged
	}

	var files, envs []string
	for _, file := range field(item, "files").Items() {
		key, name, hasKey := strings.Cut(file.String(), "=")
		if !hasKey {
			key, name = path.Base(key), key
		}
		if content := c.read(file, c.focus.pathOf(c.kustomization, name), unrelated); content != nil {
			files = append(files, key+"="+c.write(name, content.String()))
		}
	}

	for _, file := range lo.Compact(append(slices.Clone(field(item, "envs").Items()), field(item, "env"))) {
		if content := c.read(file, c.focus.pathOf(c.kustomization, file.String()), unrelated); content != nil {
			envs = append(envs, c.write(file.String(), onlyAssignments(content.String())))
		}
	}

	staged.Set("files", tree.NewStrings(files...))
	staged.Set("envs", tree.NewStrings(envs...))
	return staged
}

// onlyAssignments drops each name that has no value, for which an older kustomize would take that of the environment.
func onlyAssignments(content string) string {
	return strings.Join(lo.Filter(strings.Split(content, "\n"), func(line string, _ int) bool { return strings.Contains(line, "=") }), "\n")
}
