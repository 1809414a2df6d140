package template

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// withoutSub deals with each ${NAME} in a string that no Fn::Sub gets. One that the template declares shows that the
// function was forgotten. Any other may be for a tool such as envsubst, and so takes the value of a variable.
func (e evaluator) withoutSub(traced *text.Traced) *text.Traced {
	var replacements []text.Replacement
	for p := range placeholdersIn(traced.String()) {
		at := placeIn(traced, p.start)
		value, isGiven := e.Variables[p.name]

		switch {
		case p.isEscape || !e.spend(at, 1+len(value)/bytesPerStep):
		case e.isDeclared(p.name):
			if e.reportForgottenSub(p.name, traced.String()[:p.start], at) {
				replacements = append(replacements, text.Replacement{Start: p.start, End: p.end, Value: invalid(at).Text})
			}
		case isGiven:
			replacements = append(replacements, text.Replacement{Start: p.start, End: p.end, Value: value})
		}
	}
	return traced.Replace(replacements)
}

// reportForgottenSub gets the text before the name. It returns false if that is a script's own variable after all.
func (e evaluator) reportForgottenSub(name, before string, at finding.Place) bool {
	if e.result == nil || e.HasMacros() {
		return false
	}

	written := e.result.Written("Properties")
	if !e.spendOnText(at, len(written)) || setsVariable(written, name) {
		return false
	}

	severity := finding.Warning
	if e.isSure && !e.isFreeText && isNeeded(before, written) {
		severity = finding.Error
	}

	e.report.Add(severity, at, finding.TemplateUnexpanded, "${%s} is not inside Fn::Sub, so CloudFormation does not fill it in", name).
		Hint("put !Sub before the string")
	return true
}

// setsVariable does not count NAME=${NAME}, by which a script means to take the template's value.
func setsVariable(script, name string) bool {
	takesItself := strings.Count(script, name+"=${"+name+"}") + strings.Count(script, name+`="${`+name+"}")
	return strings.Count(script, name+"=") > takesItself
}

var (
	marksOfScripts  = []string{"#!", "#cloud-", "<powershell>"}
	marksOfSettings = []string{"NodeConfig", "[settings"}
)

// isNeeded reports whether the node fails without the value that follows some text. A script may well do without.
func isNeeded(before, wholeResource string) bool {
	line := before[strings.LastIndexByte(before, '\n')+1:]

	switch {
	case strings.Contains(line, "#"):
		return false
	case strings.HasSuffix(strings.TrimRight(line, ` "`), "/etc/eks/bootstrap.sh"):
		return true
	default:
		return lastIndex(wholeResource, marksOfScripts) < 0 || lastIndex(before, marksOfSettings) > lastIndex(before, marksOfScripts)
	}
}

func lastIndex(s string, marks []string) int {
	return lo.Max(lo.Map(marks, func(mark string, _ int) int { return strings.LastIndex(s, mark) }))
}
