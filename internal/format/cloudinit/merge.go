package cloudinit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// Appending is the Merge-Type under which a part adds to the parts before it.
const Appending = "list(append)+dict(no_replace,recurse_list)+str()"

// Rule is how one cloud-config part merges into those before it.
type Rule struct {
	// Stated is false for the default, under which a top-level key is replaced.
	Stated bool
	// mergers has the options of dict, list and str. One that is not named merges nothing.
	mergers map[string][]string
	invalid string
}

// AppendingRule is the rule of the header Appending.
func AppendingRule() Rule { return RuleOf(nil, Appending) }

// RuleOf reads a part's merge_how key, and its Merge-Type header for the mergers that the key leaves out.
func RuleOf(config *tree.Node, header string) Rule {
	rule := Rule{mergers: map[string][]string{}}
	stated := config.Get("merge_how")
	if stated.IsEmpty() {
		stated = config.Get("merge_type")
	}
	rule.addAll(stated.String())
	for _, item := range stated.Items() {
		if words := item.Strings(); item.Is(tree.List) && len(words) > 0 {
			rule.add(words[0], words[1:])
		} else {
			rule.add(item.Get("name").String(), item.Get("settings").Strings())
		}
	}
	rule.addAll(header)
	rule.Stated = len(rule.mergers) > 0 || rule.invalid != ""
	if !rule.Stated {
		rule.addAll("dict(replace)+list()+str()")
	}
	return rule
}

func (rule *Rule) addAll(mergers string) {
	for merger := range strings.SplitSeq(strings.ReplaceAll(strings.ToLower(mergers), "-", "_"), "+") {
		name, options, opens := strings.Cut(strings.TrimSpace(merger), "(")
		options, closes := strings.CutSuffix(options, ")")
		if opens && closes {
			rule.add(name, strings.Fields(strings.ReplaceAll(options, ",", " ")))
		} else if name != "" {
			rule.invalid = merger
		}
	}
}

func (rule *Rule) add(name string, options []string) {
	name = strings.TrimPrefix(name, "m_")
	if !slices.Contains([]string{"dict", "list", "str"}, name) {
		rule.invalid = cmp.Or(name, "with no name")
	} else if rule.mergers[name] == nil {
		rule.mergers[name] = append([]string{}, options...)
	}
}

func (rule Rule) has(merger string, options ...string) bool {
	return lo.Some(rule.mergers[merger], options)
}

// Obstacle says why cloud-init ignores the whole part, or is "".
func (rule Rule) Obstacle() string {
	switch {
	case rule.invalid != "":
		return fmt.Sprintf("it does not know the merger %q", diag.Short(rule.invalid))
	case rule.mergers["dict"] == nil:
		return "the way to merge it names no dict(...)"
	}
	return ""
}

// KeepsBothLists reports whether a list is added to an earlier one under the same key.
func (rule Rule) KeepsBothLists() bool {
	return !rule.has("dict", "replace") && rule.has("dict", "recurse_list", "recurse_array") && rule.has("list", "append", "prepend")
}

// Lost hears of a value that gives way to a different one.
type Lost func(path string, loser, winner *tree.Node)

// Merge applies next to merged as cloud-init does.
func (rule Rule) Merge(merged, next *tree.Node, lost Lost) {
	if rule.Obstacle() == "" {
		rule.mergeMaps("", merged, next, lost)
	}
}

func (rule Rule) mergeMaps(prefix string, merged, next *tree.Node, lost Lost) {
	for _, entry := range next.Entries() {
		switch old, path := merged.Get(entry.Key), prefix+entry.Key; {
		case path == "merge_how" || path == "merge_type":
		case old == nil:
			merged.Set(entry.Key, entry.Clone())
		case entry.IsEmpty() && rule.has("dict", "allow_delete"):
			merged.Delete(entry.Key)
		case rule.has("dict", "replace"):
			merged.Set(entry.Key, prefer(path, entry, old, lost))
		case entry.Is(tree.Map) || rule.recursesInto("dict", entry):
			merged.Set(entry.Key, rule.mergeValues(path, old, entry, lost))
		default:
			prefer(path, old, entry, lost)
		}
	}
}

func (rule Rule) recursesInto(merger string, value *tree.Node) bool {
	return (value.Is(tree.List) && rule.has(merger, "recurse_list", "recurse_array")) ||
		(value.Is(tree.String) && rule.has(merger, "recurse_str")) || (value.Is(tree.Map) && rule.has(merger, "recurse_dict"))
}

func prefer(path string, winner, loser *tree.Node, lost Lost) *tree.Node {
	if winner.Inline() != loser.Inline() {
		lost(path, loser, winner)
	}
	return winner.Clone()
}

// mergeValues goes by the type of the old value, as cloud-init does.
func (rule Rule) mergeValues(path string, old, next *tree.Node, lost Lost) *tree.Node {
	switch {
	case old.Is(tree.Map) && next.Is(tree.Map):
		rule.mergeMaps(path+".", old, next, lost)
		return old
	case old.Is(tree.List) && next.Is(tree.List) && rule.mergers["list"] != nil:
		return rule.mergeLists(path, old, next, lost)
	case old.Is(tree.String) && next.Is(tree.String) && rule.has("str", "append"):
		return tree.NewString(old.Text + next.Text)
	case old.Is(tree.String) && rule.mergers["str"] != nil:
		return prefer(path, next, old, lost)
	}
	return prefer(path, old, next, lost)
}

func (rule Rule) mergeLists(path string, old, next *tree.Node, lost Lost) *tree.Node {
	merged, added := old.Clone(), next.Clone().Children
	switch {
	case rule.has("list", "append"):
		merged.Children = append(merged.Children, added...)
	case rule.has("list", "prepend"):
		merged.Children = append(added, merged.Children...)
	case rule.has("list", "no_replace") && !rule.has("list", "replace"):
		prefer(path, old, next, lost)
	default: // item by item, as far as both lists go
		for i := range min(len(merged.Children), len(added)) {
			if rule.recursesInto("list", added[i]) {
				merged.Children[i] = rule.mergeValues(path, merged.Children[i], added[i], lost)
			} else {
				merged.Children[i] = prefer(path, added[i], merged.Children[i], lost)
			}
		}
		if len(added) > len(merged.Children) {
			lost(path, next, merged)
		}
	}
	return merged
}
