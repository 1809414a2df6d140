// Package nested recognises Karpenter's pools and classes where they are no document of their own: in a chart's values, say.
package nested

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Marks are in the values in which [Find] may find something. Each starts with a capital, which makes the search fast.
var Marks = []manifest.Mark{
	{Text: "Pool", After: "ode", Weak: true},
	{Text: "Class", After: "ode", Weak: true},
	{Text: "Family", After: "ami", Weak: true},
}

// isGiven is what stands between a key and its string in YAML, JSON or a program, such as `: pulumi.String("`.
const isGiven = `\\?["']?\s*[:=(,]\s*([\w.]+\()?\\?["'\x60]?`

var (
	apiVersion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)api_?version` + isGiven + `karpenter\.(sh|k8s\.aws)/v`)
	})
	kind = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)kind` + isGiven + `(NodePool|EC2NodeClass)\b`)
	})
	startOfManifest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(kind:.*\b(NodePool|EC2NodeClass)\b|apiVersion:.*\bkarpenter\.(sh|k8s\.aws)/)`)
	})
	// startFromValues is a manifest whose kind is an action, and that has a field which only a pool or a class has.
	startFromValues = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?ms)^kind: *"?\{\{.*^ +(nodeClassRef|amiSelectorTerms|subnetSelectorTerms):`)
	})
	nameOfPools = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)karpenter.*(node|pool|provisioner|config|resources)|node.?(pool|class)`)
	})
	nameOfOthers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)crd|gke|gcp|aks|azure|dashboard`) })
	keyOfPools   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)node_?(pool|class)`) })
)

// fieldsOfKarpenter tell its pools from those of GKE, AKS and others, whose values have the same keys.
var fieldsOfKarpenter = []string{
	"nodeClassRef", "amiFamily", "amiSelectorTerms", "subnetSelectorTerms", "securityGroupSelectorTerms", "consolidationPolicy",
	"consolidateAfter", "expireAfter", "karpenter.sh/", "karpenter.k8s.aws/",
}

// InText is the offset at which a text spells out Karpenter's apiVersion, if it spells out one of the kinds too. Otherwise it is -1.
func InText(content string) int {
	offset := findAround(content, "karpenter.", apiVersion())
	if offset < 0 || (findAround(content, "NodePool", kind()) < 0 && findAround(content, "EC2NodeClass", kind()) < 0) {
		return -1
	}
	return offset
}

// findAround tries a pattern only near a word, as it is slow on a long program. It returns the match's offset, or -1.
func findAround(content, word string, pattern *regexp.Regexp) int {
	const reach = 64

	for from := 0; ; from += len(word) {
		offset := strings.Index(content[from:], word)
		if offset < 0 {
			return -1
		}

		from += offset
		start := max(from-reach, 0)
		if match := pattern.FindStringIndex(content[start:min(from+reach, len(content))]); match != nil {
			return start + match[0]
		}
	}
}

// MayBeInTemplate reports whether a template can yield a pool or a class. Its apiVersion and its kind may be values.
// A kind that is indented is that of a reference, or one of the names in a CRD.
func MayBeInTemplate(content string) bool {
	words := []string{"NodePool", "odeClass", "karpenter.", "SelectorTerms"}
	if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(content, word) }) {
		return false
	}
	return startOfManifest().MatchString(content) || startFromValues().MatchString(content) || InText(content) >= 0
}

// IsNameOfPools reports whether the name of a chart, or the URL of a base, says that it has Karpenter's pools.
func IsNameOfPools(name string) bool {
	return nameOfPools().MatchString(name) && !nameOfOthers().MatchString(name)
}

// Find returns the first value that defines a pool or a class: as a manifest, as the text of one, or as a chart's settings for one.
func Find(n *tree.Node) *tree.Node {
	if n == nil || n.Key == "annotations" { // which may hold a copy of anything
		return nil
	}
	if isManifest(n) || isTextOfManifest(n) || areSettings(n) {
		return n
	}

	for _, child := range n.Children {
		if found := Find(child); found != nil {
			return found
		}
	}
	return nil
}

// isManifest asks for a spec, which a mere reference lacks.
func isManifest(n *tree.Node) bool {
	isForNodes := slices.Contains([]string{"NodePool", "EC2NodeClass"}, n.Get("kind").String())
	return isForNodes && strings.HasPrefix(n.Get("apiVersion").String(), "karpenter.") && n.Get("spec") != nil
}

func isTextOfManifest(n *tree.Node) bool {
	return InText(n.String()) >= 0 && strings.Contains(n.String(), "spec")
}

func areSettings(n *tree.Node) bool {
	if len(n.Children) == 0 || !keyOfPools().MatchString(n.Key) || n.Get("enabled").String() == "false" {
		return false
	}

	isSchema := n.Get("properties") != nil || n.Get("items", "properties") != nil
	written := n.Inline()
	return !isSchema && slices.ContainsFunc(fieldsOfKarpenter, func(field string) bool { return strings.Contains(written, field) })
}
