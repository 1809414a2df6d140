package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
)

// Call is a simple command with its words expanded. What cannot be known without running the script is unknown.Marker.
type Call struct {
	Name string // without sudo, env and the like
	Args []string
	At   finding.Place
	// Statement is the index of the top-level statement that holds it.
	Statement int
	// Alone says that the statement is this command and nothing else.
	Alone bool
	// InLoop says that it is part of a while or until loop.
	InLoop bool
	// InBackground says that the script goes on without waiting for it.
	InBackground bool

	environment environment
	// arms lists those that it is in. Few rules ask.
	arms func() []arm
}

// environment holds the variables that are exported to a command.
type environment struct {
	values map[string]string
	// isPartial says that there may be more of them.
	isPartial bool
}

// Getenv is the value that the command finds in a variable.
func (c Call) Getenv(name string) string {
	value, isSet := c.environment.values[name]
	if !isSet && c.environment.isPartial {
		return unknown.Marker
	}
	return value
}

// OptionValues lists the values of a long option, which follow it after = or as the next word.
func (c Call) OptionValues(name string) []string { return optionValues(c.Args, "", name) }

// Calls lists, in the script's order, the commands whose base name is one of names.
func (s *Script) Calls(names ...string) []Call {
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(s.Source, name) }) {
		return nil
	}

	var calls []Call
	s.eachCommand(func(c command) {
		if call, isWanted := c.callOf(names); isWanted {
			call.At = s.Place(c.Cmd.Pos())
			call.arms = sync.OnceValue(func() []arm { return armsAround(s.Statements[c.topLevelIndex], c.Stmt) })
			calls = append(calls, call)
		}
	})
	return calls
}

// callOf expands a command, if it is a simple one that runs one of the named programs.
func (c command) callOf(names []string) (call Call, found bool) {
	expression, isSimple := c.Cmd.(*syntax.CallExpr)
	if !isSimple {
		return Call{}, false
	}

	wrappers, words := c.scope.findProgram(expression.Args, names)
	if words == nil {
		return Call{}, false
	}

	return Call{
		Name:         words[0],
		Args:         words[1:],
		Statement:    c.topLevelIndex,
		Alone:        c.isAlone,
		InLoop:       c.inLoop,
		InBackground: c.inBackground,
		environment:  c.scope.environmentOf(expression.Assigns, wrappers),
	}, true
}

// findProgram cuts a command's words before the first of the named programs. Only wrappers, such as sudo, and their options
// may come before it. If the command runs something else, the rest of it is not expanded and both results are nil.
func (s *scope) findProgram(arguments []*syntax.Word, names []string) (wrappers, words []string) {
	isDuration := false // timeout takes one before the command

	for i, argument := range arguments {
		fields := s.fields(argument)
		for j, field := range fields {
			name := path.Base(field)
			switch {
			case isDuration:
				isDuration = false
			case slices.Contains(names, name):
				return wrappers, slices.Concat(fields[j:], s.allFields(arguments[i+1:]))
			case name == "timeout":
				isDuration = true
			case slices.Contains(wrapperPrograms, name):
			case len(wrappers) == 0 || !isOptionOfWrapper(field):
				return nil, nil
			}

			wrappers = append(wrappers, field)
		}
	}
	return nil, nil
}

// wrapperPrograms run the program that their arguments name.
var wrapperPrograms = []string{"sudo", "env", "exec", "bash", "sh", "command", "nohup", "source", "."}

// isOptionOfWrapper reports whether a wrapper still runs the program that follows a word.
func isOptionOfWrapper(word string) bool {
	if word == "-n" || word == "-v" {
		return false // bash -n and command -v only look at it
	}
	return strings.HasPrefix(word, "-") || strings.Contains(word, "=")
}

// environmentOf takes the assignments and the wrappers that stand before a program's name.
func (s *scope) environmentOf(assignments []*syntax.Assign, wrappers []string) environment {
	env := s.exportedVariables()

	for _, assign := range assignments {
		env.values[assign.Name.Value] = s.text(assign.Value)
		if assign.Append {
			env.values[assign.Name.Value] = unknown.Marker
		}
	}

	for _, word := range wrappers {
		if name, value, isAssignment := strings.Cut(word, "="); isAssignment {
			env.values[name] = value
		} else if mayDropVariables(word) {
			for name := range env.values {
				env.values[name] = unknown.Marker
			}
		}
	}
	return env
}

func (s *scope) exportedVariables() environment {
	const mostExported = 256 // more than any script exports by hand
	if len(s.exported) > mostExported {
		return environment{values: map[string]string{}, isPartial: true}
	}

	env := environment{values: map[string]string{}, isPartial: s.hasRunUnseenCode || s.mayChangeAnyTime}
	for name := range s.exported {
		env.values[name] = strings.Join(s.lookup(name), " ")
	}
	return env
}

// mayDropVariables knows sudo, and the options -i and -u of env.
func mayDropVariables(wrapper string) bool {
	return path.Base(wrapper) == "sudo" || wrapper == "-i" || wrapper == "-u"
}
