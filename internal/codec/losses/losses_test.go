package losses_test

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

var variable = regexp.MustCompile(`\$\{[A-Z]+\}`)

// withHoles turns each ${NAME} into a hole.
func withHoles(s string) string { return variable.ReplaceAllStringFunc(s, text.Hole) }

type rule = expect.Rule[userdata.Config]

const (
	script     = "#!/bin/bash\nif true; then date; fi\n"
	configPart = "Content-Type: text/cloud-config\n\n#cloud-config\n"
	loses      = "warning karpenter-loses"
)

func class(family userdata.Family, document string) userdata.Config {
	documents := sample.Documents(withHoles(document))
	return userdata.Config{Family: family, Target: userdata.Karpenter, Cluster: sample.Cluster(), UserData: documents}
}

func al2(document string) userdata.Config    { return class(userdata.AL2, document) }
func al2023(document string) userdata.Config { return class(userdata.AL2023, document) }

// lossesOf leaves out what udgen says of the same input for any target.
func lossesOf(config userdata.Config) userdata.Findings {
	return slices.DeleteFunc(userdata.Validate(config), func(f userdata.Finding) bool {
		return f.Severity != userdata.Error && f.Code != finding.KarpenterLoses
	})
}

func TestParts(t *testing.T) {
	archive := sample.Archive
	nested := func(part string) string {
		return archive("Content-Type: multipart/mixed; boundary=C\n\n--C\n" + part + "\n--C--\n")
	}
	encoded := func(mediaType, body string) string {
		return "Content-Type: " + mediaType + "\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(body))
	}
	encodedScript := encoded("text/x-shellscript", script+"echo é\n--//\n")
	merging := archive("Merge-Type: dict()\n" + configPart + "packages: [jq]\n")

	expect.Rules(t, lossesOf, []rule{
		{
			Name:  "nested",
			Wrong: al2023(nested(sample.NodeConfigPart)), Want: loses + ":8", Says: "nested",
			Right: al2023(nested(encodedScript)),
		},
		{
			Name:  "base64",
			Wrong: al2023(archive(encodedScript)), Want: loses + ":5", Says: "stays base64",
			Right: al2(archive(encodedScript)),
		},
		{
			Name:  "base64 that nodeadm reads",
			Wrong: al2023(archive("Content-Transfer-Encoding: base64\n" + sample.ScriptPart("", "${X}"))),
			Want:  loses + ":5", Says: "stays base64",
			Right: al2023(archive(encoded("application/node.eks.aws", sample.NodeConfig))),
		},
		{Name: "Merge-Type", Wrong: al2023(merging), Want: loses + ":5", Says: "Merge-Type", Right: al2(merging)},
		{
			Name:  "a NodeConfig's type",
			Wrong: al2023(archive("Content-Type: text/plain\n\n" + sample.NodeConfig)), Want: loses + ":5", Says: "keeps this part's type",
			Right: al2023(archive("Content-Type: ${X}\n\n" + sample.NodeConfig)),
		},
		{
			Name:  "a script that is YAML",
			Wrong: al2023("#!/bin/sh\necho a: b\n"), Want: loses + ":1", Says: "parses as YAML",
			Right: al2("#!/bin/sh\necho a: b\n"),
		},
		{
			Name:  "a boothook",
			Wrong: al2("#cloud-boothook\n" + script), Want: loses + ":1", Says: "as a shell script",
			Right: al2(archive("\n#cloud-boothook\n" + script)),
		},
		{Name: "a line before #!", Wrong: al2("\n" + script), Want: loses + ":1", Says: "first bytes", Right: al2("${X}\n" + script)},
		{
			Name:  "no #!",
			Wrong: al2(archive(sample.ScriptPart("", "date\n"))), Want: loses + ":7", Says: "first bytes",
			Right: al2(archive(sample.ScriptPart("", "${X}\n"))),
		},
		{
			Name:  "outside ASCII",
			Wrong: al2(script + "echo é\n"), Want: loses + ":3", Says: "outside ASCII",
			Right: al2023(sample.NodeConfig + "# é\n"),
		},
		{Name: "its boundary", Wrong: al2(script + "--//\n"), Want: loses + ":3", Says: "as its boundary", Right: al2(script + " --//\n")},
	})
}

func TestDocuments(t *testing.T) {
	archive, named := sample.Archive, sample.ScriptPart
	plain := archive(named("", script))
	runcmd := archive(configPart + "runcmd: [date]\n")

	expect.Rules(t, lossesOf, []rule{
		{Name: "a byte order mark", Wrong: al2(text.BOM + script), Want: loses + ":1", Says: "byte order mark", Right: al2(script)},
		{Name: "white space", Wrong: al2("\n" + plain), Want: loses + ":1", Says: "white space", Right: al2("${X}\n" + plain)},
		{
			Name:  "unclosed",
			Wrong: al2(strings.TrimSuffix(plain, "--B--\n")), Want: loses + ":9", Says: "no closing",
			Right: al2(strings.TrimSuffix(plain, "--\n")),
		},
		{Name: "runcmd", Wrong: al2(runcmd), Want: loses + ":5", Says: "runcmd", Right: al2023(runcmd)},
		{
			Name:  "a late name",
			Wrong: al2(archive(named("part-002", script))), Want: loses + ":5", Says: "this filename",
			Right: al2(archive(named("part-001", script))),
		},
		{
			Name:  "a late name with a hole",
			Wrong: al2(archive(named("s${X}", script))), Want: loses + ":5", Says: "this filename",
			Right: al2(archive(named("${X}", script))),
		},
		{
			Name:  "names out of order",
			Wrong: al2023(archive(named("b", script), named("a", script))), Want: loses + ":12", Says: "drops the filenames",
			Right: al2023(archive(named("a", script), named("a", script), named("${X}", script), named("b", script))),
		},
		{
			Name:  "two NodeConfigs",
			Wrong: al2023(sample.NodeConfig + "---\n" + sample.NodeConfig), Want: loses + ":4", Says: "only the first",
			Right: al2023(sample.NodeConfig + "---\n${X}\n"),
		},
	})
}

