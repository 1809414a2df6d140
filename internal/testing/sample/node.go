package sample

import (
	"strings"

	"github.com/udgen/udgen/userdata"
)

// NodeCases are the cases about what a node does with its settings. Those for AL2023 are also booted.
func NodeCases() []Case {
	var t table
	t.kubeletRules()
	t.nodeadmRules()
	t.containerdRules()
	t.scriptEffects()
	t.bottlerocketTables()
	t.powerShellRules()
	return t
}

type fields = userdata.Kubelet

func on(version string, c config) config {
	c.Cluster.KubernetesVersion = version
	return c
}

func with(version string, kubelet fields) config { return on(version, config{Kubelet: kubelet}) }

func gate(version, name string, value bool) config {
	return with(version, fields{"featureGates": fields{name: value}})
}

func flagged(version string, flags ...string) config { return on(version, config{KubeletFlags: flags}) }

func spec(flow string) string { return NodeConfig + "spec: " + flow + "\n" }

func (t *table) kubeletRules() {
	const invalid, unknown = "error kubelet-invalid", "error kubelet-unknown"
	t.finds("misspelt gate", al2023, gate("1.34", "KubeletPsi", true), unknown, `did you mean "KubeletPSI"?`)
	t.finds("misspelt gate with no version", al2, gate("", "KubeletPsi", true), "warning kubelet-unknown")
	t.finds("misspelt gate past the table", windows, gate("1.40", "KubeletPsi", true), "warning kubelet-unknown", "1.29 to 1.37")
	t.finds("locked gate", al2023, gate("1.34", "SidecarContainers", false), invalid, "locked on")
	t.finds("gate that some versions lock", al2, gate("", "ImageMaximumGCAge", false), "warning kubelet-invalid", "1.35 to 1.37")
	t.finds("gate that is too new", cloudInit, gate("1.32", "KubeletPSI", true), unknown, "before Kubernetes 1.33")
	t.clean("gate in its first version", al2023, gate("1.33", "KubeletPSI", true))
	t.finds("gate that was removed", al2023, gate("1.34", "AppArmor", true), "error kubelet-removed", "1.33")
	t.finds("gate that the image needs", cloudInit, gate("1.32", "RotateKubeletServerCertificate", false), invalid, "serverTLSBootstrap")
	t.clean("gate of a recent version", windows, gate("1.35", "GenericWorkload", true))
	t.finds("gate that needs another", windows, gate("1.36", "DRAWorkloadResourceClaims", true), invalid, "GenericWorkload")
	t.finds("field without its gate", al2023, with("1.34", fields{"enableSystemLogQuery": true}), invalid, "NodeLogQuery")
	t.clean("field with its gate", al2023, with("1.34", fields{"enableSystemLogQuery": true, "featureGates": fields{"NodeLogQuery": true}}))
	t.finds("static memory policy alone", al2023, with("1.34", fields{"memoryManagerPolicy": "Static"}), invalid, "reservedMemory")
	t.finds("sysctl of the whole node", al2023, with("1.34", fields{"allowedUnsafeSysctls": texts{"vm.max_map_count"}}), invalid)
	t.finds("misspelt enforcement", al2023, with("1.34", fields{"enforceNodeAllocatable": texts{"pod"}}), invalid, `did you mean "pods"?`)
	t.finds("misspelt CPU option", al2023, with("1.34",
		fields{"cpuManagerPolicy": "static", "cpuManagerPolicyOptions": fields{"full-pcpu-only": "true"}}), invalid, "full-pcpus-only")
	t.finds("in-tree cloud provider", al2023, flagged("1.34", "--cloud-provider=aws"), "error kubelet-flag-invalid")
	t.finds("misspelt flag", al2023, flagged("1.34", "--max-pod=10"), unknown, `did you mean "max-pods"?`)
	t.finds("flag of Linux", windows, flagged("1.34", "--housekeeping-interval=30s"), "error kubelet-flag-invalid", "Windows")
	t.finds("field whose flag is too new", al2, with("1.29", fields{"failCgroupV1": false}), unknown, "--fail-cgroupv1")
	t.finds("field that needs cgroup v2", al2, with("1.32", fields{"failCgroupV1": true}), invalid, "cgroup v2")
	t.clean("nanoseconds as a flag", al2, with("", fields{"logging": fields{"flushFrequency": 5000000000}}), "--log-flush-frequency=5s")
	t.finds("zero pods", al2023, with("1.34", fields{"maxPods": 0}), "warning kubelet-ignored", "110 pods")
	t.finds("zero pods", al2, with("", fields{"maxPods": 0}), "warning kubelet-ignored", "no pods")
	t.finds("label of another system", al2023, config{Labels: map[string]string{"kubernetes.io/os": "windows"}}, "warning label-ignored")
	t.finds("field that is too new", al2023, with("1.32", fields{"mergeDefaultEvictionSettings": true}), "warning kubelet-ignored", "1.33")
	t.clean("unlimited swap", al2023, with("1.29", fields{
		"memorySwap": fields{"swapBehavior": "UnlimitedSwap"}, "featureGates": fields{"NodeSwap": true},
	}))
}

