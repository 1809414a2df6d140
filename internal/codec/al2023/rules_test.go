package al2023_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

var variable = regexp.MustCompile(`\$\{[A-Z]+\}`)

// withHoles turns each ${NAME} into a hole.
func withHoles(s string) string { return variable.ReplaceAllStringFunc(s, text.Hole) }

// withSpecs is a group with a NodeConfig for each spec, which is on line 3.
func withSpecs(specs ...string) userdata.Config {
	config := userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster()}
	for _, spec := range specs {
		config.UserData = append(config.UserData, userdata.Document{Content: withHoles(sample.NodeConfig + "spec: " + spec + "\n")})
	}
	return config
}

func TestRulesForMerging(t *testing.T) {
	const overridden = "warning setting-overridden:3"
	strategy := func(name string) string { return "{instance: {localStorage: {strategy: " + name + "}}}" }
	mountPath := func(path string) string { return "{instance: {localStorage: {mountPath: " + path + "}}}" }
	maxPods := func(count string) string { return "{kubelet: {config: {maxPods: " + count + "}}}" }
	const expression = "{kubelet: {maxPodsExpression: max_pods}}"

	expect.Rules(t, userdata.Validate, []expect.Rule[userdata.Config]{
		{
			Name:  "a string",
			Wrong: withSpecs(strategy("RAID0"), strategy("Mount")), Want: overridden, Says: "strategy",
			Right: withSpecs(strategy("RAID0"), strategy("''")),
		},
		{
			Name:  "a kubelet field",
			Wrong: withSpecs(maxPods("5"), maxPods("6")), Want: overridden, Says: "maxPods",
			Right: withSpecs(maxPods("5"), maxPods("${X}")),
		},
		{
			Name:  "any other field",
			Wrong: withSpecs(mountPath("/a"), mountPath("/b")), Want: overridden, Says: "mountPath",
			Right: withSpecs(mountPath("${X}"), mountPath("/b")),
		},
		{
			Name:  "an Outpost",
			Wrong: withSpecs("{cluster: {enableOutpost: true}}"), Want: "error nodeconfig-invalid:3", Says: "cluster.id",
			Right: withSpecs("{cluster: {enableOutpost: true}}", "{cluster: {id: a}}"),
		},
		{
			Name:  "an Outpost, and a hole",
			Wrong: withSpecs("{cluster: {enableOutpost: true}, instance: ${X}}"), Want: "error nodeconfig-invalid:3", Says: "cluster.id",
			Right: withSpecs("\n  cluster:\n    enableOutpost: true\n    ${X}"),
		},
		{
			Name:  "an expression",
			Wrong: withSpecs(expression, maxPods("5")), Want: "warning kubelet-ignored:3", Says: "reserved memory",
			Right: withSpecs(expression),
		},
	})
}

func TestRulesForSettings(t *testing.T) {
	const proxy = "http://proxy.test:3128"
	onRAID0 := func(strategy string) userdata.Config {
		config := withSpecs("{instance: {localStorage: {strategy: " + strategy + "}}}")
		config.InstanceStore = userdata.RAID0
		return config
	}
	behindProxy := func(release string, specs ...string) userdata.Config {
		config := withSpecs(specs...)
		config.Proxy.HTTPS = proxy
		config.ImageRelease = release
		return config
	}
	ownProxy := func(address string) string {
		return "{instance: {environment: {default: {HTTPS_PROXY: '" + address + "', no_proxy: 169.254.169.254}}}}"
	}
	tainted := func(target userdata.Target) userdata.Config {
		config := withSpecs()
		config.Target = target
		config.Taints = sample.Taints("a:NoSchedule")
		return config
	}

	expect.Rules(t, userdata.Validate, []expect.Rule[userdata.Config]{
		{Name: "the disks", Wrong: onRAID0("Mount"), Want: "warning setting-overridden:3", Says: "disk strategy", Right: onRAID0("raid0")},
		{
			Name:  "the proxy",
			Wrong: behindProxy("", ownProxy("http://other.test")), Want: "warning setting-overridden:3", Says: "HTTPS_PROXY",
			Right: behindProxy("", ownProxy(proxy)),
		},
		{
			Name:  "an old image",
			Wrong: behindProxy("v20251119"), Want: "warning depends-on-node", Says: "before the proxy",
			Right: behindProxy("v20251120"),
		},
		{
			Name:  "taints in a fragment",
			Wrong: tainted(userdata.EKSFragment), Want: "note setting-hidden", Says: "one list",
			Right: tainted(userdata.EKSManaged),
		},
	})
}

