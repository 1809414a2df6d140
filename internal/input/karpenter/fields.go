package karpenter

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// The names of the fields that drift depends on start with one of these.
const (
	templateField = "NodePool.spec.template"
	classField    = "EC2NodeClass.spec"
)

// requirementsField and imagesField are compared with each node, and not hashed.
const (
	requirementsField = templateField + ".spec.requirements"
	imagesField       = classField + ".amiSelectorTerms"
)

const (
	userDataField = classField + ".userData"
	kubeletField  = classField + ".kubelet"
	budgetsField  = "NodePool.spec.disruption.budgets"
)

// isResolved reports whether Karpenter compares what a field selects with each
// node, so that a change drifts only the nodes that no longer match.
func isResolved(field string) bool {
	return slices.Contains([]string{
		requirementsField, imagesField, classField + ".subnetSelectorTerms", classField + ".securityGroupSelectorTerms",
		classField + ".capacityReservationSelectorTerms",
	}, field)
}

// isHashed reports whether any change of a field drifts every node.
func isHashed(field string) bool {
	return !isResolved(field) && field != classField+".ipPrefixCount"
}

// MetadataDefaults are the CRD's defaults for metadataOptions.
func MetadataDefaults() map[string]string {
	return map[string]string{
		"httpEndpoint": "enabled", "httpProtocolIPv6": "disabled", "httpPutResponseHopLimit": "1", "httpTokens": "required",
	}
}

// flatten adds the values of a part of a manifest to fields, each in one spelling, so
// that two are equal if Karpenter takes them for equal.
func flatten(prefix string, n *tree.Node, fields map[string]string) {
	submitted := asSubmitted(n)
	if submitted == nil {
		return
	}

	normalise(prefix, submitted)
	addFlattened(prefix, submitted, fields)
}

func addFlattened(prefix string, n *tree.Node, fields map[string]string) {
	withHoles := map[string]string{}
	n.Flatten(prefix, withHoles)

	for field, value := range withHoles {
		fields[text.ShowHoles(field)] = text.ShowHoles(value)
	}
}

// zeroValues are the same as no value. Any other false, "", [] or {} changes the hash.
var zeroValues = map[string]string{
	templateField + ".metadata": "{}", templateField + ".spec.taints.value": "", templateField + ".spec.startupTaints.value": "",
	requirementsField + ".values": "[]", classField + ".metadataOptions": "{}", classField + ".blockDeviceMappings.rootVolume": "false",
}

var durationFields = []string{
	templateField + ".spec.expireAfter", templateField + ".spec.terminationGracePeriod", classField + ".kubelet.evictionSoftGracePeriod.",
	"NodePool.spec.disruption.consolidateAfter", "NodePool.spec.disruption.budgets.duration",
}

// normalise gives n, which is the value of a field, its one spelling.
func normalise(field string, n *tree.Node) {
	var kept []*tree.Node
	for _, child := range n.Children {
		childField := strings.TrimSuffix(field+"."+child.Key, ".")
		normalise(childField, child)

		zero, hasZero := zeroValues[childField]
		isSameAsUnset := hasZero && n.Is(tree.Map) && child.Inline() == zero
		if !isSameAsUnset {
			kept = append(kept, child)
		}
	}
	n.Children = kept

	isDuration := slices.ContainsFunc(durationFields, func(prefix string) bool { return strings.HasPrefix(field, prefix) })
	switch {
	case n.Is(tree.List): // lists are hashed as sets
		slices.SortFunc(n.Children, func(a, b *tree.Node) int { return strings.Compare(a.Inline(), b.Inline()) })
	case n.Is(tree.Map) || n.Is(tree.Bool):
		respell(n)
	case field == classField+".blockDeviceMappings.ebs.volumeSize":
		n.Text = shortestSize(n.Text)
	case isDuration:
		n.Text = shortestDuration(n.Text)
	}
}

// respell gives a boolean its one spelling, and an empty map a text, without which it would not be among the flattened fields.
func respell(n *tree.Node) {
	switch {
	case n.Is(tree.Map) && len(n.Children) == 0:
		n.Kind = tree.String
		n.Text = "{}"
	case n.Is(tree.Bool):
		value, _ := tree.ParseBool(n.Text)
		n.Text = strconv.FormatBool(value)
	}
}

var sizeUnits = []struct {
	small, large string
	factor       int
}{
	{small: "Gi", large: "Ti", factor: 1024},
	{small: "G", large: "T", factor: 1000},
}

func shortestSize(size string) string {
	for _, unit := range sizeUnits {
		digits, hasUnit := strings.CutSuffix(size, unit.small)
		count, err := strconv.Atoi(digits)
		if hasUnit && err == nil && count%unit.factor == 0 {
			return strconv.Itoa(count/unit.factor) + unit.large
		}
	}
	return size
}

var zeroUnits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(h)0m0s$|(m)0s$`) })

func shortestDuration(written string) string {
	duration, err := time.ParseDuration(written)
	if err != nil {
		return written
	}
	return zeroUnits().ReplaceAllString(duration.String(), "$1$2")
}

// Fields returns the fields of the pool's template and the class's spec, flattened and with their defaults, so that two
// versions can be compared as Karpenter does.
func (s *Source) Fields(g *group.Group) map[string]string { return s.fieldsFor(versionOf(g), g) }

func (s *Source) fieldsFor(version karpenterversion.Version, g *group.Group) map[string]string {
	fields := map[string]string{}
	if s.pool != nil {
		fields["NodePool.metadata.name"] = s.pool.Name()
		fields[templateField+".spec.expireAfter"] = "720h"
		flatten(templateField, s.pool.Root.Get("spec", "template"), fields)
	}

	if s.class != nil {
		for key, value := range MetadataDefaults() {
			fields[classField+".metadataOptions."+key] = value
		}
		flatten(classField, s.class.Root.Get("spec"), fields)
		if version >= karpenterversion.V1_15 {
			flattenOpenKubelet(s.class.Root.Get("spec", "kubelet"), fields)
		}

		fields[classField+".amiFamily"] = familyField(string(g.Config.Family))
	}
	return fields
}

// flattenOpenKubelet is for a version that hashes the JSON of spec.kubelet, in which 60s is not 1m and a list has an order.
func flattenOpenKubelet(settings *tree.Node, fields map[string]string) {
	maps.DeleteFunc(fields, func(field, _ string) bool { return strings.HasPrefix(field, kubeletField) })

	if submitted := asSubmitted(settings); submitted.HasHole() || len(submitted.Entries()) > 0 {
		spellAsJSON(submitted)
		addFlattened(kubeletField, submitted, fields)
	}
}

func spellAsJSON(n *tree.Node) {
	for _, child := range n.Children {
		spellAsJSON(child)
	}
	respell(n)
}

func familyField(name string) string {
	if text.HasHole(name) {
		return text.ShowHoles(name)
	}

	family, _ := userdata.ParseFamily(name) // a check reports a name that is wrong
	return string(family)
}

// PoolFields is like Fields, for the rest of the pool's spec. It is nil without a pool.
func (s *Source) PoolFields() map[string]string {
	if s.pool == nil {
		return nil
	}

	fields := map[string]string{
		budgetsField: "[{nodes: 10%}]",
		"NodePool.spec.disruption.consolidateAfter":    "0s",
		"NodePool.spec.disruption.consolidationPolicy": "WhenEmptyOrUnderutilized",
	}
	flatten("NodePool.spec", s.pool.Root.Get("spec"), fields)
	return lo.OmitBy(fields, func(field, _ string) bool { return strings.HasPrefix(field, templateField) })
}
