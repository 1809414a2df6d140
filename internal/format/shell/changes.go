package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/diag"
)

// Change is a command's writing to a file, or its replacing or removing one.
type Change struct {
	Path string
	At   diag.Place
}

// fileChangers are the programs that changedBy knows.
var fileChangers = strings.Fields("sed perl yq patch ed rm truncate tee sponge mv cp install ln curl wget dd")

// Changes lists the files that the script changes, by a redirection or with a common program.
func (s *Script) Changes() []Change {
	var changes []Change
	s.eachCommand(func(variables *scope, command *syntax.Stmt, _ Call) {
		var paths []string
		for _, redirect := range command.Redirs {
			if isOutput(redirect) {
				paths = append(paths, variables.text(redirect.Word))
			}
		}
		if expression, isSimple := command.Cmd.(*syntax.CallExpr); isSimple {
			if call, isKnown := variables.call(expression, fileChangers); isKnown {
				paths = append(paths, changedBy(path.Base(call.Name), call.Args)...)
			}
		}

		for _, changed := range paths {
			changes = append(changes, Change{Path: path.Clean(changed), At: s.Place(command.Pos())})
		}
	})
	return changes
}

func isOutput(redirect *syntax.Redirect) bool {
	return slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}, redirect.Op)
}

// changedBy may also return words that are no paths, such as sed's script.
func changedBy(program string, args []string) []string {
	switch program {
	case "sed", "perl", "yq":
		if slices.ContainsFunc(args, isInPlaceOption) {
			return args
		}
		return nil
	case "cp", "install", "ln":
		return destinations(args)
	case "mv":
		return append(destinations(args), args...)
	case "curl":
		return valuesOf(args, "o", "--output")
	case "wget":
		return valuesOf(args, "O", "--output-document")
	case "dd":
		return valuesOf(args, "", "of")
	}
	return args
}

func isInPlaceOption(word string) bool {
	if strings.HasPrefix(word, "--") {
		return strings.HasPrefix(word, "--in-place") || word == "--inplace"
	}
	return strings.HasPrefix(word, "-") && strings.Contains(word, "i")
}

// destinations is the last word, which may be a file or the folder that the others are put in.
func destinations(args []string) []string {
	if len(args) < 2 || slices.Contains(args, "-t") {
		return nil
	}

	last := args[len(args)-1]
	paths := []string{last}
	for _, source := range args[:len(args)-1] {
		paths = append(paths, path.Join(last, path.Base(source)))
	}
	return paths
}

// valuesOf finds an option's values. Its letter may end a run of others, as in -sSLo.
func valuesOf(args []string, letter, name string) []string {
	var values []string
	for i, word := range args {
		isShort := letter != "" && strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.HasSuffix(word, letter)
		if value, isJoined := strings.CutPrefix(word, name+"="); isJoined {
			values = append(values, value)
		} else if (isShort || word == name) && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}
