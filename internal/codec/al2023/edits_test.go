package al2023_test

import (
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

const (
	kubeletHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	imagesTable   = `[plugins."io.containerd.cri.v1.images".registry`
	oldTable      = `[plugins."io.containerd.grpc.v1.cri"`
	ownCommand    = "ExecStart=\nExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS"
)

// edited is a group with a taint, whose script has these lines from line 3. Each ${NAME} is a hole.
func edited(lines ...string) userdata.Config {
	const start = "#!/bin/bash\nf=/etc/kubernetes/kubelet/config.json " +
		"c=/etc/containerd u=/etc/systemd/system e=/etc/eks/kubelet/environment\n"
	script := regexp.MustCompile(`\$\{[A-Z_]+\}`).ReplaceAllStringFunc(start+strings.Join(lines, "\n")+"\n", text.Hole)

	config := userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster(), UserData: sample.Documents(script)}
	config.Cluster.KubernetesVersion = "1.34"
	config.Taints = []userdata.Taint{{Key: "own", Effect: userdata.NoSchedule}}
	return config
}

func changed(config userdata.Config, change func(*userdata.Config)) userdata.Config {
	change(&config)
	return config
}

func jq(filter string) string { return `echo "$(jq '` + filter + `' $f)" > $f` }

// put has the content on the next line.
func put(redirection, content string) string {
	return "cat " + redirection + " <<'EOF'\n" + content + "\nEOF"
}

// kubeletDropIn has the fields on the third line after its own.
func kubeletDropIn(name, fields string) string { return put("> $f.d/"+name, kubeletHeader+fields) }

// unitDropIn has the lines on the second line after its own.
func unitDropIn(unit, lines string) string {
	return "mkdir -p $u/" + unit + ".service.d; " + put("> $u/"+unit+".service.d/a.conf", "[Service]\n"+lines)
}

// checkEdits leaves out the warning that every edit of nodeadm's files gets.
func checkEdits(config userdata.Config) userdata.Findings {
	return slices.DeleteFunc(userdata.Validate(config), func(f userdata.Finding) bool { return f.Code == finding.LostAtReboot })
}

type editRule = expect.Rule[userdata.Config]

func editing(name, wrong, want, says, right string) editRule {
	return editRule{Name: name, Wrong: edited(wrong), Want: want, Says: says, Right: edited(right)}
}

