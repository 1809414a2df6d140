// Package secret finds the passwords, tokens and keys in a text, and masks them in output for people.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Match is one secret in a text.
type Match struct {
	Start, End int
	// What words it for a message, without its value.
	What string
}

// Find lists the secrets in a text of any format, in order and without overlaps.
func Find(content string) []Match { return find(content, 0) }

func find(content string, depth int) []Match {
	lower := lowerASCII(content)
	all := slices.Concat(assignments(content, lower), privateKeys(content), encoded(content, depth))
	for _, form := range forms {
		if !slices.ContainsFunc(form.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, found := range form.pattern().FindAllStringSubmatchIndex(content, -1) {
			if value := content[found[2]:found[3]]; !isReference(value) {
				all = append(all, Match{found[2], found[3], form.what})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Match) int { return a.Start - b.Start })
	var apart []Match
	for _, match := range all {
		if last := len(apart) - 1; last >= 0 && match.Start < apart[last].End {
			apart[last].End = max(apart[last].End, match.End)
		} else {
			apart = append(apart, match)
		}
	}
	return apart
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c - 'A' + 'a'
		}
	}
	return string(lower)
}

// lazily keeps a run that meets no secret from compiling any pattern.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// forms are the secrets that are known by their shape. The pattern's group is the
// secret, and it can match only a text that has one of the hints.
var forms = []struct {
	what    string
	hints   []string
	pattern func() *regexp.Regexp
}{
	{"a password in a URL", []string{"@"}, lazily(`://[^\s/:@'"]*:([^\s/"]+)@`)},
	{"a token in a URL", []string{"@"}, lazily(`https?://([\w-]{20,})@`)},
	{"a password for a proxy", []string{"@"}, lazily(`(?i)proxy['"]?\s*[=:]\s*['"]?[\w.%-]+:([^\s/'"]+)@`)},
	{"an AWS access key", []string{"akia", "asia"}, lazily(`\b(A[KS]IA[A-Z0-9]{16})\b`)},
	{"an Authorization header", []string{"authorization"},
		lazily(`(?i)authorization['"]?\s*[:=]\s*['"]?(?:bearer|basic|token) ([^\s'"]+)`)},
	{"a password for curl", []string{" -u", "--user"}, lazily(`curl\b.* (?:-u ?|--user[ =])['"]?[^\s:'"]+:([^\s'"]+)`)},
	{"a password for a registry", []string{" login "}, lazily(` login (?:.* )?-p ['"]?([^\s'"]+)`)},
	{"a user's password", []string{"chpasswd"}, lazily(`echo ['"]?[\w.-]+:([^'"|\n]*[^\s'"|])['"]? *\|.*chpasswd`)},
	{"a password", []string{"securestring"}, lazily(`(?i)ConvertTo-SecureString (?:-String )?['"]([^'"\n]+)['"]`)},
	{"an AWS key", []string{"configure set"}, lazily(`configure set \S*(?:secret_access_key|session_token) ['"]?([^\s'"]+)`)},
}

var (
	privateKey = lazily(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(.*?)(?:-----END|\z)`)
	keyLine    = lazily(`\\n|[A-Za-z0-9+/=]{4,}`)
)

// privateKeys gives each line of a key, so that what stands between the lines is kept.
func privateKeys(content string) (all []Match) {
	if !strings.Contains(content, "PRIVATE KEY") {
		return nil
	}
	for _, key := range privateKey().FindAllStringSubmatchIndex(content, -1) {
		for _, line := range keyLine().FindAllStringIndex(content[key[2]:key[3]], -1) {
			if line[1]-line[0] > len(`\n`) {
				all = append(all, Match{key[2] + line[0], key[2] + line[1], "a private key"})
			}
		}
	}
	return all
}
