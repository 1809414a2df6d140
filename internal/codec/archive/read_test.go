package archive_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func TestRulesForDocuments(t *testing.T) {
	many := func(count int) userdata.Config { return al2(slices.Repeat([]string{script}, count)...) }
	packed := func(size int) userdata.Config {
		part := encoded("application/gzip", packing.Gzip("#!/bin/true\n"+strings.Repeat("a", size-len("#!/bin/true\n"))))
		return al2(sample.Archive(part, part))
	}
	asRequired := func(document string) userdata.Config {
		config := al2023(document)
		config.UserData[0].Required = true
		return config
	}
	after := func(document string) userdata.Config {
		config := al2023()
		config.PostBootstrap = sample.Documents(withHoles(document))
		return config
	}

	expect.Rules(t, userdata.Validate, []configRule{
		{Name: "too many parts", Wrong: many(256), Want: "error limit:1", Says: "256 parts", Right: many(255)},
		{Name: "too much packed", Wrong: packed(1<<19 + 1), Want: "error limit:10", Says: "unpack to more", Right: packed(1 << 19)},
		{Name: "TOML", Wrong: al2("[settings.kubernetes]\n"), Want: "error format-wrong:1", Says: "TOML", Right: al2(script)},
		{
			Name:  "a NodeConfig on AL2",
			Wrong: al2(sample.NodeConfig), Want: "error format-wrong:1", Says: "NodeConfig",
			Right: al2023(sample.NodeConfig),
		},
		{
			Name:  "no closing boundary",
			Wrong: al2(sample.ArchiveHeaders + "\n--B\n\n" + script), Want: "warning mime-invalid:7", Says: "cut short",
			Right: al2(sample.ArchiveHeaders + "\n--B\n\n" + script + "--B\n"),
		},
		{
			Name:  "an unknown type",
			Wrong: al2(onePart("text/x-shelscript", script)), Want: "warning part-ignored:5", Says: "text/x-shellscript",
			Right: al2(onePart("text/plain", script)),
		},
		{
			Name:  "a type that the content belies",
			Wrong: al2023(onePart("text/cloud-config", script)), Want: "warning format-ambiguous:5", Says: "goes by the content",
			Right: al2023(onePart("text/x-shellscript-per-boot", script)),
		},
		{
			Name:  "a part that decodes to no text",
			Wrong: al2(sample.Archive(encoded("text/x-shellscript", script+"\xff"))), Want: "error encoding:8", Says: "0xff",
			Right: al2(sample.Archive(encoded("text/x-shellscript", text.BOM+"#!/bin/sh\r\necho é\r\n"))),
		},
		{
			Name:  "a cloud-config with no marker",
			Wrong: al2("packages: [jq]\n"), Want: "error format-ambiguous:1", Says: "looks like a cloud-config",
			Right: al2("#cloud-config\npackages: [jq]\n"),
		},
		{
			Name:  "a cloud-config whose marker is late",
			Wrong: al2("---\n#cloud-config\npackages: [jq]\n"), Want: "error format-ambiguous:1", Says: "looks like a cloud-config",
			Right: al2("#cloud-config\n---\npackages: [jq]\n"),
		},
		{
			Name:  "a manifest",
			Wrong: al2023("kind: Pod\n"), Want: "error format-ambiguous:1", Says: "neither",
			Right: al2023(sample.NodeConfig),
		},
		{
			Name:  "a bare spec",
			Wrong: al2023("spec:\n"), Want: "error format-ambiguous:1", Says: "neither",
			Right: al2023(sample.NodeConfig + "spec:\n"),
		},
		{
			Name:  "text before the headers",
			Wrong: al2("# a\n" + onePart("text/plain", script)), Want: "error format-ambiguous:1", Says: "before its headers",
			Right: al2(onePart("text/plain", script)),
		},
		{Name: "no #!", Wrong: al2("date\n"), Want: "warning shebang-missing:1", Says: "adds #!/bin/bash", Right: al2("\n " + script)},
		{
			Name:  "no #! in a boothook",
			Wrong: al2("#cloud-boothook\ndate\n"), Want: "warning shebang-missing:1", Says: "adds #!/bin/bash",
			Right: al2("#cloud-boothook\n\n" + script),
		},
		{
			Name:  "a type that AL2 lacks",
			Wrong: al2(onePart("text/x-shellscript-per-boot", script)), Want: "error part-ignored:5", Says: "cloud-init of AL2 ",
			Right: al2023(onePart("text/x-shellscript-per-boot", script)),
		},
		{
			Name:  "a type that AL2023 lacks",
			Wrong: al2023("#upstart-job\n"), Want: "error part-ignored:1", Says: "upstart",
			Right: al2("#upstart-job\n"),
		},
		{Name: "an include", Wrong: al2("#include\nhttps://a.test/\n"), Want: "note part-unchecked:1", Says: "at boot", Right: al2(script)},
		{
			Name:  "a required cloud-config",
			Wrong: asRequired("#cloud-config\n"), Want: "error format-wrong:1", Says: "only a script",
			Right: asRequired(script),
		},
		{
			Name:  "a required archive",
			Wrong: asRequired(onePart("text/x-shellscript", script)), Want: "error format-wrong:1", Says: "only a script",
			Right: asRequired("${X}\n${Y} if\n"),
		},
		{
			Name:  "a failure",
			Wrong: al2023(sh("exit 1")), Want: "note failure-ignored:2", Says: "required: true",
			Right: asRequired(sh("exit 1")),
		},
		{
			Name:  "no failure",
			Wrong: al2023(sh("false || exit 0", "exit 2")), Want: "note failure-ignored:3", Says: "joins",
			Right: al2023(sh("exit ${X}")),
		},
		{
			Name:  "a cloud-config after",
			Wrong: after("#cloud-config\n"), Want: "error format-wrong:1", Says: "scripts only",
			Right: after(script),
		},
		{
			Name:  "unmarked YAML after",
			Wrong: after("packages: [jq]\n"), Want: "error format-wrong:1", Says: "scripts only",
			Right: after("${X}\ndate\n"),
		},
	})
}

