package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"
	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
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
	// Content holds unknown.Marker for what cannot be known, such as the text that it is appended to.
	Path, Content string
	At            diag.Place // of the content
	// Conditional is set if the command that writes it is part of a larger one.
	Conditional bool
}

// WrittenFiles lists what the script writes with cat, tee or echo, and a redirection.
func (s *Script) WrittenFiles() []File {
	var files []File
	s.eachCommand(func(variables *scope, command *syntax.Stmt, position Call) {
		expression, isSimple := command.Cmd.(*syntax.CallExpr)
		if !isSimple || (len(command.Redirs) == 0 && !slices.Contains([]string{"tee", "sudo"}, commandName(command))) {
			return
		}
		file := File{Content: unknown.Marker, At: s.Place(command.Pos()).Pin(), Conditional: !position.Alone}
		call, _ := variables.call(expression, []string{"cat", "tee", "echo"})
		name := path.Base(call.Name)
		paths, appends := lo.Without(call.Args, "-a"), slices.Contains(call.Args, "-a")
		if name != "tee" {
			paths = nil
		}
		if name == "echo" && len(call.Args) == 1 {
			file.Content = call.Args[0] + "\n"
		}
		for _, redirect := range command.Redirs {
			switch redirect.Op {
			case syntax.RdrOut, syntax.AppOut:
				if redirect.N == nil || redirect.N.Value == "1" {
					paths, appends = append(paths, variables.text(redirect.Word)), appends || redirect.Op == syntax.AppOut
				}
			case syntax.Hdoc:
				if name == "tee" || (name == "cat" && len(call.Args) == 0) {
					file.Content, file.At = s.hereDocument(variables, redirect), s.At.At(int(redirect.Pos().Line())+1, 0)
				}
			}
		}
		if appends {
			file.Content = unknown.Marker + file.Content
		}
		for _, file.Path = range paths {
			files = append(files, file)
		}
	})
	return files
}

func (s *Script) hereDocument(variables *scope, redirect *syntax.Redirect) string {
	delimiter := variables.text(redirect.Word)
	// The parser drops carriage returns and NULs, so the source is cut instead.
	_, rest, _ := strings.Cut(s.Source[redirect.Word.Pos().Offset():], "\n")
	content, _, closed := strings.Cut(rest+"\n", "\n"+delimiter+"\n")
	expands := plainText(redirect.Word) == delimiter
	switch {
	case !closed || (expands && strings.Contains(content, `\`)):
		return unknown.Marker
	case expands && redirect.Hdoc != nil:
		e := expansion{scope: variables}
		e.parts(redirect.Hdoc.Parts, true)
		return strings.Join(e.finish(), " ")
	}
	return content + "\n"
}

// Install is WriteFile for a script that only root may run.
func Install(path, script string) string { return WriteFile(path, script) + "chmod 700 " + path + "\n" }
