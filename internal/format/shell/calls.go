package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/packing"
)

// Call is a simple command with its words expanded. What cannot be known
// without running the script is unknown.Marker.
type Call struct {
	Name string // without sudo, env and the like
	Args []string
	At   diag.Place
	// Environment holds the variables that are exported to it.
	Environment map[string]string
	// Statement is the index of the top-level statement that holds it.
	Statement int
	// Alone says that the statement is this command and nothing else.
	Alone bool
	// InLoop says that it is part of a while or until loop.
	InLoop bool
}

// Calls lists, in the script's order, the commands whose base name is one of names.
func (s *Script) Calls(names ...string) []Call {
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(s.Source, name) }) {
		return nil
	}
	var calls []Call
	scope := &scope{budget: 4 * packing.MaxUserData}
	for i, statement := range s.Statements {
		var loopEnd syntax.Pos
		syntax.Walk(statement, func(node syntax.Node) bool {
			alone := node == syntax.Node(statement.Cmd) && !statement.Background && !statement.Negated
			scope.assignments(node, alone)
			if loop, ok := node.(*syntax.WhileClause); ok && loop.End().After(loopEnd) {
				loopEnd = loop.End()
			}
			if expression, ok := node.(*syntax.CallExpr); ok {
				if call, wanted := scope.call(expression, names); wanted {
					call.At, call.Statement, call.Alone, call.InLoop = s.Place(node.Pos()), i, alone, loopEnd.After(node.Pos())
					calls = append(calls, call)
				}
			}
			return true
		})
	}
	return calls
}

func (s *scope) call(expression *syntax.CallExpr, names []string) (Call, bool) {
	var words []string
	wrapped, skip := false, 0
	for i, word := range expression.Args {
		for words = s.fields(word); len(words) > 0; words = words[1:] {
			first := words[0]
			name := path.Base(first)
			switch {
			case skip > 0:
				skip--
			case slices.Contains(names, name):
				call := Call{Name: first, Args: words[1:], Environment: s.environment(expression.Assigns)}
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

func (s *scope) environment(prefix []*syntax.Assign) map[string]string {
	const most = 64 // more than any bootstrap reads
	environment := map[string]string{}
	for _, name := range s.exported[:min(len(s.exported), most)] {
		environment[name] = strings.Join(s.lookup(name), " ")
	}
	for _, assign := range prefix {
		environment[assign.Name.Value] = s.text(assign.Value)
	}
	return environment
}
