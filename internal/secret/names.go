package secret

import (
	"iter"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// likelihood is what a name says of its value.
type likelihood uint8

const (
	never likelihood = iota
	// possible is a secret if it looks random, likely unless it is an ordinary word, and certain whatever it is.
	possible
	likely
	certain
)

func (l likelihood) admits(value string) bool {
	switch l {
	case certain:
		return true
	case likely:
		return !isOrdinaryText(value) && !strings.Contains(strings.TrimSpace(value), "\n")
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
}

var (
	// lookalikes end as a secret's name does.
	lookalikes = set("bypass compass nopass askpass nopasswd chpasswd htpasswd smbpasswd gpasswd")
	// secretKinds say that a key or a code is secret, and publicKinds that it is not. Either stands right before the word.
	secretKinds = set(`access account activation admin agent api app application auth client customer deploy encryption enrollment
		hmac ingest ingestion insert install integration licence license linking master private product registration routing secret
		server service session shared signing subscription write`)
	publicKinds = set("public pub gpg kms host tag label taint object s cache topology reg registry exit status error country")
	// harmlessStarts begin the name of a switch, a command or something public, as in --no-password, get-token and PublicKeyToken.
	harmlessStarts = set("no use with ask get is has enable disable require skip allow generate show print next starting public")
	// formWords may follow a secret's word, and leave it a secret.
	formWords = set("value string text plain plaintext hash hashed b base data encoded old new prod dev stage staging test")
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
	if len(words) > 1 && lo.HasKey(harmlessStarts, words[0]) {
		return never
	}

	hasOtherWords := false
	for i, word := range slices.Backward(words) {
		own := likelihoodOfWord(lo.NthOrEmpty(words[:i], -1), word)
		switch {
		case own > possible && hasOtherWords:
			return possible
		case own > never && !hasOtherWords:
			return own
		case lo.HasKey(aboutWords, word):
			return never
		}
		hasOtherWords = hasOtherWords || !lo.HasKey(formWords, word)
	}
	return never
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
			if !isLetter(name[start]) {
				start++
				continue
			}

			end := start + 1
			for end < len(name) && isLetter(name[end]) && !startsWord(name, end) {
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

func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | ('a' - 'A')) }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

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
		has[c] = isLetter(byte(c)) || isDigit(byte(c)) || strings.IndexByte(others, byte(c)) >= 0
	}
	return has
}
