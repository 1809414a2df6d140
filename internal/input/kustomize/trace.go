package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// patch is a strategic merge patch, or a list of JSON patch operations. target may be nil.
type patch struct {
	content *text.Traced
	target  *tree.Node
}

// written is a value as it stands in a resource or a patch.
type written struct {
	*tree.Node
	file *manifest.File
}

// tracer finds where each value of a built document was set: in the last patch that gives it that value, or else in the resource.
type tracer struct {
	// resources and patches parse them when they are first needed.
	resources []lazy
	patches   []lazy
	// overlay gets the blame for any other value, such as one from a replacement.
	overlay finding.Place
}

type lazy struct {
	patch
	parsed func() manifest.Settings
}

func newTracer(s *stage, overlay finding.Place) *tracer {
	newLazy := func(p patch, _ int) lazy {
		return lazy{patch: p, parsed: sync.OnceValue(func() manifest.Settings { return manifest.ParseSettings(p.content) })}
	}

	return &tracer{
		resources: lo.Map(s.resources, func(content *text.Traced, i int) lazy { return newLazy(patch{content: content}, i) }),
		patches:   lo.Map(s.patches, newLazy),
		overlay:   overlay,
	}
}

// trace puts each line of a built document at the line that gave it.
func (t *tracer) trace(document string) *text.Traced {
	document = withUserDataAsBlock(document)
	lines := slices.Collect(strings.Lines(document))
	places := make([]finding.Place, len(lines)+1)

	if root := parse(document); root != nil {
		base := t.baseOf(root)
		t.assign(places, root, slices.Concat(base, t.patchesFor(root, base)))
		if len(base) > 0 { // a document as a whole is where it was first written
			places[root.Line] = base[0].file.At(base[0].Node)
		}
	}

	pieces := make([]text.Piece, len(lines))
	at := t.overlay
	for i, line := range lines {
		if places[i+1].Source != nil { // a line with no value of its own goes with the one before
			at = places[i+1]
		}
		pieces[i] = at.Source.Traced.Substitute(at.Source.Traced.Offset(at.Line, at.Column), line)
	}
	return text.Assemble(pieces...)
}

// baseOf is the resource that a built document was made of, or none. Its name may have been changed.
func (t *tracer) baseOf(built *tree.Node) []written {
	kind, name := built.Get("kind").String(), nameOf(built)

	var candidates []written
	for _, resource := range t.resources {
		if !strings.Contains(resource.content.String(), kind) {
			continue
		}
		for _, root := range resource.parsed().Documents {
			if root.Get("kind").String() == kind {
				candidates = append(candidates, written{Node: root, file: resource.parsed().File})
			}
		}
	}

	if i := slices.IndexFunc(candidates, func(c written) bool { return nameOf(c.Node) == name }); i >= 0 {
		return candidates[i : i+1]
	}

	likeness := func(c written) int { return sharedValues(c.Node, built) + sharedName(nameOf(c.Node), name) }
	slices.SortStableFunc(candidates, func(a, b written) int { return likeness(b) - likeness(a) })
	return lo.Slice(candidates, 0, 1)
}

func nameOf(root *tree.Node) string { return root.Get("metadata", "name").String() }

// sharedName outweighs the values, if the built name is the written one with a prefix or a suffix.
func sharedName(written, built string) int {
	const weight = 1000
	if strings.Contains(built, written) {
		return weight * len(written)
	}
	return 0
}

func sharedValues(a, b *tree.Node) int {
	switch {
	case a.Is(tree.Map):
		return lo.SumBy(a.Children, func(entry *tree.Node) int { return sharedValues(entry, b.Get(entry.Key)) })
	case a.Inline() == b.Inline():
		return 1
	default:
		return 0
	}
}

