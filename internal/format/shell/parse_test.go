package shell_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestRules(t *testing.T) {
	check := expect.InText(func(r *finding.Report, at finding.Place, source string) { shell.Parse(r, at, source) })
	nested := func(levels int) string { return strings.Repeat("( ", levels) + "true" + strings.Repeat(" )", levels) }

	const stops, unsure = "stops at a syntax error", "cannot parse the script from here on"
	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "open quote", Wrong: "true\necho 'a\n", Want: "error shell-syntax:2", Says: stops, Right: "true\necho 'a\n'"},
		{Name: "open if", Wrong: "if true; then a\n", Want: "error shell-syntax:1", Says: "fi", Right: "if true; then a\nfi"},
		{Name: "stray done", Wrong: "true\n\ndone\n", Want: "error shell-syntax:3", Says: "done", Right: "echo done\n"},
		{Name: "exit in a branch", Wrong: "a || exit\n'", Want: "error shell-syntax:2", Says: stops, Right: "exit\n'"},
		{Name: "one backquote", Wrong: "echo '`' )", Want: "error shell-syntax:1", Says: stops, Right: "echo '`'"},

		// bash takes each of these, or decides only when the line runs.
		{Name: "open here-document", Wrong: "cat <<EOF\na", Want: "warning shell-syntax:1", Says: unsure, Right: "cat <<EOF\na\nEOF"},
		{Name: "arithmetic", Wrong: "echo $[1 +]", Want: "warning shell-syntax:1", Says: unsure, Right: "echo $[1 + 1]"},
		{Name: "two subshells", Wrong: "((a) || b)", Want: "warning shell-syntax:1", Says: unsure, Right: "( (a) || b)"},
		{Name: "backquotes", Wrong: "echo `fi`", Want: "warning shell-syntax:1", Says: unsure, Right: "echo `a`"},
		{Name: "zsh", Wrong: "echo ${(U)a}", Want: "warning shell-syntax:1", Says: "bash has no", Right: "echo ${a^^}"},
		{
			Name:  "aliases",
			Wrong: "shopt -s expand_aliases\nalias end=fi\nif a; then b; end",
			Want:  "warning shell-syntax:3",
			Says:  unsure,
			Right: "shopt -s expand_aliases\nif a; then b; fi",
		},

		{Name: "depth", Wrong: nested(10000), Want: "error limit:1", Says: "nested deeper", Right: nested(100)},
	})
}

func TestParseStopsOnce(t *testing.T) {
	for source, want := range map[string]int{
		"cat <<EOF &\n":         1,
		"cat <<EOF; true\ntext": 1,
		"if true; then\n":       1,
		"exit <<EOF":            0,
		"exit 0\n\"payload":     0,
		"exit 0; 'payload":      0,
	} {
		_, findings := parse("#!/bin/bash\n" + source)
		expect.Equal(t, source, want, len(findings))
	}
}

func TestIsShell(t *testing.T) {
	for source, want := range map[string]bool{
		"#!/bin/sh":                     true,
		"#! /bin/bash -e\n":             true,
		"#!/usr/bin/env -S bash -e\n":   true,
		"#!/usr/bin/env python3\nbash":  false,
		"#!/usr/bin/env\nbash":          false,
		"#!/bin/zsh\n":                  false,
		"/bin/bash\n":                   false,
		"\n#!/bin/bash\necho too late ": false,
	} {
		expect.Equal(t, source, want, shell.IsShell(source))
	}
}

func TestMentionSkipsComments(t *testing.T) {
	for source, wantLine := range map[string]int{
		"# needle\necho needle\necho needle": 2,
		"echo 'a\nb\nneedle'":                3,
		"cat <<EOF\na\nneedle\nEOF":          3,
		"echo # needle":                      0,
		"echo":                               0,
	} {
		script, _ := parse(source)
		at, found := script.Mention("needle")

		expect.Equal(t, source, wantLine, at.Line)
		expect.Equal(t, source, wantLine > 0, found)
	}
}
