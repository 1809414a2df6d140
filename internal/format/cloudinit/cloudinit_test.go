package cloudinit_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

// withHoles makes a hole of each $NAME.
func withHoles(s string) string {
	return os.Expand(s, func(name string) string { return text.Hole("${" + name + "}") })
}

// rule is a row whose two inputs differ only in what they put for the @ of a template.
func rule(template, wrong, right, want, says string) expect.Rule[string] {
	return expect.Rule[string]{
		Name:  says,
		Wrong: withHoles(strings.Replace(template, "@", wrong, 1)),
		Right: withHoles(strings.Replace(template, "@", right, 1)),
		Want:  want,
		Says:  says,
	}
}

const (
	crashes   = "error cloud-config-invalid:"
	refused   = "warning cloud-config-invalid:"
	unchecked = "note value-unchecked:"
	noJoin    = "warning bootstrap-unreachable:"
	file      = "write_files:\n- path: /a\n  "
)

var check = expect.InText(func(r *finding.Report, at finding.Place, content string) { cloudinit.ReadConfig(r, at, content) })

func parse(content string) *tree.Node {
	return cloudinit.ReadConfig(new(finding.Report), finding.Place{}, withHoles(content))
}

func TestRules(t *testing.T) {
	expect.Rules(t, check, []expect.Rule[string]{
		rule("@ [a]", "-", "runcmd:", crashes+"1", "one YAML map"),
		rule("runcmd: [a]\n@\nbootcmd: [a]", "---", "", crashes+"3", "a file of its own"),
		rule("runcmd: @", "a", "[a]", crashes+"1", "runcmd must be a list"),
		rule("bootcmd:\n- @", "echo a: b", "'echo a: b'", crashes+"2", "bootcmd[0]"),
		rule("write_files:\n- @: /a", "content", "path", crashes+"2", "path and content are strings"),
		rule(file+"content: @", "1", "'1'", crashes+"2", "write_files[0]"),
		rule("packages: @", "{a: b}", "[a]", crashes+"1", "packages must be"),
		rule("@: [a]", "runcmds", "runcmd", "warning cloud-config-unknown:1", "did you mean"),
		rule("@: none", "repo_upgrades", "repo_upgrade", "warning cloud-config-unknown:1", "ignores what it does not know"),
		rule("package_update: @", "'yes'", "yes", refused+"1", "schema validation fails"),
		rule(file+"permissions: @", "644", "0644", refused+"3", "the mode 01204"),
		rule(file+"owner: @", "0", "root", refused+"3", "owner must be a string"),
		rule("cloud_final_modules: [@]", "final-message", "[scripts_user, always]", noJoin+"1", "lacks scripts-user"),
		rule("disable_ec2_metadata: @", "true", "false", noJoin+"1", "hop limit"),
		rule("@", "ca_certs: {trusted: [a]}", "", "warning part-ignored:1", "skips ca_certs"),
	})
}

func TestHoles(t *testing.T) {
	expect.Rules(t, check, []expect.Rule[string]{
		rule("#cloud-config\n@", "$A", "# $A", unchecked+"2", "${A}"),
		rule("runcmd: @", "$A", "[$A, [echo, $B]]", unchecked+"1", "${A}"),
		rule("@:\n  - a\n  $A", "packages", "bootcmd", unchecked+"3", "${A}"),
		rule("@: $A", "package_update", "timezone", unchecked+"1", "${A}"),
		rule("@: [a]", "$A", "runcmd", unchecked+"1", "${A}"),
		rule(file+"@: $A", "encoding", "content", unchecked+"3", "${A}"),
		rule(file+"content: |\n    a\n  @$A", "", "  ", unchecked+"5", "${A}"),
		rule("cloud_final_modules: [@]", "$A", "scripts-user", unchecked+"1", "${A}"),
		rule("merge_how: @", "$A", "dict()", unchecked+"1", "${A}"),

		rule("write_files:\n- content: a\n@", "  owner: $A", "$A", crashes+"2", "path"),
		rule("cloud_final_modules:\n- final-message\n@", "", "$A", noJoin+"1", "scripts-user"),
		rule("write_files:\n- $A\n- path: $B\n  permissions: @", "644", "$C", refused+"4", "decimal"),
	})
}

func TestWrittenFiles(t *testing.T) {
	written := func(entries string) shell.File {
		return cloudinit.WrittenFiles(parse(file+entries), finding.Start(&finding.Source{}))[0]
	}

	for entries, want := range map[string]string{
		"content: a":                         "a",
		"content: YQ==\n  encoding: b64":     "a",
		"content: a\n  encoding: text/plain": "a",
		"content: $A\n  encoding: base64":    unknown.Marker,
		"content: a\n  encoding: gzip":       unknown.Marker,
		"content: a\n  append: true":         unknown.Marker,
		"content: a\n  append: $A":           unknown.Marker,
		"owner: a":                           "",
	} {
		expect.Equal(t, entries, want, written(entries).Content)
	}

	expect.Equal(t, "the first line of a block", "line 4", written("content: |\n    a\n").At.String())
}

