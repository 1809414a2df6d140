package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"
	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
)

// File is a file that a script writes.
type File struct {
	Path string
	// Content holds unknown.Marker for what cannot be known, such as the text that it is appended to.
	Content string
	At      finding.Place // of the content
	// Conditional is set if the command that writes it is part of a larger one.
	Conditional bool
}

// WrittenFiles lists what the script writes with cat, tee or echo, and a redirection.
func (s *Script) WrittenFiles() []File {
	var files []File
	s.eachCommand(func(c command) { files = append(files, s.filesWrittenBy(c)...) })
	return files
}

func (s *Script) filesWrittenBy(c command) []File {
	_, isSimple := c.Cmd.(*syntax.CallExpr)
	mayWrite := len(c.Redirs) > 0 || slices.Contains([]string{"tee", "sudo"}, commandName(c.Stmt))
	if !isSimple || !mayWrite {
		return nil
	}

	call, _ := c.callOf([]string{"cat", "tee", "echo"})
	content, at := s.outputOf(c, call)
	paths, appends := c.outputFiles(call)
	if appends {
		content = unknown.Marker + content
	}

	return lo.Map(paths, func(path string, _ int) File {
		return File{Path: path, Content: content, At: at, Conditional: !c.isAlone}
	})
}

// outputOf is what a command prints, and where the script has that text.
func (s *Script) outputOf(c command, call Call) (content string, at finding.Place) {
	program := path.Base(call.Name)
	content = unknown.Marker
	at = s.Place(c.Pos()).Pin()
	if program == "echo" && len(call.Args) == 1 {
		return call.Args[0] + "\n", at
	}

	printsItsInput := program == "tee" || (program == "cat" && len(call.Args) == 0)
	for _, redirect := range c.Redirs {
		if redirect.Op == syntax.Hdoc && printsItsInput {
			content = s.hereDocument(c.scope, redirect)
			at = s.At.At(int(redirect.Pos().Line())+1, 0)
		}
	}
	return content, at
}

// outputFiles are the files that get what a command prints.
func (c command) outputFiles(call Call) (paths []string, appends bool) {
	appends = slices.Contains(call.Args, "-a")
	if path.Base(call.Name) == "tee" {
		paths = lo.Without(call.Args, "-a")
	}

	for _, redirect := range c.Redirs {
		isToFile := redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut
		isOfStdout := redirect.N == nil || redirect.N.Value == "1"
		if isToFile && isOfStdout {
			paths = append(paths, c.scope.text(redirect.Word))
			appends = appends || redirect.Op == syntax.AppOut
		}
	}
	return paths, appends
}

func (s *Script) hereDocument(variables *scope, redirect *syntax.Redirect) string {
	delimiter := variables.text(redirect.Word)
	expands := plainText(redirect.Word) == delimiter

	// The parser drops carriage returns and NULs, so the source is cut instead.
	_, rest, _ := strings.Cut(s.Source[redirect.Word.Pos().Offset():], "\n")
	content, _, isClosed := strings.Cut(rest+"\n", "\n"+delimiter+"\n")

	hasEscapes := expands && strings.Contains(content, `\`)
	if !isClosed || hasEscapes {
		return unknown.Marker
	}

	if expands && redirect.Hdoc != nil {
		return variables.textInQuotes(redirect.Hdoc)
	}
	return content + "\n"
}
