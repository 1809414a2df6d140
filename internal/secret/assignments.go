package secret

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// endings are those of the keys, variables and options whose value is a secret.
// Only the end counts, as token-ttl, secret-id and password-file hold none.
var endings = []string{"password", "passwd", "passphrase", "pass", "token", "secret", "key", "auth", "credentials", "code"}

// qualified are the endings that are too common to count without the word before them.
var qualified = map[string][]string{
	"key":  {"api", "secret", "secretaccess", "private", "license", "licence", "server", "auth", "account", "activation", "agent"},
	"code": {"activation"},
	"pass": {"db", "user", "admin", "proxy", "registry", "root"},
}

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

func isSecretName(name, ending string) bool {
	squashed := separators.Replace(name)
	switch before := strings.TrimSuffix(squashed, ending); {
	case ending == "auth":
		return before == "" || strings.HasSuffix(name, "_auth")
	case qualified[ending] != nil:
		return slices.ContainsFunc(qualified[ending], func(word string) bool { return strings.HasSuffix(before, word) })
	}
	return !strings.HasSuffix(squashed, "nopasswd") && !strings.HasSuffix(squashed, "chpasswd")
}

func isNameByte(c byte) bool { return text.IsAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// assignments finds NAME=VALUE, NAME: VALUE and --NAME VALUE.
func assignments(content, lower string) (all []Match) {
	for _, ending := range endings {
		for end := 0; ; {
			offset := strings.Index(lower[end:], ending)
			if offset < 0 {
				break
			}
			start := end + offset
			end = start + len(ending)
			if end < len(lower) && isNameByte(lower[end]) {
				continue
			}
			for start > 0 && isNameByte(lower[start-1]) {
				start--
			}
			isPath := start > 0 && lower[start-1] == '/' // or the key of a label
			if isPath || !isSecretName(lower[start:end], ending) {
				continue
			}
			for _, value := range valueAfter(content, start, end) {
				all = append(all, Match{value.Start, value.End, "the value of " + content[start:end]})
				end = value.End
			}
		}
	}
	return all
}

// valueAfter finds the value of the name at start:end. One of several lines has a Match for each.
func valueAfter(content string, start, end int) []Match {
	rest := content[end:]
	if unquoted := strings.TrimLeft(rest, `\"'`); start > 0 && strings.ContainsAny(content[start-1:start], `"'`) {
		rest = unquoted
	}
	separated := strings.TrimLeft(rest, " \t")
	stops := " \t\r\n;&|'\"`"
	switch {
	case strings.HasPrefix(separated, "==") || strings.HasPrefix(separated, "=~"):
		return nil
	case strings.HasPrefix(rest, "= ") || strings.HasPrefix(rest, "=\t"): // a shell's variable is being emptied
		return nil
	case strings.HasPrefix(separated, "="):
		rest = separated[1:]
	case strings.HasPrefix(rest, ":") && startsEntry(content, start) && strings.ContainsAny(rest[1:min(2, len(rest))], " \t\"'\\"):
		rest, stops = rest[1:], "\r\n"
		if before := strings.TrimRight(content[:start], " \t\\\"'"); strings.HasSuffix(before, "{") || strings.HasSuffix(before, ",") {
			stops = "\r\n,}"
		} else if start > 0 && strings.ContainsAny(content[start-1:start], `"'`) && end+len(rest)+1 == len(content) {
			stops += content[start-1 : start] // the quote opens a whole header
		}
	case content[start] == '-' && separated != rest && !strings.HasPrefix(separated, "-"):
	default:
		return nil
	}
	return valueAt(content, len(content)-len(strings.TrimLeft(rest, " \t")), stops)
}

// startsEntry tells a key of YAML, JSON or a header from a word of a sentence.
func startsEntry(content string, start int) bool {
	before := strings.TrimRight(content[:start], " \t+-#")
	return before == "" || strings.ContainsAny(before[len(before)-1:], "\n{,\"'")
}

func valueAt(content string, start int, stops string) []Match {
	rest := content[start:]
	for _, quote := range []string{`"""`, `'''`, `\"`, `"`, `'`} {
		if inner, isQuoted := strings.CutPrefix(rest, quote); isQuoted {
			length := quotedLength(inner, quote)
			if quote == "'" && strings.HasPrefix(inner, "$") && !strings.HasPrefix(inner, "${") { // the shell leaves it as it is
				return linesOf(content, start+1, start+1+length)
			}
			return unlessReference(content, start+len(quote), start+len(quote)+length)
		}
	}
	value := rest
	if length := strings.IndexAny(rest, stops); length >= 0 {
		value = rest[:length]
	}
	value, _, _ = strings.Cut(value, " #")
	value = strings.TrimRight(value, " \t")
	if slices.Contains([]string{"|", "|-", "|+", ">", ">-", ">+"}, value) {
		return linesOf(content, start+len(value), endOfBlock(content, start))
	}
	if value == "" || strings.ContainsAny(value[:1], "[{(<>@*&#\\") {
		return nil
	}
	return unlessReference(content, start, start+len(value))
}

func quotedLength(inner, quote string) int {
	for i := 0; i < len(inner); i++ {
		switch {
		case quote == "'" && strings.HasPrefix(inner[i:], "''"):
			i++
		case strings.HasPrefix(inner[i:], quote), inner[i] == '\n' && len(quote) < 3:
			return i
		case inner[i] == '\\' && quote == `"`:
			i++
		}
	}
	return len(inner)
}

// endOfBlock is the end of the lines that are indented more than the one at offset.
func endOfBlock(content string, offset int) int {
	end := strings.LastIndexByte(content[:offset], '\n') + 1
	own := text.Indent(content[end:])
	for line := range strings.Lines(content[end:]) {
		if end > offset && text.Indent(line) <= own && strings.TrimSpace(line) != "" {
			break
		}
		end += len(line)
	}
	return end
}

func unlessReference(content string, start, end int) []Match {
	if isReference(content[start:end]) {
		return nil
	}
	return linesOf(content, start, end)
}

// isReference reports whether a value only says where the secret is, or is a switch.
func isReference(value string) bool {
	isVariable := len(value) > 1 && value[0] == '$' &&
		(text.IsLetter(value[1]) || strings.ContainsAny(value[1:2], "{(_") || len(value) == 2)
	isPath := strings.HasPrefix(value, "/") && strings.Count(value, "/") > 1 && value == strings.ToLower(value)
	startsWith := func(prefix string) bool { return strings.HasPrefix(value, prefix) }
	return isVariable || isPath || lo.SomeBy([]string{"{{", "`", "arn:", "file://", "%s", placeholderStart, unknown.Marker}, startsWith) ||
		slices.Contains([]string{"true", "false", "yes", "no", "on", "off", "null", "none", "required", "optional"}, strings.ToLower(value))
}

func linesOf(content string, start, end int) (lines []Match) {
	for line := range strings.Lines(content[start:end]) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			from := start + strings.Index(line, trimmed)
			lines = append(lines, Match{Start: from, End: from + len(trimmed)})
		}
		start += len(line)
	}
	return lines
}
