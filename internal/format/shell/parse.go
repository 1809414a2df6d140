// Package shell reads sh and bash scripts without running them, and quotes
// text for them.
package shell

import (
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// Quote makes s one literal word.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// IsShell reports whether the #! line of source names sh or bash.
func IsShell(source string) bool {
	line, _, _ := strings.Cut(source, "\n")
	line, hasShebang := strings.CutPrefix(line, "#!")
	for word := range strings.FieldsSeq(line) {
		if name := path.Base(word); name != "env" && name[0] != '-' {
			return hasShebang && (name == "sh" || name == "bash")
		}
	}
	return false
}

// Script is a parsed script, up to its first error or its top-level exit.
type Script struct {
	Source     string
	At         diag.Place
	Statements []*syntax.Stmt
}

// Parse reads a script and reports its first syntax error.
func Parse(r *diag.Report, at diag.Place, source string) *Script {
	script := &Script{Source: source, At: at}
	parser := syntax.NewParser() // on Amazon Linux sh is bash, so one dialect serves both
	// This iterator may yield an error after it was told to stop, at which a range loop would panic.
	stopped := false
	parser.StmtsSeq(&depthGuard{Reader: *strings.NewReader(source)})(func(statement *syntax.Stmt, err error) bool {
		switch {
		case stopped:
		case err != nil:
			script.syntaxError(r, err)
			stopped = true
		default:
			script.Statements = append(script.Statements, statement)
			stopped = commandName(statement) == "exit" // bash reads no further, and installers keep their payload there
		}
		return !stopped
	})
	return script
}

var errTooDeep = errors.New("too deep")

// depthGuard stops the recursive parser before a script of opening brackets
// fills the stack. The parser asks for more text every kilobyte.
type depthGuard struct{ strings.Reader }

func (g *depthGuard) Read(buffer []byte) (int, error) {
	const harmlessBytes, mostFrames = 8 << 10, 4000
	if g.Size()-int64(g.Len()) > harmlessBytes && runtime.Callers(mostFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return g.Reader.Read(buffer)
}

// certainErrors are the parser's complaints on which bash agrees. For the
// others (arithmetic, expansions) bash decides only when the line runs.
var certainErrors = []string{
	"without closing quote", "without matching `(`", "without matching `$(`", "without matching `{`", "without matching `[[`",
	"must end with", "can only be used in", "can only be used to end", "can only be used to close",
	"can only immediately follow", "must be followed by", "is not a valid start for a statement",
	"can only contain words and redirects", "statements must be separated", "case patterns must",
}

func (s *Script) syntaxError(r *diag.Report, err error) {
	if errors.Is(err, errTooDeep) {
		r.Errorf(s.At, diag.Limit, "the script is nested deeper than the limit of some hundred levels").Hint("flatten it")
		return
	}
	failure, positioned := errors.AsType[syntax.ParseError](err)
	if unsupported, ok := errors.AsType[syntax.LangError](err); ok {
		failure.Pos, failure.Text = unsupported.Pos, "bash has no "+unsupported.Feature
	} else if !positioned {
		failure.Text = err.Error()
	}
	at, line := s.Place(failure.Pos), diag.Line(s.Source, int(failure.Pos.Line()))
	certain := slices.ContainsFunc(certainErrors, func(phrase string) bool { return strings.Contains(failure.Text, phrase) }) &&
		!strings.Contains(failure.Text, "an expression") && !strings.Contains(line, "((") && strings.Count(line, "`") < 2 &&
		!strings.Contains(s.Source, "expand_aliases")
	if certain {
		r.Errorf(at, diag.ShellSyntax, "the script stops at a syntax error: %s", failure.Text).Hint("check it with bash -n")
	} else {
		r.Warnf(at, diag.ShellSyntax, "cannot read the script from here on: %s", failure.Text).Hint("check it with bash -n")
	}
}

// Place is where a position in the script lies in the user's file.
func (s *Script) Place(position syntax.Pos) diag.Place {
	return s.At.At(int(position.Line()), int(position.Col()))
}

// plainText is a word's text if it is one unquoted literal.
func plainText(word *syntax.Word) string {
	if word != nil && len(word.Parts) == 1 {
		if lit, ok := word.Parts[0].(*syntax.Lit); ok {
			return lit.Value
		}
	}
	return ""
}

// Mention finds the first use of s outside a comment.
func (s *Script) Mention(needle string) (at diag.Place, found bool) {
	if strings.Contains(s.Source, needle) {
		return s.findInCode(needle)
	}
	return at, false
}

func (s *Script) findInCode(needle string) (at diag.Place, found bool) {
	for _, statement := range s.Statements {
		syntax.Walk(statement, func(node syntax.Node) bool {
			value := textOf(node)
			if i := strings.Index(value, needle); i >= 0 && !found {
				line, _ := text.Position(value, i)
				at, found = s.Place(node.Pos()).At(line, 0), true
			}
			return !found
		})
	}
	return at, found
}
