// Package karpenter reads NodePools and EC2NodeClasses, checks them as the API server does, and knows when Karpenter replaces nodes.
package karpenter

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// The kinds that udgen reads.
const (
	PoolKind  = "NodePool"
	ClassKind = "EC2NodeClass"
)

// fault is what becomes of a value that breaks a rule.
type fault uint8

const (
	// refused keeps the API server from storing the manifest.
	refused fault = iota
	// notReady has the controller launch no node of the class.
	notReady
	// dropped is a field that the CRD does not know, and misplaced one that it knows in another place.
	dropped
	misplaced
	// gated is an expression, which is right only with a feature gate.
	gated
)

// violation is something in a manifest that a release does not allow.
type violation struct {
	fault         fault
	node          *tree.Node
	message, hint string
}

// code is for a value that is refused, by the API server or by the controller.
func (v violation) code() finding.Code {
	if v.fault == notReady {
		return finding.KubeletInvalid
	}
	return finding.ManifestRefused
}

// verdict is what one release says of one manifest.
type verdict struct {
	violations []violation
	// holes have kept one of its rules from being checked.
	holes []finding.Value
}

// submission is a manifest, with its two parts as the API server sees them.
type submission struct{ root, metadata, spec *tree.Node }

func submissionOf(root *tree.Node) submission {
	return submission{root: root, metadata: asSubmitted(root.Get("metadata")), spec: asSubmitted(root.Get("spec"))}
}

// verdictOn judges a manifest that starts at a place.
func (r *release) verdictOn(at finding.Place, m submission) *verdict {
	c := crdChecker{verdict: &verdict{}, release: r, at: at}
	kind := m.root.Get("kind").String()
	c.metadata(m.metadata)
	c.besideSpec(kind, m.root)

	switch {
	case m.spec.IsEmpty() && kind == PoolKind:
		c.refuse(m.root, "a NodePool needs a spec", "add one")
	case m.spec.IsEmpty():
	case kind == PoolKind:
		c.schema(kind, m.spec)
		c.pool(m.spec)
	default:
		c.schema(kind, m.spec)
		c.class(m.spec)
	}
	return c.verdict
}

// asSubmitted is a value as the API server sees it: kubectl reads YAML 1.1, a null in a map is left out, and a template has been filled in.
func asSubmitted(n *tree.Node) *tree.Node {
	if n == nil {
		return nil
	}

	submitted := &tree.Node{Kind: n.Kind, Style: n.Style, Key: onceExpanded(n.Key), Text: onceExpanded(n.Text)}
	submitted.Line, submitted.Column = n.Line, n.Column
	if _, isBool := tree.ParseBool(n.Text); isBool && n.Style == tree.Plain {
		submitted.Kind = tree.Bool
	}
	if whole, isWhole := strings.CutSuffix(n.Text, ".0"); isWhole && n.Kind == tree.Float {
		submitted.Kind = tree.Int
		submitted.Text = whole
	}

	for _, child := range n.Children {
		if n.Kind == tree.List || !child.IsEmpty() {
			submitted.Children = append(submitted.Children, asSubmitted(child))
		}
	}
	return submitted
}

// onceExpanded makes a hole of each variable, and of the whole text if it holds any other template.
func onceExpanded(written string) string {
	withHoles := manifest.WithHoles(written)
	if finding.TemplateTool(withHoles) != "" {
		return text.Hole(written)
	}
	return withHoles
}

// crdChecker applies a release's rules to one manifest.
type crdChecker struct {
	*verdict
	release *release
	at      finding.Place
	// refusal is what breaking a rule leads to.
	refusal fault
}

func (c crdChecker) record(f fault, n *tree.Node, message, hint string) {
	c.violations = append(c.violations, violation{fault: f, node: n, message: message, hint: hint})
}

// refuse records a rule that is broken at n, whatever its holes turn out to be.
func (c crdChecker) refuse(n *tree.Node, message, hint string) {
	c.record(c.refusal, n, message, hint)
}

// unchecked records the holes in a part of n that a rule needs, and reports whether there are any.
func (c crdChecker) unchecked(n *tree.Node, part string) bool {
	if !text.HasHole(part) {
		return false
	}

	c.holes = append(c.holes, finding.Value{Text: part, At: n.In(c.at)})
	return true
}

func (c crdChecker) schema(kind string, spec *tree.Node) {
	result := c.release.specs[kind].Judge("spec", spec)
	for _, v := range result.Violations {
		if v.IsUnknown {
			c.unknownField(kind, v.Node, v.Message, v.Hint)
		} else {
			c.refuse(v.Node, v.Message, v.Hint)
		}
	}

	for _, hole := range result.Holes {
		if hole.Node.Key != "id" { // a subnet's or a security group's ID is nearly always a variable
			c.unchecked(hole.Node, hole.Text)
		}
	}
}

func (c crdChecker) metadata(metadata *tree.Node) {
	name := metadata.Get("name")
	isValidName := name.Is(tree.String) && kubelet.IsSubdomain(name.Text)
	if name != nil && !isValidName {
		c.refuse(name, "the name must be a DNS name in lower case", "rename it")
	}

	for _, entry := range slices.Concat(metadata.Get("labels").Entries(), metadata.Get("annotations").Entries()) {
		if !entry.Is(tree.String) {
			c.refuse(entry, "the value of "+entry.Key+" must be a string", "quote it")
		}
	}
}

// has counts the keys that a map has.
func has(n *tree.Node, keys ...string) int {
	return lo.CountBy(keys, func(key string) bool { return n.Get(key) != nil })
}

func (c crdChecker) notEmpty(parent *tree.Node, keys ...string) {
	for _, key := range keys {
		if value := parent.Get(key); value.Is(tree.String) && value.Text == "" {
			c.refuse(value, key+" may not be empty", "give a value")
		}
	}
}
