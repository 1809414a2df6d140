package archive

import (
	"slices"
	"strings"
)

// partsText says whether the parts have some text outside their comments. It remembers
// its answers, as a rule may ask at every line of a script.
type partsText struct {
	parts   []*Part
	answers map[string]bool
}

func textOfParts(parts []*Part) partsText { return partsText{parts: parts, answers: map[string]bool{}} }

func (t partsText) hasAny(needles ...string) bool { return slices.ContainsFunc(needles, t.has) }

func (t partsText) has(needle string) bool {
	if len(t.parts) == 0 { // the zero value has no map
		return false
	}

	answer, isKnown := t.answers[needle]
	if !isKnown {
		answer = slices.ContainsFunc(t.parts, func(p *Part) bool { return hasOutsideComments(p.Body, needle) })
		t.answers[needle] = answer
	}
	return answer
}

func hasOutsideComments(body, needle string) bool {
	if !strings.Contains(body, needle) {
		return false
	}

	for line := range strings.Lines(body) {
		code, _, _ := strings.Cut(" "+line, " #")
		if strings.ContainsAny(code, `"'`) { // the # may be in a string
			code = line
		}
		if strings.Contains(code, needle) {
			return true
		}
	}
	return false
}

func containsAny(text string, needles ...string) bool {
	return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(text, needle) })
}