func (t *table) nodeadmRules() {
	const ignored = "warning kubelet-ignored:3"
	expression := func(text string) config { return data(spec(`{kubelet: {maxPodsExpression: "` + text + `"}}`)) }
	t.finds("another kind of configuration", al2023, data(spec("{kubelet: {config: {kind: KubeletConfig}}}")), "error kubelet-invalid:3")
	t.finds("gate of nodeadm that is no boolean", al2023, data(spec(`{featureGates: {Other: "yes"}}`)), "error nodeconfig-invalid:3")
	t.finds("unknown gate of nodeadm", al2023, data(spec(`{featureGates: {Other: true}}`)), "warning nodeconfig-unknown:3")
	t.clean("disk strategy in lower case", al2023, data(spec("{instance: {localStorage: {strategy: raid0}}}")))
	t.finds("expression that is cut short", al2023, expression("max_pods +"), ignored, "incomplete")
	t.finds("expression with an unknown name", al2023, expression("maxPods * 2"), ignored, "maxPods")
	t.finds("expression with a fraction", al2023, expression("max_pods * 0.5"), ignored, "0.5")
	t.finds("expression with an unknown function", al2023, expression("min(max_pods, 10)"), ignored, "min")
	t.clean("expression that works", al2023, expression("max_pods < 7 ? max_pods : int(double(14) * 0.5)"))
	early := expression("max_pods - 1")
	early.ImageRelease = "v20250920"
	t.finds("expression on an older image", al2023, early, "warning nodeconfig-unknown:3", "v20251007")
	beside := expression("max_pods - 1")
	beside.Kubelet = fields{"maxPods": 12}
	t.finds("expression beside maxPods", al2023, beside, ignored, "reserved memory")
}

func (t *table) containerdRules() {
	const (
		cri, images = `[plugins."io.containerd.grpc.v1.cri"`, `[plugins."io.containerd.cri.v1.images"`
		mirror      = `.registry.mirrors."docker.io"]` + "\nendpoint = [\"https://mirror.example\"]"
		invalid     = "error containerd-invalid:"
	)
	toml := func(text string) config {
		return on("1.34", data(NodeConfig+"spec:\n  containerd:\n    config: |\n      "+strings.ReplaceAll(text, "\n", "\n      ")+"\n"))
	}
	t.finds("containerd with a mirror", al2023, toml(cri+mirror), invalid+"6", "config_path")
	t.finds("containerd with a mirror in the new schema", al2023, toml(images+mirror), invalid+"6", "config_path")
	t.clean("containerd with a mirror and no path", al2023, toml(cri+".registry]\nconfig_path = \"\"\n"+cri+mirror))
	t.clean("containerd in the new schema", al2023, toml(images+"]\nmax_concurrent_downloads = 5"))
	t.finds("containerd on another socket", al2023, toml("[grpc]\naddress = \"/run/other.sock\""), invalid+"7")
	t.finds("containerd with an undefined runtime", al2023, toml(cri+".containerd]\ndefault_runtime_name = \"crun\""), invalid+"7")
	t.finds("containerd with a wrong type", al2023, toml(cri+"]\nmax_concurrent_downloads = \"5\""), invalid+"7")
	t.finds("containerd with a short plugin name", al2023, toml("[plugins.cri]\nmax_concurrent_downloads = 5"),
		"warning containerd-unknown:6")
	t.finds("containerd without CRI", al2023, toml(`disabled_plugins = ["io.containerd.grpc.v1.cri"]`), invalid+"6")
	t.finds("containerd with a bad duration", al2023, toml(cri+"]\nimage_pull_progress_timeout = \"5\""), invalid+"7")
	t.finds("containerd with a misspelt key", al2023, toml(cri+"]\nmax_concurrent_download = 5"), "warning containerd-unknown:7",
		"max_concurrent_downloads")
	t.finds("containerd with a missing snapshotter", al2023, toml(cri+".containerd]\nsnapshotter = \"stargz\""),
		"warning depends-on-node:7")
}

