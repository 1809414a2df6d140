package archive_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func TestRulesForInspectedArchives(t *testing.T) {
	withoutVersion := func(part string) string { return strings.TrimPrefix(sample.Archive(part), "MIME-Version: 1.0\n") }
	named := sample.ScriptPart

	expect.Rules(t, inspectOn(userdata.AL2023), []textRule{
		{
			Name:  "no MIME-Version",
			Wrong: withoutVersion(named("", script)), Want: "error mime-invalid:1", Says: "MIME-Version",
			Right: withoutVersion(sample.ClusterPart),
		},
		{
			Name:  "no MIME-Version, and a hole",
			Wrong: withoutVersion(named("", "${X}")), Want: "error mime-invalid:1",
			Right: withoutVersion("${X}"),
		},
		{
			Name:  "a Content-Type that Go refuses",
			Wrong: onePart("text/x-shellscript; name=a b", script), Want: "error mime-invalid:5", Says: "cannot parse",
			Right: onePart("text/x-shellscript; ${X}", script),
		},
		{
			Name:  "a NodeConfig of another type",
			Wrong: onePart("text/plain", sample.NodeConfig), Want: "warning nodeconfig-lost:5", Says: "another type",
			Right: sample.Archive(encoded("application/node.eks.aws", packing.Gzip(sample.NodeConfig))),
		},
		{
			Name:  "no marker",
			Wrong: onePart("text/plain", "date\n"), Want: "warning part-ignored:5", Says: "neither",
			Right: onePart("text/plain", script),
		},
		{
			Name:  "an unknown type with a hole",
			Wrong: onePart("text/sh", "${X}"), Want: "warning part-ignored:5",
			Right: onePart("text/${X}", "date\n"),
		},
		{
			Name:  "white space before #!",
			Wrong: onePart("text/x-shellscript", "\n"+script), Want: "error shebang-missing:7", Says: "first bytes",
			Right: onePart("text/x-shellscript", "#cloud-config\npackages: [jq]\n"),
		},
		{
			Name:  "text outside ASCII",
			Wrong: onePart("text/x-shellscript", "${X}\necho é\n"), Want: "warning encoding:8", Says: "mangles",
			Right: sample.Archive(encoded("text/x-shellscript", sh("echo é"))),
		},
		{
			Name:  "one name twice",
			Wrong: sample.Archive(named("a+", script), named("a", script)), Want: "warning part-ignored:5", Says: "overwrites",
			Right: sample.Archive(named("${X}", script), named("${Y}", script)),
		},
	})
}

func TestRulesForInspectedScripts(t *testing.T) {
	named, call, reboot := sample.ScriptPart, sample.PlainCall, sh("reboot")

	expect.Rules(t, inspectOn(userdata.AL2), []textRule{
		{
			Name:  "a name after the bootstrap's",
			Wrong: sample.Archive(named("s-${X}", script), named("", call)), Want: "warning script-order:5", Says: `"s-${X}"`,
			Right: sample.Archive(named("", call), named("s-${X}", script)),
		},
		{
			Name:  "a hole for that name",
			Wrong: sample.Archive(named("${X}", script), named("", call)), Want: "note value-unchecked:5", Says: "${X}",
			Right: sample.Archive(named("1-${X}", script), named("", call)),
		},
		{
			Name:  "runcmd before the bootstrap",
			Wrong: sample.Archive(configPart+"runcmd: [date]\n", named("", call)), Want: "warning script-order:8", Says: "runcmd",
			Right: sample.Archive(configPart+"bootcmd: [date]\n", named("", call)),
		},
		{
			Name:  "a declared script is not sniffed",
			Wrong: onePart("text/x-shellscript", "#cloud-config\n"), Want: "error shebang-missing:7",
			Right: onePart("text/plain", "#cloud-config\n"),
		},
		{Name: "a reboot before a hole", Wrong: sh("reboot", "${X}"), Want: "warning bootstrap-unreachable:2", Right: sh("${X}", "reboot")},
		{
			Name:  "a hole that is no command",
			Wrong: sh("echo ${X}", "poweroff"), Want: "warning bootstrap-unreachable:3",
			Right: sh("sudo ${X}", "poweroff"),
		},
		{
			Name:  "a hole, where the bootstrap is in sight",
			Wrong: sh("${X}", "reboot") + call, Want: "warning bootstrap-unreachable:3",
			Right: sh("${X}/bootstrap.sh prod", "reboot"),
		},
		{
			Name:  "a reboot before a script with a hole",
			Wrong: sample.Archive(named("", reboot), named("", "${X}")), Want: "warning bootstrap-unreachable:8",
			Right: sample.Archive(named("", "${X}"), named("", reboot)),
		},
		{
			Name:  "a reboot before a part that is a hole",
			Wrong: sample.Archive(named("", reboot)), Want: "warning bootstrap-unreachable:8",
			Right: sample.Archive(named("", reboot), "${X}"),
		},
		{
			Name:  "a reboot whose turn a hole decides",
			Wrong: sample.Archive(named("1", reboot), named("2", call)), Want: "warning bootstrap-unreachable:9",
			Right: sample.Archive(named("1", reboot), named("${X}", call)),
		},
		{
			Name:  "a hole that may bootstrap",
			Wrong: sh("sudo ${X} prod"), Want: "note value-unchecked:2", Says: "${X}",
			Right: call + "sudo ${X}\n",
		},
	})
}

func TestInspectListsScriptsInRunningOrder(t *testing.T) {
	node := expect.Inspected(t, sample.Archive(
		sample.ScriptPart("z", script),
		configPart+"runcmd: [date]\n",
		"Merge-Type: list(append)+dict(recurse_list)\n"+configPart+"runcmd: [uptime]\n",
		sample.ScriptPart("", script),
		typed("text/x-shellscript-per-boot", script),
		typed("text/cloud-boothook", script),
	))

	var names []string
	for _, s := range node.Scripts {
		names = append(names, s.Name)
	}
	expect.Equal(t, "names", []string{"part-006", "part-005", "part-004", "runcmd", "z"}, names)
	expect.Equal(t, "runcmd", "#!/bin/sh\ndate\nuptime\n", node.Scripts[3].Content)
}
