package userdata_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func TestChoices(t *testing.T) {
	rules{
		{"no family", on(""), on("al2"), "no family is given"},
		{"unknown family", on("AL3"), on("windows"), `unknown family "AL3"`},
	}.give(t, "error family-invalid")

	rules{
		{"target", target("managed"), target("EKS-Managed"), `unknown target "managed"`},
		{"compression", compress("zip"), compress("Always"), "auto, always, never"},
		{"instance store", store("raid1"), store("RAID10"), "use one of raid0, raid10, mount"},
	}.give(t, "error value-invalid")

	script := postBootstrap(userdata.Document{Content: bash})
	rules{
		{"early version", on(userdata.Windows2025, version("1.34")), on(userdata.Windows2025, version("1.35")), "1.35 or later"},
		{"disk layout", on(userdata.Bottlerocket, store("mount")), on(userdata.Bottlerocket, store("raid0")), "instanceStore: mount"},
		{"disks on Windows", on(windows, store("raid0")), on(windows, store(userdata.InstanceStore(hole))), "instanceStore"},
		{"bootstrapArgs", arguments("--mount-bpf-fs", "true"),
			on(userdata.AL2, arguments("--mount-bpf-fs", "true")), "no bootstrap script"},
		{"postBootstrap", on(userdata.Bottlerocket, script), script, "DaemonSet"},
		{"gzip on Windows", on(windows, compress("always")), on(windows, compress("auto")), "does not read gzip"},
	}.give(t, "error family-unsupported")

	rules{
		{"late version", on(userdata.AL2, version("1.33")), on(userdata.AL2, version("1.32")), "after Kubernetes 1.32"},
	}.give(t, "warning family-unsupported")
}

func TestClusterRules(t *testing.T) {
	key := "-----BEGIN PRIVATE KEY-----\naGk=\n-----END PRIVATE KEY-----\n"
	discovered := func(c *userdata.Config) { c.Cluster.Discovered = true }
	rules{
		{"version", version("33"), version("v1.33.2"), "not a Kubernetes version"},
		{"long name", clusterName(strings.Repeat("a", 101)), clusterName(strings.Repeat("a", 100)), "up to 100"},
		{"start of a name", clusterName("_a"), clusterName("1_a-"), "name of an EKS cluster"},
		{"space in a name", clusterName("a b"), clusterName(" ab\n"), "name of an EKS cluster"},
		{"space beside a hole", clusterName("a " + hole), clusterName(strings.Repeat("a", 100) + hole), "a ${X}"},
		{"plain HTTP", endpoint("http://a"), endpoint("https://a"), "URL of an API server"},
		{"plain HTTP before a hole", endpoint("http://" + hole), endpoint("http" + hole), "http://${X}"},
		{"no host", endpoint("https://:443"), endpoint("https://[fd00::1]"), "URL of an API server"},
		{"port", endpoint("https://a:65536"), endpoint("https://a:65535/path"), "URL of an API server"},
		{"character of sed's", endpoint("https://a,b"), endpoint("https://a:" + hole), "URL of an API server"},
		{"CA that is no base64", all(clusterCA("!"), discovered), clusterCA(hole), "a certificate in PEM"},
		{"CA that is no PEM", clusterCA("Q0E="), all(clusterCA("Q0E="), discovered), "a certificate in PEM"},
		{"CA with no end", clusterCA(sample.PEM[:200]), clusterCA(sample.PEM[:200] + hole), "a certificate in PEM"},
		{"CA with a key", clusterCA(sample.PEM + key), clusterCA(sample.PEM + sample.PEM), "a certificate in PEM"},
		{"address for a network", cidr("10.100.0.1/16"), cidr("10.100.0.0/" + hole), "first address"},
		{"no room for the DNS address", cidr("10.100.0.0/29"), cidr("10.100.0.0/28"), "a service CIDR"},
		{"IPv4 inside IPv6", cidr("::ffff:10.0.0.0/108"), cidr(ipv6), "a service CIDR"},
	}.give(t, "error cluster-invalid")

	rules{
		{"two IP families", dns("fd00::a"), all(dns("fd00::a"), cidr(ipv6)), "different IP families"},
		{"two IP families by a flag", flags("--cluster-dns=fd00::a"), all(flags("--cluster-dns=fd00::a"), cidr(hole)), "fd00::a"},
	}.give(t, "warning cluster-invalid")

	rules{
		{"IPv6 network", on(windows, cidr(ipv6)), on(userdata.AL2, cidr(ipv6)), "an IPv6 service CIDR"},
		{"IPv6 address", on(windows, cidr(""), dns("fd00::a")), on(windows, cidr(""), dns("10.0.0.2")), "an IPv6 DNS address"},
	}.give(t, "error family-unsupported")

	rules{
		{"no name", clusterName(""), clusterName(hole), "cluster's name"},
		{"no endpoint", endpoint(""), endpoint(hole), "cluster's endpoint"},
		{"no CA beside a hole", all(allowPlaceholders, endpoint(hole), clusterCA(""), cidr("")),
			all(endpoint(hole), cidr(hole)), "certificateAuthority"},
		{"no CIDR for nodeadm", all(cidr(""), dns("10.0.0.2")), on(userdata.AL2, cidr(""), dns(hole)), "serviceCIDR"},
		{"IPv6 address alone", on(userdata.AL2, cidr(""), dns("fd00::a")),
			on(userdata.Bottlerocket, cidr(""), dns("fd00::a")), "serviceCIDR"},
		{"no DNS address", on(userdata.AL2, cidr("")), on(userdata.AL2, cidr(""), flags(hole)), "serviceCIDR"},
		{"a DNS address is a detail", all(noCluster, allowPlaceholders, dns("10.0.0.2")), nil, "name, endpoint"},
		{"details in a document", on(userdata.AL2, noCluster, data(hole)), all(noCluster, data(hole)), "name, endpoint"},
	}.give(t, "error cluster-incomplete")

	rules{
		{"guessed DNS address", on(userdata.Bottlerocket, cidr("")), on(userdata.Bottlerocket, cidr(hole)), "assumes IPv4"},
	}.give(t, "warning cluster-incomplete")

	rules{
		{"only a name", all(noCluster, allowPlaceholders, clusterName(hole)), allowPlaceholders, "cannot join"},
	}.give(t, "warning cluster-placeholder")
}

