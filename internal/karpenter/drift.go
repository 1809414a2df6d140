package karpenter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/udgen/udgen/internal/format/tree"
)

// The names of the fields that drift depends on start with one of these.
const (
	TemplateField = "NodePool.spec.template"
	ClassField    = "EC2NodeClass.spec"
)

// RequirementsField and ImagesField are compared with each node, and not hashed.
const (
	RequirementsField = TemplateField + ".spec.requirements"
	ImagesField       = ClassField + ".amiSelectorTerms"
)

// IsResolved reports whether Karpenter compares what a field selects with each
// node, so that a change drifts only the nodes that no longer match.
func IsResolved(field string) bool {
	return slices.Contains([]string{
		RequirementsField, ImagesField, ClassField + ".subnetSelectorTerms", ClassField + ".securityGroupSelectorTerms",
		ClassField + ".capacityReservationSelectorTerms",
	}, field)
}

// IsHashed reports whether any change of a field drifts every node.
func IsHashed(field string) bool {
	return !IsResolved(field) && field != ClassField+".ipPrefixCount"
}

// MetadataDefaults are the CRD's defaults for metadataOptions.
func MetadataDefaults() map[string]string {
	return map[string]string{
		"httpEndpoint": "enabled", "httpProtocolIPv6": "disabled", "httpPutResponseHopLimit": "1", "httpTokens": "required",
	}
}

// Flatten adds the values of a part of a manifest to fields, each in one spelling, so
// that two are equal if Karpenter takes them for equal.
func Flatten(prefix string, n *tree.Node, fields map[string]string) {
	if n = asSubmitted(n); n != nil {
		normalise(prefix, n)
		n.Flatten(prefix, fields)
	}
}

// zeroValues are the same as no value. Any other false, "", [] or {} changes the hash.
var zeroValues = map[string]string{
	TemplateField + ".metadata": "{}", TemplateField + ".spec.taints.value": "", TemplateField + ".spec.startupTaints.value": "",
	RequirementsField + ".values": "[]", ClassField + ".metadataOptions": "{}", ClassField + ".blockDeviceMappings.rootVolume": "false",
}

var durationFields = []string{
	TemplateField + ".spec.expireAfter", TemplateField + ".spec.terminationGracePeriod", ClassField + ".kubelet.evictionSoftGracePeriod.",
	"NodePool.spec.disruption.consolidateAfter", "NodePool.spec.disruption.budgets.duration",
}

func normalise(field string, n *tree.Node) {
	n.Children = slices.DeleteFunc(n.Children, func(child *tree.Node) bool {
		childField := strings.TrimSuffix(field+"."+child.Key, ".")
		normalise(childField, child)
		zero, hasZero := zeroValues[childField]
		return hasZero && n.Is(tree.Map) && child.Inline() == zero
	})
	switch {
	case n.Is(tree.List): // lists are hashed as sets
		slices.SortFunc(n.Children, func(a, b *tree.Node) int { return strings.Compare(a.Inline(), b.Inline()) })
	case n.Is(tree.Map) && len(n.Children) == 0:
		n.Kind, n.Text = tree.String, "{}"
	case n.Is(tree.Bool):
		value, _ := tree.ParseBool(n.Text)
		n.Text = strconv.FormatBool(value)
	case field == ClassField+".blockDeviceMappings.ebs.volumeSize":
		n.Text = shortestSize(n.Text)
	case slices.ContainsFunc(durationFields, func(prefix string) bool { return strings.HasPrefix(field, prefix) }):
		n.Text = shortestDuration(n.Text)
	}
}

func shortestSize(size string) string {
	for _, unit := range []struct {
		small, large string
		factor       int
	}{{"Gi", "Ti", 1024}, {"G", "T", 1000}} {
		digits, hasUnit := strings.CutSuffix(size, unit.small)
		if count, err := strconv.Atoi(digits); hasUnit && err == nil && count%unit.factor == 0 {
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
