// Package kubelet knows what kubelet accepts: labels, taints, the fields of
// its configuration, its flags, and the rules whose breach keeps it from starting.
package kubelet

import (
	"errors"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// Label is a node label and where it was set.
type Label struct {
	Key, Value string
	At         diag.Place
}

// Taint is a node taint and where it was set.
type Taint struct {
	Key, Value, Effect string
	At                 diag.Place
}

func (t Taint) String() string {
	if t.Value == "" {
		return t.Key + ":" + t.Effect
	}
	return t.Key + "=" + t.Value + ":" + t.Effect
}

// Effects are the effects that a taint may have.
var Effects = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}

// CutTaint cuts key=value:Effect into its pieces, and leaves all checks to Check.
func CutTaint(s string) Taint {
	pair, effect, _ := strings.Cut(s, ":")
	key, value, _ := strings.Cut(pair, "=")
	return Taint{Key: key, Value: value, Effect: effect}
}

// SyntaxError says what is wrong with the taint, or is nil.
func (t Taint) SyntaxError() error {
	if err := pairError(t.Key, t.Value); err != nil {
		return err
	}
	if !slices.Contains(Effects, t.Effect) && !unknown.In(t.Effect) {
		return errors.New("its effect must be NoSchedule, PreferNoSchedule or NoExecute")
	}
	return nil
}

// Check reports a taint that kubelet or the API server would refuse.
func (t Taint) Check(r *diag.Report) bool {
	err := t.SyntaxError()
	if err != nil {
		hint := "write key=value:Effect or key:Effect"
		if !slices.Contains(Effects, t.Effect) {
			hint = diag.Suggest(t.Effect, Effects, hint).String()
		}
		r.Errorf(t.At, diag.TaintInvalid, "the node cannot register with the taint %q: %v", diag.Short(strings.TrimSuffix(t.String(), ":")),
			err).Hint("%s", hint)
	}
	return err == nil
}

// SyntaxError says what is wrong with the label's syntax, or is nil.
func (l Label) SyntaxError() error { return pairError(l.Key, l.Value) }

// Check reports a label with which kubelet would not start.
func (l Label) Check(r *diag.Report) bool {
	if err := l.SyntaxError(); err != nil {
		r.Errorf(l.At, diag.LabelInvalid, "kubelet refuses to start with the label %q: %v", diag.Short(l.Key+"="+l.Value), err).
			Hint("a key is an optional DNS prefix and a slash, then a name; a value is a name, or empty")
		return false
	}
	if !IsRestricted(l.Key) {
		return true
	}
	finding := r.Errorf(l.At, diag.LabelRestricted, "kubelet refuses to start with the label %q", l.Key)
	if role, isRole := strings.CutPrefix(l.Key, "node-role.kubernetes.io/"); isRole {
		finding.Hint("use node.kubernetes.io/role=%s, or set it with kubectl after the node has joined", role)
	} else {
		finding.Hint("use a prefix of your own or node.kubernetes.io/, or set it with kubectl after the node has joined")
	}
	return false
}

const nameRule = "1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"

func pairError(key, value string) error {
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		name = key
	}
	switch {
	case unknown.In(key):
	case hasPrefix && !IsSubdomain(prefix):
		return errors.New("the prefix of its key must be a lower-case DNS name of at most 253 characters")
	case !IsName(name):
		return errors.New("the name in its key must be " + nameRule)
	}
	if value != "" && !IsName(value) && !unknown.In(value) {
		return errors.New("its value must be empty or " + nameRule)
	}
	return nil
}

func isLowerOrDigit(c byte) bool { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') }

// IsName reports whether s is a label value, or the name part of a key.
func IsName(s string) bool {
	return text.IsMadeOf(s, "-_.") && len(s) <= 63 && text.IsAlphanumeric(s[0]) && text.IsAlphanumeric(s[len(s)-1])
}

// IsSubdomain reports whether s is a DNS subdomain as Kubernetes defines it.
func IsSubdomain(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if part == "" || part[0] == '-' || part[len(part)-1] == '-' {
			return false
		}
		for i := range len(part) {
			if !isLowerOrDigit(part[i]) && part[i] != '-' {
				return false
			}
		}
	}
	return len(s) <= 253
}

// InDomain reports whether a key's prefix is one of the domains or lies below it.
func InDomain(key string, domains ...string) bool {
	prefix, _, found := strings.Cut(key, "/")
	return found && slices.ContainsFunc(domains, func(domain string) bool {
		below, ok := strings.CutSuffix(prefix, domain)
		return ok && (below == "" || strings.HasSuffix(below, "."))
	})
}

// IsKubernetesLabel reports whether Kubernetes reserves the key's prefix.
func IsKubernetesLabel(key string) bool { return InDomain(key, "kubernetes.io", "k8s.io") }

var selfLabels = []string{
	"kubernetes.io/hostname", "kubernetes.io/os", "kubernetes.io/arch",
	"beta.kubernetes.io/os", "beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type",
	"topology.kubernetes.io/zone", "topology.kubernetes.io/region",
	"failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region",
}

// IsRestricted reports whether a node may not give itself the label.
func IsRestricted(key string) bool {
	return IsKubernetesLabel(key) && !InDomain(key, "kubelet.kubernetes.io", "node.kubernetes.io") && !slices.Contains(selfLabels, key)
}

// CheckLabel is Label.Check, with a warning for a label that kubelet overwrites.
func (n Node) CheckLabel(r *diag.Report, label Label) bool {
	isWrong := false
	switch strings.TrimPrefix(label.Key, "beta.") {
	case "kubernetes.io/os":
		isWrong = n.OS != "" && label.Value != n.OS
	case "kubernetes.io/arch":
		isWrong = label.Value != "amd64" && label.Value != "arm64"
	}
	if isWrong && !unknown.In(label.Value) {
		r.Warnf(label.At, diag.LabelIgnored, "the node does not keep the label %s=%s: Kubernetes sets it itself", label.Key,
			diag.Short(label.Value)).
			Hint("remove it, or use a key of your own")
	}
	return label.Check(r)
}
