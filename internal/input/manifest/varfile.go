package manifest

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// ParseVariables reads lines of NAME=VALUE, as in a .env file. A value is taken as it is written, with no $ or \ expanded.
func ParseVariables(r *finding.Report, at finding.Place, content string) map[string]string {
	if len(content) > tree.MaxFile {
		r.Errorf(at, finding.Limit, "this input is over the limit of 32 MiB for one file").Hint("split it into several files")
		return nil
	}

	values := map[string]string{}
	for i, line := range strings.Split(text.Decode(content), "\n") {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		if line == "" || line[0] == '#' {
			continue
		}

		name, written, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		switch {
		case !found || !text.IsMadeOf(name, "_"):
			r.Errorf(at.At(i+1, 0), finding.Syntax, "this line does not set a variable").Hint("write NAME=VALUE")
		case hasUnclosedQuote(strings.TrimSpace(written)):
			r.Errorf(at.At(i+1, 0), finding.Syntax, "the value of %s has no closing quote", name).
				Hint("close the quote on the same line; for a value of several lines, use --var")
		default:
			values[name] = valueOf(written)
		}
	}
	return values
}

func startsWithQuote(written string) bool {
	return strings.HasPrefix(written, `"`) || strings.HasPrefix(written, "'")
}

// hasUnclosedQuote is false for a value such as "a" b, which is taken with its quotes.
func hasUnclosedQuote(written string) bool {
	if _, isQuoted := unquote(written); isQuoted || !startsWithQuote(written) {
		return false
	}

	quote, rest := written[:1], written[1:]
	return !strings.Contains(strings.ReplaceAll(rest, `\"`, ""), quote)
}

// valueOf takes the quotes and the comment off what follows the =. A # starts a comment only after white space, and outside quotes.
func valueOf(written string) string {
	if value, isQuoted := unquote(strings.TrimSpace(written)); isQuoted {
		return value
	}

	value, _, _ := strings.Cut(written, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return strings.TrimSpace(value)
}

// unquote ends the value at the first quote that only a comment, or nothing, follows.
func unquote(written string) (value string, isQuoted bool) {
	if !startsWithQuote(written) {
		return "", false
	}

	quote := written[0]
	for end := 1; end < len(written); end++ {
		if written[end] != quote {
			continue
		}

		rest := written[end+1:]
		isEscaped := quote == '"' && written[end-1] == '\\'
		hasComment := strings.HasPrefix(strings.TrimLeft(rest, " \t"), "#") && rest[0] != '#'
		if rest == "" || (hasComment && !isEscaped) {
			return written[1:end], true
		}
	}
	return "", false
}