func (t *table) scriptEffects() {
	const (
		bash    = "#!/bin/bash\n"
		written = "#cloud-config\nwrite_files:\n- path: /opt/join.sh\n  permissions: '0755'\n  content: |\n    #!/bin/bash\n" +
			"    /etc/eks/bootstrap.sh prod\n"
	)
	dropIn := func(flow string) config {
		c := data(bash + "mkdir -p /etc/eks/nodeadm.d\ncat > /etc/eks/nodeadm.d/50-own.yaml <<'EOF'\n" + spec(flow) + "EOF\n")
		c.Taints = []userdata.Taint{{Key: "own", Effect: userdata.NoSchedule}}
		return c
	}
	t.finds("nodeadm masked", al2023, data(bash+"systemctl mask nodeadm-run.service\n"), "warning part-ignored:2")
	t.finds("nodeadm stopped", al2023, data(bash+"systemctl stop nodeadm-run\n"), "error bootstrap-unreachable:2")
	t.finds("kubelet masked", cloudInit, data(bash+"systemctl mask kubelet\n"), "warning part-ignored:2")
	t.finds("runtime masked", cloudInit, data(bash+"systemctl mask containerd\n"), "error bootstrap-unreachable:2")
	t.finds("bootstrap edited", al2, data(bash+"sed -i s/a/b/ /etc/eks/bootstrap.sh\n"), "warning part-unchecked:2")
	t.clean("bootstrap copied", al2, data(bash+"cp /etc/eks/bootstrap.sh /tmp\n"))
	t.clean("drop-in", al2023, dropIn("{kubelet: {config: {maxPods: 12}, flags: [--node-labels=late=yes]}}"))
	t.finds("drop-in with a wrong value", al2023, dropIn("{kubelet: {config: {imageGCHighThresholdPercent: 50}}}"),
		"error kubelet-invalid:6")
	t.finds("drop-in with a restricted label", al2023, dropIn("{kubelet: {flags: [--node-labels=kubernetes.io/role=a]}}"),
		"error label-restricted:6")
	t.finds("drop-in with taints", al2023, dropIn("{kubelet: {config: {registerWithTaints: []}}}"), "error setting-hidden",
		"own:NoSchedule")
	t.finds("bootstrap in a written file", al2, data(written+"runcmd: [/opt/join.sh]\n"), "error bootstrap-called:8")
	t.finds("bootstrap in a file that a script runs", al2, data(written, bash+"bash /opt/join.sh\n"), "error bootstrap-called:2")
	t.clean("bootstrap in a file that nothing runs", al2, data(written))
	t.finds("decimal permissions", al2023, data("#cloud-config\nwrite_files:\n- {path: /opt/a, permissions: 755}\n"),
		"warning cloud-config-invalid:3", "1363")
	t.finds("certificates for another system", al2023, data("#cloud-config\nca_certs: {trusted: [a]}\n"), "warning part-ignored:2")
	t.finds("metadata turned off", al2, data("#cloud-config\ndisable_ec2_metadata: true\n"), "warning bootstrap-unreachable:2")
	t.finds("value that the schema refuses", al2, data("#cloud-config\nntp: {servers: time.example}\n"), "warning cloud-config-invalid:2")
	t.finds("stray parenthesis after a Go template", al2, data(bash+"docker inspect -f \"{{.Id}}\" app\n)\n"), "error shell-syntax:3")
}