func TestDocumentRules(t *testing.T) {
	const half = packing.MaxUserData / 2
	blank := func(size int) string { return strings.Repeat(" ", size) }
	rules{
		{"one document", data(blank(2*half + 1)), data(blank(2 * half)), "this user data is over"},
		{"two documents", data(blank(half), blank(half+1)), data(blank(half), blank(half)), "with this document"},
	}.give(t, "error limit:1")

	rules{
		{"empty file", document(userdata.Document{Name: "a.sh", Content: "\n"}), data("\n"), "adds nothing"},
	}.give(t, "note part-ignored:1")

	rules{
		{"base64", data(encoded(bash + "date\n")), data(hole), "already base64"},
		{"base64 of gzip", data(encoded(packing.Gzip(bash))), data(packing.Gzip(bash)), "already base64"},
	}.give(t, "error format-wrong:1")

	rules{
		{"Helm", data(bash + "# {{ .Values.a }}\n"), data(bash + "# .Values.a\n# {{\n"), "a Helm template"},
		{"Terraform", data(bash + "# %{ if a }\n# %{ endif }\n"), data(bash + "# %{ if a }\n"), "a Terraform template"},
		{"Terraform's strip marker", data(bash + "# %{~\n"), data(bash + "# %{\n"), "a Terraform template"},
		{"udgen's own", data(bash + "# {{ udgen.labels }}\n"), data(bash + "# udgen.labels\n"), "template: true"},
	}.give(t, "warning template-unexpanded:2")

	required := userdata.Document{Content: bash, Required: true}
	rules{
		{"option in another list", postBootstrap(required), document(required), "not for postBootstrap"},
		{"option on an empty item", document(userdata.Document{Required: true}), document(userdata.Document{}), "required: true"},
	}.give(t, "error value-invalid")

	inContainer := document(userdata.Document{Content: bash, BootstrapContainer: true})
	rules{
		{"container", inContainer, on(userdata.Bottlerocket, inContainer), "runs on the host"},
		{"template", document(userdata.Document{Content: bash, Template: true}), template(joins), "udgen writes the bootstrap"},
		{"required", on(userdata.Custom, document(userdata.Document{Content: joins, Required: true})), custom(joins), "required"},
	}.give(t, "error family-unsupported")
}

