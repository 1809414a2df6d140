package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// forgetWhatChanges drops the variables that some code might change, whether or not all of it runs.
// entered holds the functions that are being followed.
func (s *scope) forgetWhatChanges(code syntax.Node, entered map[string]bool) {
	syntax.Walk(code, func(node syntax.Node) bool {
		for _, name := range assignedBy(node) {
			s.forget(name)
		}
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				s.defineFunction(node.Name.Value, node.Body)
			}
			return false
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.Subshell:
			return false // another process
		case *syntax.DeclClause:
			s.forgetDeclared(node)
		case *syntax.CallExpr:
			s.forgetAfterCommand(node, entered)
		case *syntax.CoprocClause:
			s.forgetAll()
		}
		return true
	})
}

// defineFunction keeps an earlier body too, as it may not be sure which definition has run.
func (s *scope) defineFunction(name string, body *syntax.Stmt) {
	if earlier := s.functions[name]; earlier != nil && earlier != body {
		body = &syntax.Stmt{Cmd: &syntax.Block{Stmts: []*syntax.Stmt{earlier, body}}}
	}
	s.functions[name] = body
}

// assignedBy names the variables that a node sets in passing.
func assignedBy(node syntax.Node) []string {
	var target syntax.Node
	switch node := node.(type) {
	case *syntax.WordIter:
		return []string{node.Name.Value}
	case *syntax.Redirect: // as in {fd}>file
		if node.N != nil && strings.HasPrefix(node.N.Value, "{") {
			return []string{strings.Trim(node.N.Value, "{}")}
		}
	case *syntax.ParamExp:
		if node.Param != nil && node.Exp != nil && (node.Exp.Op == syntax.AssignUnset || node.Exp.Op == syntax.AssignUnsetOrNull) {
			return []string{node.Param.Value}
		}
	case *syntax.LetClause:
		target = node // its words may be quoted, and so not parsed
	case *syntax.UnaryArithm:
		if node.Op == syntax.Inc || node.Op == syntax.Dec {
			target = node.X
		}
	case *syntax.BinaryArithm:
		if operator := node.Op.String(); strings.HasSuffix(operator, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, operator) {
			target = node.X
		}
	}
	var names []string
	if target != nil {
		syntax.Walk(target, func(inner syntax.Node) bool {
			names = append(names, strings.FieldsFunc(textOf(inner), func(c rune) bool { return c != '_' && !text.IsAlphanumeric(c) })...)
			return true
		})
	}
	return names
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

func (s *scope) forgetDeclared(declaration *syntax.DeclClause) {
	options := ""
	for _, assign := range declaration.Args {
		switch {
		case assign.Name != nil:
			s.forget(assign.Name.Value)
			if declaration.Variant.Value == "export" || strings.Contains(options, "x") {
				s.exported[assign.Name.Value] = true
			}
			if options != "" || declaration.Variant.Value == "readonly" {
				s.untracked[assign.Name.Value] = true
			}
		case strings.HasPrefix(plainText(assign.Value), "-") || strings.HasPrefix(plainText(assign.Value), "+"):
			options += plainText(assign.Value)
		default: // the name is itself the result of an expansion
			s.forgetAll()
		}
	}
	// Through a name reference, any assignment may change any variable.
	s.adrift = s.adrift || (strings.Contains(options, "n") && declaration.Variant.Value != "export")
}

func (s *scope) forgetAfterCommand(command *syntax.CallExpr, entered map[string]bool) {
	var words []string
	for _, word := range command.Args {
		words = append(words, s.fields(word)...)
	}
	for len(words) > 1 && (words[0] == "builtin" || words[0] == "command" || strings.HasPrefix(words[0], "-")) {
		words = words[1:]
	}
	// An assignment before a command lasts only for that command, unless bash runs as sh and the command is special.
	if len(words) == 0 || slices.Contains([]string{":", "set", "shift", "trap", "unset", "exec", "times"}, words[0]) {
		for _, assign := range command.Assigns {
			s.forgetAssigned(assign)
		}
	}
	if len(words) == 0 {
		return
	}
	name, arguments := words[0], words[1:]
	if body := s.functions[name]; body != nil && !entered[name] {
		entered[name] = true
		s.forgetWhatChanges(body, entered)
	}
	switch name {
	case "read", "mapfile", "readarray", "getopts", "unset", "wait", "let", "declare", "typeset", "export", "readonly", "local":
		s.forgetNamed(arguments)
	case "printf":
		if len(arguments) > 0 &&
			(strings.HasPrefix(arguments[0], "-v") || unknown.In(arguments[0][:min(len(arguments[0]), len(unknown.Marker))])) {
			s.forgetNamed(append([]string{strings.TrimPrefix(arguments[0], "-v")}, arguments[1:min(len(arguments), 2)]...))
		}
	case "source", ".", "eval":
		s.forgetAll()
	case "trap":
		isAtExit := len(arguments) == 2 && (strings.EqualFold(arguments[1], "EXIT") || arguments[1] == "0")
		s.adrift = s.adrift || !isAtExit
	case "alias", "enable":
		s.adrift = true
	case "set":
		s.exportsAll = s.exportsAll || slices.ContainsFunc(arguments, func(argument string) bool {
			return argument == "allexport" || (strings.HasPrefix(argument, "-") && strings.Contains(argument, "a"))
		})
	default:
		if !strings.Contains(name, "/") && (s.foreignCode || unknown.In(name)) {
			s.forgetAll()
		}
	}
}

// forgetAssigned keeps the start of a variable to which another word may have been added.
func (s *scope) forgetAssigned(assign *syntax.Assign) {
	name := assign.Name.Value
	earlier := s.lookup(name)
	switch {
	case assign.Append && assign.Array != nil:
		s.set(name, append(slices.Clone(earlier), unknown.Marker))
	case assign.Append && assign.Index == nil && len(earlier) == 1 && strings.HasPrefix(s.text(assign.Value), " "):
		s.set(name, []string{earlier[0] + " " + unknown.Marker})
	default:
		s.forget(name)
	}
}

// forgetNamed is for a builtin that sets the variables which its arguments name.
func (s *scope) forgetNamed(arguments []string) {
	for _, argument := range arguments {
		if unknown.In(argument) || argument == "-C" { // mapfile's callback
			s.forgetAll()
		}
		name, _, _ := strings.Cut(argument, "=")
		s.forget(name)
		for start := len("-a"); start < min(len(name), len("-ersa")+1) && name[0] == '-'; start++ { // as in read -raB
			s.forget(name[start:])
		}
	}
}
