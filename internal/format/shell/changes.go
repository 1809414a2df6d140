package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// Change is a command's writing to a file, or its replacing or removing one.
type Change struct {
	Path string
	At   finding.Place
}

// fileChangers are the programs that changedBy knows.
var fileChangers = strings.Fields("sed perl yq patch ed rm truncate tee sponge mv cp install ln curl wget dd")

// Changes lists the files that the script changes, by a redirection or with a common program.
func (s *Script) Changes() []Change {
	var changes []Change
	s.eachCommand(func(c command) {
		for _, changed := range c.changedPaths() {
			changes = append(changes, Change{Path: path.Clean(changed), At: s.Place(c.Pos())})
		}
	})
	return changes
}

var outputOperators = []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}

func (c command) changedPaths() []string {
	var paths []string
	for _, redirect := range c.Redirs {
		if slices.Contains(outputOperators, redirect.Op) {
			paths = append(paths, c.scope.text(redirect.Word))
		}
	}

	if call, isKnown := c.callOf(fileChangers); isKnown {
		paths = append(paths, changedBy(path.Base(call.Name), call.Args)...)
	}
	return paths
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
		return optionValues(args, "o", "--output")
	case "wget":
		return optionValues(args, "O", "--output-document")
	case "dd":
		return optionValues(args, "", "of")
	}
	return args
}

// isShortOption knows -i and -sSL, but not --silent.
func isShortOption(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
}

func isInPlaceOption(word string) bool {
	if isShortOption(word) {
		return strings.Contains(text.WithoutHoles(word), "i")
	}
	return strings.HasPrefix(word, "--in-place") || word == "--inplace"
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

// optionValues finds an option's values. Its letter may end a run of others, as in -sSLo.
func optionValues(args []string, letter, name string) []string {
	var values []string
	for i, word := range args {
		if value, isJoined := strings.CutPrefix(word, name+"="); isJoined {
			values = append(values, value)
			continue
		}

		endsInLetter := letter != "" && isShortOption(word) && strings.HasSuffix(word, letter)
		takesNextWord := endsInLetter || word == name
		if takesNextWord && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}