func (t *table) bottlerocketTables() {
	const invalid, ignored = "error bottlerocket-invalid:", "warning bottlerocket-ignored:"
	mirror := "[[settings.container-registry.mirrors]]\nregistry = \"docker.io\"\n"
	bundle := "[settings.pki.ca]\ndata = \"" + Cluster().CertificateAuthority + "\"\n"
	pinned := func(release string, c config) config {
		c.ImageRelease = release
		return c
	}
	t.finds("mirror with one endpoint", rocket, data(mirror+`endpoint = "https://m"`), invalid+"3", "a list")
	t.finds("mirror with endpoints", rocket, data(mirror+`endpoints = ["https://m"]`), invalid+"3", "did you mean endpoint?")
	t.finds("mirror with no endpoint", rocket, data(mirror), ignored+"1", "no endpoint")
	t.finds("credentials with no registry", rocket, data("[[settings.container-registry.credentials]]\nusername = \"ci\""), ignored+"1",
		"no registry")
	t.clean("mirrors as a table", rocket, data("[settings.container-registry.mirrors]\n\"docker.io\" = [\"https://m\"]"))
	t.finds("bundle with a bad name", rocket, data("[settings.pki.my_ca]\ntrusted = true"), invalid+"1")
	t.finds("bundle with no certificate", rocket, data("[settings.pki.ca]\ndata = \"aGk=\"\ntrusted = true"), invalid+"2")
	t.finds("bundle that is not trusted", rocket, data(bundle), ignored+"1", "trust store")
	t.clean("bundle that a later file trusts", rocket, data(bundle, "[settings.pki.ca]\ntrusted = true"))
	t.finds("host name in upper case", rocket, data("[settings.kubernetes]\nhostname-override = \"My_Node\""), invalid+"2")
	t.finds("container with no mode", rocket, data("[settings.bootstrap-containers.x]\nsource = \"a.example/b:1\""), ignored+"1",
		"never runs")
	t.finds("container with a short name", rocket, data("[settings.bootstrap-containers.x]\nmode = \"once\"\nsource = \"acme/prep\""),
		ignored+"3")
	t.clean("container with a command", rocket, data("[settings.bootstrap-containers.x]\nmode = \"once\"\ncommand = [\"true\"]"))
	t.clean("memory policy in lower case", rocket, data("[settings.kubernetes]\nmemory-manager-policy = \"static\""))
	t.finds("limit with one of its two keys", rocket, data("[settings.oci-defaults.resource-limits.max-open-files]\nsoft-limit = 1"),
		invalid+"1", "hard-limit")
	t.finds("wrong type in a small table", rocket, data("[settings.updates]\nignore-waves = \"yes\""), invalid+"2")
	snapshotter := data("[settings.container-runtime]\nsnapshotter = \"soci\"")
	t.finds("key newer than the image", rocket, pinned("v1.43.0", snapshotter), invalid+"2", "1.44")
	t.clean("key as new as the image", rocket, pinned("v1.44.0", snapshotter))
	t.finds("field newer than the image", rocket, pinned("v1.50.0", with("", fields{"maxParallelImagePulls": 3})),
		"error bottlerocket-invalid", "1.51")
	t.finds("unknown key on a pinned image", rocket, pinned("v1.50.0", data("[settings.metrics]\nsend = true")),
		"error bottlerocket-unknown:2")
}

func (t *table) powerShellRules() {
	const invalid = "error powershell-invalid:1"
	t.finds("colon after a variable", windows, data(`Write-Host "$x: y"`), invalid)
	t.finds("condition without parentheses", windows, data(`if $x { 1 }`), invalid)
	t.finds("chain of PowerShell 7", windows, data(`cd C:\ && dir`), invalid, "PowerShell 7")
	t.finds("restart before the bootstrap", windows, data("shutdown /r"), "error bootstrap-unreachable:1")
	t.clean("quote after the stop-parsing token", windows, data(`$null = Write-Output --% a"b`))
	t.clean("common parameter", windows, config{BootstrapArgs: texts{"-Verbose"}}, "-Verbose")
}