func TestNodeConfigs(t *testing.T) {
	kubelet := func(section string) userdata.Config {
		return al2023(sample.NodeConfig + "spec: {kubelet: " + section + "}\n")
	}

	expect.Rules(t, lossesOf, []rule{
		{
			Name:  "taints",
			Wrong: kubelet("{config: {registerWithTaints: [{key: a, effect: NoSchedule}]}}"), Want: loses + ":3", Says: "its own list",
			Right: kubelet("{config: {registerWithTaints: []}}"),
		},
		{
			Name:  "their flag",
			Wrong: kubelet("{flags: [--register-with-taints=a:NoSchedule]}"), Want: loses + ":3", Says: "this flag hides",
			Right: kubelet("{flags: [--v=4]}"),
		},
		{
			Name:  "maxPods",
			Wrong: kubelet("{config: {maxPods: ${X}}}"), Want: loses + ":3", Says: "overwrites maxPods",
			Right: kubelet("{config: {podsPerCore: 5}}"),
		},
	})
}

func TestBottlerocket(t *testing.T) {
	setting := func(line string) userdata.Config {
		return class(userdata.Bottlerocket, "[settings.kubernetes]\n"+line+"\n")
	}
	reserving := func(resource string) userdata.Config {
		config := setting("kube-reserved.cpu = '1'")
		config.Kubelet = userdata.Kubelet{"kubeReserved": map[string]string{withHoles(resource): "1"}}
		return config
	}

	expect.Rules(t, lossesOf, []rule{
		{
			Name:  "an unknown key",
			Wrong: setting("image-maximum-gc-age = '1h'"), Want: loses + ":2", Says: "does not know",
			Right: setting("registry-qps = 7"),
		},
		{
			Name:  "an integer",
			Wrong: setting("image-gc-high-threshold-percent = 90"), Want: loses + ":2", Says: "an integer",
			Right: setting("image-gc-high-threshold-percent = '90'"),
		},
		{
			Name:  "taints",
			Wrong: setting("node-taints.a = [':NoSchedule']"), Want: loses + ":2", Says: "node-taints",
			Right: setting("${X} = 1"),
		},
		{Name: "a table", Wrong: reserving("memory"), Want: loses + ":2", Says: "whole table", Right: reserving("cpu")},
		{Name: "a table with a hole", Wrong: reserving("memory"), Want: loses + ":2", Says: "whole table", Right: reserving("${X}")},
	})

	expect.Findings(t, lossesOf(setting("cluster-dns-ip = ['10.0.0.2']")), []string{loses + ":2", loses + ":2"}, "a list", "overwrites")
	expect.Findings(t, lossesOf(setting("cluster-dns-ip = '10.0.0.2'")), []string{loses + ":2"}, "overwrites")
}

func TestSettings(t *testing.T) {
	with := func(family userdata.Family, fields userdata.Kubelet) userdata.Config {
		config := class(family, "")
		config.Kubelet = fields
		return config
	}
	withCIDR := func(family userdata.Family, cidr string) userdata.Config {
		config := class(family, "")
		config.Cluster.ServiceCIDR = withHoles(cidr)
		return config
	}
	oneAddress := userdata.Kubelet{"clusterDNS": []string{"10.100.0.2"}}
	twoAddresses := userdata.Kubelet{"clusterDNS": []string{"10.100.0.2", "10.100.0.3"}}
	unusual, unknownField := withCIDR(userdata.Windows2022, "172.29.0.0/16"), with(userdata.AL2023, userdata.Kubelet{"registryBurst": 5})

	expect.Rules(t, lossesOf, []rule{
		{
			Name:  "DNS",
			Wrong: with(userdata.AL2, twoAddresses), Want: loses, Says: "first DNS address",
			Right: with(userdata.AL2, oneAddress),
		},
		{Name: "DNS with nodeadm", Wrong: with(userdata.AL2, twoAddresses), Want: loses, Right: with(userdata.AL2023, twoAddresses)},
		{Name: "the CIDR", Wrong: unusual, Want: loses, Says: "service CIDR", Right: withCIDR(userdata.Windows2022, "172.20.0.0/16")},
		{Name: "the CIDR on Linux", Wrong: unusual, Want: loses, Right: withCIDR(userdata.AL2, "172.29.0.0/16")},
		{Name: "a hole for the CIDR", Wrong: unusual, Want: loses, Right: withCIDR(userdata.Windows2022, "${X}")},
		{
			Name:  "a field",
			Wrong: unknownField, Want: loses, Says: "no kubelet field",
			Right: with(userdata.AL2023, userdata.Kubelet{"podsPerCore": 5}),
		},
		{
			Name:  "a hole for a field",
			Wrong: unknownField, Want: loses,
			Right: with(userdata.AL2023, userdata.Kubelet{withHoles("${X}"): 5}),
		},
	})
}