func TestRulesForMergingCloudConfigs(t *testing.T) {
	const (
		appending = "Merge-Type: list(append)+dict(no_replace,recurse_list)\n"
		first     = "#cloud-config\npackages: [a]\n"
	)
	two := func(header string) string {
		return sample.Archive(configPart+"packages: [b]\n", header+configPart+"packages: [c]\n")
	}

	expect.Rules(t, userdata.Validate, []configRule{
		{
			Name:  "a key twice",
			Wrong: al2(two("")), Want: "warning cloud-config-lost:14", Says: "keeps only one",
			Right: al2(two(appending)),
		},
		{
			Name:  "an unknown merger",
			Wrong: al2(first + "merge_how: set()\n"), Want: "warning cloud-config-lost:3", Says: "ignores this whole part",
			Right: al2(first + "merge_how: dict()\n"),
		},
		{
			Name:  "two values",
			Wrong: al2("#cloud-config\ntimezone: UTC\n", "#cloud-config\ntimezone: CET\n"),
			Want:  "error cloud-config-conflict:2", Says: `"CET" here`,
			Right: al2("#cloud-config\ntimezone: UTC\n", "#cloud-config\ntimezone: ${X}\n"),
		},
		{
			Name:  "a stated way to merge",
			Wrong: al2(first, "#cloud-config\npackages: [b]\nmerge_how: dict(replace)\n"),
			Want:  "error cloud-config-conflict:2", Says: "would lose",
			Right: al2(first, "#cloud-config\npackages: [b]\n"),
		},
		{
			Name:  "a hole for the way",
			Wrong: al2(first, two("X-Merge-Type: ${X}\n")), Want: "note value-unchecked:11", Says: "${X}",
			Right: al2(first, two(appending)),
		},
	})

	expect.Findings(t, userdata.Validate(al2(first, two(""))),
		[]string{"warning cloud-config-lost:14", "error cloud-config-conflict:8", "error cloud-config-conflict:14"})
}

