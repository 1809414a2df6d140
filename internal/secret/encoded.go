package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/format/packing"
)

// encoded is text in base64, as a MIME part or a Bottlerocket container's user data is.
type encoded struct {
	lines   []literal.Span
	plain   string
	isGzip  bool
	secrets []Match // in plain
}

// withEncoded adds a match for each line of base64 in which find, applied to the decoded text, finds a secret.
func withEncoded(content string, matches []Match, depth int, find func(plain string) []Match) []Match {
	const shortestBase64, mostLayers = 20, 3
	for offset := 0; offset < len(content) && depth < mostLayers; offset++ {
		start := offset
		offset = endOfBase64(content, start)
		if offset-start < shortestBase64 {
			continue
		}

		lines := wrappedLines(content, literal.Span{Start: start, End: offset})
		offset = lines[len(lines)-1].End
		e := decode(content, lines)
		if e == nil { // the last line may be a word that only follows the base64
			e = decode(content, lines[:len(lines)-1])
		}
		if e != nil {
			e.secrets = withEncoded(e.plain, find(e.plain), depth+1, find)
			matches = append(matches, e.matches(content)...)
		}
	}
	return withoutOverlaps(matches)
}

func (e *encoded) matches(content string) (all []Match) {
	if len(e.secrets) == 0 {
		return nil
	}

	what := strings.TrimSuffix(e.secrets[0].What, ", in base64") + ", in base64"
	isDoubtful := !slices.ContainsFunc(e.secrets, Match.deservesWarning)
	for _, line := range e.lines {
		all = append(all, Match{
			Start: line.Start, End: line.End, What: what, value: content[line.Start:line.End], isDoubtful: isDoubtful,
			hasMoreLines: len(e.lines) > 1, encoded: e,
		})
	}
	return all
}

var base64Bytes = alphanumericAnd("+/")

func endOfBase64(content string, offset int) int {
	start := offset
	for offset < len(content) && base64Bytes[content[offset]] {
		offset++
	}
	for padded := offset + 2; offset > start && offset < min(padded, len(content)) && content[offset] == '='; {
		offset++
	}
	return offset
}

// wrappedLines follows base64 over its line ends, for as long as the lines are full.
func wrappedLines(content string, first literal.Span) []literal.Span {
	lines := []literal.Span{first}
	for last := first; last.End-last.Start == first.End-first.Start && content[last.End-1] != '='; {
		rest, endsLine := strings.CutPrefix(strings.TrimPrefix(content[last.End:], "\r"), "\n")
		last.Start = len(content) - len(strings.TrimLeft(rest, " \t"))
		last.End = endOfBase64(content, last.Start)
		if !endsLine || last.End == last.Start {
			break
		}
		lines = append(lines, last)
	}
	return lines
}

// decode is nil unless the lines are text in base64, perhaps gzipped.
func decode(content string, lines []literal.Span) *encoded {
	var joined strings.Builder
	for _, line := range lines {
		joined.WriteString(content[line.Start:line.End])
	}
	decoded, err := base64.StdEncoding.DecodeString(joined.String())
	if err != nil || len(decoded) == 0 {
		return nil
	}

	e := &encoded{lines: lines, plain: string(decoded), isGzip: packing.IsGzip(string(decoded))}
	if e.isGzip {
		e.plain, _ = packing.Gunzip(e.plain)
	}
	if !utf8.ValidString(e.plain) {
		return nil
	}
	return e
}
