package kustomize

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// withUserDataAsBlock undoes what kustomize does to a script in which a line ends in a space: it folds that into a quoted
// string, whose lines can no longer be traced. A document that would not stay the same is left as it is.
func withUserDataAsBlock(document string) string {
	const key = "  userData: "
	if !strings.Contains(document, "\n"+key+`"`) {
		return document
	}

	before := parse(document)
	userData := before.Get("spec", "userData")
	if userData == nil {
		return document
	}

	lines := slices.Collect(strings.Lines(document))
	start, end := int(userData.Line)-1, int(userData.Line)
	for end < len(lines) && text.Indent(lines[end]) > text.Indent(key) {
		end++
	}

	block := []string{key + "|\n"}
	if !strings.HasSuffix(userData.Text, "\n") {
		block[0] = key + "|-\n"
	}
	for line := range strings.Lines(text.EndLine(userData.Text)) {
		block = append(block, "    "+line)
	}

	if rewritten := strings.Join(slices.Replace(lines, start, end, block...), ""); parse(rewritten).Inline() == before.Inline() {
		return rewritten
	}
	return document
}

// parse is nil for a document that does not parse.
func parse(document string) *tree.Node { return manifest.ParseSettings(text.File("", document)).Root }
