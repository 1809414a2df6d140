package secret

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/format/shell"
)

// plainText reads what no parser of udgen's does: a settings file, a header, a connection string, a comment.
func (f *finder) plainText(t literal.Text) {
	if !hasCue(t.Value) {
		return
	}

	for line := range t.Split("\n") {
		line = line.TrimSpace()
		f.urls(line)
		f.commandIn(line)
		for s := range settingsIn(line) {
			f.setting(s)
		}
	}
}

// otherLanguage reads Python and the like, in which only what stands in quotes is a literal.
func (f *finder) otherLanguage(t literal.Text) {
	for line := range t.Split("\n") {
		f.urls(line)
		for s := range settingsIn(line.TrimSpace()) {
			if s.isQuoted {
				f.setting(s)
			}
		}
	}
}

// commandIn reads a line that names a known program as a shell would, as in a crontab, a unit or a comment.
func (f *finder) commandIn(line literal.Text) {
	if !strings.Contains(line.Value, " ") {
		return
	}

	for start, end := range namesIn(line.Value) {
		if !lo.HasKey(programs(), programName(line.Value[start:end])) {
			continue
		}
		if strings.HasPrefix(line.Value, "Exec") { // a unit's ExecStart=
			_, line, _ = line.Cut("=")
		}
		f.nested(line.Trim("# "), f.commandLine)
		return
	}
}

func (f *finder) commandLine(line literal.Text) {
	script := shell.Literals(line)
	if script.Unread.Value != "" { // PowerShell's scanner also takes a line that is only a part of a statement
		script = powershell.Literals(line)
	}

	for _, pipeline := range script.Pipelines {
		f.pipeline(pipeline)
	}
}

func (f *finder) setting(s setting) {
	if s.isCode() || s.isSentence() {
		return
	}

	// In echo "token: expired" and echo "PASS: $name" the value is as likely to be part of a message.
	mayBeMessage := s.separator != "=" && !isHeaderName(s.name)
	switch {
	case mayBeMessage && s.value.Value == literal.Hole:
	case mayBeMessage && isOrdinaryText(s.value.Value):
		f.doubtfully(func() { f.named(s.name, s.value) })
	default:
		f.named(s.name, s.value)
	}
}

// isCode reports whether the value is a variable or a call, in whichever language the text is.
func (s setting) isCode() bool {
	value := s.value.Value
	isVariable := strings.HasPrefix(value, "$") && strings.Count(value, "$") == 1
	endsInBracket := strings.ContainsAny(value, "([{") && strings.ContainsAny(value[len(value)-1:], "([{)]}")
	return isVariable || (endsInBracket && !s.isQuoted && !looksRandom(value))
}

// isSentence reports whether the name is only a word of some prose.
func (s setting) isSentence() bool {
	value := s.value.Value
	switch {
	case s.separator == "=" || strings.HasPrefix(s.name, "--"):
		return false
	case s.separator == ":" && (s.isQuoted || isAuthorization(s.name)):
		return false
	case s.isQuoted && (s.startsSetting || strings.EqualFold(s.name, "password")): // as in SQL
		return false
	case s.separator == " " && s.startsSetting:
		return isOrdinaryText(strings.TrimSuffix(value, ":"))
	case s.separator == " ":
		return !looksRandom(value)
	}

	isCapitalised := isUpper(s.name[0]) && s.name[1:] == strings.ToLower(s.name[1:])
	return isOrdinaryText(value) && (isCapitalised || strings.Contains(value, " "))
}
