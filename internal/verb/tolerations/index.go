package tolerations

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/nodegroup"
)

type label struct{ key, value string }

// labelIndex finds the groups that a workload may select, without trying them all. It holds their positions.
type labelIndex struct {
	nodes   []Nodes
	all     []int
	byLabel map[label][]int
	// withAnyValue is filled for each key when it is first asked for.
	withAnyValue map[string][]int
}

func newLabelIndex(nodes []Nodes) *labelIndex {
	index := &labelIndex{nodes: nodes, all: lo.Range(len(nodes)), byLabel: map[label][]int{}, withAnyValue: map[string][]int{}}

	for position, n := range nodes {
		for key, values := range n.possible {
			for _, value := range values {
				l := label{key: key, value: value}
				index.byLabel[l] = append(index.byLabel[l], position)
			}
		}
	}
	return index
}

// candidates has, in order, every group that concerns the workload, and perhaps some more.
func (index *labelIndex) candidates(w needs) []int {
	var positions []int
	for _, term := range w.terms {
		if len(term) > 0 || w.isDaemonSet {
			positions = append(positions, index.narrowest(term)...)
		}
	}

	slices.Sort(positions)
	return slices.Compact(positions)
}

// narrowest is the groups that may meet the term's most selective requirement.
func (index *labelIndex) narrowest(term []nodegroup.Requirement) []int {
	fewest := [][]int{index.all}
	count := func(lists [][]int) int { return lo.SumBy(lists, func(list []int) int { return len(list) }) }

	for _, r := range term {
		if r.Operator != in {
			continue
		}

		lists := [][]int{index.anyValue(labelKey(r))}
		for _, value := range r.Values {
			lists = append(lists, index.byLabel[label{key: labelKey(r), value: value}])
		}
		if count(lists) < count(fewest) {
			fewest = lists
		}
	}
	return slices.Concat(fewest...)
}

// anyValue is the groups whose value for a label is not known.
func (index *labelIndex) anyValue(key string) []int {
	if !lo.HasKey(index.withAnyValue, key) {
		index.withAnyValue[key] = lo.Filter(index.all, func(position, _ int) bool {
			n := index.nodes[position]
			return n.mayHaveAny(key) || len(n.holesOf(key)) > 0
		})
	}
	return index.withAnyValue[key]
}
