package manifest

import (
	"regexp"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// variable is one ${NAME} or $NAME in a text.
type variable struct {
	name       string
	start, end int
	hasBraces  bool
}

// variableSyntax also matches a default, as in ${NAME:=x}, and the second $ that makes a variable plain text.
var variableSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\$(?:\{([A-Za-z_]\w*)(?::?[-=][^}\n]*)?\}|([A-Za-z_]\w*))`)
})

func variablesIn(s string) []variable {
	if !strings.Contains(s, "$") {
		return nil
	}

	var all []variable
	for _, match := range variableSyntax().FindAllStringSubmatchIndex(s, -1) {
		v := variable{start: match[0], end: match[1], hasBraces: match[2] >= 0}
		if strings.HasPrefix(s[v.start:], "$$") {
			continue
		}

		if v.hasBraces {
			v.name = s[match[2]:match[3]]
		} else {
			v.name = s[match[4]:match[5]]
		}
		all = append(all, v)
	}
	return all
}

// replaceVariables replaces the variables for which value has one.
func replaceVariables(s string, value func(v variable) (string, bool)) string {
	replacements := replacementsIn(s, value)
	if len(replacements) == 0 {
		return s
	}
	return text.File("", s).Replace(replacements).String()
}

func replacementsIn(s string, value func(v variable) (string, bool)) []text.Replacement {
	var replacements []text.Replacement
	for _, v := range variablesIn(s) {
		if replacement, isReplaced := value(v); isReplaced {
			replacements = append(replacements, text.Replacement{Start: v.start, End: v.end, Value: replacement})
		}
	}
	return replacements
}

func parseWithVariables(r *finding.Report, at finding.Place, content string) []*tree.Node {
	roots, _ := parseHidingBraces(r, content, func(r *finding.Report, content string) ([]*tree.Node, bool) {
		return tree.ParseYAMLInParallel(r, at, content)
	})
	return roots
}

// parseHidingBraces also reads a ${NAME} inside [ ] or { }, where its braces are not good YAML.
func parseHidingBraces(r *finding.Report, content string, parse func(*finding.Report, string) ([]*tree.Node, bool)) ([]*tree.Node, bool) {
	var first finding.Report
	roots, ok := parse(&first, content)
	if ok || !HasVariable(content) {
		r.Include(&first)
		return roots, ok
	}

	var second finding.Report
	withoutBraces, ok := parse(&second, hideBraces(content))
	if !ok {
		r.Include(&first)
		return roots, false
	}

	r.Include(&second)
	restoreBraces(withoutBraces)
	return withoutBraces, true
}

// Characters for private use stand in for the braces, one for one, so that the columns stay.
var (
	bracesHider    = strings.NewReplacer("{", "\ue000", "}", "\ue001")
	bracesRestorer = strings.NewReplacer("\ue000", "{", "\ue001", "}")
)

func hideBraces(content string) string {
	return replaceVariables(content, func(v variable) (string, bool) {
		return bracesHider.Replace(content[v.start:v.end]), v.hasBraces
	})
}

func restoreBraces(nodes []*tree.Node) {
	for _, n := range nodes {
		n.Key = bracesRestorer.Replace(n.Key)
		n.Text = bracesRestorer.Replace(n.Text)
		restoreBraces(n.Children)
	}
}