func TestRulesForKubeletsFiles(t *testing.T) {
	const high, low = ".imageGCHighThresholdPercent = 70", ".imageGCLowThresholdPercent = 60"
	valid := kubeletDropIn("50-a.conf", "maxPods: 20")
	nodeadmDropIn := put("> /etc/eks/nodeadm.d/a.yaml", sample.NodeConfig+"spec: {kubelet: {flags: [--v=4]}}")

	expect.Rules(t, checkEdits, []editRule{
		editing("a type", jq(`.maxPods = "20"`), "error kubelet-invalid:3", "maxPods", jq(`.maxPods = "20" | .maxPods = 20`)),
		editing("a rule on two fields", jq(high), "error kubelet-invalid:3", "imageGCHigh", jq(high)+"\n"+jq(low)),
		editing("a hole may mend it", jq(high), "error kubelet-invalid:3", "", jq(high)+"\n${MORE}"),
		editing("so may the node", jq(high), "error kubelet-invalid:3", "",
			jq(high)+"\n"+`echo "$(jq ".imageGCLowThresholdPercent = $(nproc)" $f)" > $f`),
		editing("a condition", "a && "+jq(high), "warning kubelet-invalid:3", "depending on", "a && "+jq(high+"|"+low)),
		editing("beside a condition", jq(high)+"\ntest a && "+jq(".maxPods = 9"), "error kubelet-invalid:3", "", jq(".maxPods = 9")),
		editing("a hole", `echo "$(jq ".maxPods = ${N}" $f)" > $f`, "note value-unchecked:3", "${N}",
			`. /etc/a; echo "$(jq ".maxPods = ${N}" $f)" > $f`),
		editing("a dot in a key", jq(`.evictionHard.memory.available = "1Gi"`), "error kubelet-invalid:3", "",
			jq(`.evictionHard."memory.available" = "1Gi"`)),
		editing("a whole map", jq(`.kubeReserved = {cpu: "1"}`), "warning kubelet-default-lost:3", "memory",
			jq(`.kubeReserved += {cpu: "1"}`)),
		editing("a list of nodeadm's", jq(`.tlsCipherSuites += ["a"]`), "warning edit-unchecked:3", "",
			jq(`.allowedUnsafeSysctls += ["net.core.somaxconn"]`)),
		editing("a deletion", jq(`del(.logging)`), "warning edit-unchecked:3", "", jq(`.podPidsLimit = "a" | del(.podPidsLimit)`)),
		editing("another filter", jq(`.maxPods |= . * 2`), "warning edit-unchecked:3", "cannot follow", jq(".")),
		editing("a file of older images", `echo "$(jq .maxPods=9 $f.d/00-a.conf)" > $f.d/00-a.conf`, "warning edit-unchecked:3", "", valid),
		editing("a reboot may undo it", jq(high)+"\nreboot", "warning kubelet-invalid:3", "", valid+"\nreboot"),
		editing("sed", "sed -i s/a/b/ $f", "warning edit-unchecked:3", "cannot follow", "sed s/a/b/ $f"),
		editing("text after JSON", `echo '"maxPods": 5' >> $f`, "error file-broken:3", "after the end", "echo >> $f"),
		editing("config.json anew", put("> $f", kubeletHeader), "warning file-broken:3", "provider ID", valid),
		editing("the NodeConfig wins", jq(`.clusterDNS = ["10.0.0.2"]`), "warning setting-overridden:3", "takes effect",
			kubeletDropIn("50-a.conf", "clusterDNS: [10.0.0.2]")),
		editing("an early drop-in", kubeletDropIn("39-a.conf", "clusterDNS: [10.0.0.2]"), "warning setting-overridden:6", "",
			kubeletDropIn("41-a.conf", "clusterDNS: [10.0.0.2]")),
		editing("nodeadm's drop-in", "rm $f.d/*", "warning file-broken:3", "taints", "rm $f.d/5*"),
		editing("another extension", kubeletDropIn("a.yaml", ""), "warning edit-ignored:3", ".conf", "cp $f $f.d/a.bak"),
		editing("no header", put("> $f.d/a.conf", "maxPods: 20"), "error kubelet-invalid:4", "apiVersion", put("> $f.d/a.conf", "${A}")),
		editing("an empty drop-in", ": > $f.d/a.conf", "error kubelet-invalid:3", "", valid+"\nrm $f.d/50-a.conf"),
		editing("a key twice", kubeletDropIn("a.conf", "maxPods: 1\nmaxPods: 2"), "error syntax:7", "a.conf", valid),
		editing("two documents", kubeletDropIn("a.conf", "---\nmaxPods: 2"), "warning edit-ignored:7", "first", valid),
		editing("taints", kubeletDropIn("a.conf", "registerWithTaints: []"), "warning setting-hidden:6", "own:NoSchedule",
			kubeletDropIn("a.conf", "registerWithTaints: [{key: own, effect: NoSchedule}]")),
		editing("taints that lose", jq(`.registerWithTaints = [{key: "a", effect: "NoExecute"}]`), "warning setting-hidden:3",
			"a:NoExecute", kubeletDropIn("a.conf", "registerWithTaints: [{key: ${A}, effect: NoSchedule}]")),
		editing("nodeadm.d undoes it", jq(high)+"\n"+nodeadmDropIn, "warning edit-ignored:3", "nodeadm.d", valid+"\n"+nodeadmDropIn),
		{
			Name:  "a drop-in beats a setting",
			Wrong: changed(edited(valid), func(c *userdata.Config) { c.Kubelet = userdata.Kubelet{"maxPods": 30} }),
			Want:  "warning setting-overridden", Says: `"20" takes effect`,
			Right: changed(edited(valid), func(c *userdata.Config) { c.Kubelet = userdata.Kubelet{"maxPods": 20} }),
		},
		{
			Name:  "EKS's own maxPods",
			Wrong: changed(edited(jq(".maxPods = 9")), asFragment), Want: "warning edit-ignored:3", Says: "EKS",
			Right: changed(edited(valid), asFragment),
		},
		{
			Name: "no --config-dir",
			Wrong: changed(edited(valid), func(c *userdata.Config) {
				c.Taints = nil
				c.KubeletFlags = []string{"--cluster-dns=10.0.0.2"}
			}),
			Want: "warning edit-ignored:3", Says: "--config-dir",
			Right: edited(valid),
		},
	})
}

func asFragment(c *userdata.Config) {
	c.Target = userdata.EKSFragment
	c.Taints = nil
}

