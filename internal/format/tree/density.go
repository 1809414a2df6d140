package tree

import (
	"encoding/json"
	"strings"

	"github.com/udgen/udgen/internal/finding"
)

// MaxValues bounds the memory that one text takes, as the YAML library builds all of a
// document, at several hundred bytes a value, before udgen sees any of it.
const MaxValues = 2_000_000

// MostValues is an upper bound on the keys and values of some YAML or JSON, from its punctuation.
func MostValues(source string) int {
	members := countAll(source, ",", "[", "{", "- ", "-\n", "-\t", "? ", "?\n", "?\t")
	if isJSON(source) {
		return members
	}

	// The YAML library keeps a key as a value of its own.
	const keyAndValue = 2
	return keyAndValue * (members + countAll(source, ": ", ":\n", ":\t"))
}

func countAll(source string, marks ...string) int {
	count := 0
	for _, mark := range marks {
		count += strings.Count(source, mark)
	}
	return count
}

// isJSON is true of text that the JSON reader takes, which keeps no keys and builds only one tree.
func isJSON(source string) bool {
	return startsAsJSON(source) && json.Valid([]byte(source))
}

// isTooDense reports a text with more than MaxValues.
func isTooDense(r *finding.Report, at finding.Place, source string) bool {
	tooDense := len(source) > MaxValues/2 && MostValues(source) > MaxValues
	if tooDense {
		r.Errorf(at, finding.Limit, "this is over the limit of about 2 million keys and values for one file").
			Hint("split it into several files")
	}
	return tooDense
}
