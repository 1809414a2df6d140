package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/userdata"
)

func scripts(commands ...string) string {
	lines := []string{"userData:"}
	for _, command := range commands {
		lines = append(lines, fmt.Sprintf("- content: %q", "#!/bin/sh\n"+command+"\n"))
	}
	return strings.Join(lines, "\n")
}

func TestVerdicts(t *testing.T) {
	const (
		broken   = "labels: {'a b': c}"
		older    = "cluster: {kubernetesVersion: '1.32'}"
		newer    = "cluster: {kubernetesVersion: '1.33'}"
		imageID  = "launch: {ami: ami-1}"
		fragment = "target: eks-fragment"
	)
	pool := karpenter{}.String()

	for _, c := range []struct {
		name, before, after string
		want                change.Verdict
		says                string
	}{
		{"a label", al2023("labels: {a: b}"), al2023("labels: {a: c}"), change.Yes, "~ label a: b -> c\n"},
		{"a taint", al2023(), al2023("taints: ['a=b:NoSchedule']"), change.Yes, "+ taint a=b:NoSchedule\n"},
		{"a taint with no value", al2023("taints: ['a:NoExecute']"), al2023(), change.Yes, "- taint a:NoExecute\n"},
		{"a kubelet setting", al2023(), al2023("kubelet: {maxPods: 58}"), change.Yes, "+ kubelet maxPods: 58\n"},
		{"a flag", al2023(), al2023("kubeletFlags: [--root-dir=/mnt/a]"), change.Yes, "+ kubelet flag --root-dir: /mnt/a\n"},
		{"the family", nodeGroup(userdata.AL2), al2023(), change.Yes, "~ setting family: AL2 -> AL2023\n"},
		{"the endpoint", al2023(), al2023("cluster: {endpoint: 'https://b.example.com'}"), change.Yes, "~ cluster endpoint: "},
		{"the name", al2023(), named("edge", "family: AL2023"), change.Yes, "a group of another name has another launch template"},
		{"a script", al2023(scripts("a")), al2023(scripts("b")), change.Yes, "-a\n+b\n"},
		{"the order of scripts", al2023(scripts("a", "b")), al2023(scripts("b", "a")), change.Yes, "a/script before the bootstrap (2)"},
		{"a script's option", al2023(scripts("a")), al2023(scripts("a"), "  required: true"), change.Yes, "+ script 1 required: true"},

		{"a field of the template", al2023(), al2023("launch: {keyName: a}"), change.Yes, "the launch template changes"},
		{"a field of the fleet", al2023(), al2023("launch: {capacityType: spot}"), change.No, "the launch template stays the same"},
		{"a role", al2023("launch: {role: a}"), al2023("launch: {role: b}"), change.Maybe, "depends on what the account has"},
		{
			"a pinned release", al2023("launch: {ami: al2023@v20250620}"), al2023("launch: {ami: al2023@v20250704}"),
			change.Yes, "the alias pins another image",
		},
		{
			"a first pin", al2023("launch: {ami: al2023@latest}"), al2023("launch: {ami: al2023@v20250704}"),
			change.Maybe, "the image depends on what the account has",
		},
		{"the version", al2023(older), al2023(newer), change.Yes, "another Kubernetes version has another image"},
		{"the version, with an image's ID", al2023(older, imageID), al2023(newer, imageID), change.No, "kubernetesVersion: 1.32 -> 1.33"},
		{"the version of a fragment", al2023(older, fragment), al2023(newer, fragment), change.Maybe, "EKS replaces them"},

		{"a new error", al2023(), al2023(broken), change.Maybe, "+ label a b=c\n+ finding label-invalid: error\n"},
		{"errors on both sides", al2023(broken), al2023(broken), change.Maybe, "a side has errors and cannot be rendered"},
		{"a script beside an error", al2023(broken, scripts("a")), al2023(broken, scripts("b")), change.Maybe, "-a\n+b\n"},

		{
			"a field that Karpenter hashes", pool, karpenter{poolSpec: "expireAfter: 1h"}.String(),
			change.Yes, "drifts them for NodePool.spec.template.spec.expireAfter. The pool's disruption budgets are [{nodes: 10%}].",
		},
		{"a field that it does not hash", pool, karpenter{classSpec: "ipPrefixCount: 1"}.String(), change.No, "ipPrefixCount: 1\n"},
		{"from Karpenter to a NodeGroup", pool, al2023(), change.Yes, "makes a new launch template version"},
	} {
		t.Run(c.name, func(t *testing.T) {
			comparisons := compare(t, file(c.before), file(c.after))
			got := diff.Plain(comparisons)

			wantText(t, got, c.says)
			if len(comparisons) != 1 || !comparisons[0].Different || comparisons[0].Replacement != c.want {
				t.Errorf("want %s, got:\n%s", c.want, got)
			}
		})
	}
}

func TestAnotherSpellingIsNoDifference(t *testing.T) {
	for _, pair := range [][2]string{
		{al2023("labels: {a: b, c: d}"), al2023("labels: {c: d, a: b} # a comment")},
		{al2023("taints: ['a=b:NoSchedule']"), al2023("taints: [{key: a, value: b, effect: NoSchedule}]")},
		{al2023(), al2023("target: self-managed")},
		{al2023(), al2023("launch: {metadataOptions: {httpTokens: required}}")},
		{karpenter{}.String(), karpenter{poolSpec: "expireAfter: 720h0m0s"}.String()},
	} {
		if got := diff.Plain(compare(t, file(pair[0]), file(pair[1]))); got != noDifference {
			t.Errorf("%s\ngives %s", pair[1], got)
		}
	}
}

func TestPackingAloneMayReplaceNodes(t *testing.T) {
	packed := file(al2023())
	packed.Input.Groups[0].Config.Compression = userdata.CompressAlways

	got := diff.Plain(compare(t, file(al2023()), packed))
	wantText(t, got, "~ setting compress: false -> true\nNodes may be replaced: the user data is packed differently")
}

func TestOneNewScriptDoesNotShiftTheOthers(t *testing.T) {
	c := compare(t, file(al2023(scripts("a", "c", "d"))), file(al2023(scripts("a", "b", "c", "d"))))[0]
	if len(c.Scripts) != 1 || c.Scripts[0].Name != "script before the bootstrap (2)" || strings.Contains(c.Scripts[0].Diff, "-c") {
		t.Errorf("got %+v", c.Scripts)
	}
}

func TestGroupsTakesAMissingSide(t *testing.T) {
	g := file(al2023()).Input.Groups[0]
	added, _ := diff.Groups(nil, g)
	removed, _ := diff.Groups(g, nil)
	neither, _ := diff.Groups(nil, nil)

	for _, c := range []struct {
		comparison diff.Comparison
		want       string
	}{
		{added, "+ group web: added\nNodes would not be replaced: the group is new.\n"},
		{removed, "- group web: removed\nNodes would be replaced: the group is gone, and its nodes with it.\n"},
		{neither, noDifference},
	} {
		expect.Equal(t, "the comparison", c.want, diff.Plain([]diff.Comparison{c.comparison}))
	}
}