func TestRulesForUnits(t *testing.T) {
	kubelet := func(lines string) string { return unitDropIn("kubelet", lines) }
	valid := kubelet(ownCommand + " --max-pods=5")

	expect.Rules(t, checkEdits, []editRule{
		editing("a second command", kubelet("ExecStart=/usr/bin/kubelet"), "error unit-invalid:5", "second", valid),
		editing("of containerd", unitDropIn("containerd", "ExecStart=/a"), "error unit-invalid:5", "containerd.service",
			unitDropIn("containerd", "ExecStart=\nExecStart=/a")),
		editing("no command", kubelet("ExecStart="), "error unit-invalid:5", "no ExecStart", kubelet("ExecStart=\n${A}")),
		editing("no flags", kubelet("ExecStart=\nExecStart=/usr/bin/kubelet"), "error file-broken:6", "--kubeconfig", valid),
		editing("a here-document that expands", strings.Replace(valid, "'EOF'", "EOF", 1), "error file-broken:6", "quote", valid),
		editing("braces", kubelet("ExecStart=\nExecStart=/usr/bin/kubelet ${NODEADM_KUBELET_ARGS}"), "error unit-invalid:6",
			"braces", valid),
		editing("a wrapper", kubelet("ExecStart=\nExecStart=/opt/run"), "warning edit-unchecked:6", "command line", valid),
		editing("a bad flag", kubelet("Environment=A=--max-pods=a\n"+ownCommand+" $A"), "error kubelet-invalid:5", "maxPods",
			kubelet("Environment=KUBELET_EXTRA_ARGS=--max-pods=5\n"+ownCommand+" \\\n $KUBELET_EXTRA_ARGS")),
		editing("a bad label", kubelet(ownCommand+" --node-labels=a=b/c"), "error label-invalid:6", "",
			kubelet(ownCommand+" --node-labels=a=%H")),
		editing("the taints", kubelet(ownCommand+" --register-with-taints=a:NoExecute"), "warning setting-hidden:6", "own", valid),
		editing("nodeadm's variable", kubelet("Environment=NODEADM_KUBELET_ARGS=--v=4"), "warning edit-ignored:5", "wins",
			kubelet("Environment=A=b")),
		editing("a missing file", kubelet("EnvironmentFile=/etc/own"), "warning unit-invalid:5", "", kubelet("EnvironmentFile=-/etc/own")),
		editing("no section", strings.Replace(kubelet("RestartSec=2"), "[Service]\n", "", 1), "warning edit-ignored:4", "section",
			kubelet("RestartSec=2")),
		editing("another extension", strings.Replace(valid, "a.conf", "a.cfg", 1), "warning edit-ignored:3", ".conf", valid),
		editing("no folder", strings.Replace(valid, "mkdir -p", "ls", 1), "warning edit-ignored:3", "mkdir", valid),
		editing("a hook that edits", kubelet("ExecStartPre=/bin/sed -i s/a/b/ /etc/kubernetes/kubelet/config.json"),
			"warning edit-unchecked:5", "", kubelet("ExecStartPre=/bin/ls /etc/kubernetes/kubelet/config.json")),

		editing("the environment anew", "echo NODEADM_KUBELET_ARGS=--v=4 > $e", "error file-broken:3", "drops", `echo " --v=4" >> $e`),
		editing("a line that runs on", "echo A=b >> $e", "warning file-broken:3", "newline", `printf '\nA=b\n' >> $e`),
		editing("a bad flag at its end", `echo " --max-pods=a" >> $e`, "error kubelet-invalid:3", "", `echo " --max-pods=$(a)" >> $e`),
	})
}

func TestNodeadmsFolder(t *testing.T) {
	const wrongType = sample.NodeConfig + "spec: {kubelet: {flags: 4}}"
	dropIn := func(name, content string) string { return put("> /etc/eks/nodeadm.d/"+name, content) }
	valid := dropIn("a.yaml", sample.NodeConfig)

	expect.Rules(t, checkEdits, []editRule{
		editing("a name in capitals", dropIn("a.YAML", wrongType), "error nodeconfig-invalid:6", "", dropIn("a.YAML", sample.NodeConfig)),
		editing("a folder", dropIn("own/a.yaml", wrongType), "warning nodeconfig-lost:4", "directly in", valid),
		editing("an archive", dropIn("a.yaml", sample.Archive(sample.NodeConfigPart)), "warning part-unchecked:4", "MIME", valid),
	})
}

