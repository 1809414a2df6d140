package secret

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

func (f *finder) script(source literal.Text, script literal.Script) {
	for _, assignment := range script.Assignments {
		f.assignment(assignment.Name, assignment.Value)
		f.variables.assign(assignment)
	}
	for _, pipeline := range script.Pipelines {
		if slices.ContainsFunc(pipeline, commandHasCue) {
			f.pipeline(pipeline)
		}
	}

	for _, comment := range script.Comments {
		f.value(comment)
	}
	f.commentLines(source) // the parsers leave some out
	f.plainText(script.Unread)
}

// pipeline follows literal text from an echo or a here-document to the command or the file that gets it.
func (f *finder) pipeline(commands []literal.Command) {
	var piped literal.Text
	for _, command := range commands {
		name, arguments := nameAndArguments(command)
		if command.Input.Value != "" {
			piped = command.Input
			f.hereDocument(name, piped)
		}

		if lo.HasKey(fileWriters, name) {
			f.writtenFile(arguments, piped)
		}

		switch name {
		case "echo", "write-output", "printf":
			piped = printed(name, arguments)
			f.value(piped)
		case "sed":
			f.sedScripts(arguments)
		default:
			f.command(command.Words, piped)
			piped = passedOn(command, name, piped)
		}
		f.fileContent(command.Output, piped)
	}
}

var (
	wrappers    = set("sudo env command")
	fileWriters = set("tee out-file set-content add-content")
	// relays print what they read, or an encoding of it.
	relays = set("cat tee base64")
)

func nameAndArguments(command literal.Command) (name string, arguments []literal.Text) {
	for i, word := range command.Words {
		name = programName(word.Value)
		if !command.IsValues && !lo.HasKey(wrappers, name) && !isOption(word.Value) {
			return name, command.Words[i+1:]
		}
	}
	return "", nil
}

func (f *finder) hereDocument(reader string, content literal.Text) {
	if reader == "bash" || reader == "sh" {
		f.nested(content, f.shell)
	} else {
		f.value(content)
	}
}

func passedOn(command literal.Command, name string, input literal.Text) literal.Text {
	switch {
	case command.IsValues:
		return joined(command.Words)
	case lo.HasKey(relays, name):
		return input
	}
	return literal.Text{}
}

// printed is the output of echo or printf.
func printed(name string, arguments []literal.Text) literal.Text {
	hasEscapes := name == "printf"
	for len(arguments) > 0 && strings.HasPrefix(arguments[0].Value, "-") && strings.Trim(arguments[0].Value, "-neE") == "" {
		hasEscapes = hasEscapes || strings.Contains(arguments[0].Value, "e")
		arguments = arguments[1:]
	}

	output := joined(arguments)
	if name == "printf" && len(arguments) > 0 {
		output = formatted(arguments[0], arguments[1:])
	}
	if hasEscapes {
		return withLineEnds(output)
	}
	return output
}

func joined(words []literal.Text) literal.Text {
	var b literal.Builder
	for i, word := range words {
		if i > 0 {
			b.AddAs(literal.Text{}, " ")
		}
		b.Add(word)
	}
	return b.Text()
}

// formatted puts an argument in the place of each %s. The arguments that are left get a line each.
func formatted(format literal.Text, arguments []literal.Text) literal.Text {
	var b literal.Builder
	for ; len(arguments) > 0 && strings.Contains(format.Value, "%s"); arguments = arguments[1:] {
		before, after, _ := format.Cut("%s")
		b.Add(before)
		b.Add(arguments[0])
		format = after
	}

	b.Add(format)
	for _, argument := range arguments {
		b.AddAs(literal.Text{}, "\n")
		b.Add(argument)
	}
	return b.Text()
}

func withLineEnds(t literal.Text) literal.Text {
	var b literal.Builder
	for line := range t.Split(`\n`) {
		b.Add(line)
		b.AddAs(literal.Text{}, "\n")
	}
	return b.Text()
}

// sedScripts reads what s/old/new/ puts in. If old is a placeholder such as API_KEY, that is its name.
func (f *finder) sedScripts(arguments []literal.Text) {
	for _, argument := range arguments {
		script := argument.Value
		if len(script) < 2 || script[0] != 's' || !strings.ContainsAny(script[1:2], "/|#,@%~:") {
			f.value(argument)
			continue
		}

		delimiter := script[1:2]
		old, rest, _ := argument.From(2).Cut(delimiter)
		replacement := rest.Slice(0, strings.LastIndex(rest.Value, delimiter))
		if old.Value == strings.ToUpper(old.Value) && !strings.Contains(replacement.Value, "=") {
			f.named(old.Value, replacement)
		}
		f.value(replacement)
	}
}

// writtenFile reads the arguments of tee, or of PowerShell's Set-Content and its like.
func (f *finder) writtenFile(arguments []literal.Text, piped literal.Text) {
	operands := operandsOf(arguments)
	if piped.Value == "" && len(operands) > 1 {
		piped = operands[1]
	}
	f.fileContent(lo.FirstOrEmpty(operands).Value, piped)
}

// fileContent reads what only the name of a file shows to be a secret, or a script.
func (f *finder) fileContent(file string, content literal.Text) {
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	content = content.TrimSpace()

	switch {
	case file == "" || content.Value == "":
	case name == ".pgpass":
		for line := range content.Split("\n") {
			const fieldsBeforePassword = 4 // host, port, database and user
			for range fieldsBeforePassword {
				_, line, _ = line.Cut(":")
			}
			f.report(line, "a password")
		}
	case path.Ext(name) == ".sh" && !strings.HasPrefix(content.Value, "#!"):
		f.nested(content, f.shell)
	case isOneValue(content.Value) && file != "/etc/passwd":
		f.named(strings.TrimSuffix(name, ".txt"), content)
	}
}

// isOneValue is false for several words, and for a setting with its name.
func isOneValue(content string) bool {
	name, value, hasEquals := strings.Cut(content, "=")
	isSetting := hasEquals && text.IsMadeOf(name, "_-.") && strings.Trim(value, "=") != ""
	return !strings.ContainsAny(content, " \n") && !isSetting
}
