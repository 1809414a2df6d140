package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// uses is what some statements do, by name.
type uses struct {
	// These are variables.
	reads    map[string]bool
	writes   map[string]bool
	exported map[string]bool

	calls     map[string]bool
	functions map[string]bool // that they define

	hasExport bool
}

func usesOf(statements ...*syntax.Stmt) uses {
	u := uses{
		reads:     map[string]bool{},
		writes:    map[string]bool{},
		exported:  map[string]bool{},
		calls:     map[string]bool{},
		functions: map[string]bool{},
	}

	for _, statement := range statements {
		syntax.Walk(statement, u.visit)
	}
	return u
}

func (u *uses) runsCommands() bool { return len(u.calls) > 0 }

func (u *uses) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.ParamExp:
		if node.Param != nil {
			u.reads[node.Param.Value] = true
		}
	case *syntax.ArithmExp, *syntax.ArithmCmd:
		u.addArithmetic(node)

	case *syntax.Assign:
		u.addAssignment(node)
	case *syntax.WordIter:
		u.writes[node.Name.Value] = true
	case *syntax.DeclClause:
		u.addDeclaration(node)

	case *syntax.FuncDecl:
		if node.Name != nil {
			u.functions[node.Name.Value] = true
		}
	case *syntax.CallExpr:
		u.addCommand(node.Args)
	}
	return true
}

// addArithmetic finds the variables that are read without a $.
func (u *uses) addArithmetic(expression syntax.Node) {
	syntax.Walk(expression, func(node syntax.Node) bool {
		if literal, isLiteral := node.(*syntax.Lit); isLiteral && syntax.ValidName(literal.Value) {
			u.reads[literal.Value] = true
		}
		return true
	})
}

func (u *uses) addAssignment(assign *syntax.Assign) {
	if assign.Name == nil {
		return
	}

	u.writes[assign.Name.Value] = true
	if assign.Append {
		u.reads[assign.Name.Value] = true
	}
}

func (u *uses) addDeclaration(declaration *syntax.DeclClause) {
	hasExportOption := slices.ContainsFunc(declaration.Args, func(argument *syntax.Assign) bool {
		return argument.Name == nil && strings.Contains(plainText(argument.Value), "x")
	})
	if declaration.Variant.Value != "export" && !hasExportOption {
		return
	}

	u.hasExport = true
	for _, argument := range declaration.Args {
		if argument.Name != nil {
			u.exported[argument.Name.Value] = true
		}
	}
}

func (u *uses) addCommand(words []*syntax.Word) {
	if len(words) == 0 {
		return
	}

	name := plainText(words[0])
	u.calls[name] = true
	if name == "read" {
		for _, word := range words[1:] {
			u.writes[plainText(word)] = true
		}
	}
}
