package cloudinit

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/tree"
)

// Appending is the Merge-Type under which a part adds to the parts before it.
const Appending = "list(append)+dict(no_replace,recurse_list)+str()"

// Rule is how one cloud-config part merges into those before it.
type Rule struct {
	// Stated is false for the default, under which a top-level key is replaced.
	Stated           bool
	Replace, Appends bool
}

// RuleOf reads a part's merge_how key, or else its Merge-Type header.
func RuleOf(config *tree.Node, header string) Rule {
	for _, key := range []string{"merge_type", "merge_how"} {
		if stated := config.Get(key); !stated.IsEmpty() {
			header = stated.Inline()
		}
	}
	if header == "" {
		return Rule{Replace: true}
	}
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(header, "-", "_")), func(c rune) bool {
		return c != '_' && (c < 'a' || c > 'z')
	})
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	replace := has("replace")
	return Rule{Stated: true, Replace: replace, Appends: !replace && has("append", "prepend") && has("recurse_list", "recurse_array")}
}

// Merge applies next to merged as cloud-init does, and tells lost of each value
// that gives way to a different one.
func (rule Rule) Merge(merged, next *tree.Node, lost func(path string, loser, winner *tree.Node)) {
	rule.merge("", merged, next, lost)
}

func (rule Rule) merge(prefix string, merged, next *tree.Node, lost func(string, *tree.Node, *tree.Node)) {
	for _, entry := range next.Entries() {
		switch old, path := merged.Get(entry.Key), prefix+entry.Key; {
		case path == "merge_how" || path == "merge_type":
		case old == nil:
			merged.Set(entry.Key, entry.Clone())
		case rule.Appends && old.Is(tree.List) && entry.Is(tree.List):
			old.Children = append(old.Children, entry.Clone().Children...)
		case !rule.Replace && old.Is(tree.Map) && entry.Is(tree.Map):
			rule.merge(path+".", old, entry, lost)
		case old.Inline() == entry.Inline():
		case rule.Replace:
			lost(path, old, entry)
			merged.Set(entry.Key, entry.Clone())
		default:
			lost(path, entry, old)
		}
	}
}