func TestRulesForOtherSettings(t *testing.T) {
	fragment := func(document string) userdata.Config {
		config := al2(document)
		config.Target = userdata.EKSFragment
		return config
	}
	withMirror := func(configPath string) userdata.Config {
		config := al2(sh("echo 'config_path = \"" + configPath + "\"' >> /tmp/a"))
		config.RegistryMirrors = map[string][]string{"docker.io": {"https://mirror.test"}}
		return config
	}

	expect.Rules(t, userdata.Validate, []configRule{
		{
			Name:  "runcmd in a fragment",
			Wrong: fragment("#cloud-config\nruncmd: [date]\n"), Want: "warning script-order:2", Says: "that EKS adds",
			Right: fragment("#cloud-config\nbootcmd: [date]\n"),
		},
		{
			Name:  "config_path",
			Wrong: withMirror("/opt"), Want: "warning setting-hidden:1", Says: "config_path",
			Right: withMirror("/etc/containerd/certs.d"),
		},
		{
			Name:  "a hole for config_path",
			Wrong: withMirror("${X}"), Want: "note value-unchecked:1", Says: "${X}",
			Right: withMirror("/etc/containerd/certs.d"),
		},
	})
}

func TestScriptsAreNamedOnlyWhereTheOrderNeedsIt(t *testing.T) {
	named := func(name string) string { return sample.Archive(sample.ScriptPart(name, script)) }
	for want, documents := range map[string][]string{
		",,":                        {script, script},
		"1.sh,2.sh,":                {named("1.sh"), named("2.sh")},
		"001-2.sh,002-1.sh,":        {named("2.sh"), named("1.sh")},
		"001-1.sh,002-1.sh,":        {named("1.sh"), named("1.sh")},
		"setup.sh,zz-bootstrap":     {named("setup.sh")},
		"part-002,zz-bootstrap":     {named("part-002")},
		"001-zz-bootstrap,":         {named("zz-bootstrap")},
		"001-,":                     {named("+")},
		",zz-bootstrap":             {"#include\nhttps://a.test/\n"},
		",s002-script,zz-bootstrap": {"#cloud-config\nruncmd: [date]\n", script},
	} {
		var names []string
		for _, part := range expect.Rendered(t, al2(documents...)).Parts {
			names = append(names, part.Filename)
		}
		expect.Equal(t, "filenames", want, strings.Join(names, ","))
	}
}

func TestInspectReadsBackTheSetup(t *testing.T) {
	for _, family := range []userdata.Family{userdata.AL2, userdata.AL2023} {
		config := group(family, script)
		config.UserData[0].Required = true
		config.PostBootstrap = sample.Documents(sh("uptime"))
		config.Proxy.HTTPS = "http://proxy.test:3128"
		config.TrustedCAs = sample.Documents(sample.PEM)
		config.RegistryMirrors = map[string][]string{"*": {"https://a.test/v2/b"}, "docker.io": {"https://c.test", "https://d.test"}}
		config.MetadataLabels = map[string]string{"zone": "placement/availability-zone"}

		node := expect.Inspected(t, expect.Rendered(t, config).Text)
		expect.Findings(t, node.Findings, nil)
		expect.Equal(t, "proxy", config.Proxy.HTTPS, node.Proxy.HTTPS)
		expect.Equal(t, "CAs", 1, len(node.TrustedCAs))
		expect.Equal(t, "mirrors", config.RegistryMirrors, node.RegistryMirrors)
		expect.Equal(t, "metadata labels", config.MetadataLabels, node.MetadataLabels)
		expect.Equal(t, "scripts before", []string{script}, expect.Scripts(node, userdata.BeforeBootstrap))
		expect.Equal(t, "scripts after", []string{sh("uptime")}, expect.Scripts(node, userdata.AfterBootstrap))
		expect.Equal(t, "required", true, node.Scripts[0].Required)
	}
}
