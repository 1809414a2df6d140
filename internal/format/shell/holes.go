package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/format/scriptholes"
)

// firstError is the offset of a script's first syntax error.
func firstError(source string) int {
	_, err := parseStatements(source)
	if err == nil {
		return scriptholes.NoError
	}
	return int(asParseError(err).Pos.Offset())
}

// restoreHoles puts the holes back in a statement. One that was parsed as a variable becomes that variable's name.
func restoreHoles(statement *syntax.Stmt, spelled scriptholes.Script) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			node.Value = spelled.Restore(node.Value)
		case *syntax.Lit:
			if word, isHole := spelled.Word(node.Value); isHole {
				node.Value = word
			} else {
				node.Value = spelled.Restore(node.Value)
			}
		}
		return true
	})
}