// patchesFor lists what the patches that may be for a document would lay over it.
func (t *tracer) patchesFor(built *tree.Node, base []written) []written {
	names := []string{nameOf(built)}
	for _, resource := range base {
		names = append(names, nameOf(resource.Node))
	}

	var layers []written
	for _, p := range t.patches {
		for _, root := range p.parsed().Documents {
			kind, name := root.Get("kind").String(), nameOf(root)
			if p.target != nil {
				kind, name = field(p.target, "kind").String(), field(p.target, "name").String()
			}
			if !selects(kind, built.Get("kind").String()) || !selects(name, names...) {
				continue
			}

			for _, layer := range asLayers(root) {
				layers = append(layers, written{Node: layer, file: p.parsed().File})
			}
		}
	}
	return layers
}

// selects reports whether a pattern of a patch's target fits any of some names.
func selects(pattern string, names ...string) bool {
	selector, err := regexp.Compile("^(" + cmp.Or(pattern, ".*") + ")$")
	return err == nil && slices.ContainsFunc(names, selector.MatchString)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// asLayers writes each operation of a JSON patch as the document that it would merge in. An index becomes a key.
func asLayers(root *tree.Node) []*tree.Node {
	if !root.Is(tree.List) {
		return []*tree.Node{root}
	}

	var layers []*tree.Node
	for _, operation := range root.Children {
		value := operation.Get("value")
		if value == nil {
			continue
		}

		layer := new(*value)
		for _, step := range slices.Backward(strings.Split(operation.Get("path").String(), "/")[1:]) {
			layer.Key = pointerEscapes.Replace(step)
			layer = &tree.Node{Kind: tree.Map, Children: []*tree.Node{layer}, Line: value.Line, Column: value.Column}
		}
		layers = append(layers, layer)
	}
	return layers
}

// assign gives the lines of a built value their places. candidates are what the resource and the patches have there, in that order.
func (t *tracer) assign(places []finding.Place, built *tree.Node, candidates []written) {
	setter, found := setterOf(built, candidates)
	places[built.Line] = t.overlay
	if found {
		places[built.Line] = setter.file.At(setter.Node)
	}

	if found && built.Style == tree.Literal && setter.Style == tree.Literal {
		for i := range strings.Count(strings.TrimSuffix(built.Text, "\n"), "\n") + 1 {
			line := int(setter.ValueLine) + 1 + i
			places[int(built.ValueLine)+1+i] = setter.file.Start().At(line, text.Indent(setter.file.Line(line))+1)
		}
	}

	for _, entry := range built.Entries() {
		t.assign(places, entry, below(candidates, entry.Key))
	}
	for i, item := range built.Items() {
		t.assign(places, item, itemsLike(candidates, item, i))
	}
}

// setterOf is the last candidate with that very value. A collection that several have had a part in is the first one's.
func setterOf(built *tree.Node, candidates []written) (setter written, found bool) {
	value := built.Inline()
	if setter, _, found = lo.FindLastIndexOf(candidates, func(c written) bool { return c.Inline() == value }); found {
		return setter, true
	}

	if built.IsScalar() {
		return written{}, false
	}
	return lo.First(candidates)
}

func below(candidates []written, key string) []written {
	var all []written
	for _, c := range candidates {
		if entry := c.Get(key); entry != nil {
			all = append(all, written{Node: entry, file: c.file})
		}
	}
	return all
}

// itemsLike picks, of each candidate list, the item that equals a built one, or else that at its index.
func itemsLike(candidates []written, built *tree.Node, index int) []written {
	var all []written
	for _, c := range candidates {
		atIndex := cmp.Or(lo.NthOrEmpty(c.Items(), index), c.Get(strconv.Itoa(index)))
		if atIndex.Inline() != built.Inline() {
			equal, _ := lo.Find(c.Children, func(item *tree.Node) bool { return item.Inline() == built.Inline() })
			atIndex = cmp.Or(equal, atIndex)
		}

		if atIndex != nil {
			all = append(all, written{Node: atIndex, file: c.file})
		}
	}
	return all
}