func TestRulesForContainerdsFiles(t *testing.T) {
	const (
		runcV1     = ".containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v1'"
		ownRuntime = "[plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.own]\nruntime_type = "
	)
	add := func(content string) string { return put(">> $c/config.toml", content) }
	whole := func(content string) string { return put("> $c/config.toml", content) }
	hosts := func(name string) string {
		return "mkdir -p $c/certs.d/a; " + put("> $c/certs.d/"+name, `[host."https://a"]`)
	}
	on := func(version, script string) userdata.Config {
		return changed(edited(script), func(c *userdata.Config) { c.Cluster.KubernetesVersion = version })
	}
	valid := add(imagesTable + ".configs.a.auth]\nusername = \"a\"")

	expect.Rules(t, checkEdits, []editRule{
		editing("a table twice", add(imagesTable+"]"), "error containerd-invalid:4", "only once", valid),
		editing("in two arms", valid+"\n"+valid, "error containerd-invalid:4", "", "if a; then "+valid+"\nelse "+valid+"\nfi"),
		editing("mirrors", add(imagesTable+".mirrors.a]\nendpoint = []"), "error containerd-invalid:4", "config_path", valid),
		editing("the old plugin", add(oldTable+"]\nenable_cdi = 1"), "warning containerd-unknown:4", "version 3", valid),
		editing("no table", add("oom_score = 1"), "warning edit-ignored:4", "last table", add("# a")),
		editing("no TOML", whole("a = b"), "error containerd-invalid:4", "invalid TOML", "echo \"root = $(a)\" > $c/config.toml"),
		editing("a type", whole("version = 2\n"+oldTable+"]\nenable_cdi = 1"), "error containerd-invalid:6", "boolean",
			whole("version = 2\n"+oldTable+".registry.mirrors.a]\nendpoint = []")),
		editing("AL2's imports", "mkdir $c/config.d; echo a=1 > $c/config.d/a.toml", "warning edit-ignored:3", "imports", valid),
		editing("host.toml", hosts("a/host.toml"), "warning edit-ignored:3", "host.toml", hosts("a/hosts.toml")),
		editing("no registry", hosts("hosts.toml"), "warning edit-ignored:3", "REGISTRY", hosts("a/${NAME}")),
		editing("no folder", hosts("b/hosts.toml"), "warning edit-ignored:3", "mkdir", "mkdir $c/certs.d/{a,b}\n"+hosts("b/hosts.toml")),
		{
			Name:  "a table of some images",
			Wrong: on("1.33", add(imagesTable+"]")), Want: "warning containerd-invalid:4", Says: "some images",
			Right: on("1.33", add("[debug]")),
		},
		{
			Name:  "a new plugin on containerd 1",
			Wrong: on("1.29", add(imagesTable+"]")), Want: "warning containerd-unknown:4", Says: "is ignored",
			Right: on("1.29", add(oldTable+".image_decryption]")),
		},
		{
			Name:  "mirrors on containerd 1",
			Wrong: on("1.29", add(oldTable+".registry.mirrors.a]\nendpoint = []")), Want: "error containerd-invalid:4", Says: "config_path",
			Right: on("1.29", add(oldTable+".registry.configs.a.auth]")),
		},
		{
			Name:  "a new plugin in a file for containerd 1",
			Wrong: on("1.33", whole("version = 2\n"+imagesTable+"]")), Want: "warning containerd-unknown:5", Says: "is ignored",
			Right: on("1.34", whole("version = 2\n"+imagesTable+"]")),
		},
		{
			Name:  "config version 3",
			Wrong: on("1.29", whole("version = 3")), Want: "error containerd-invalid:4", Says: "version 3 cannot be read",
			Right: on("1.34", whole("version = 3")),
		},
		{
			Name:  "a removed runtime",
			Wrong: on("1.34", whole("version = 2\n"+oldTable+runcV1)), Want: "error containerd-invalid:6", Says: "no pod would start",
			Right: on("1.29", whole("version = 2\n"+oldTable+runcV1)),
		},
		{
			Name:  "config version 1",
			Wrong: on("1.34", whole("[plugins.cri"+runcV1)), Want: "warning containerd-unknown:4", Says: "config version 1",
			Right: on("1.29", whole("[plugins.cri"+runcV1)),
		},
		editing("aufs", whole("version = 2\n"+oldTable+".containerd]\nsnapshotter = 'aufs'\nruntimes = {}"),
			"error containerd-invalid:6", "aufs", valid),
		editing("aufs that is not migrated", whole("version = 2\n"+oldTable+".containerd]\nsnapshotter = 'aufs'"),
			"warning depends-on-node:6", "aufs", valid),
		editing("no version", whole(oldTable+"]"), "warning containerd-unknown:4", "without version = 2", whole("${A}\n"+oldTable+"]")),
		editing("a removed runtime that is added", add(ownRuntime+"'io.containerd.runc.v1'"), "warning containerd-invalid:5", `"own"`,
			add(ownRuntime+"'io.containerd.runc.v2'")),
		{
			Name:  "a pinned release",
			Wrong: changed(on("1.33", add(imagesTable+"]")), func(c *userdata.Config) { c.ImageRelease = "v20251016" }),
			Want:  "error containerd-invalid:4", Says: "only once",
			Right: changed(on("1.33", valid), func(c *userdata.Config) { c.ImageRelease = "v20251016" }),
		},
	})
}

