package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// plainText is a word's text if it is one unquoted literal.
func plainText(word *syntax.Word) string {
	if word == nil || len(word.Parts) != 1 {
		return ""
	}
	if literal, isLiteral := word.Parts[0].(*syntax.Lit); isLiteral {
		return literal.Value
	}
	return ""
}

// textOf is the text of a literal or of a string in single quotes.
func textOf(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Lit:
		return node.Value
	case *syntax.SglQuoted:
		return node.Value
	}
	return ""
}

// commandName is the first word of a simple command, if that is plain text.
func commandName(statement *syntax.Stmt) string {
	if call, isSimple := statement.Cmd.(*syntax.CallExpr); isSimple && len(call.Args) > 0 {
		return plainText(call.Args[0])
	}
	return ""
}

// isAssignment reports whether a statement only assigns or declares variables.
func isAssignment(statement *syntax.Stmt) bool {
	if len(statement.Redirs) > 0 {
		return false
	}

	switch command := statement.Cmd.(type) {
	case *syntax.DeclClause:
		return true
	case *syntax.CallExpr:
		return len(command.Args) == 0
	}
	return false
}

// hasOperator reports whether the expansion of a named variable has one of the operators, as ${NAME:-word} has :-.
func hasOperator(parameter *syntax.ParamExp, operators ...syntax.ParExpOperator) bool {
	if parameter.Param == nil || parameter.Exp == nil {
		return false
	}
	return slices.Contains(operators, parameter.Exp.Op)
}
