package kubelet

import (
	"errors"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

const (
	nameRule = "1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"

	longestName      = 63
	longestSubdomain = 253
)

// pairError says what is wrong with the key or the value of a label or a taint, or is nil.
func pairError(key, value string) error {
	if err := keyError(key); err != nil {
		return err
	}

	if value == "" || unknown.AtBoot(value) {
		return nil
	}
	if !mayBeValid(value, IsName) {
		return errors.New("its value must be empty or " + nameRule)
	}
	return nil
}

func keyError(key string) error {
	if unknown.AtBoot(key) {
		return nil
	}

	name := key
	if prefix, rest, hasPrefix := strings.Cut(key, "/"); hasPrefix {
		if !mayBeValid(prefix, IsSubdomain) {
			return errors.New("the prefix of its key must be a lower-case DNS name of at most 253 characters")
		}
		name = rest
	} else if text.HasHole(key) && mayBeValid(key, IsSubdomain) {
		return nil // the hole may hold the slash
	}

	if !mayBeValid(name, IsName) {
		return errors.New("the name in its key must be " + nameRule)
	}
	return nil
}

// IsName reports whether s is a label value, or the name part of a key.
func IsName(s string) bool {
	if len(s) > longestName || !text.IsMadeOf(s, "-_.") {
		return false
	}
	return text.IsAlphanumeric(s[0]) && text.IsAlphanumeric(s[len(s)-1])
}

// IsSubdomain reports whether s is a DNS subdomain as Kubernetes defines it.
func IsSubdomain(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !isSubdomainPart(part) {
			return false
		}
	}
	return len(s) <= longestSubdomain
}

func isSubdomainPart(part string) bool {
	hasDashAtAnEnd := strings.HasPrefix(part, "-") || strings.HasSuffix(part, "-")
	if part == "" || hasDashAtAnEnd {
		return false
	}
	return strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// InDomain reports whether a key's prefix is one of the domains or lies below it.
func InDomain(key string, domains ...string) bool {
	prefix, _, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		return false
	}

	return slices.ContainsFunc(domains, func(domain string) bool { return prefix == domain || strings.HasSuffix(prefix, "."+domain) })
}
