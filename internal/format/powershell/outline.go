package powershell

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/scriptholes"
	"github.com/udgen/udgen/internal/text"
)

// outline is what the grammar has learned of a script, up to its first error. It guides the scanner, which cannot tell an
// expression from a command: the # starts a comment in $a + 0#b, and is part of a word in echo 0#b.
type outline struct {
	// code is the script with spaces in place of its comments.
	code     string
	comments []span
	// statementStarts has the offsets of the top-level statements that start a line.
	statementStarts []int
	// err is nil if the script is valid. If it is not, none of it runs.
	err *syntaxError
}

type syntaxError struct {
	offset  int
	message string
	// needs7 says that PowerShell 7 would take it.
	needs7 bool
}

func outlineOf(source string) outline {
	g := newGrammar(source)
	g.scriptBody(end)

	comments := lo.Uniq(g.comments) // a look ahead reads some twice
	code := []byte(source)
	for _, comment := range comments {
		copy(code[comment.start:], strings.Repeat(" ", comment.end-comment.start))
	}
	return outline{code: string(code), comments: comments, statementStarts: g.statementStarts, err: g.err}
}

// eachStatement starts the scanner afresh at each top-level statement, so that nothing it misreads can hide a later one.
func (o outline) eachStatement(visit statementVisitor) {
	var s scanner
	for _, next := range append(o.statementStarts, len(o.code)) {
		s.source = o.code[:next]
		s.statements(noCloser, 0, visit)
	}
}

// firstError is the offset of a script's first syntax error.
func firstError(source string) int {
	if err := outlineOf(source).err; err != nil {
		return err.offset
	}
	return scriptholes.NoError
}

func reportSyntaxError(r *finding.Report, at finding.Place, script scriptholes.Script, err *syntaxError) {
	at = at.At(text.Position(script.Text, err.offset))
	message := script.Restore(err.message)

	if err.needs7 {
		r.Errorf(at, finding.PowerShellInvalid,
			"nodes run Windows PowerShell 5.1, so none of the script runs: %s needs PowerShell 7", message).
			Hint("rewrite it with if statements, or run that part with pwsh.exe")
		return
	}

	r.Errorf(at, finding.PowerShellInvalid, "PowerShell cannot read the script, so none of it runs: %s", message).
		Hint("correct the syntax here or just above; curly quotes count as quotes")
}
