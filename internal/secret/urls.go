package secret

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

const afterScheme = "://"

// urls reads each URL in a line.
func (f *finder) urls(line literal.Text) {
	if !strings.Contains(line.Value, afterScheme) && isHostWithLogin(line.Value) {
		f.address(line)
	}

	_, rest, _ := line.Cut(afterScheme)
	for piece := range rest.Split(afterScheme) {
		if end := strings.IndexAny(piece.Value, " \t\""); end >= 0 {
			piece = piece.Slice(0, end)
		}
		f.userInfo(piece.Slice(0, endOfUserInfo(piece.Value)))
		f.webhook(piece)
	}
}

// endOfUserInfo is the offset of the @ before the host, or 0. People leave an @ or a slash in a password as it is,
// so where the URL's parser finds no good host, the password runs up to the last @.
func endOfUserInfo(afterScheme string) int {
	authority := afterScheme
	if end := strings.IndexAny(afterScheme, "/?#"); end >= 0 {
		authority = afterScheme[:end]
	}

	at := strings.LastIndexByte(authority, '@')
	host := strings.ReplaceAll(authority[at+1:], literal.Hole, "1")
	_, err := url.Parse("//" + strings.TrimRight(host, "',;)"))
	mayBeInPassword := at >= 0 && !strings.ContainsAny(host, ".:")
	if err != nil || mayBeInPassword {
		return max(strings.LastIndexByte(afterScheme, '@'), 0)
	}
	return max(at, 0)
}

func (f *finder) userInfo(userInfo literal.Text) {
	const shortestToken = 20
	user, password, _ := userInfo.Cut(":")

	isToken := text.IsMadeOf(user.Value, "_-") && (looksRandom(user.Value) || len(user.Value) >= shortestToken)
	switch {
	case isToken && (password.Value == "" || strings.HasPrefix(password.Value, "x-oauth")):
		f.report(user, "a token in a URL")
	case strings.Contains(password.Value, literal.Hole) || isPlaceholder(password.Value) || strings.Contains(password.Value, "{"):
		f.report(password, "a password in a URL")
	case !strings.HasPrefix(password.Value, placeholderStart):
		f.add(password, Match{What: "a password in a URL"}) // here even a word such as "none" is a password
	}
}

// Address is the value of a setting that holds a server's URL, however badly it is written.
func Address(url string) Value { return Value{Name: "proxy", Text: url} }

func isProxyName(name string) bool {
	return strings.Contains(strings.ToLower(name), "proxy")
}

// address reads the whole of a value as the address of a server. That has no path, and need not have a scheme or be valid.
func (f *finder) address(value literal.Text) {
	if scheme, rest, hasScheme := value.Cut(afterScheme); hasScheme && text.IsMadeOf(scheme.Value, "+") {
		value = rest
	}
	if !strings.Contains(value.Value, "\n") {
		f.userInfo(value.Slice(0, strings.LastIndexByte(value.Value, '@')))
	}
}

// isHostWithLogin knows user:password@host:port, and MySQL's user:password@tcp(host).
func isHostWithLogin(value string) bool {
	at := strings.LastIndexByte(value, '@')
	if at < 0 || strings.ContainsAny(value, " \t") {
		return false
	}

	_, port, _ := strings.Cut(value[at:], ":")
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil || strings.HasPrefix(value[at:], "@tcp(")
}

// webhookHosts take a request from anyone who knows its path.
var webhookHosts = []string{"hooks.slack.com", ".webhook.office.com"}

func isWebhookHost(host string) bool {
	return lo.SomeBy(webhookHosts, func(ending string) bool { return strings.HasSuffix(host, ending) })
}

func (f *finder) webhook(afterScheme literal.Text) {
	host, path, _ := afterScheme.Cut("/")
	if _, key, _ := path.Cut("/"); isWebhookHost(host.Value) && !strings.ContainsAny(key.Value, "$"+literal.Hole) {
		f.add(key.Trim("'"), Match{What: "the key of a webhook"})
	}
}
