package karpenter

import (
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
)

// isOpen reports whether a hole may give n entries or items that it does not show.
func isOpen(n *tree.Node) bool { return n.HasHole() || n.MayHaveMore() }

// lacksAll reports whether n is there, and has none of the keys whatever its holes turn out to be.
func lacksAll(n *tree.Node, keys ...string) bool {
	return n != nil && has(n, keys...) == 0 && !isOpen(n)
}

// knownItems leaves out a list's gaps, which may stand for no item at all.
func knownItems(list *tree.Node) []*tree.Node {
	return lo.Reject(list.Items(), func(item *tree.Node, _ int) bool { return item.HasUnknownKey() })
}
