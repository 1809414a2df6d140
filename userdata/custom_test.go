package userdata_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// joins is a script that calls the bootstrap on line 2. More arguments may follow.
const joins = bash + "/etc/eks/bootstrap.sh prod "

func custom(content string, changes ...change) change {
	return on(userdata.Custom, data(content), all(changes...))
}

func template(content string, changes ...change) change {
	return on(userdata.Custom, document(userdata.Document{Content: content, Template: true}), all(changes...))
}

func joinsWith(kubeletArguments string) string {
	return joins + "--kubelet-extra-args '" + kubeletArguments + "'\n"
}

func TestCustomRules(t *testing.T) {
	rules{
		{"no document", on(userdata.Custom), custom(joins), "and has 0"},
		{"two documents", on(userdata.Custom, data(joins, joins)), custom(hole), "and has 2"},
	}.give(t, "error family-unsupported")

	rules{
		{"unknown name", template(joins + "# {{ udgen.label }}"), template(joins + "# {{ udgen.labels }}"), `did you mean "labels"?`},
		{"unknown name for sure", template(joins + "# {{ udgen.x }}"), template(joins + "# {{ udgen." + hole + " }}"), "no placeholder"},
		{"not closed", template(joins + "# {{ udgen.taints }"), template(joins + "# {{udgen.taints}}"), "two braces"},
	}.give(t, "error placeholder-unknown:2")

	needsDNS := joins + "--dns-cluster-ip {{ udgen.cluster.dns }}"
	rules{
		{"no address", template(needsDNS, cidr("")), template(needsDNS, cidr(""), dns("10.0.0.2")), "needs cluster.dns"},
		{"no network", template(needsDNS, cidr("")), template(needsDNS, cidr(hole)), "needs cluster.dns"},
	}.give(t, "error cluster-incomplete:2")

	madeUp := all(noCluster, allowPlaceholders)
	rules{{"no details", template(needsDNS, madeUp), template(joins, madeUp), "cannot join"}}.give(t, "warning cluster-placeholder")

	rules{
		{"other cluster", custom(joins, clusterName("test")), custom(joins, clusterName(hole)), `the name "prod"`},
	}.give(t, "warning cluster-stale")

	unregistered := joinsWith("--register-with-taints=karpenter.sh/unregistered=true:NoExecute")
	rules{
		{"Karpenter's taint", custom(unregistered), custom(unregistered, target(userdata.Karpenter)), "only Karpenter"},
	}.give(t, "error taint-reserved:2")
}

func TestCustomUserDataMustHaveTheSettings(t *testing.T) {
	// Each row has a setting, an argument of kubelet that does not give it, and arguments that do or may.
	table := []struct {
		says    string
		setting change
		lacks   string
		has     []string
	}{
		{"the label a=b", label("a", "b"), "--node-labels=a=c",
			[]string{"--node-labels=a=b", "--node-labels=a=" + hole, "--node-labels=" + hole}},
		{"the label a=b", label("a", "b"), "--node-labels=c=" + hole, []string{hole}},
		{"the label a=${X}", label("a", hole), "--node-labels=c=b", []string{"--node-labels=a=b"}},
		{"the taint a=b:NoExecute", taints("a=b:NoExecute"), "--register-with-taints=a=b:NoSchedule",
			[]string{"--register-with-taints=a=b:NoExecute", "--register-with-taints=a=b:" + hole, "--register-with-taints=" + hole}},
		{"the kubelet field maxPods", fields(userdata.Kubelet{"maxPods": 9}),
			"--max-pods=8", []string{"--max-pods=9", "--max-pods=" + hole}},
		{"the kubelet flag --node-ip", flags("--node-ip=10.0.0.1"),
			"--node-ip=10.0.0.2", []string{"--node-ip=10.0.0.1", "--node-ip=" + hole}},
	}
	for _, row := range table {
		for _, has := range row.has {
			wrong, right := custom(joinsWith(row.lacks), row.setting), custom(joinsWith(has), row.setting)
			rules{{text.ShowHoles(has), wrong, right, row.says}}.give(t, "warning setting-not-found")
		}
	}

	raid := store(userdata.RAID0)
	mountBPF := arguments("--mount-bpf-fs")
	fragment := target(userdata.EKSFragment)
	rules{
		{"argument", custom(joins, mountBPF), custom(joins+"--mount-bpf-fs true", mountBPF), "the argument --mount-bpf-fs"},
		{"disks", custom(joins+"--local-disks mount", raid), custom(joins+"--local-disks raid0", raid), "the instance store"},
		{"disks in a hole", custom(joins, raid), custom(joins+"--local-disks "+hole, raid), "the instance store"},
		{"command in a hole", custom(joins+"\necho "+hole, raid), custom(joins+"\n"+hole, raid), "the instance store"},
		{"endpoint", custom(bash, fragment), custom(bash+"join "+sample.Cluster().Endpoint, fragment), "the cluster's endpoint"},
		{"endpoint in a hole", custom(bash+"join", fragment), custom(bash+"join "+hole, fragment), "the cluster's endpoint"},
	}.give(t, "warning setting-not-found")
}

func TestATemplateThatLacksADetailIsStillMeasured(t *testing.T) {
	findings := validate(template(bash+"join {{ udgen.cluster.endpoint }}\n"+scriptOf(31000), endpoint("")))

	expect.Findings(t, findings, []string{"error cluster-incomplete:2", "error too-large"})
}

func TestATemplateGetsEachValue(t *testing.T) {
	const names = "{{udgen.cluster.name}} {{udgen.cluster.endpoint}} {{udgen.cluster.serviceCIDR}} {{udgen.cluster.dns}} " +
		"{{udgen.labels}} {{udgen.taints}} {{udgen.kubeletArgs}} {{udgen.cluster.certificateAuthority}}"
	config := userdata.Config{Cluster: sample.Cluster()}
	template(bash+"# "+names, label("a", "b"), taints("c:NoSchedule"), fields(userdata.Kubelet{"maxPods": 9}))(&config)

	want := bash + "# prod https://prod.eks.example.com 10.100.0.0/16 10.100.0.10 a=b c:NoSchedule " +
		"'--node-labels=a=b --register-with-taints=c:NoSchedule --max-pods=9' " + config.Cluster.CertificateAuthority
	expect.Equal(t, "user data", want, expect.Rendered(t, config).Text)
}
