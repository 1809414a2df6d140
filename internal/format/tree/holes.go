package tree

import (
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// A gap is a hole on a line of its own, which stands for any number of entries or items. The tree keeps it as one string
// whose key is a hole too, so that it is merged, compared and written like any other entry.
func newGap(holes string, line, column int) *Node {
	return &Node{Kind: String, Style: Gap, Key: holes, Text: holes, Line: int32(line), Column: int32(column), ValueLine: int32(line)}
}

// addGap puts a gap in a map. The same hole twice is no duplicate key, and says no more than it does once.
func (n *Node) addGap(gap *Node) {
	if n.child(gap.Key) == nil {
		n.add(gap)
	}
}

// IsGap reports whether n is a hole that stands for any number of entries or items.
func (n *Node) IsGap() bool { return n != nil && n.Style == Gap }

// HasHole reports whether n is a single value with a hole in it.
func (n *Node) HasHole() bool { return n.Is(String) && text.HasHole(n.Text) }

// HasUnknownKey reports whether n is a gap, or an entry with a hole in its key.
func (n *Node) HasUnknownKey() bool { return n != nil && text.HasHole(n.Key) }

// HasUnknownKind reports whether n has a hole outside quotes, and so may turn out to be a number, a list or anything else.
func (n *Node) HasUnknownKind() bool {
	return n.HasHole() && slices.Contains([]Style{Plain, Bare, Gap}, n.Style)
}

// MayHaveMore reports whether a hole may give n entries or items that it does not show.
func (n *Node) MayHaveMore() bool {
	if n == nil {
		return false
	}
	if n.endsAtGap || n.HasUnknownKind() {
		return true
	}
	return slices.ContainsFunc(n.Children, (*Node).HasUnknownKey)
}

// Lacks reports whether there is no value at the end of keys, whatever the holes turn out to be.
func (n *Node) Lacks(keys ...string) bool {
	return n.Get(keys...) == nil && !n.Closest(keys).MayHaveMore()
}

// MayReach reports whether a hole on the way down keys may be one of them, and so lead to the same table.
func (n *Node) MayReach(keys ...string) bool {
	for _, key := range keys {
		if n.MayHaveMore() {
			return true
		}
		n = n.child(key)
	}
	return false
}

// AsMap turns a hole that may be anything into a map with one gap. Any other value is returned as it is.
func (n *Node) AsMap() *Node {
	if !n.HasUnknownKind() {
		return n
	}

	gap := newGap(n.Text, int(n.Line), int(n.Column))
	return &Node{Kind: Map, Key: n.Key, Children: []*Node{gap}, Line: n.Line, Column: n.Column}
}

// Gaps lists the gaps in n, at any depth.
func (n *Node) Gaps() []*Node {
	if n.IsGap() {
		return []*Node{n}
	}

	var gaps []*Node
	for _, child := range n.Children {
		gaps = append(gaps, child.Gaps()...)
	}
	return gaps
}

// ReportGaps records that the lines which the gaps stand for are not checked. The text of n starts at base.
func (n *Node) ReportGaps(r *finding.Report, base finding.Place) {
	for _, gap := range n.Gaps() {
		r.Unchecked(gap.In(base), gap.Text)
	}
}

// Split returns two copies of n. The first lacks the values that isTaken is true for, at any depth.
// The second has only those, with the collections that lead to them. It is nil if there are none.
func (n *Node) Split(isTaken func(*Node) bool) (left, taken *Node) {
	left = n.withoutChildren()
	for _, child := range n.Children {
		if isTaken(child) {
			taken = n.grow(taken, child.Clone())
			continue
		}

		leftBelow, takenBelow := child.Split(isTaken)
		left.adopt(leftBelow)
		if takenBelow != nil {
			taken = n.grow(taken, takenBelow)
		}
	}
	return left, taken
}

// grow adds a child to a copy of n, which it makes first if that is nil.
func (n *Node) grow(copied, child *Node) *Node {
	if copied == nil {
		copied = n.withoutChildren()
	}
	copied.adopt(child)
	return copied
}

// SurelyDiffers reports whether two values differ, and no hole could make them the same.
func (n *Node) SurelyDiffers(other *Node) bool {
	own, others := n.Inline(), other.Inline()
	return own != others && !text.HasHole(own+others)
}
