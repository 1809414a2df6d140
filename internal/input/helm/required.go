package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// requiredField is one that the API server asks for. It needs no value if any of the alternatives has one.
type requiredField struct {
	parent       []string
	key          string
	alternatives []string
}

var requiredFields = map[string][]requiredField{
	"EC2NodeClass": {
		{parent: []string{"spec"}, key: "role", alternatives: []string{"instanceProfile"}},
		{parent: []string{"spec"}, key: "amiSelectorTerms"},
		{parent: []string{"spec"}, key: "subnetSelectorTerms"},
		{parent: []string{"spec"}, key: "securityGroupSelectorTerms"},
	},
	"NodePool": {
		{parent: []string{"spec", "template", "spec"}, key: "requirements"},
		{parent: []string{"spec", "template", "spec"}, key: "nodeClassRef"},
	},
}

// mayPrintKeys reports whether an action gives a map some of its keys, or is indented so that it would.
func mayPrintKeys(file *manifest.File, parent *tree.Node, depth int, template string) bool {
	isPrinted := func(n *tree.Node) bool { return !strings.Contains(file.At(n).Spell("").Excerpt, n.Key+":") }
	indented := regexp.MustCompile(`indent ` + strconv.Itoa(2*depth) + `\b`)

	return isPrinted(parent) || slices.ContainsFunc(parent.Entries(), isPrinted) || indented.MatchString(template)
}

// addRequiredFields gives a hole to each that the template can print, but has left out for lack of a value.
func addRequiredFields(file *manifest.File, template string) {
	for _, root := range file.Documents {
		for _, required := range requiredFields[root.Get("kind").String()] {
			keys := append([]string{required.key}, required.alternatives...)
			parent := root.Get(required.parent...)

			keepOneOf(keys, parent)

			isLeftOut := parent.Is(tree.Map) && !slices.ContainsFunc(keys, func(key string) bool { return parent.Get(key) != nil })
			isInTemplate := slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(template, key+":") })
			if isLeftOut && (isInTemplate || mayPrintKeys(file, parent, len(required.parent), template)) {
				hole := parent.Set(required.key, &tree.Node{Kind: tree.String, Style: tree.Plain, Text: holeFor(required.key)})
				hole.Line, hole.Column = parent.Line, parent.Column
			}
		}
	}
}

// keepOneOf drops a blank that stands beside its alternative, as the API server drops a null.
func keepOneOf(keys []string, parent *tree.Node) {
	for _, key := range keys {
		hasOther := lo.SomeBy(keys, func(other string) bool { return other != key && parent.Get(other) != nil })
		if hasOther && text.IsOnlyHoles(parent.Get(key).String()) {
			parent.Delete(key)
		}
	}
}
