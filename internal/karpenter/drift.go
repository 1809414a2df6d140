package karpenter

import "strings"

// IsResolved reports whether Karpenter compares what a field selects with each
// node, so that a change drifts only the nodes that no longer match.
func IsResolved(field string) bool {
	return strings.HasSuffix(field, "SelectorTerms") || strings.HasSuffix(field, ".requirements")
}

// IsHashed reports whether any change of a field drifts every node.
func IsHashed(field string) bool {
	return !IsResolved(field) && !strings.HasSuffix(field, ".ipPrefixCount")
}
