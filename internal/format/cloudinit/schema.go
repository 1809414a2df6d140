package cloudinit

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// schemaJSON is cloud-init's schema, less its descriptions. make generate writes it.
//
//go:embed data/schema.json
var schemaJSON []byte

// Schema is the part of JSON Schema that cloud-init's uses for keys and types.
type Schema struct {
	// Source says, at the top, where it comes from.
	Source     string             `json:"source,omitempty"`
	Types      []string           `json:"types,omitempty"`
	Enum       []string           `json:"enum,omitempty"` // as text
	Pattern    string             `json:"pattern,omitempty"`
	Minimum    *float64           `json:"minimum,omitempty"`
	MinItems   int                `json:"minItems,omitempty"`
	MinKeys    int                `json:"minKeys,omitempty"`
	MaxItems   int                `json:"maxItems,omitempty"`
	Unique     bool               `json:"unique,omitempty"`
	Items      *Schema            `json:"items,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	Patterns   map[string]*Schema `json:"patterns,omitempty"`
	// Others is for the keys that neither Properties nor Patterns has. If Closed is set, there may be none.
	Others *Schema   `json:"others,omitempty"`
	Closed bool      `json:"closed,omitempty"`
	AnyOf  []*Schema `json:"anyOf,omitempty"`
}

// otherKeys are read by cloud-init's core, or by Amazon's modules, and are not in the schema.
const otherKeys = `cloud_config_modules cloud_final_modules cloud_init_modules datasource datasource_list def_log_file launch-index
	log_cfgs merge_how merge_type network output reporting repo_releasever repo_update repo_upgrade repo_upgrade_exclude selinux
	syslog_fix_perms system_info vendor_data`

var schema = sync.OnceValue(func() *Schema {
	root := new(Schema)
	if err := json.Unmarshal(schemaJSON, root); err != nil {
		panic(err) // the file is generated
	}
	for key := range strings.FieldsSeq(otherKeys) {
		if root.Properties[key] == nil {
			root.Properties[key] = new(Schema)
		}
	}
	root.Closed = true
	return root
})

var typeNames = map[tree.Kind][]string{
	tree.Null: {"null"}, tree.String: {"string"}, tree.Int: {"integer", "number"}, tree.Float: {"number"},
	tree.Bool: {"boolean"}, tree.List: {"array"}, tree.Map: {"object"},
}

// violation is a value that the schema refuses.
type violation struct {
	node          *tree.Node
	code          diag.Code
	message, hint string
}

func (s *Schema) takesKind(n *tree.Node) bool {
	return s.Types == nil || lo.Some(s.Types, typeNames[n.Kind])
}

func (s *Schema) check(path string, n *tree.Node) []violation {
	if want := s.wants(n); want != "" {
		return []violation{
			{n, diag.CloudConfigInvalid, fmt.Sprintf("%s must be %s, not %q", path, want, diag.Short(n.Inline())), "write " + want},
		}
	}
	var all []violation
	for i, item := range n.Items() {
		if s.Items != nil {
			all = append(all, s.Items.check(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	}
	for _, entry := range n.Entries() {
		all = append(all, s.checkEntry(strings.TrimPrefix(path+"."+entry.Key, "."), entry)...)
	}
	// Of the alternatives that all fail, the one for the value's type says most.
	var nearest []violation
	for _, alternative := range s.AnyOf {
		found := alternative.check(path, n)
		if len(found) == 0 {
			return all
		}
		if nearest == nil || alternative.takesKind(n) {
			nearest = found
		}
	}
	return append(all, nearest...)
}

// wants says what a value must be, or is "" if it is that.
func (s *Schema) wants(n *tree.Node) string {
	value := fmt.Sprint(n.Value())
	number, notNumber := strconv.ParseFloat(value, 64)
	missing, lacksKey := lo.Find(s.Required, func(key string) bool { return n.Is(tree.Map) && n.Get(key) == nil })
	switch fewest := lo.Ternary(n.Is(tree.Map), s.MinKeys, s.MinItems); {
	case !s.takesKind(n):
		return "of the type " + diag.Alternatives(s.Types)
	case s.Enum != nil && !slices.Contains(s.Enum, value):
		return diag.Alternatives(s.Enum)
	case n.Is(tree.String) && !matches(s.Pattern, n.Text):
		return "text that matches " + s.Pattern
	case s.Minimum != nil && notNumber == nil && !n.Is(tree.String) && number < *s.Minimum:
		return fmt.Sprint("at least ", *s.Minimum)
	case (n.Is(tree.List) || n.Is(tree.Map)) && len(n.Children) < fewest:
		return fmt.Sprintf("%s with at least %d in it", n.Kind, fewest)
	case s.MaxItems > 0 && len(n.Items()) > s.MaxItems:
		return fmt.Sprintf("a list of at most %d", s.MaxItems)
	case s.Unique && len(lo.UniqBy(n.Items(), (*tree.Node).Inline)) < len(n.Items()):
		return "a list with no repeats"
	case lacksKey:
		return "a map with the key " + missing
	}
	return ""
}

// matches is true for a pattern that Go cannot read.
func matches(pattern, s string) bool {
	if pattern == "" {
		return true
	}
	found, err := regexp.MatchString(pattern, s)
	return found || err != nil
}

func (s *Schema) checkEntry(path string, entry *tree.Node) []violation {
	applying := lo.Compact([]*Schema{s.Properties[entry.Key]})
	for _, pattern := range slices.Sorted(maps.Keys(s.Patterns)) {
		if matches(pattern, entry.Key) {
			applying = append(applying, s.Patterns[pattern])
		}
	}
	switch {
	case len(applying) > 0:
		return lo.FlatMap(applying, func(one *Schema, _ int) []violation { return one.check(path, entry) })
	case s.Closed:
		hint := diag.Suggest(entry.Key, lo.Keys(s.Properties), "check its name and its place").String()
		return []violation{{entry, diag.CloudConfigUnknown, "unknown key " + path, hint}}
	case s.Others != nil:
		return s.Others.check(path, entry)
	}
	return nil
}
