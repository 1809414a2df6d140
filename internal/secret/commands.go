package secret

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

// command reads the words of any command, and what it gets on its standard input.
func (f *finder) command(words []literal.Text, input literal.Text) {
	for i, word := range words {
		next := lo.NthOrEmpty(words, i+1)
		switch {
		case isOption(word.Value):
			f.option(word, next, input)
		case isShellCode(words, i):
			f.nested(word, f.shell)
		default:
			f.value(word)
			f.wordAndValue(lo.NthOrEmpty(words[:i], -1).Value, word.Value, next)
		}
	}

	f.nameAndValueOptions(words)
	f.knownPrograms(words, input)
}

// shells run the word after -c as a script.
var shells = set("bash sh su runuser")

// isShellCode knows the script in bash -c '...', eval '...' and ssh host '...'.
func isShellCode(words []literal.Text, i int) bool {
	if i == 0 || !strings.Contains(words[i].Value, " ") {
		return false
	}

	const mostWordsBetween = 8 // which keeps a long list of words from taking quadratic time
	earlier := lo.Map(words[max(i-mostWordsBetween, 0):i], func(word literal.Text, _ int) string { return programName(word.Value) })
	before := words[i-1].Value
	if strings.HasPrefix(before, "-") {
		return strings.HasSuffix(before, "c") && slices.ContainsFunc(earlier, func(name string) bool { return lo.HasKey(shells, name) })
	}
	return before == "eval" || slices.Contains(earlier, "ssh")
}

// isOption takes -x, --name and Windows' /name, but no path and no string of several options.
func isOption(word string) bool {
	name, _ := cutOption(literal.Of(word))
	isSlashOption := strings.HasPrefix(name, "/") && text.IsMadeOf(name[1:], "")
	return (strings.HasPrefix(name, "-") && !strings.Contains(name, " ") && !strings.Contains(word, " -")) || isSlashOption
}

// cutOption splits --name=value, -Name:value and /name:value.
func cutOption(word literal.Text) (name string, value literal.Text) {
	i := strings.IndexAny(word.Value, "=:")
	if i < 0 {
		return word.Value, literal.Text{}
	}
	return word.Value[:i], word.From(i + 1)
}

func (f *finder) option(word, next, input literal.Text) {
	name, value := cutOption(word)
	if withoutStdin, readsInput := cutStdin(name); readsInput {
		f.named(withoutStdin, input)
		return
	}

	if name != word.Value {
		f.assignment(strings.TrimPrefix(name, "/"), value)
	} else if name[0] == '-' && !strings.HasPrefix(next.Value, "-") {
		f.named(name, next)
	}
}

// cutStdin knows an option that says what is on standard input, such as --password-stdin.
func cutStdin(option string) (rest string, readsInput bool) {
	if option == "--with-token" {
		return "token", true
	}
	for _, mark := range []string{"-stdin", "stdin-", "-fd"} {
		if before, after, found := strings.Cut(option, mark); found {
			return before + after, true
		}
	}
	return option, false
}

// setters are followed by a name and then its value, as in aws configure set, and jq --arg.
var setters = set("set setx set-item --arg setenvironmentvariable add setvalue")

// wordAndValue reads a name that stands as a word of its own. In kubectl get secret NAME, what follows it is no secret.
func (f *finder) wordAndValue(before, word string, next literal.Text) {
	name := word[strings.LastIndexByte(word, ':')+1:] // as in env:TOKEN, or npm's //host/:_authToken
	switch {
	case isOption(next.Value) || strings.ContainsAny(name, "="+literal.Hole):
	case lo.HasKey(setters, programName(before)):
		f.named(name, next)
	case looksRandom(next.Value) && isOneValue(next.Value) && likelihoodOf(word) == certain:
		f.named(word, next)
	}
}

// nameAndValueOptions reads -Name TOKEN -Value secret, and the same for reg.exe.
func (f *finder) nameAndValueOptions(words []literal.Text) {
	after := func(options ...string) literal.Text {
		i := slices.IndexFunc(words, func(word literal.Text) bool { return slices.Contains(options, strings.ToLower(word.Value)) })
		if i < 0 {
			return literal.Text{}
		}
		return lo.NthOrEmpty(words, i+1)
	}

	if name := after("-name", "--name", "/v").Value; name != "" {
		f.named(name[strings.LastIndexByte(name, '/')+1:], after("-value", "--value", "/d"))
	}
}

// operandsOf are the arguments that are no options.
func operandsOf(arguments []literal.Text) []literal.Text {
	return lo.Reject(arguments, func(argument literal.Text, _ int) bool { return isOption(argument.Value) })
}

// programName is a word without its folder and its .exe, in lower case.
func programName(word string) string {
	if strings.Contains(word, "://") {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}