func TestRulesForFilesThatTheNodeNeeds(t *testing.T) {
	const remove = "rm -f /usr/bin/kubelet"
	onAL2 := func(c *userdata.Config) {
		c.Family = userdata.AL2
		c.Cluster.KubernetesVersion = "1.32"
	}

	expect.Rules(t, checkEdits, []editRule{
		editing("removed", remove, "error file-broken:3", "/usr/bin/kubelet", remove+"; curl -o /usr/bin/kubelet https://a.test"),
		editing("it may come back", remove+"; tar xf a.tar", "warning file-broken:3", "", "rm -f /opt/kubelet"),
		editing("a hole may bring it", remove+"\n${A}", "warning file-broken:3", "", "rm -f /usr/bin/${A}"),
		editing("emptied", "jq . $f > $f", "error file-broken:3", "empty", "jq . $f > /tmp/a"),
		editing("a race", "jq . $f | tee $f", "warning file-broken:3", "empty", "jq . $f | sponge $f"),
		editing("a mode", "chmod 644 /usr/bin/kubelet", "error file-broken:3", "permission", "chmod 700 /usr/bin/kubelet; chmod 600 $f"),
		editing("a package", "dnf remove -y containerd", "warning file-broken:3", "containerd", "dnf install -y containerd"),
		editing("a mount", "mount /dev/a /var/lib/kubelet", "warning file-broken:3", "kubeconfig",
			"cp -a /var/lib/kubelet /mnt; mount /dev/a /var/lib/kubelet"),
		{
			Name:  "AL2",
			Wrong: changed(edited(remove), onAL2), Want: "warning file-broken:3",
			Right: changed(edited("rm -rf /var/lib/kubelet/*"), onAL2),
		},
	})
}

func TestInspectShowsTheEdits(t *testing.T) {
	config := edited(
		jq(`.registryPullQPS = 20 | .eventBurst = 1`),
		"a && "+jq(".registryBurst = 9"),
		kubeletDropIn("50-a.conf", "eventBurst: 2\nregisterWithTaints: [{key: b, effect: NoExecute}]"),
		unitDropIn("kubelet", ownCommand+" --max-pods=5 --node-labels=a=b --root-dir=/a"),
	)
	node := expect.Inspected(t, expect.Rendered(t, config).Text)

	expect.Equal(t, "kubelet", `{"eventBurst":2,"maxPods":5,"registryBurst":"(unknown)","registryPullQPS":20}`, expect.JSON(node.Kubelet))
	expect.Equal(t, "the label", "b", node.Labels["a"])
	expect.Equal(t, "the taints", []userdata.Taint{{Key: "b", Effect: userdata.NoExecute}}, node.Taints)
	expect.Equal(t, "the flags", []string{"--root-dir=/a"}, node.KubeletFlags)
	expect.Equal(t, "unknown", []string{"the kubelet field registryBurst"}, node.Unknown)

	expect.Equal(t, "kubelet without them", "{}", expect.JSON(node.WithoutEdits().Kubelet))
	expect.Equal(t, "the taints without them", config.Taints, node.WithoutEdits().Taints)
	expect.Equal(t, "the label without them", "", node.WithoutEdits().Labels["a"])
}

