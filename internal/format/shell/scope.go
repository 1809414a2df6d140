package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/unknown"
)

// scope follows variables through a script. A value is known only if nothing that
// ran since its assignment could have changed it. mvdan's expand package is not
// used because it reads the file system and the user database.
type scope struct {
	variables map[string][]string
	exported  map[string]bool
	// untracked are the variables with attributes, whose assignments do not simply store a text.
	untracked map[string]bool
	functions map[string]*syntax.Stmt

	// foreignCode says that code has run that udgen has not seen. Any command may then be one of its functions.
	foreignCode bool
	// adrift says that code may now run between any two commands, as after a trap.
	adrift     bool
	exportsAll bool
	// customIFS says that words are no longer split at white space.
	customIFS bool

	budget int // bytes left to expand, against variables that double
}

func newScope() *scope {
	return &scope{
		variables: map[string][]string{}, exported: map[string]bool{}, untracked: map[string]bool{},
		functions: map[string]*syntax.Stmt{}, budget: 4 * packing.MaxUserData,
	}
}

var unknownValue = []string{unknown.Marker}

// bashOwns reports whether bash itself sets a variable, or ignores what is assigned to it.
func bashOwns(name string) bool {
	return strings.HasPrefix(name, "BASH") || slices.Contains(ownVariables, name)
}

var ownVariables = strings.Fields(`_ RANDOM SRANDOM SECONDS LINENO EPOCHSECONDS EPOCHREALTIME UID EUID PPID GROUPS
	FUNCNAME PIPESTATUS PWD OLDPWD DIRSTACK REPLY MAPFILE OPTARG OPTIND SHELLOPTS HISTCMD`)

func (s *scope) lookup(name string) []string {
	values, known := s.variables[name]
	for _, value := range values {
		s.budget -= len(value) + 16
	}
	if !known || s.budget < 0 || s.adrift || bashOwns(name) {
		return unknownValue
	}
	return values
}

func (s *scope) set(name string, values []string) {
	s.forget(name)
	if !s.untracked[name] {
		s.variables[name] = values
	}
}

func (s *scope) forget(name string) {
	name, _, _ = strings.Cut(name, "[")
	delete(s.variables, name)
	s.customIFS = s.customIFS || name == "IFS"
	if s.exportsAll {
		s.exported[name] = true
	}
}

func (s *scope) forgetAll() {
	s.variables = map[string][]string{}
	s.foreignCode = true
}

// run follows a top-level statement. Only a plain assignment is sure to take effect.
func (s *scope) run(statement *syntax.Stmt) {
	isPlain := !statement.Background && !statement.Coprocess && len(statement.Redirs) == 0
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if isPlain && len(command.Args) == 0 && s.expandsQuietly(command.Assigns) {
			for _, assign := range command.Assigns {
				s.set(assign.Name.Value, s.assigned(assign))
			}
			return
		}
	case *syntax.DeclClause:
		if isPlain && isSimpleDeclaration(command) && s.expandsQuietly(command.Args) {
			s.declare(command)
			return
		}
	}
	s.forgetWhatChanges(statement, map[string]bool{})
}

// expandsQuietly reports whether the values can be worked out without changing any variable.
func (s *scope) expandsQuietly(assigns []*syntax.Assign) bool {
	quiet := true
	for _, assign := range assigns {
		syntax.Walk(assign, func(node syntax.Node) bool {
			_, isSubshell := node.(*syntax.CmdSubst)
			quiet = quiet && len(assignedBy(node)) == 0
			return !isSubshell
		})
	}
	return quiet
}

// isSimpleDeclaration reports whether a declaration only assigns, exports or freezes named variables.
func isSimpleDeclaration(declaration *syntax.DeclClause) bool {
	if declaration.Variant.Value == "local" || declaration.Variant.Value == "nameref" {
		return false
	}
	return !slices.ContainsFunc(declaration.Args, func(assign *syntax.Assign) bool {
		return assign.Name == nil && !slices.Contains([]string{"-a", "-r", "-x", "-g", "-rx", "-xr", "-ar"}, plainText(assign.Value))
	})
}

func (s *scope) declare(declaration *syntax.DeclClause) {
	options := map[string]string{"export": "x", "readonly": "r"}[declaration.Variant.Value]
	// All the values are expanded before the first is assigned.
	values := map[*syntax.Assign][]string{}
	for _, assign := range declaration.Args {
		if assign.Name == nil {
			options += plainText(assign.Value)
		} else if !assign.Naked {
			values[assign] = s.assigned(assign)
		}
	}
	for _, assign := range declaration.Args {
		if assign.Name == nil {
			continue
		}
		name := assign.Name.Value
		if !assign.Naked {
			s.set(name, values[assign])
		}
		if strings.Contains(options, "x") {
			s.exported[name] = true
		}
		s.untracked[name] = s.untracked[name] || strings.Contains(options, "r")
	}
}

// assigned is the value that a variable has after an assignment.
func (s *scope) assigned(assign *syntax.Assign) []string {
	earlier := slices.Clone(s.lookup(assign.Name.Value))
	switch {
	case assign.Index != nil:
		return unknownValue
	case assign.Array != nil:
		if !assign.Append {
			earlier = nil
		}
		for _, element := range assign.Array.Elems {
			if element.Index != nil {
				return unknownValue
			}
			earlier = append(earlier, s.fields(element.Value)...)
		}
		return earlier
	case len(earlier) == 0:
		return []string{s.text(assign.Value)}
	case assign.Append:
		earlier[0] += s.text(assign.Value)
	default:
		earlier[0] = s.text(assign.Value) // the other elements of an array stay
	}
	return earlier
}
