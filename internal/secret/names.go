package secret

import (
	"iter"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
)

// likelihood is what a name says of its value.
type likelihood uint8

const (
	never likelihood = iota
	// possible is a secret if it looks random.
	possible
	// plausible is one also if it is a word with digits.
	plausible
	// likely is one unless it is ordinary text.
	likely
	// certain is one whatever it is.
	certain
)

func (l likelihood) admits(value string) bool {
	switch l {
	case certain:
		return true
	case likely:
		return !isOrdinaryText(value) && !strings.Contains(strings.TrimSpace(value), "\n")
	case plausible:
		return looksRandom(value) || isWordWithDigits(value)
	case possible:
		return looksRandom(value)
	}
	return false
}

func set(words string) map[string]struct{} { return lo.Keyify(strings.Fields(words)) }

// secretEndings also count at the end of a longer word, as in PGPASSWORD and sshpass.
var secretEndings = []string{"password", "passwd", "passphrase", "pass", "token", "secret"}

var secretWords = map[string]likelihood{
	"pwd": certain, "pw": certain, "psk": certain, "jwt": certain, "bearer": certain, "authorization": certain,
	"passin": certain, "passout": certain, "passcode": certain, "rootpw": certain, "bindpw": certain,
	"pat": likely, "auth": likely, "masterauth": likely, "credential": likely, "credentials": likely, "creds": likely,
	"key": possible, "code": possible, "cid": possible, "cookie": possible, "license": possible, "sig": possible, "signature": possible,
	"passwords": likely, "tokens": possible, "keys": possible,
}

var (
	// lookalikes end as a secret's name does.
	lookalikes = set("bypass compass nopass askpass nopasswd chpasswd htpasswd smbpasswd gpasswd")
	// secretKinds say that a key or a code is secret, and publicKinds that it is not. Either stands right before the word.
	secretKinds = set(`access account activation admin agent api app application auth client customer deploy encryption enrollment
		hmac ingest ingestion insert install integration licence license linking master private product registration routing secret
		server service session shared signing subscription write`)
	publicKinds = set("public pub gpg kms host tag label taint object s cache topology reg registry exit status error country")
	// verbs begin the name of a switch or a command, as in --no-password and get-login-password.
	verbs = set("no use with ask get enable disable require skip allow generate show")
	// harmlessPrefixes make NextToken and has_password harmless, but not NEXT_AUTH_SECRET.
	harmlessPrefixes = set("is has print next starting public")
	// neutralSuffixes may follow a secret's word, and leave it a secret, as in PASSWORD_HASH.
	neutralSuffixes = set("value string text plain plaintext hash hashed b base data encoded old new prod dev stage staging test")
	// aboutWords say that the value is only about a secret, as in token-ttl and password-file.
	aboutWords = set(`arn cert command cmd config dir endpoint env expiry file filename format header helper id interval length mode name
		param parameter path policy prefix provider ref region seconds size stdin store timeout ttl type uri url user username version`)
)

// likelihoodOf judges the name of a variable, a key, an option or a header.
func likelihoodOf(name string) likelihood {
	const longest = 100
	if len(name) > longest || strings.ContainsAny(name, "/ ") { // a path, the key of a label, or a sentence
		return never
	}
	words := slices.Collect(wordsOf(name))
	words = lo.Map(words, func(word string, _ int) string { return strings.ToLower(word) })

	switch {
	case !startsHarmlessly(words):
		return likelihoodOfWords(words)
	case name == strings.ToUpper(name): // SKIP_TOKEN is a variable, and may hold more than a switch
		return min(likelihoodOfWords(words), plausible)
	}
	return never
}

// likelihoodOfWords goes by the last word that says anything.
func likelihoodOfWords(words []string) likelihood {
	hasOtherWords := false
	for i, word := range slices.Backward(words) {
		own := likelihoodOfWord(lo.NthOrEmpty(words[:i], -1), word)
		switch {
		case word == "password" && hasOtherWords:
			return plausible
		case own > possible && hasOtherWords:
			return possible
		case own > never && !hasOtherWords:
			return own
		case lo.HasKey(aboutWords, word):
			return never
		}
		hasOtherWords = hasOtherWords || !lo.HasKey(neutralSuffixes, word)
	}
	return never
}

func startsHarmlessly(words []string) bool {
	switch {
	case len(words) < 2:
		return false
	case len(words) == 2 && lo.HasKey(harmlessPrefixes, words[0]):
		return true
	}
	return lo.HasKey(verbs, words[0]) || (words[0] == "public" && words[1] == "key") // .NET has a PublicKeyToken
}

func likelihoodOfWord(before, word string) likelihood {
	if kind, isKey := strings.CutSuffix(word, "key"); isKey && kind != "" {
		if lo.HasKey(secretKinds, kind) {
			return certain
		}
		return never
	}

	hasKinds := word == "key" || word == "code"
	switch {
	case word == "keys" && before != "" && !lo.HasKey(secretKinds, before): // as in gpg --recv-keys
		return never
	case hasKinds && lo.HasKey(secretKinds, before):
		return certain
	case hasKinds && lo.HasKey(publicKinds, before), lo.HasKey(lookalikes, word):
		return never
	case slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }):
		return certain
	}
	return secretWords[word]
}

// wordsOf splits a name at all but letters, and where its case changes, as in apiKey and APIKey.
func wordsOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(name); {
			if !text.IsLetter(name[start]) {
				start++
				continue
			}

			end := start + 1
			for end < len(name) && text.IsLetter(name[end]) && !startsWord(name, end) {
				end++
			}
			if !yield(name[start:end]) {
				return
			}
			start = end
		}
	}
}

func startsWord(name string, i int) bool {
	return isUpper(name[i]) && (isLower(name[i-1]) || (i+1 < len(name) && isLower(name[i+1])))
}

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// namesIn yields the start and the end of each run of the characters that names are made of.
func namesIn(content string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start < len(content); start++ {
			end := start
			for end < len(content) && isNameByte(content[end]) {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end
		}
	}
}

func isNameByte(c byte) bool { return nameBytes[c] }

var nameBytes = alphanumericAnd("_-.")

// alphanumericAnd is a table, as every byte of user data is looked up in it.
func alphanumericAnd(others string) (has [256]bool) {
	for c := range has {
		has[c] = text.IsLetter(byte(c)) || isDigit(byte(c)) || strings.IndexByte(others, byte(c)) >= 0
	}
	return has
}
