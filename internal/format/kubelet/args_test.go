package kubelet_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
)

// writeArguments writes a config as flags, with the quoting of its node.
func writeArguments(r *finding.Report, at finding.Place, config string) []string {
	documents, _ := tree.ParseYAML(r, at, withHoles(config), tree.Dialect{})
	settings := kubelet.Decoder{Report: r, At: at}.Decode(documents[0])
	return nodeOf(config).Family.Quoting.Arguments(r, settings)
}

func TestArguments(t *testing.T) {
	for config, want := range map[string]string{
		"{cpuCFSQuota: no, maxPods: '58'}":      "--max-pods=58 --cpu-cfs-quota=false",
		"providerID: a b":                       `--provider-id="a b"`,
		"clusterDNS: [a, b]":                    `--cluster-dns="a,b"`,
		"kubeReserved: {memory: 1Gi, cpu: 1}":   `--kube-reserved="cpu=1,memory=1Gi"`,
		"kubeReserved: ${X}":                    `--kube-reserved="${X}"`,
		"evictionHard: {pid.available: 5%}":     `--eviction-hard="pid.available<5%"`,
		"logging: {flushFrequency: 1000000}":    "--log-flush-frequency=1ms",
		"cpuManagerPolicyOptions: {a: b, c: d}": `--cpu-manager-policy-options="a=b" --cpu-manager-policy-options="c=d"`,

		"evictionSoftGracePeriod: {pid.available: 1m}": `--eviction-soft-grace-period="pid.available=1m0s"`,

		"reservedMemory: [{limits: {memory: 1, hugepages-1Gi: 2}}, ${X}]": `--reserved-memory="0:hugepages-1Gi=2,memory=1;${X}"`,
	} {
		var r finding.Report
		arguments := writeArguments(&r, finding.Start(&finding.Source{Text: config}), config)

		expect.Findings(t, present.Findings(&r), nil)
		expect.Equal(t, config, withHoles(want), strings.Join(arguments, " "))
	}
}

func TestValuesThatAFlagCannotCarry(t *testing.T) {
	check := expect.InText(func(r *finding.Report, at finding.Place, config string) { writeArguments(r, at, config) })

	expect.Rules(t, check, withDefaults([]rule{
		{Wrong: `providerID: a"b`, Want: flagRefused, Says: "remove the quote", Right: "providerID: a b"},
		{Wrong: "providerID: a'b", Want: flagRefused, Says: "remove the quote", Right: "providerID: a'b # Windows2022"},
		{Wrong: "providerID: a\\b", Want: flagRefused, Says: "consume the backslash", Right: "providerID: a\\b # Windows2022"},
		{Wrong: "clusterDNS: ['a,b']", Want: flagRefused, Says: "split it at the comma", Right: "providerID: a,b"},
		{Wrong: "kubeReserved: {a=b: c}", Want: flagRefused, Says: "split its key at the =", Right: "kubeReserved: {a: b=c}"},
	}))
}