func TestCommandScript(t *testing.T) {
	script, origins := cloudinit.CommandScript(parse("runcmd:\n- \"a\\nb\"\n- [echo, c d]").Get(cloudinit.RunCommands))

	var lines []int32
	for _, origin := range origins {
		lines = append(lines, origin.Line)
	}
	expect.Equal(t, "script", "#!/bin/sh\na\nb\n'echo' 'c d'\n", script)
	expect.Equal(t, "origins", []int32{1, 2, 2, 3}, lines)
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ how, old, next, want, lost string }{
		{old: "[1]", next: "[2]", want: "[2]", lost: "a"},
		{old: "[1]", next: "[1]", want: "[1]"},
		{old: "[1]", next: "$A", want: "$A"},
		{how: cloudinit.Appending, old: "[1]", next: "[2]", want: "[1, 2]"},
		{how: cloudinit.Appending, old: "{b: 1}", next: "{b: 2, c: 2}", want: "{b: 1, c: 2}", lost: "a.b"},
		{how: cloudinit.Appending, old: "1", next: "[2]", want: "1", lost: "a"},
		{how: cloudinit.Appending, old: "b", next: "[2]", want: "[2]", lost: "a"},
		{how: "$A", old: "[1]", next: "[2]", want: "[1, 2]"},
		{how: "dict(recurse_array)+list(prepend)", old: "[1]", next: "[2]", want: "[2, 1]"},
		{how: "dict(recurse_list)+list(no_replace)", old: "[1]", next: "[2]", want: "[1]", lost: "a"},
		{how: "dict(recurse_list)+list()", old: "[1, 2]", next: "[3, 2]", want: "[3, 2]", lost: "a"},
		{how: "dict(recurse_list)+list()", old: "[1]", next: "[1, 2]", want: "[1]", lost: "a"},
		{how: "dict(recurse_list)+list(recurse_dict)", old: "[{b: 1}]", next: "[{c: 1}]", want: "[{b: 1, c: 1}]"},
		{how: "dict(recurse_str)+str(append)", old: "b", next: "c", want: "bc"},
		{how: "dict(allow_delete)", old: "1", next: "null", want: "null"},
		{how: "list(append)", old: "[1]", next: "[2]", want: "[1]"},
	} {
		merged, lost := parse("a: "+c.old), ""
		cloudinit.RuleOf(nil, withHoles(c.how)).Merge(merged, parse("a: "+c.next), func(path string, _, _ *tree.Node) { lost += path })

		expect.Equal(t, fmt.Sprint(c), []string{withHoles(c.want), c.lost}, []string{merged.Get("a").Inline(), lost})
	}
}

func TestRuleOf(t *testing.T) {
	type verdict struct {
		Stated, KeepsBothLists bool
		Obstacle               string
	}
	const noDict = "its merge_how or Merge-Type has no dict(...) merger"
	appends := verdict{Stated: true, KeepsBothLists: true}

	for config, want := range map[string]verdict{
		"a: 1": {},
		"merge_type: Dict(recurse-list)+list(append)":                          appends,
		"merge_how: [[dict, recurse_array], {name: list, settings: [append]}]": appends,
		"merge_how: $A": appends,
		"merge_how: dict(replace,recurse_list)+list(append)": {Stated: true},
		"merge_how: dict()+dict(recurse_list)+list(append)":  {Stated: true},
		"merge_how: dict()+set()":                            {Stated: true, Obstacle: `it does not know the merger "set"`},
		"merge_how: dict":                                    {Stated: true, Obstacle: `it does not know the merger "dict"`},
		"merge_how: str()":                                   {Stated: true, Obstacle: noDict},
	} {
		got := cloudinit.RuleOf(parse(config), "")
		expect.Equal(t, config, want, verdict{Stated: got.Stated, KeepsBothLists: got.KeepsBothLists(), Obstacle: got.Obstacle()})
	}
}

func TestIntended(t *testing.T) {
	for body, want := range map[string]string{
		"\n#!/bin/sh":                       cloudinit.Script,
		"#Cloud-Config":                     cloudinit.Config,
		"#cloud-config-archive":             cloudinit.Archive,
		"#include-once\nhttps://a.example/": cloudinit.IncludeOnce,
		"#include /etc/a":                   cloudinit.Include,
		"#include\n$A":                      cloudinit.Include,
		"#include":                          cloudinit.Include,
		"#includes everything":              "",
		"#include\nurl: https://a.example/": "",
	} {
		expect.Equal(t, body, want, cloudinit.Intended(withHoles(body)))
	}
}

func TestTellingDocumentsApart(t *testing.T) {
	expect.Equal(t, "a script that holds a manifest", true, cloudinit.IsUserData("#!/bin/sh\napiVersion: v1"))
	expect.Equal(t, "a manifest for ytt", false, cloudinit.IsUserData("#! a comment\napiVersion: v1"))
	expect.Equal(t, "a cloud-config", true, cloudinit.IsUserData("#cloud-config\nruncmd: [a]"))
	expect.Equal(t, "a known key", true, cloudinit.LooksLikeConfig("# a\nruncmd: [a]"))
	expect.Equal(t, "no space after the colon", false, cloudinit.LooksLikeConfig("runcmd:a"))
	expect.Equal(t, "another key", false, cloudinit.LooksLikeConfig("kind: a"))
	expect.Equal(t, "a script in Jinja", true, cloudinit.RunsAsScript(cloudinit.Jinja, "## template: jinja\n#!/bin/sh"))
	expect.Equal(t, "a part with no name", "part-007", cloudinit.ScriptName("", 7))
	expect.Equal(t, "a part with a name", "a_b(1).sh", cloudinit.ScriptName("a/b (1).sh", 7))
}

func TestFirstMangled(t *testing.T) {
	for body, want := range map[string]int{
		"echo a":      -1,
		"# \u0100":    -1,
		"a\t# \u0100": -1,
		"# \u00ff":    2,
		"a\nb\u0100":  3,
		"a#\u0100":    2,
		"' # \u0100'": 4,
	} {
		expect.Equal(t, body, want, cloudinit.FirstMangled(body))
	}
}
