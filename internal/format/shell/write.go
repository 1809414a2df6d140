package shell

import (
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// Quote makes s one literal word.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// WriteFile returns the lines that write content to a path, which must need no quoting.
// A here-document keeps the content readable in a review.
func WriteFile(path, content string) string {
	delimiter := "UDGEN_EOF"
	for strings.Contains(content, delimiter) {
		delimiter += strings.Repeat("_", len(delimiter))
	}

	return "cat > " + path + " <<'" + delimiter + "'\n" + text.EndLine(content) + delimiter + "\n"
}

// Install is WriteFile for a script that only root may run.
func Install(path, script string) string { return WriteFile(path, script) + "chmod 700 " + path + "\n" }