func TestKubeletMergeRules(t *testing.T) {
	rules{
		{"value that JSON lacks", fields(userdata.Kubelet{"maxPods": func() {}}), fields(userdata.Kubelet{"maxPods": "9"}), "cannot read"},
	}.give(t, "error kubelet-invalid")

	rocket := userdata.Bottlerocket
	gcAge := fields(userdata.Kubelet{"imageMaximumGCAge": "1h"})
	rules{
		{"flag with a setting", on(rocket, flags("--max-pods=9")), on(rocket, flags("--node-labels=a=b")), "set the kubelet field maxPods"},
		{"flag with none", on(rocket, flags("--node-ip=10.0.0.1")), on(rocket, flags(hole)), "takes no raw flags"},
		{"field with no flag", on(userdata.AL2, gcAge), all(gcAge, version("1.33")), "imageMaximumGCAge"},
	}.give(t, "error family-unsupported")

	ninePods := fields(userdata.Kubelet{"maxPods": 9})
	ownDNS := fields(userdata.Kubelet{"clusterDNS": []string{"10.0.0.3"}})
	rules{
		{"flag under a setting", all(ninePods, flags("--max-pods=8")), all(ninePods, flags("--max-pods="+hole)), `"8" here`},
		{"field under cluster.dns", all(ownDNS, dns("10.0.0.2")), all(ownDNS, dns("10.0.0.3")), "clusterDNS"},
		{"field under a drop-in", all(ninePods, dropIn("{kubelet: {config: {maxPods: 8}}}")),
			all(ninePods, dropIn("{kubelet: {config: {maxPods: 9}}}")), `"9" here`},
		{"label under a drop-in", all(label("a", "1"), dropIn("{kubelet: {flags: [--node-labels=a=2]}}")),
			dropIn("{kubelet: {flags: [--node-labels=a=2]}}"), "the label a"},
	}.give(t, "warning setting-overridden")

	eightPods := data(spec("{kubelet: {config: {maxPods: 8}}}"))
	rules{
		{"document under a flag", all(eightPods, flags("--max-pods=9")), all(eightPods, flags("--max-pods=8")), `"9" takes effect`},
		{"config under its own flag", data(spec("{kubelet: {config: {maxPods: 8}, flags: [--max-pods=9]}}")),
			eightPods, `"9" takes effect`},
	}.give(t, "warning setting-overridden:3")

	reserve := func(entries string) change { return on(userdata.AL2, flags("--kube-reserved="+entries)) }
	oneSignal := fields(userdata.Kubelet{"evictionHard": map[string]string{"memory.available": "5%"}})
	rules{
		{"reservation", reserve("cpu=1"), reserve("cpu=1," + hole), "memory and ephemeral-storage"},
		{"eviction on Bottlerocket", on(rocket, oneSignal), oneSignal, "set evictionHard.nodefs.available too"},
	}.give(t, "warning kubelet-default-lost")

	rules{
		{"harmless entry", reserve("cpu=1,memory=1Gi"), reserve("cpu=1,memory=1Gi,ephemeral-storage=1Gi"), "ephemeral-storage"},
	}.give(t, "note kubelet-default-lost")
}

func TestAFlagHidesAList(t *testing.T) {
	flagged := func(address string) change {
		return all(dns("10.0.0.2"), data(spec("{kubelet: {flags: [--cluster-dns="+address+"]}}")))
	}

	expect.Findings(t, validate(flagged("10.0.0.3")), []string{"warning setting-overridden:3", "error setting-hidden:3"}, "add to its list")
	expect.Findings(t, validate(flagged("10.0.0.2")), nil)
	expect.Findings(t, validate(flagged(hole)), nil)
}

