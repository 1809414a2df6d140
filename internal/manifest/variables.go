package manifest

import (
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// variable matches ${NAME}, which may have a default as in ${NAME:=x}. A second $ before it makes it plain text.
var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)(:?[-=][^}\n]*)?\}`) })

// ReplaceVariables calls replace for each ${NAME} in s.
func ReplaceVariables(s string, replace func(whole, name string) string) string {
	if !strings.Contains(s, "${") {
		return s
	}
	return variable().ReplaceAllStringFunc(s, func(whole string) string {
		if strings.HasPrefix(whole, "$$") {
			return whole
		}
		return replace(whole, variable().FindStringSubmatch(whole)[1])
	})
}

// HasVariable reports whether s holds a ${NAME}.
func HasVariable(s string) bool {
	return ReplaceVariables(s, func(string, string) string { return "" }) != s
}

// fill replaces the given names only, so that a script's own variables stay. It gives up once the text is over the limit for a file.
func fill(content string, values map[string]string) (filled string, fits bool) {
	if len(values) == 0 {
		return content, true
	}

	size := len(content)
	filled = ReplaceVariables(content, func(whole, name string) string {
		value := lo.ValueOr(values, name, whole)
		size += len(value) - len(whole)
		if size > 2*tree.MaxFile { // later values are too short to bring it back under the limit
			return ""
		}
		return value
	})
	return filled, size <= tree.MaxFile
}

// parseWithVariables also reads a ${NAME} inside [ ] or { }, where its braces are not good YAML.
func parseWithVariables(r *diag.Report, at diag.Place, content string) []*tree.Node {
	documents, ok := tree.ParseYAMLInParallel(r, at, content)
	if ok || !HasVariable(content) {
		return documents
	}
	// Characters for private use stand in for the braces, one for one, so that the columns stay.
	hide, show := strings.NewReplacer("{", "\ue000", "}", "\ue001"), strings.NewReplacer("\ue000", "{", "\ue001", "}")
	var second diag.Report
	hidden, ok := tree.ParseYAMLInParallel(&second, at, ReplaceVariables(content, func(whole, _ string) string {
		return hide.Replace(whole)
	}))
	if !ok {
		return documents
	}
	var restore func(nodes []*tree.Node)
	restore = func(nodes []*tree.Node) {
		for _, n := range nodes {
			n.Key, n.Text = show.Replace(n.Key), show.Replace(n.Text)
			restore(n.Children)
		}
	}
	restore(hidden)
	*r = second
	return hidden
}
