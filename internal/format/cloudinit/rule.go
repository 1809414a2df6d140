package cloudinit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Appending is the Merge-Type under which a part adds to the parts before it.
const Appending = "list(append)+dict(no_replace,recurse_list)+str()"

// defaultMergers replace each top-level key.
const defaultMergers = "dict(replace)+list()+str()"

// The keys with which a cloud-config states its own rule.
const (
	mergeHow  = "merge_how"
	mergeType = "merge_type"
)

// Rule is how one cloud-config part merges into those before it.
type Rule struct {
	// Stated is false for the default, under which a top-level key is replaced.
	Stated bool
	// mergers has the options of dict, list and str. One that is not named merges nothing.
	mergers map[string][]string
	// invalid is a merger that cloud-init does not know.
	invalid string
}

// AppendingRule is the rule of the header Appending.
func AppendingRule() Rule { return RuleOf(nil, Appending) }

// RuleOf reads a part's merge_how key, and its Merge-Type header for the mergers that the key leaves out.
// A rule with a hole is taken for the one that loses nothing.
func RuleOf(config *tree.Node, header string) Rule {
	stated := config.Get(mergeHow)
	if stated.IsEmpty() {
		stated = config.Get(mergeType)
	}
	if text.HasHole(header) || text.HasHole(stated.Inline()) {
		return AppendingRule()
	}

	rule := Rule{mergers: map[string][]string{}}
	rule.addAll(stated.String())
	for _, item := range stated.Items() {
		rule.addItem(item)
	}
	rule.addAll(header)

	rule.Stated = len(rule.mergers) > 0 || rule.invalid != ""
	if !rule.Stated {
		rule.addAll(defaultMergers)
	}
	return rule
}

// addAll reads the form name(option,option)+name().
func (rule *Rule) addAll(mergers string) {
	mergers = strings.ReplaceAll(strings.ToLower(mergers), "-", "_")
	for merger := range strings.SplitSeq(mergers, "+") {
		name, options, opens := strings.Cut(strings.TrimSpace(merger), "(")
		options, closes := strings.CutSuffix(options, ")")

		if opens && closes {
			rule.add(name, strings.Fields(strings.ReplaceAll(options, ",", " ")))
		} else if name != "" {
			rule.invalid = merger
		}
	}
}

// addItem reads the forms [name, option, option] and {name: name, settings: [option]}.
func (rule *Rule) addItem(item *tree.Node) {
	if len(item.Items()) > 0 {
		words := item.Strings()
		rule.add(words[0], words[1:])
		return
	}
	rule.add(item.Get("name").String(), item.Get("settings").Strings())
}

// add keeps the first merger of each name.
func (rule *Rule) add(name string, options []string) {
	name = strings.TrimPrefix(name, "m_")
	if !slices.Contains([]string{"dict", "list", "str"}, name) {
		rule.invalid = cmp.Or(name, "with no name")
		return
	}

	if !rule.names(name) {
		rule.mergers[name] = options
	}
}

func (rule Rule) names(merger string) bool {
	_, isNamed := rule.mergers[merger]
	return isNamed
}

// has reports whether a merger has any of the options.
func (rule Rule) has(merger string, options ...string) bool {
	return lo.Some(rule.mergers[merger], options)
}

// Obstacle says why cloud-init ignores the whole part, or is "".
func (rule Rule) Obstacle() string {
	switch {
	case rule.invalid != "":
		return fmt.Sprintf("it does not know the merger %q", finding.Short(rule.invalid))
	case !rule.names("dict"):
		return "its merge_how or Merge-Type has no dict(...) merger"
	}
	return ""
}

// KeepsBothLists reports whether a list is added to an earlier one under the same key.
func (rule Rule) KeepsBothLists() bool {
	reachesLists := !rule.has("dict", "replace") && rule.has("dict", "recurse_list", "recurse_array")
	return reachesLists && rule.has("list", "append", "prepend")
}
