package kubelet

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// Label is a node label and where it was set.
type Label struct {
	Key, Value string
	At         finding.Place
}

// SyntaxError says what is wrong with the label's syntax, or is nil.
func (l Label) SyntaxError() error { return pairError(l.Key, l.Value) }

// Check reports a label with which kubelet would not start.
func (l Label) Check(r *finding.Report) bool {
	if err := l.SyntaxError(); err != nil {
		r.Errorf(l.At, finding.LabelInvalid, "kubelet refuses to start with the label %q: %v", finding.Short(l.Key+"="+l.Value), err).
			Hint("a key is an optional DNS prefix and a slash, then a name; a value is a name, or empty")
		return false
	}
	if !IsRestricted(l.Key) {
		return true
	}

	alternative := "a prefix of your own or node.kubernetes.io/"
	if role, isRole := strings.CutPrefix(l.Key, "node-role.kubernetes.io/"); isRole {
		alternative = "node.kubernetes.io/role=" + role
	}

	r.Errorf(l.At, finding.LabelRestricted, "kubelet refuses to start with the label %q", l.Key).
		Hint("use %s, or set it with kubectl after the node has joined", alternative)
	return false
}

// CheckLabel is Label.Check, with a warning for a label that kubelet overwrites.
func (n Node) CheckLabel(r *finding.Report, label Label) bool {
	if n.overwrites(label) && !unknown.In(label.Value) {
		r.Warnf(label.At, finding.LabelIgnored,
			"the node does not keep the label %s=%s: Kubernetes sets it itself", label.Key, finding.Short(label.Value)).
			Hint("remove it, or use a key of your own")
	}
	return label.Check(r)
}

// overwrites reports whether kubelet gives the label's key another value.
func (n Node) overwrites(label Label) bool {
	switch strings.TrimPrefix(label.Key, "beta.") {
	case "kubernetes.io/os":
		return n.OS != "" && label.Value != n.OS
	case "kubernetes.io/arch":
		return label.Value != "amd64" && label.Value != "arm64"
	default:
		return false
	}
}

// IsKubernetesLabel reports whether Kubernetes reserves the key's prefix.
func IsKubernetesLabel(key string) bool { return InDomain(key, "kubernetes.io", "k8s.io") }

// selfLabels are the reserved labels that a node may set, beside those of two domains.
var selfLabels = []string{
	"kubernetes.io/hostname", "kubernetes.io/os", "kubernetes.io/arch",
	"beta.kubernetes.io/os", "beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type",
	"topology.kubernetes.io/zone", "topology.kubernetes.io/region",
	"failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region",
}

// IsRestricted reports whether a node is sure not to be allowed to give itself the label.
func IsRestricted(key string) bool {
	if !IsKubernetesLabel(key) || InDomain(key, "kubelet.kubernetes.io", "node.kubernetes.io") {
		return false
	}

	prefix, _, _ := strings.Cut(key, "/")
	mayBeKey := func(allowed string) bool { return key == allowed || mayBecome(key, allowed) }
	return !text.HasHole(prefix) && !slices.ContainsFunc(selfLabels, mayBeKey)
}
