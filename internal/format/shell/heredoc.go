package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/text"
)

// WriteFile returns the lines that write content to a path, which must need no
// quoting. A here-document keeps the content readable in a review.
func WriteFile(path, content string) string {
	delimiter := "UDGEN_EOF"
	for strings.Contains(content, delimiter) {
		delimiter += strings.Repeat("_", len(delimiter))
	}
	return "cat > " + path + " <<'" + delimiter + "'\n" + text.EndLine(content) + delimiter + "\n"
}

// File is a file that a script writes.
type File struct {
	Path, Content string
	Line          int // on which the content starts
}

// WrittenFiles is the reverse of WriteFile, for the paths that start with prefix.
func (s *Script) WrittenFiles(prefix string) []File {
	var files []File
	for _, statement := range s.Statements {
		if commandName(statement) != "cat" || len(statement.Redirs) != 2 {
			continue
		}
		path, document := literal(statement.Redirs[0].Word), statement.Redirs[1]
		if !strings.HasPrefix(path, prefix) || document.Op != syntax.Hdoc {
			continue
		}
		// The parser drops carriage returns and NULs, so the source is cut instead.
		_, rest, _ := strings.Cut(s.Source[document.Word.Pos().Offset():], "\n")
		if content, _, closed := strings.Cut(rest+"\n", "\n"+new(scope).text(document.Word)+"\n"); closed {
			files = append(files, File{path, content + "\n", int(document.Pos().Line()) + 1})
		}
	}
	return files
}
