package diag

import (
	"fmt"
	"strings"
)

// Suggest offers the known name nearest to an unknown one, else the fallback.
// The search waits until it is printed, which most findings of a large file never are.
func Suggest(name string, known []string, fallback string) fmt.Stringer {
	return suggestion{name, fallback, known}
}

type suggestion struct {
	name, fallback string
	known          []string
}

func (s suggestion) String() string {
	if found := nearest(s.name, s.known); found != "" {
		return fmt.Sprintf("did you mean %q?", found)
	}
	return s.fallback
}

// nearest returns the known name that name most resembles, or "" if none does.
func nearest(name string, known []string) string {
	const longestName = 80
	if len(name) > longestName {
		return ""
	}
	name = squash(name)
	best, bestScore := "", 0.55
	for _, candidate := range known {
		other := squash(candidate)
		score := float64(distance(name, other)) / float64(max(len(name), len(other), 1))
		if min(len(name), len(other)) >= 4 && (strings.Contains(other, name) || strings.Contains(name, other)) {
			score = min(score, 0.3+score/10)
		}
		if score < bestScore || (score == bestScore && candidate < best) {
			best, bestScore = candidate, score
		}
	}
	return best
}

var separators = strings.NewReplacer("-", "", "_", "")

func squash(s string) string { return separators.Replace(strings.ToLower(s)) }

// distance is the Levenshtein distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// Short cuts a value for a message, which should show little of the user's data.
func Short(s string) string {
	const most = 72
	if first, _, more := strings.Cut(s, "\n"); more {
		s = first + "..."
	}
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "..."
}

// Alternatives words a list as "a, b or c".
func Alternatives(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// IsSlipOf reports whether name is another, but for its case, its separators and two letters at most.
func IsSlipOf(name, other string) bool {
	return len(name) < 2*len(other) && distance(squash(name), squash(other)) <= 2
}
