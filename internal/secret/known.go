package secret

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
)

// knownSecrets finds secrets again where nothing shows what they are: at their second use, or in a message.
type knownSecrets struct {
	// anywhere has the secrets that nothing else would look like.
	anywhere needles
	// inContext has the others, such as the password postgres, each with the quotes or the text that stood before it.
	inContext needles
	// spellings are those of anywhere, sorted.
	spellings []string
}

func (k *knownSecrets) learn(values []Value) {
	for _, value := range lo.Uniq(values) {
		value.Text = text.Decode(value.Text)
		k.learnMatches(value.Text, value.find())
	}
	slices.Sort(k.spellings)
}

func (k *knownSecrets) learnMatches(content string, matches []Match) {
	const longestContext = 16
	for _, match := range matches {
		written := content[match.Start:match.End]
		if e := match.encoded; e != nil {
			k.inContext.add(needle{secret: written, identity: written}) // one line of it may not decode by itself
			if match.Start == e.lines[0].Start {
				k.learnMatches(e.plain, e.secrets)
			}
			continue
		}

		// A value that is all secret is a variable's, which udgen itself puts into other texts.
		if isDistinctive(written) || (written == content && len(written) >= needleStart) {
			k.addAnywhere(written, match.value)
			continue
		}

		before := content[max(match.Start-longestContext, 0):match.Start]
		before = strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t")
		k.inContext.add(needle{before: `"`, secret: escaped(match.value), after: `"`, identity: written})
		if before != "" {
			k.inContext.add(needle{before: before, secret: written, identity: written})
			k.inContext.add(needle{before: escaped(before), secret: escaped(written), identity: written})
		}
	}
}

// addAnywhere also adds the ways in which a message or a YAML string spells a secret.
func (k *knownSecrets) addAnywhere(written, value string) {
	for _, spelling := range lo.Uniq([]string{written, value, escaped(written), escaped(value), strings.ReplaceAll(written, "'", "''")}) {
		if k.anywhere.add(needle{secret: spelling, identity: written}) {
			k.spellings = append(k.spellings, spelling)
		}
	}
}

func escaped(s string) string {
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

// isDistinctive is false for a secret that may as well be a word of the script. Masking every postgres would
// cover what is no secret, and would give the password away.
func isDistinctive(secret string) bool {
	const longestWord = 12
	isWord := len(secret) <= longestWord && !strings.ContainsFunc(secret, func(c rune) bool { return c < 'a' || c > 'z' })
	return len(secret) >= shortestSecret && !isWord
}

// inDocument finds a document's own secrets, and the known ones in it.
func (k *knownSecrets) inDocument(value Value) []Match {
	return withEncoded(value.Text, append(value.findPlain(), k.anywhere.in(value.Text)...), 0, k.inDecoded)
}

// inMessage is inDocument for a message, or for one line of a file.
func (k *knownSecrets) inMessage(message string) []Match {
	matches := slices.Concat(k.anywhere.in(message), k.inContext.in(message), k.cutShortIn(message), findInPlainText(message))
	return withEncoded(message, matches, 0, k.inDecoded)
}

func (k *knownSecrets) inDecoded(plain string) []Match {
	return append(findPlain(plain), k.anywhere.in(plain)...)
}

// cutShortIn finds the start of a secret that a message has ended with dots.
func (k *knownSecrets) cutShortIn(message string) (matches []Match) {
	const longestCut = 300 // more than a message shows of any value
	for end := range len(message) {
		if !strings.HasPrefix(message[end:], "...") {
			continue
		}
		for start := max(end-longestCut, 0); start <= end-needleStart; start++ {
			i, _ := slices.BinarySearch(k.spellings, message[start:end])
			if i < len(k.spellings) && strings.HasPrefix(k.spellings[i], message[start:end]) {
				matches = append(matches, Match{Start: start, End: end, value: k.anywhere.byText[k.spellings[i]].identity})
				break
			}
		}
	}
	return matches
}

// needle is a secret with the text that must stand around it.
type needle struct {
	before, secret, after string
	// identity is the same for all the spellings of one secret.
	identity string
}

// needleStart is how many of a needle's first bytes are indexed.
const needleStart = 3

// needles looks for any number of texts in one pass.
type needles struct {
	byText map[string]needle
	// lengths has those of the needles with each start, the longest first.
	lengths map[string][]int
}

// add is false for a needle that is too short, or is there already.
func (n *needles) add(one needle) bool {
	whole := one.before + one.secret + one.after
	if len(whole) < needleStart || lo.HasKey(n.byText, whole) {
		return false
	}
	if n.byText == nil {
		n.byText = map[string]needle{}
		n.lengths = map[string][]int{}
	}

	n.byText[whole] = one
	start := whole[:needleStart]
	if i, found := slices.BinarySearchFunc(n.lengths[start], len(whole), func(a, b int) int { return b - a }); !found {
		n.lengths[start] = slices.Insert(n.lengths[start], i, len(whole))
	}
	return true
}

func (n *needles) in(content string) (matches []Match) {
	for offset := 0; offset+needleStart <= len(content) && n.byText != nil; offset++ {
		for _, length := range n.lengths[content[offset:offset+needleStart]] {
			one, isThere := n.byText[content[offset:min(offset+length, len(content))]]
			start := offset + len(one.before)
			end := start + len(one.secret)
			if isThere && (one.before != "" || standsAlone(content, start, end)) {
				matches = append(matches, Match{Start: start, End: end, value: one.identity})
				offset = end - 1
				break
			}
		}
	}
	return matches
}

// standsAlone keeps a short secret from being found inside a longer word. A long one is there on purpose.
func standsAlone(content string, start, end int) bool {
	const longEnough = 10
	isInWord := (start > 0 && text.IsAlphanumeric(content[start-1])) || (end < len(content) && text.IsAlphanumeric(content[end]))
	return !isInWord || (end-start >= longEnough && !isOrdinaryText(content[start:end]))
}
