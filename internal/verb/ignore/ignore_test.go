package ignore_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/ignore"
	"github.com/udgen/udgen/userdata"
)

// droppedLines gives each line of a text a finding, and the whole of it one at line 0. It returns the lines of those that are dropped.
func droppedLines(content string) []int {
	lines := lo.Range(strings.Count(content, "\n") + 1)
	all := lo.Map(lines, func(line, _ int) userdata.Finding {
		return userdata.Finding{Code: "syntax", File: files.StdinName, Line: line}
	})

	kept, _ := ignore.Apply(all, nil, content)
	return slices.DeleteFunc(lines, func(line int) bool {
		return slices.ContainsFunc(kept, func(f userdata.Finding) bool { return f.Line == line })
	})
}

func TestWhichLinesACommentHoldsFor(t *testing.T) {
	const comment = "# udgen:ignore syntax"

	for name, row := range map[string]struct {
		content string
		want    []int
	}{
		"the line that it ends":     {"a: 1\nb: 2 " + comment + "\nc: 3\n", []int{2}},
		"the next key":              {"a: 1\n" + comment + " we know\n\n# more\nb: 2\nc: 3\n", []int{5}},
		"a block":                   {"a:\n  " + comment + "\n  b:\n    c: 1\n\n    d: 2\n  e: 3\n", []int{3, 4, 5, 6}},
		"a script's last comment":   {"a: 1\n" + comment + "\nb: |\n  ls\n  #!/bin/sh\n# other\nc: 1\n", []int{3, 4, 5}},
		"a list at its key's level": {"a: 1\n" + comment + "\nb:\n- c\n- d\ne: 1\n", []int{3, 4, 5}},
		"one item":                  {"a:\n" + comment + "\n- b:\n    c: 1\n- d\n", []int{3, 4}},
		"the top of the file":       {comment + "\n---\na: 1\nb: 2\n", []int{0, 3}},
		"the end of the file":       {"a: 1\n" + comment + "\n", []int{}},
		"a block of HCL":            {"a = 1\n// udgen:ignore syntax\nb {\n  c = [\n  ]\n}\nd = 1\n", []int{3, 4, 5, 6}},
		"a heredoc":                 {"a {\n  " + comment + "\n  b = <<EOT\nls\nEOT\n  c = 1\n}\n", []int{3, 4, 5}},
		"a template's comment":      {"a: 1\n{{- /* udgen:ignore syntax */}}\nb: {{ .b }}\nc: 1\n", []int{3}},
		"several codes":             {"a: 1 # udgen:ignore limit,syntax, for now\n", []int{1}},
		"a block comment":           {"a = 1 /* udgen:ignore syntax */\n", []int{1}},
		"CRLF and a BOM":            {"\uFEFF" + comment + "\r\na:\r\n- b\r\n\r\nc: 1\r\n", []int{0, 2, 3}},
		"another code":              {"a: 1 # udgen:ignore limit syntax\n", []int{}},
		"no comment":                {"a: b#udgen:ignore syntax\n", []int{}},
	} {
		expect.Equal(t, name, row.want, droppedLines(row.content))
	}
}

func TestACommentThatDropsNothingIsAWarning(t *testing.T) {
	ofComments := func(content string) userdata.Findings {
		_, warnings := ignore.Apply(userdata.Findings{{Code: "syntax", File: files.StdinName, Line: 1}}, nil, content)
		return warnings
	}
	const right = "a: 1 # udgen:ignore syntax"

	expect.Rules(t, ofComments, []expect.Rule[string]{
		{Wrong: "a: 1\nb: 1 # udgen:ignore syntax", Want: "warning ignore-unused:2", Says: "no syntax finding", Right: right},
		{Wrong: right + ",limit", Want: "warning ignore-unused:1", Says: "no limit finding", Right: right + " limit"},
		{Wrong: "a: 1 # udgen:ignore", Want: "warning ignore-unused:1", Says: "names no code", Right: right},
		{Wrong: "a: 1 # udgen:ignore sintax", Want: "warning code-unknown:1", Says: `"syntax"`, Right: right},
	})
}