func TestEditsComeInCloudInitsOrder(t *testing.T) {
	const folder = "/etc/kubernetes/kubelet/config.json.d/"
	writeFiles := "#cloud-config\nwrite_files:\n- path: " + folder + "a.conf\n  content: 'maxPods: 1'\n"
	with := func(documents ...string) userdata.Config {
		return changed(edited(), func(c *userdata.Config) { c.UserData = sample.Documents(documents...) })
	}
	part := func(body string) string { return "Content-Type: text/cloud-config\n\n" + body }

	expect.Rules(t, checkEdits, []editRule{
		{
			Name:  "bootcmd, write_files, runcmd",
			Wrong: with(writeFiles + "bootcmd: [rm -f " + folder + "a.conf]\n"), Want: "error kubelet-invalid:4",
			Right: with("#cloud-config\nruncmd: [[rm, "+folder+"a.conf]]\n", writeFiles),
		},
		{
			Name:  "a list that cloud-init loses",
			Wrong: with(sample.Archive(part(writeFiles), part("#cloud-config\nwrite_files: [{path: /a}]\n"))),
			Want:  "warning cloud-config-lost:16",
			Right: with(),
		},
	})
}

func TestAScriptThatRunsNodeadm(t *testing.T) {
	script := func(label, call string) string {
		return sample.WithCluster("#!/bin/bash\ncd /etc; cat > a.yaml <<EOF\n" + sample.NodeConfig +
			"spec:\n  cluster: {name: a, apiServerEndpoint: 'https://a.test', cidr: 10.0.0.0/16, certificateAuthority: " +
			sample.Cluster().CertificateAuthority + "}\n  kubelet: {flags: [--node-labels=a=" + label + "]}\nEOF\n" + call + "\n")
	}
	const call = "nodeadm init -c file://a.yaml"
	inspect := func(data string) userdata.Findings { return expect.Inspected(t, data).Findings }

	expect.Rules(t, inspect, []expect.Rule[string]{
		{Name: "no call", Wrong: script("b", "nodeadm config check"), Want: "warning bootstrap-missing:1", Right: script("b", call)},
		{Name: "its NodeConfig", Wrong: script("b/c", call), Want: "error label-invalid:7", Right: script("b", call)},
		{Name: "known at boot", Wrong: script("$(a)", call), Want: "note part-unchecked:9", Right: script("b", call)},
	})
}

func TestRulesForWhatANodeConfigCannotDo(t *testing.T) {
	with := func(script, spec string) userdata.Config {
		config := edited(script)
		config.UserData = append(config.UserData, userdata.Document{Content: sample.NodeConfig + "spec: " + spec + "\n"})
		return config
	}
	label := "{kubelet: {flags: [--node-labels=a=" + text.Hole("${ID}") + "]}}"
	const expression = "{kubelet: {maxPodsExpression: max_pods - 1}}"

	expect.Rules(t, checkEdits, []editRule{
		{
			Name:  "a script's variable",
			Wrong: with("export ID=$(a)", label), Want: "warning template-unexpanded:3", Says: "${ID}",
			Right: with("ID=${ID}", label),
		},
		{
			Name:  "AL2's file",
			Wrong: with("", "{kubelet: {flags: [--config=/etc/kubernetes/kubelet/kubelet-config.json]}}"),
			Want:  "warning depends-on-node:3",
			Right: with("", "{kubelet: {flags: [--config=/etc/kubernetes/kubelet/config.json]}}"),
		},
		{
			Name:  "an expression under EKS",
			Wrong: changed(with("", expression), asFragment), Want: "warning kubelet-ignored:3", Says: "EKS",
			Right: with("", expression),
		},
	})
}

func TestAScriptThatRunsNodeadmItself(t *testing.T) {
	for lines, want := range map[string][]finding.Code{
		jq(".registryPullQPS = 20") + "\nnodeadm init":                  {finding.EditIgnored},
		"if test -e /a; then nodeadm init; exit 0; fi\nnodeadm init":    nil,
		"systemctl stop nodeadm-run\nnodeadm init -c file:///etc/a.yml": nil,
	} {
		result, _ := userdata.Render(edited(lines))

		var got []finding.Code
		for _, f := range result.Findings {
			if f.Code == finding.EditIgnored || f.Code == finding.BootstrapUnreachable {
				got = append(got, f.Code)
			}
		}
		expect.Equal(t, lines, want, got)
	}
}

func TestFlagsAddedToAnEnvironmentFileOfTwoLines(t *testing.T) {
	pinned := func(release string) userdata.Config {
		return changed(edited(`echo " --v=4" >> $e`), func(c *userdata.Config) { c.ImageRelease = release })
	}

	expect.Rules(t, checkEdits, []editRule{
		{Wrong: pinned("v20260208"), Want: "warning depends-on-node:3", Says: "only in some boots", Right: pinned("v20260209")},
	})
}