func TestRAID10OnAnImageThatLacksIt(t *testing.T) {
	const raid10, invalid = "{instance: {localStorage: {strategy: RAID10}}}", "error nodeconfig-invalid"
	pinned := func(release string, store userdata.InstanceStore, specs ...string) userdata.Config {
		config := withSpecs(specs...)
		config.ImageRelease = release
		config.InstanceStore = store
		return config
	}

	expect.Rules(t, userdata.Validate, []expect.Rule[userdata.Config]{
		{Name: "a NodeConfig", Wrong: pinned("v20250227", "", raid10), Want: invalid + ":3", Right: pinned("v20250228", "", raid10)},
		{Name: "the setting", Wrong: pinned("v20250227", userdata.RAID10), Want: invalid, Right: pinned("v20250227", userdata.RAID0)},
	})
}

func TestTheStrategyNoneLeavesTheDisksAlone(t *testing.T) {
	data := sample.WithCluster(sample.Archive(sample.ClusterPart + "  instance: {localStorage: {strategy: None}}\n"))
	expect.Equal(t, "the instance store", "", expect.Inspected(t, data).InstanceStore)
}

func TestRulesForInspectedNodeConfigs(t *testing.T) {
	const incomplete = "error cluster-incomplete:1"
	whole := sample.Archive(sample.ClusterPart)
	onlyName := sample.NodeConfigPart + "spec:\n  cluster:\n    name: prod\n"
	taints := func(key string) string {
		return sample.NodeConfigPart + "spec: {kubelet: {config: {registerWithTaints: [{key: " + key + ", effect: NoSchedule}]}}}\n"
	}
	inspect := func(data string) userdata.Findings {
		return expect.Inspected(t, withHoles(sample.WithCluster(data))).Findings
	}

	expect.Rules(t, inspect, []expect.Rule[string]{
		{
			Name:  "no closing boundary",
			Wrong: strings.TrimSuffix(whole, "--B--\n"), Want: "error mime-invalid:11", Says: "no closing boundary",
			Right: strings.TrimSuffix(whole, "--\n"),
		},
		{
			Name:  "two documents",
			Wrong: sample.Archive(sample.ClusterPart + "---\n" + sample.NodeConfig),
			Want:  "warning nodeconfig-lost:12", Says: "first YAML document",
			Right: sample.Archive(sample.ClusterPart+"---\n${X}\n", "Content-Type: application/node.eks.aws\n\n# nothing\n"),
		},
		{
			Name:  "two lists of taints",
			Wrong: sample.Archive(taints("a"), taints("b"), sample.ClusterPart),
			Want:  "warning setting-hidden:9", Says: "a later registerWithTaints",
			Right: sample.Archive(taints("a"), taints("a"), sample.ClusterPart),
		},
		{
			Name:  "part of the cluster",
			Wrong: sample.Archive(onlyName), Want: incomplete, Says: "endpoint",
			Right: sample.Archive(onlyName, sample.ClusterPart),
		},
		{
			Name:  "a hole for the rest",
			Wrong: sample.Archive(onlyName + "  instance: ${X}\n"), Want: incomplete,
			Right: sample.Archive(onlyName + "    ${X}\n"),
		},
		{
			Name:  "a hole for a part",
			Wrong: sample.Archive(onlyName, sample.ScriptPart("", "${X}")), Want: incomplete,
			Right: sample.Archive(onlyName, "${X}"),
		},
		{
			Name:  "a hole for a NodeConfig",
			Wrong: sample.Archive(onlyName, "Content-Type: text/cloud-config\n\n${X}"), Want: incomplete,
			Right: sample.Archive(onlyName, "Content-Type: application/node.eks.aws\n\n${X}"),
		},
	})
}

func TestALaterNullErasesAKubeletField(t *testing.T) {
	data := sample.Archive(
		sample.ClusterPart+"  kubelet: {config: {maxPods: 5, kubeReserved: {cpu: '1'}}}\n",
		sample.NodeConfigPart+"spec: {kubelet: {config: {kubeReserved: null}}}\n",
	)

	kept := expect.JSON(expect.Inspected(t, sample.WithCluster(data)).Kubelet)
	if strings.Contains(kept, "cpu") || !strings.Contains(kept, "maxPods") {
		t.Error(kept)
	}
}
