package nodeconfig_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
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
	// spec ends on line 3.
	spec = sample.NodeConfig + "spec:\n  "

	invalid   = "error nodeconfig-invalid:"
	ignored   = "warning nodeconfig-unknown:"
	unchecked = "note value-unchecked:"
)

var check = expect.InText(func(r *finding.Report, at finding.Place, content string) { nodeconfig.Read(r, at, content, "") })

func read(t *testing.T, content string) *nodeconfig.Config {
	t.Helper()
	var r finding.Report
	config := nodeconfig.Read(&r, finding.Start(&finding.Source{}), withHoles(content), "")
	expect.Findings(t, present.Findings(&r), nil)
	return config
}

func TestRules(t *testing.T) {
	const toml = spec + "containerd:\n    config: "

	expect.Rules(t, check, []expect.Rule[string]{
		rule("apiVersion: node.eks.aws/@\nkind: NodeConfig", "v1", "v1alpha1", invalid+"1", "apiVersion is not"),
		rule("apiVersion: node.eks.aws/v1alpha1\n@", "", "kind: NodeConfig", invalid+"1", "write kind: NodeConfig"),
		rule(sample.NodeConfig+"---\n@", "a: 1", "# a", invalid+"4", "one document from a part"),
		rule(spec+"@: {}", "clusters", "cluster", ignored+"4", "nodeadm ignores this field"),
		rule(spec+"cluster: {name: @}", "yes", "'yes'", invalid+"4", "must be a string"),
		rule(spec+"cluster: {certificateAuthority: @}", "YQ", "YQ==", invalid+"4", "base64"),
		rule(spec+"instance: {localStorage: {strategy: @}}", "RAID5", "RAID10", invalid+"4", "RAID0, RAID10 or Mount"),
		rule(spec+"instance: {localStorage: {disabledMounts: [@]}}", "Logs", "PodLogs", ignored+"4", "unknown mount"),
		rule(spec+"instance: {localStorage: {strategy: @}}", "'off'", "None", invalid+"4", "RAID0"),
		rule(spec+"instance: {environment: {@: {A: b}}}", "kubelet.service", "kubelet", ignored+"4", "adds .service"),
		rule(spec+"instance: {network: {nameservers: [@]}}", "dns.example", "10.0.0.2, 'fd00::2'", ignored+"4", "not an IP address"),
		rule(spec+"instance: {network: {nameservers: ['@']}}", "1.1.1.1,1.0.0.1", "1.1.1.1:53%eth0#a [::1]:53", ignored+"4", "each item"),
		rule(spec+"featureGates: {@: true}", "NodeSwap", "FastImagePull", ignored+"4", "kubelet's own gates"),
		rule(spec+"featureGates: {@}", "NodeSwap: 1", "InstanceIdNodeName: on", invalid+"4", "must be a boolean"),
		rule(spec+"kubelet: {config: {maxPods: @}}", "'58'", "58", "error kubelet-invalid:4", "maxPods"),
		rule(toml+"|\n      a = 1\n      b = @\n", "c", "2", "error syntax:7", "invalid TOML"),
		rule(toml+`"a = 1\nb = @"`, "c", "2", "error syntax:5", "quote strings"),
	})
}

func TestExpressions(t *testing.T) {
	const template, fallsBack = spec + "kubelet:\n    maxPodsExpression: \"@\"", "warning kubelet-ignored:5"

	expect.Rules(t, check, []expect.Rule[string]{
		rule(template, "max_pods * 0.5", "int(double(max_pods) * 0.5)", fallsBack, "the fraction 0.5"),
		rule(template, "min(max_pods)", "int(max_pods)", fallsBack, "unknown function min"),
		rule(template, "maxPods", "true ? max_pods : ips_per_eni", fallsBack, "unknown name maxPods"),
		rule(template, "pods", "[1].map(pods, pods)[0]", fallsBack, "unknown name pods"),
		rule(template, "58 pods", "58 // pods", fallsBack, "default_enis"),
		rule(template, "1 * * 2", "1 * -2", fallsBack, `at "*"`),
		rule(template, "1 2", "1 >= 2 ? 1 : 2", fallsBack, `at "2"`),
		rule(template, "1 +", "1 + 1", fallsBack, "is incomplete"),
		rule(template, "(1", "(1)", fallsBack, "is incomplete"),
		rule(template, "true ? 1", "!true ? 1 : 2", fallsBack, "is incomplete"),
		rule(template, "max_pods $A", "max_pods", unchecked+"5", "${A}"),
	})
}

