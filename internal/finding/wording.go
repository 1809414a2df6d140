package finding

import (
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// Short cuts a value for a message, which should show little of the user's data.
func Short(s string) string {
	const most = 72
	if first, _, more := strings.Cut(s, "\n"); more {
		s = first + "..."
	}

	if start := text.Truncate(s, most); start != s {
		return start + "..."
	}
	return s
}

// Alternatives words a list as "a, b or c".
func Alternatives(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
