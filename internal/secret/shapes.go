package secret

import (
	"strings"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

// tokenPrefixes are those by which their issuers let a token be known, as gitleaks' rules list them.
var tokenPrefixes = []struct {
	what     string
	prefixes []string
}{
	{"an AWS access key", strings.Fields("AKIA ASIA")},
	{"a GitHub token", strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_")},
	{"a GitLab token", strings.Fields("glpat- gldt- glrt- GR1348941")},
	{"a Slack token", strings.Fields("xoxb- xoxp- xoxa- xapp-")},
	{"a Vault token", strings.Fields("hvs. hvb.")},
	{"a token", strings.Fields("AIza AKCp dt0c01. glc_ glsa_ hf_ npm_ pypi-AgE sk_live_ rk_live_ sk-ant- AGE-SECRET-KEY-")},
}

// tokens finds the secrets that their own form gives away, wherever they stand.
func (f *finder) tokens(t literal.Text) {
	const shortestToken = 20
	for start, end := range namesIn(t.Value) {
		if end-start < shortestToken {
			continue
		}
		word := t.Slice(start, end).Trim(".-")
		if what := kindOfToken(word.Value); what != "" {
			f.add(word, Match{What: what})
		}
	}
}

func kindOfToken(word string) string {
	if strings.HasPrefix(word, "eyJ") && strings.Contains(word, ".eyJ") { // two JSON objects in base64
		return "a JSON web token"
	}

	for _, row := range tokenPrefixes {
		for _, prefix := range row.prefixes {
			if rest, found := strings.CutPrefix(word, prefix); found && !isName(rest) {
				return row.what
			}
		}
	}
	return ""
}

// isName tells npm_config_registry from a token.
func isName(word string) bool { return strings.ContainsAny(word, "_-.") && isOrdinaryText(word) }

const (
	pemBegin = "-----BEGIN "
	pemEnd   = "-----END "
	pemRule  = "-----"
)

// privateKeys finds the lines of each private key, also where each has an echo of its own.
func (f *finder) privateKeys(t literal.Text) {
	_, rest, _ := t.Cut(pemBegin)
	for block := range rest.Split(pemBegin) {
		label, body, _ := block.Cut(pemRule)
		if !strings.Contains(label.Value, "PRIVATE KEY") {
			continue
		}

		body, _, isWhole := body.Cut(pemEnd)
		f.keyLines(withLineEnds(body), isWhole)
	}
}

// keyLines takes only what can be a line of the key, as a script may just mention the first line of one.
func (f *finder) keyLines(body literal.Text, isWhole bool) {
	const shortestAmongOtherText = 16
	isOneLine := !strings.Contains(strings.TrimSpace(body.Value), "\n")

	isInKey := true
	for line := range body.Split("\n") {
		line = line.Trim(" \t#")
		words := strings.ReplaceAll(line.Value, " ", "")
		isKeyLine := text.IsMadeOf(line.Value, "+/=-_") || (isOneLine && isWhole && text.IsMadeOf(words, "+/="))
		isHeader := line.Value == "" || strings.Contains(line.Value, ": ")

		switch {
		case isInKey && isKeyLine && (isWhole || len(line.Value) >= shortestAmongOtherText):
			f.add(line, Match{What: "a private key", hasMoreLines: true})
		case isHeader:
		case isWhole:
			isInKey = false
			f.quotedKeyLine(line)
		default:
			return
		}
	}
}

// quotedKeyLine finds the base64 in echo "..." >> key.pem.
func (f *finder) quotedKeyLine(line literal.Text) {
	for start := 0; start < len(line.Value); start++ {
		end := endOfBase64(line.Value, start)
		if run := line.Slice(start, end); looksRandom(run.Value) && !isPath(run.Value) {
			f.add(run, Match{What: "a private key", hasMoreLines: true})
		}
		start = end
	}
}
