package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
)

// hasCue is false for a text in which no rule could find a secret. Most user data is such, and is spared a second parsing.
func hasCue(content string) bool {
	if strings.Contains(content, "@") && strings.Contains(content, ":") { // user:password@host
		return true
	}

	return hasCueWord(content) && slices.ContainsFunc(outsideBase64(content), hasCueWord)
}

// outsideBase64 leaves out a certificate and the like, which is sure to spell pw or key by chance. withEncoded reads it.
func outsideBase64(content string) (pieces []string) {
	const pemLine = 64
	done := 0
	for start := 0; start < len(content); start++ {
		end := endOfBase64(content, start)
		if end-start >= pemLine && looksRandom(content[start:end]) {
			pieces = append(pieces, content[done:start])
			done = end
		}
		start = end
	}
	return append(pieces, content[done:])
}

func hasCueWord(content string) bool {
	endings := cueEndings()
	for start, end := range namesIn(content) {
		name := content[start:end]
		if endings.has(name) && isCueName(strings.ToLower(name)) {
			return true
		}
		for word := range wordsOf(name) {
			if endings.has(word) && likelihoodOfWord("", strings.ToLower(word)) != never {
				return true
			}
		}
	}
	return false
}

func commandHasCue(command literal.Command) bool {
	return hasCue(command.Input.Value) || hasCue(command.Output) ||
		slices.ContainsFunc(command.Words, func(word literal.Text) bool { return hasCue(word.Value) })
}

func isCueName(name string) bool {
	return lo.HasKey(programs(), strings.TrimSuffix(name, ".exe")) || name == sqlKeyword || isWebhookHost(name)
}

// endingSet has the last two characters of some words, in any case. It rules most other words out before a look-up.
type endingSet [32][32]bool

func (s *endingSet) has(word string) bool {
	return len(word) >= 2 && s[word[len(word)-2]%32][word[len(word)-1]%32]
}

var cueEndings = sync.OnceValue(func() *endingSet {
	var s endingSet
	cues := slices.Concat(secretEndings, lo.Keys(secretWords), lo.Keys(programs()), webhookHosts, []string{sqlKeyword, ".exe"})
	for _, word := range cues {
		s[word[len(word)-2]%32][word[len(word)-1]%32] = true
	}
	return &s
})
