package shell

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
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
	switch node := node.(type) {
	case *syntax.WordIter:
		return []string{node.Name.Value}

	case *syntax.Redirect: // as in {fd}>file
		if node.N != nil && strings.HasPrefix(node.N.Value, "{") {
			return []string{strings.Trim(node.N.Value, "{}")}
		}

	case *syntax.ParamExp:
		if hasOperator(node, syntax.AssignUnset, syntax.AssignUnsetOrNull) {
			return []string{node.Param.Value}
		}

	case *syntax.LetClause:
		return namesIn(node) // its words may be quoted, and so not parsed
	case *syntax.UnaryArithm:
		if node.Op == syntax.Inc || node.Op == syntax.Dec {
			return namesIn(node.X)
		}
	case *syntax.BinaryArithm:
		if isAssignmentOperator(node.Op.String()) {
			return namesIn(node.X)
		}
	}
	return nil
}

func isAssignmentOperator(operator string) bool {
	isComparison := slices.Contains([]string{"==", "!=", "<=", ">="}, operator)
	return strings.HasSuffix(operator, "=") && !isComparison
}

// namesIn lists all in some code that could be the name of a variable.
func namesIn(code syntax.Node) []string {
	endsName := func(c rune) bool { return c != '_' && !text.IsAlphanumeric(c) }

	var names []string
	syntax.Walk(code, func(node syntax.Node) bool {
		names = append(names, strings.FieldsFunc(textOf(node), endsName)...)
		return true
	})
	return names
}

func (s *scope) forgetDeclared(declaration *syntax.DeclClause) {
	builtin := declaration.Variant.Value
	options := ""
	for _, argument := range declaration.Args {
		word := plainText(argument.Value)
		switch {
		case argument.Name != nil:
			s.forget(argument.Name.Value)
			if builtin == "export" || strings.Contains(options, "x") {
				s.exported[argument.Name.Value] = true
			}
			if builtin == "readonly" || options != "" {
				s.untracked[argument.Name.Value] = true
			}
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+"):
			options += word
		default: // the name is itself the result of an expansion
			s.forgetAll()
		}
	}

	// Through a name reference, any assignment may change any variable.
	if strings.Contains(options, "n") && builtin != "export" {
		s.mayChangeAnyTime = true
	}
}

// specialBuiltins keep the assignments before them when bash runs as sh. For any other command they last only while it runs.
var specialBuiltins = []string{":", "set", "shift", "trap", "unset", "exec", "times"}

func (s *scope) forgetAfterCommand(command *syntax.CallExpr, entered map[string]bool) {
	words := s.allFields(command.Args)
	for len(words) > 1 && mayPrecedeBuiltin(words[0]) {
		words = words[1:]
	}

	if len(words) == 0 || slices.Contains(specialBuiltins, words[0]) {
		for _, assign := range command.Assigns {
			s.forgetAssigned(assign)
		}
	}
	if len(words) == 0 {
		return
	}

	name := words[0]
	if body := s.functions[name]; body != nil && !entered[name] {
		entered[name] = true
		s.forgetWhatChanges(body, entered)
	}
	s.forgetAfterBuiltin(name, words[1:])
}

// mayPrecedeBuiltin knows the words before read in "command -p read" and "builtin read".
func mayPrecedeBuiltin(word string) bool {
	return word == "builtin" || word == "command" || strings.HasPrefix(word, "-")
}

// forgetAfterBuiltin follows a command that is, or may be, one of bash's own.
func (s *scope) forgetAfterBuiltin(name string, arguments []string) {
	switch name {
	case "read", "mapfile", "readarray", "getopts", "unset", "wait", "let", "declare", "typeset", "export", "readonly", "local":
		s.forgetNamed(arguments)
	case "printf":
		s.forgetNamed(targetsOfPrintf(arguments))
	case "source", ".", "eval":
		s.forgetAll()

	case "trap":
		if !isTrapAtExit(arguments) {
			s.mayChangeAnyTime = true
		}
	case "alias", "enable":
		s.mayChangeAnyTime = true

	case "set":
		if slices.ContainsFunc(arguments, isAllExportOption) {
			s.exportsAll = true
		}

	default:
		isPath := strings.Contains(name, "/")
		mayBeAnyCode := s.hasRunUnseenCode || unknown.In(name)
		if mayBeAnyCode && !isPath {
			s.forgetAll()
		}
	}
}

// targetsOfPrintf lists the words that may name the variable of printf -v NAME, or of printf -vNAME.
func targetsOfPrintf(arguments []string) []string {
	first := lo.FirstOrEmpty(arguments)
	startsUnknown := strings.HasPrefix(first, unknown.Marker) || strings.HasPrefix(first, text.HolePrefix)
	if !strings.HasPrefix(first, "-v") && !startsUnknown {
		return nil
	}

	targets := []string{strings.TrimPrefix(first, "-v")}
	if len(arguments) > 1 {
		targets = append(targets, arguments[1])
	}
	return targets
}

func isTrapAtExit(arguments []string) bool {
	if len(arguments) != 2 {
		return false
	}

	signal := arguments[1]
	return strings.EqualFold(signal, "EXIT") || signal == "0"
}

func isAllExportOption(word string) bool {
	hasLetter := strings.HasPrefix(word, "-") && strings.Contains(text.WithoutHoles(word), "a")
	return hasLetter || word == "allexport"
}

// forgetAssigned keeps the start of a variable to which another word may have been added.
func (s *scope) forgetAssigned(assign *syntax.Assign) {
	name := assign.Name.Value
	earlier := s.lookup(name)
	isText := assign.Index == nil && len(earlier) == 1

	switch {
	case !assign.Append:
		s.forget(name)
	case assign.Array != nil:
		s.set(name, append(slices.Clone(earlier), unknown.Marker))
	case isText && strings.HasPrefix(s.text(assign.Value), " "):
		s.set(name, []string{earlier[0] + " " + unknown.Marker})
	default:
		s.forget(name)
	}
}

// forgetNamed is for a builtin that sets the variables which its arguments name.
func (s *scope) forgetNamed(arguments []string) {
	for _, argument := range arguments {
		isCallbackOfMapfile := argument == "-C"
		if isCallbackOfMapfile || unknown.In(argument) {
			s.forgetAll()
		}

		name, _, _ := strings.Cut(argument, "=")
		s.forget(name)
		if strings.HasPrefix(name, "-") {
			s.forgetJoinedToOptions(name)
		}
	}
}

// forgetJoinedToOptions is for a name that follows its options with no space, as in read -raNAME.
func (s *scope) forgetJoinedToOptions(word string) {
	const shortestOptions, longestOptions = len("-a"), len("-ersa")
	for start := shortestOptions; start <= longestOptions && start < len(word); start++ {
		s.forget(word[start:])
	}
}
