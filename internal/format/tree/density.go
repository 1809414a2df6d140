package tree

import (
	"encoding/json"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// MaxValues bounds the memory that one text takes, as the YAML library builds all of a
// document, at several hundred bytes a value, before udgen sees any of it.
const MaxValues = 2_000_000

// MostValues is an upper bound on the keys and values of some YAML or JSON, from its punctuation.
func MostValues(source string) int {
	count := 0
	for _, mark := range []string{",", "[", "{", "- ", "-\n", "-\t", "? ", "?\n", "?\t"} {
		count += strings.Count(source, mark)
	}
	if !isJSON(source) {
		return 2 * (count + strings.Count(source, ": ") + strings.Count(source, ":\n") + strings.Count(source, ":\t"))
	}
	return count
}

// isJSON is true of text that the JSON reader takes, which keeps no keys and builds only one tree.
func isJSON(source string) bool {
	start, _ := text.SkipBlank(source)
	return start != "" && (start[0] == '{' || start[0] == '[') && json.Valid([]byte(source))
}

// isTooDense reports a text with more than MaxValues.
func isTooDense(r *diag.Report, at diag.Place, source string) bool {
	tooDense := len(source) > MaxValues/2 && MostValues(source) > MaxValues
	if tooDense {
		r.Errorf(at, diag.Limit, "this is over the limit of about 2 million keys and values for one file").
			Hint("split it into several files")
	}
	return tooDense
}
