package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"
	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/unknown"
)

// Call is a simple command with its words expanded. What cannot be known
// without running the script is unknown.Marker.
type Call struct {
	Name string // without sudo, env and the like
	Args []string
	At   diag.Place
	// environment holds the variables that are exported to it. If hasForeign is set, there may be more.
	environment map[string]string
	hasForeign  bool
	// Statement is the index of the top-level statement that holds it.
	Statement int
	// Alone says that the statement is this command and nothing else.
	Alone bool
	// InLoop says that it is part of a while or until loop.
	InLoop bool
	// InBackground says that the script goes on without waiting for it.
	InBackground bool
}

// Getenv is the value that the command finds in a variable.
func (c Call) Getenv(name string) string {
	value, set := c.environment[name]
	if !set && c.hasForeign {
		return unknown.Marker
	}
	return value
}

// Calls lists, in the script's order, the commands whose base name is one of names.
func (s *Script) Calls(names ...string) []Call {
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(s.Source, name) }) {
		return nil
	}
	var calls []Call
	s.eachCommand(func(variables *scope, command *syntax.Stmt, position Call) {
		if expression, ok := command.Cmd.(*syntax.CallExpr); ok {
			if call, wanted := variables.call(expression, names); wanted {
				position.Name, position.Args, position.At = call.Name, call.Args, s.Place(expression.Pos())
				position.environment, position.hasForeign = call.environment, call.hasForeign
				calls = append(calls, position)
			}
		}
	})
	return calls
}

// eachCommand visits every statement at any depth, with the variables that are sure to have their values there.
func (s *Script) eachCommand(visit func(variables *scope, command *syntax.Stmt, position Call)) {
	variables := newScope()
	for i, statement := range s.Statements {
		expression, isSimple := statement.Cmd.(*syntax.CallExpr)
		if isSimple {
			// A command's own words are expanded before it runs.
			for _, word := range expression.Args {
				variables.forgetWhatChanges(word, map[string]bool{})
			}
			isAlone := !statement.Background && !statement.Negated
			visit(variables, statement, Call{Statement: i, Alone: isAlone, InBackground: statement.Background})
		}
		variables.run(statement)

		// The parts of a compound command see only what the whole of it leaves alone.
		var loopEnd, elsewhereEnd, backgroundEnd syntax.Pos
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.WhileClause:
				loopEnd = later(loopEnd, node.End())
			case *syntax.FuncDecl, *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
				elsewhereEnd = later(elsewhereEnd, node.End())
			case *syntax.Stmt:
				if node.Background {
					backgroundEnd = later(backgroundEnd, node.End())
				}
				position := Call{Statement: i, InLoop: loopEnd.After(node.Pos()), InBackground: backgroundEnd.After(node.Pos())}
				if elsewhereEnd.After(node.Pos()) {
					visit(&scope{foreignCode: true}, node, position) // it runs at another time, or in another process
				} else if node != statement || !isSimple {
					visit(variables, node, position)
				}
			}
			return true
		})
	}
}

func later(a, b syntax.Pos) syntax.Pos { return lo.Ternary(a.After(b), a, b) }

func (s *scope) call(expression *syntax.CallExpr, names []string) (Call, bool) {
	var words []string
	var wrappers []string
	wrapped, skip := false, 0
	for i, word := range expression.Args {
		for words = s.fields(word); len(words) > 0; words = words[1:] {
			first := words[0]
			name := path.Base(first)
			switch {
			case skip > 0:
				skip--
			case slices.Contains(names, name):
				call := Call{Name: first, Args: words[1:]}
				s.passEnvironment(&call, expression.Assigns, wrappers)
				for _, argument := range expression.Args[i+1:] {
					call.Args = append(call.Args, s.fields(argument)...)
				}
				return call, true
			case name == "timeout":
				wrapped, skip = true, 1
			case isWrapper(name):
				wrapped = true
			case !wrapped || first == "-n" || first == "-v" || (!strings.HasPrefix(first, "-") && !strings.Contains(first, "=")):
				return Call{}, false // bash -n and command -v only look at it
			}
			wrappers = append(wrappers, first)
		}
	}
	return Call{}, false
}

func isWrapper(name string) bool {
	switch name {
	case "sudo", "env", "exec", "bash", "sh", "command", "nohup", "source", ".":
		return true
	}
	return false
}

// passEnvironment gives a call its variables. wrappers are the words before its name, such as sudo.
func (s *scope) passEnvironment(call *Call, prefix []*syntax.Assign, wrappers []string) {
	const most = 256 // more than any script exports by hand
	call.environment, call.hasForeign = map[string]string{}, s.foreignCode || s.adrift || len(s.exported) > most
	for name := range s.exported {
		if len(s.exported) <= most {
			call.environment[name] = strings.Join(s.lookup(name), " ")
		}
	}
	for _, assign := range prefix {
		call.environment[assign.Name.Value] = lo.Ternary(assign.Append, unknown.Marker, s.text(assign.Value))
	}
	for _, word := range wrappers {
		if name, value, assigns := strings.Cut(word, "="); assigns {
			call.environment[name] = value
		} else if path.Base(word) == "sudo" || word == "-i" || word == "-u" {
			call.environment = lo.MapValues(call.environment, func(string, string) string { return unknown.Marker }) // they may be dropped
		}
	}
}
