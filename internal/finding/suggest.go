package finding

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest offers the known name nearest to an unknown one, else the fallback.
// The search waits until it is printed, which most findings of a large file never are.
func Suggest(name string, known []string, fallback string) fmt.Stringer {
	return suggestion{name: name, fallback: fallback, known: known}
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
	const (
		longestName = 80
		tooUnlike   = 0.55
	)
	if len(name) > longestName {
		return ""
	}

	name = squash(name)
	best, bestScore := "", tooUnlike
	for _, candidate := range known {
		score := unlikeness(name, squash(candidate))
		winsTie := score == bestScore && candidate < best
		if score < bestScore || winsTie {
			best, bestScore = candidate, score
		}
	}
	return best
}

// unlikeness goes from 0 for equal names to 1 for names with nothing in common.
func unlikeness(a, b string) float64 {
	longest := max(utf8.RuneCountInString(a), utf8.RuneCountInString(b), 1)
	score := float64(levenshtein.ComputeDistance(a, b)) / float64(longest)

	// A name that is part of the other is near it, however much longer that one is.
	const shortestPart = 4
	isPart := strings.Contains(a, b) || strings.Contains(b, a)
	if isPart && min(len(a), len(b)) >= shortestPart {
		return min(score, 0.3+score/10)
	}
	return score
}

var separators = strings.NewReplacer("-", "", "_", "")

// squash drops the case and the separators of a name.
func squash(s string) string { return separators.Replace(strings.ToLower(s)) }

// IsSlipOf reports whether name is another, but for its case, its separators and two letters at most.
func IsSlipOf(name, other string) bool {
	return len(name) < 2*len(other) && levenshtein.ComputeDistance(squash(name), squash(other)) <= 2
}
