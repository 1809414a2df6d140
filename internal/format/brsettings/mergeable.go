package brsettings

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// CheckMergeable reports the TOML that EKS cannot merge with its own.
func (d *Document) CheckMergeable(r *finding.Report) { d.checkMergeable(r, d.Root) }

func (d *Document) checkMergeable(r *finding.Report, n *tree.Node) {
	if obstacle := obstacleToMerging(n); obstacle != "" {
		r.Errorf(d.place(n), finding.TargetUnsupported, "EKS cannot merge TOML with %s", obstacle).
			Hint("rewrite it, or use the target eks-managed")
	}

	for _, child := range n.Children {
		d.checkMergeable(r, child)
	}
}

// obstacleToMerging is "" if there is none in n itself.
func obstacleToMerging(n *tree.Node) string {
	switch {
	case n.HasUnknownKind():
		return ""
	case strings.ContainsAny(n.Key, `"'`):
		return "a quote inside a key"
	case n.Is(tree.String) && needsEscapedQuote(n.Text):
		return "an escaped quote inside a value"
	case n.Is(tree.Map) && needsQuotes(n.Key):
		return "a table with a quoted name"
	case hasMixedTypes(n.Items()):
		return "an array of mixed types"
	}
	return ""
}

// needsEscapedQuote reports whether s has a double quote, and cannot be written in single ones.
func needsEscapedQuote(s string) bool {
	return strings.Contains(s, `"`) && (strings.Contains(s, "'") || text.HasControl(s))
}

// needsQuotes is false for the root and for the items of a list, which have no key.
func needsQuotes(key string) bool { return key != "" && !text.IsMadeOf(key, "-_") }

func hasMixedTypes(items []*tree.Node) bool {
	kinds := map[tree.Kind]bool{}
	for _, item := range items {
		if !item.HasUnknownKind() {
			kinds[item.Kind] = true
		}
	}
	return len(kinds) > 1
}
