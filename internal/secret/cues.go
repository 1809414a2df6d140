package secret

import (
	"strings"

	"github.com/samber/lo"
)

// hasCue is false for a text in which no rule could find a secret. Most user data is such, and is spared a second parsing.
func hasCue(content string) bool {
	if strings.Contains(content, "@") && strings.Contains(content, ":") { // user:password@host
		return true
	}

	lower := lowerASCII(content)
	for start, end := range namesIn(content) {
		if isCue(content[start:end], lower[start:end]) {
			return true
		}
	}
	return false
}

func isCue(name, lower string) bool {
	if lo.HasKey(programs(), strings.TrimSuffix(lower, ".exe")) || lower == sqlKeyword || isWebhookHost(lower) {
		return true
	}
	for word := range wordsOf(name) {
		start := strings.Index(name, word)
		if likelihoodOfWord("", lower[start:start+len(word)]) != never {
			return true
		}
	}
	return false
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c - 'A' + 'a'
		}
	}
	return string(lower)
}