func TestLabelAndTaintRules(t *testing.T) {
	karpenter := target(userdata.Karpenter)
	rules{
		{"Kubernetes's label", all(karpenter, label("node.kubernetes.io/a", "b")), label("node.kubernetes.io/a", "b"), "Karpenter sets it"},
	}.give(t, "note label-withheld")

	rules{
		{"two values", all(label("a", "1"), flags("--node-labels=a=2")), all(label("a", "1"), flags("--node-labels=a=1")), `"1" and "2"`},
		{"two known values", all(karpenter, label("a", "1"), flags("--node-labels=a=2")),
			all(label("a", hole), flags("--node-labels=a=2")), "both"},
		{"fixed and from metadata", all(label("a", "1"), fromMetadata("a", "ami-id")),
			all(label("b", "1"), fromMetadata("a", "ami-id")), "fixed"},
	}.give(t, "error label-conflict")

	pool := flags("--node-labels=karpenter.sh/nodepool=a")
	rules{
		{"Karpenter's label", all(karpenter, pool, label("karpenter.sh/nodepool", "b")), all(karpenter, pool), `"b" takes effect`},
	}.give(t, "warning setting-overridden")

	rules{
		{"two values", taints("a=1:NoSchedule", "a=2:NoSchedule"), taints("a=1:NoSchedule", "a=2:NoExecute"), `"2" and "1"`},
		{"two known values", taints("a:NoSchedule", "a=2:NoSchedule"), taints("a="+hole+":NoSchedule", "a=2:NoSchedule"), "both"},
	}.give(t, "error taint-conflict")

	unregistered := taints("karpenter.sh/unregistered=true:NoExecute")
	rules{{"unregistered", unregistered, all(karpenter, unregistered), "only Karpenter removes"}}.give(t, "error taint-reserved")

	rules{
		{"disrupted", taints("karpenter.sh/disrupted:NoSchedule"), taints("disrupted:NoSchedule"), "about to drain"},
		{"disruption", taints("karpenter.sh/disruption:NoSchedule"), taints("disruption:NoSchedule"), "about to drain"},
		{"annotation", taints("karpenter.sh/do-not-disrupt:NoSchedule"), taints("do-not-disrupt:NoSchedule"), "an annotation"},
	}.give(t, "warning taint-reserved")

	own := taints("own:NoSchedule")
	taintFlag := func(list string) change { return dropIn("{kubelet: {flags: ['--register-with-taints=" + list + "']}}") }
	rules{
		{"drop-in's config", all(own, dropIn("{kubelet: {config: {registerWithTaints: []}}}")), all(own, dropIn("{}")), "own:NoSchedule"},
		{"drop-in's flag", all(own, taintFlag("own:NoExecute")), all(own, taintFlag("own:NoSchedule")), "own:NoSchedule"},
	}.give(t, "error setting-hidden")

	rules{
		{"marker in a label", label("a", userdata.Unknown), label("a", hole), "real value"},
		{"marker in a name", clusterName(userdata.Unknown), clusterName(hole), "real value"},
		{"marker in a flag", flags("--node-ip=" + userdata.Unknown), flags("--node-ip=" + hole), "real value"},
		{"marker in a key", fromMetadata(userdata.Unknown, "ami-id"), fromMetadata(hole, "ami-id"), "real value"},
	}.give(t, "error known-at-boot")
}

func TestSizeRules(t *testing.T) {
	// sized makes user data of exactly that size, with some more text that must not count.
	sized := func(to userdata.Target, size int, more string) change {
		config := userdata.Config{Family: userdata.AL2023, Target: to, Cluster: sample.Cluster(), UserData: sample.Documents(scriptOf(100))}
		script := scriptOf(100 + size - len(expect.Rendered(t, config).Text))
		return all(target(to), data(strings.TrimSuffix(script, "\n")+more+"\n"))
	}
	const limit, fragmentLimit = userdata.MaxSize, userdata.MaxSize - 2500
	never := compress(userdata.CompressNever)

	rules{
		{"plain", all(never, sized("", limit+1, "")), all(never, sized("", limit, "")), "16385 bytes (compression is turned off)"},
		{"with a hole", all(never, sized("", limit+1, hole)), all(never, sized("", limit, hole)), "16385 bytes"},
		{"gzipped with holes", data(bash + "# " + noise(24000) + hole), data(bash + "# " + text.Hole(noise(24000))), "gzipped"},
	}.give(t, "error too-large")

	rules{
		{"fragment", sized(userdata.EKSFragment, fragmentLimit+1, ""), sized(userdata.EKSFragment, fragmentLimit, hole), "must share"},
	}.give(t, "warning too-large")

	rules{
		{"Karpenter", sized(userdata.Karpenter, limit+1, ""), sized(userdata.Karpenter, limit, hole), "does not gzip"},
	}.give(t, "warning karpenter-loses")
}
