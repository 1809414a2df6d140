package secret

import (
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
)

// encoded finds base64 that holds a secret, as a MIME part or a Bottlerocket container's user data may.
func encoded(content string, depth int) (all []Match) {
	const shortest, deepest = 20, 3
	for offset := 0; offset < len(content) && depth < deepest; offset++ {
		start := offset
		offset = endOfBase64(content, offset)
		if offset-start < shortest {
			continue
		}
		lines := wrappedLines(content, start, offset)
		// The last line may be a word that only follows the base64.
		for _, candidate := range [][]Match{lines, lines[:len(lines)-1]} {
			if what := secretIn(content, candidate, depth); what != "" {
				all = append(all, lo.Map(candidate, func(line Match, _ int) Match { return Match{line.Start, line.End, what} })...)
				break
			}
		}
		offset = lines[len(lines)-1].End
	}
	return all
}

func endOfBase64(content string, offset int) int {
	start := offset
	for offset < len(content) && (text.IsAlphanumeric(content[offset]) || content[offset] == '+' || content[offset] == '/') {
		offset++
	}
	for padded := offset + 2; offset > start && offset < min(padded, len(content)) && content[offset] == '='; {
		offset++
	}
	return offset
}

// wrappedLines follows base64 over its line ends, for as long as the lines are full.
func wrappedLines(content string, start, end int) []Match {
	lines := []Match{{Start: start, End: end}}
	for width := end - start; end-start == width && content[end-1] != '='; {
		rest, endsLine := strings.CutPrefix(strings.TrimPrefix(content[end:], "\r"), "\n")
		start = len(content) - len(strings.TrimLeft(rest, " \t"))
		end = endOfBase64(content, start)
		if !endsLine || end == start {
			break
		}
		lines = append(lines, Match{Start: start, End: end})
	}
	return lines
}

func secretIn(content string, lines []Match, depth int) string {
	var joined strings.Builder
	for _, line := range lines {
		joined.WriteString(content[line.Start:line.End])
	}
	plain, isBase64 := packing.FromBase64(joined.String())
	if packing.IsGzip(plain) {
		plain, _ = packing.Gunzip(plain)
	}
	if !isBase64 || !utf8.ValidString(plain) {
		return ""
	}
	if inner := find(plain, depth+1); len(inner) > 0 {
		return strings.TrimSuffix(inner[0].What, ", in base64") + ", in base64"
	}
	return ""
}
