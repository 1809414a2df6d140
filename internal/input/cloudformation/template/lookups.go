package template

import (
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

func (e evaluator) selectItem(c call) *attribute.Value {
	arguments := e.arguments(c, "INDEX, LIST", 2)
	if arguments == nil {
		return invalid(c.at)
	}

	index, list := e.value(arguments[0]), e.positions(arguments[1])
	switch i := index.Int(); {
	case !list.Is(attribute.List):
		return e.fromNoList(c, list, index)
	case text.HasHole(index.Text):
		return e.derived(c, index.Text, list)
	case i == nil || *i < 0 || int(*i) >= len(list.Children):
		e.refusef(c.at, "Fn::Select has no item %s in a list of %d", finding.Short(index.Text), len(list.Children)).
			Hint("count the items from 0")
		return invalid(c.at)
	default:
		return list.Children[*i]
	}
}

// positions is a list in which AWS::NoValue keeps its place.
func (e evaluator) positions(n *tree.Node) *attribute.Value {
	if !n.Is(tree.List) {
		return e.value(n)
	}
	return attribute.NewList(e.valueAt(n), lo.Map(n.Children, func(item *tree.Node, _ int) *attribute.Value { return e.value(item) })...)
}

func (e evaluator) length(c call) *attribute.Value {
	list := e.value(c.argument)
	if !list.Is(attribute.List) {
		return e.fromNoList(c, list, nil)
	}
	return attribute.New(strconv.Itoa(len(list.Children)), c.at)
}

func (e evaluator) findInMap(c call) *attribute.Value {
	const steps = 3
	arguments := e.arguments(c, "MAPPING, KEY, SECOND_KEY", steps, steps+1)
	if arguments == nil {
		return invalid(c.at)
	}

	keys := lo.Map(arguments[:steps], func(n *tree.Node, _ int) *attribute.Value { return e.value(n) })
	path := strings.Join(textsOf(keys), ".")
	fallback := lo.NthOrEmpty(arguments, steps).Get("DefaultValue")

	found := e.lookUp(keys)
	isKnown := !text.HasHole(path)
	if fallback != nil && (len(found) == 0 || !isKnown) {
		found = append(found, e.value(fallback))
	}

	switch {
	case len(found) == 0 && isKnown && !e.mayGainNames:
		e.refusef(c.at, "Mappings has no %s", finding.Short(path)).Hint("add it, or correct the keys of Fn::FindInMap")
		return invalid(c.at)
	case len(found) > 0 && lo.EveryBy(found, func(other *attribute.Value) bool { return e.areSame(found[0], other) }):
		return found[0]
	default:
		value := e.derived(c, path, found...)
		value.MayBeNull = lo.SomeBy(found, mayBeUnset)
		return value
	}
}

// lookUp returns each value of the mappings that the keys may lead to.
func (e evaluator) lookUp(keys []*attribute.Value) []*attribute.Value {
	level := []*tree.Node{e.root.Get("Mappings")}
	for _, key := range keys {
		if !e.spend(key.At, lo.SumBy(level, func(n *tree.Node) int { return 1 + len(n.Entries())/bytesPerStep })) {
			return nil
		}
		level = lo.FlatMap(level, func(n *tree.Node, _ int) []*tree.Node { return entriesFor(n, key.Text) })
	}

	e.isVerbatim = true
	e.spend(keys[0].At, len(level))
	return lo.Map(level, func(n *tree.Node, _ int) *attribute.Value { return e.constant(n) })
}

// entriesFor are those that a key may stand for. YAML reads a key such as True as a boolean too.
func entriesFor(n *tree.Node, key string) []*tree.Node {
	if text.HasHole(key) {
		return n.Entries()
	}
	if entry := n.Get(key); entry != nil {
		return []*tree.Node{entry}
	}
	return lo.Filter(n.Entries(), func(entry *tree.Node, _ int) bool { return mayBeReadAlike(entry.Key, key) })
}