func TestHoles(t *testing.T) {
	expect.Rules(t, check, []expect.Rule[string]{
		rule("apiVersion: @\nkind: NodeConfig", "$A", nodeconfig.APIVersion, unchecked+"1", "${A}"),
		rule("@\nkind: NodeConfig", "$A", "apiVersion: "+nodeconfig.APIVersion, unchecked+"1", "${A}"),
		rule("@", "$A", sample.NodeConfig, unchecked+"1", "${A}"),
		rule(spec+"@", "$A", "", unchecked+"3", "${A}"),
		rule(spec+"cluster: @", "$A", "{id: $A}", unchecked+"4", "${A}"),
		rule(spec+"cluster: {@: $A}", "enableOutpost", "name", unchecked+"4", "${A}"),
		rule(spec+"kubelet: {flags: @}", "$A", "[]", unchecked+"4", "${A}"),
		rule(spec+"kubelet:\n    flags:\n    - --v=2\n    @\n    - --v=3", "$A", "", unchecked+"7", "${A}"),
		rule(spec+"kubelet:\n    config:\n      maxPods: 1\n      @", "$A", "", unchecked+"7", "${A}"),
		rule(spec+"kubelet: {config: {@: 1}}", "$A", "maxPods", unchecked+"4", "${A}"),
		rule(spec+"instance: {localStorage: {disabledMounts: [@]}}", "$A", "SOCI", unchecked+"4", "${A}"),
		rule(spec+"instance: {network: {nameservers: [@]}}", "$A", "10.0.0.2", unchecked+"4", "${A}"),
		rule(spec+"featureGates: {@: true}", "$A", "FastImagePull", unchecked+"4", "${A}"),

		rule(spec+"featureGates: {@: $A}", "NodeSwap", "FastImagePull", ignored+"4", "NodeSwap"),
		rule(spec+"$A\n  kubelet:\n$B\n    config: {maxPods: @}", "a", "$C", "error kubelet-invalid:7", "maxPods"),
	})
}

func TestLacks(t *testing.T) {
	for content, want := range map[string]bool{
		sample.NodeConfig:                    true,
		spec + "cluster: {id: $A}":           true,
		spec + "cluster: {name: prod}":       false,
		spec + "cluster: $A":                 false,
		spec + "cluster:\n    id: a\n    $A": false,
		sample.NodeConfig + "$A":             false,
	} {
		expect.Equal(t, content, want, read(t, content).Lacks("cluster", "name"))
	}
}

func TestRestKeepsWhatNoSettingHolds(t *testing.T) {
	config := read(t, "$A\n"+spec+`cluster: {name: prod, id: a}
  instance: {localStorage: {strategy: RAID0}, network: }
  kubelet:
    flags: $B
    config:
      maxPods: 58
      $C
`)
	want := spec + "cluster:\n    id: a\n  kubelet:\n    config:\n      $C\n    flags: $B\n  $A\n"
	expect.Equal(t, "the rest", withHoles(want), nodeconfig.Write("", config.Rest()))
}

func TestMerge(t *testing.T) {
	rest := func(id, path, toml string) *tree.Node {
		const format = "cluster: {id: %s}\n  instance: {localStorage: {mountPath: %s}}\n  containerd: {config: %q}"
		return read(t, spec+fmt.Sprintf(format, id, path, toml)).Rest()
	}

	var replaced []string
	merged := rest("a", "/a", "a = 1\nb = 1\nc = 1")
	nodeconfig.Merge(merged, rest("b", "$A", "b = 2\nc = $C\n$D"), func(path string, _ *tree.Node) { replaced = append(replaced, path) })

	expect.Equal(t, "replaced", []string{"cluster.id", "containerd setting b"}, replaced)
	expect.Equal(t, "the TOML", withHoles("a = 1\nb = 2\nc = $C\n$D\n"), merged.Get("containerd", "config").Text)
}

func TestIs(t *testing.T) {
	for body, want := range map[string]bool{
		"# a\n%YAML 1.1\n---\n" + sample.NodeConfig: true,
		`{"kind": "NodeConfig"}`:                    true,
		"$A\n" + sample.NodeConfig:                  true,
		"cat <<EOF\n" + sample.NodeConfig:           false,
		"apiVersion: v1\nkind: Pod":                 false,
		"# NodeConfig":                              false,
	} {
		expect.Equal(t, body, want, nodeconfig.Is(withHoles(body)))
	}
}

func TestSplit(t *testing.T) {
	for body, want := range map[string][]nodeconfig.Chunk{
		"# a\n---\nb: 1\n---\n":     {{Text: "# a\n---\nb: 1\n---\n", Line: 1}},
		"a: |\n ---\n":              {{Text: "a: |\n ---\n", Line: 1}},
		"---\n---\na: 1\n":          {{Text: "a: 1\n", Line: 3}},
		"a: 1\n...\n--- # c\nb: 1":  {{Text: "a: 1\n", Line: 1}, {Text: "b: 1", Line: 4}},
		"%YAML 1.1\n--- a\n--- b\n": {{Text: "a\n", Line: 2}, {Text: "b\n", Line: 3}},
		"# a\n":                     nil,
	} {
		expect.Equal(t, body, want, nodeconfig.Split(body))
	}
}
