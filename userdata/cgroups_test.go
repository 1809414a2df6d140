package userdata_test

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

const (
	cgroupV1   = "systemd.unified_cgroup_hierarchy=0"
	cgroupV2   = "systemd.unified_cgroup_hierarchy=1"
	addToAll   = "grubby --update-kernel=ALL --args="
	toCgroupV1 = addToAll + cgroupV1 + "\n"

	kubeletMayExit = "warning kubelet-invalid:"
	kubeletExits   = "error kubelet-invalid:"
)

// onVersion is an AL2023 group with one document. One that has no marker is a script, and starts on line 2.
func onVersion(version, document string, changes ...func(*userdata.Config)) userdata.Config {
	if !strings.HasPrefix(document, "#cloud") {
		document = "#!/bin/bash\n" + document
	}

	config := userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster(), UserData: sample.Documents(document + "\n")}
	config.Cluster.KubernetesVersion = version
	for _, change := range changes {
		change(&config)
	}
	return config
}

// cgroupFindings leaves out what other rules say of reboots and edits.
func cgroupFindings(findings userdata.Findings) userdata.Findings {
	others := []string{finding.LostAtReboot, finding.EditUnchecked}
	return slices.DeleteFunc(findings, func(f userdata.Finding) bool { return slices.Contains(others, f.Code) })
}

func validateCgroups(config userdata.Config) userdata.Findings {
	return cgroupFindings(userdata.Validate(config))
}

func TestWaysToCgroupV1(t *testing.T) {
	// The twin of each has the argument for cgroup v2.
	way := func(name, document, line string) expect.Rule[userdata.Config] {
		return expect.Rule[userdata.Config]{
			Name:  name,
			Wrong: onVersion("1.35", document), Want: kubeletMayExit + line, Says: "from its next boot",
			Right: onVersion("1.35", strings.ReplaceAll(document, "hierarchy=0", "hierarchy=1")),
		}
	}
	const grub, line = " /etc/default/grub", `GRUB_CMDLINE_LINUX="` + cgroupV1 + `"`

	expect.Rules(t, validateCgroups, []expect.Rule[userdata.Config]{
		way("grubby", toCgroupV1, "2"),
		way("among others", `sudo grubby --args "psi=1 `+cgroupV1+` quiet" --update-kernel ALL`, "2"),
		way("a variable", "a="+cgroupV1+"\n"+addToAll+`"$a"`, "3"),
		way("a function", "add() {\n"+addToAll+"$1\n}\nadd "+cgroupV1, "3"),
		way("a condition", "if test -e /a; then\n"+toCgroupV1+"fi", "3"),
		way("through another program", "cloud-init-per once cgroups "+toCgroupV1, "2"),
		way("the image's own script", "set-kernel-arg "+cgroupV1, "2"),
		way("sed", `sed -i 's/^GRUB_CMDLINE_LINUX="/&`+cgroupV1+` /'`+grub, "2"),
		way("sed within the name", `sed -i -e 's/unified_cgroup_hierarchy=1/unified_cgroup_hierarchy=0/'`+grub, "2"),
		way("echo", "echo '"+line+"' | sudo tee -a"+grub, "2"),
		way("one arm", "if test -e /a; then echo '"+line+"' >>"+grub+"\nelse echo A=1 >>"+grub+"; fi", "2"),
		way("a drop-in of Ubuntu's", "cat > /etc/default/grub.d/a.cfg <<'EOF'\nA=1\n"+line+"\nEOF\nupdate-grub", "4"),
		way("bootcmd", "#cloud-config\nbootcmd:\n- echo a\n- "+toCgroupV1, "4"),
		way("runcmd", "#cloud-config\nruncmd:\n- [grubby, --update-kernel=ALL, --args="+cgroupV1+"]", "3"),
		way("write_files", "#cloud-config\nwrite_files:\n- path:"+grub+"\n  append: true\n  content: |\n    A=1\n    "+line, "7"),
	})

	for _, value := range []string{"false", "no", "Off"} {
		script := strings.Replace(toCgroupV1, "0", value, 1)
		expect.Findings(t, validateCgroups(onVersion("1.35", script)), []string{kubeletMayExit + "2"})
	}

	content := base64.StdEncoding.EncodeToString([]byte(line))
	encoded := "#cloud-config\nwrite_files:\n- {path:" + grub + ", encoding: b64, content: " + content + "}"
	expect.Findings(t, validateCgroups(onVersion("1.35", encoded)), []string{kubeletMayExit + "3"})
}

func TestWhatLeavesTheNodeOnCgroupV2(t *testing.T) {
	for _, script := range []string{
		"# " + toCgroupV1,
		"echo " + toCgroupV1,
		"unused() { " + toCgroupV1 + "}",
		"grubby --update-kernel=ALL --remove-args=" + cgroupV1,
		"grubby --update-kernel=ALL --remove-args " + cgroupV1 + " --args psi=1",
		addToAll + "unified_cgroup_hierarchy=0",
		addToAll + "'" + cgroupV1 + " " + cgroupV2 + "'",
		toCgroupV1 + "grubby --update-kernel=ALL --remove-args=systemd.unified_cgroup_hierarchy",
		toCgroupV1 + addToAll + cgroupV2,
		"grep -q " + cgroupV1 + " /etc/default/grub",
		"sed -i 's/" + cgroupV1 + "/" + cgroupV2 + "/' /etc/default/grub",
		"sed -i 's/ " + cgroupV1 + "//' /etc/default/grub",
		"sed -i '/" + cgroupV1 + "/d' /etc/default/grub",
		"sed -i 's/a/" + cgroupV1 + "/' /root/notes",
		"echo '# " + cgroupV1 + "' >> /etc/default/grub",
		"echo " + cgroupV1 + " > /root/notes",
	} {
		t.Run(script, func(t *testing.T) { expect.Findings(t, validateCgroups(onVersion("1.35", script)), nil) })
	}
}

func TestWhenKubeletExitsOnCgroupV1(t *testing.T) {
	field := func(value bool) func(*userdata.Config) {
		return func(c *userdata.Config) { c.Kubelet = userdata.Kubelet{"failCgroupV1": value} }
	}
	flag := func(word string) func(*userdata.Config) {
		return func(c *userdata.Config) { c.KubeletFlags = []string{word} }
	}
	afterwards := func(script string) func(*userdata.Config) {
		return func(c *userdata.Config) { c.PostBootstrap = sample.Documents("#!/bin/bash\n" + script) }
	}
	const (
		reboots = toCgroupV1 + "reboot\n"
		config  = " /etc/kubernetes/kubelet/config.json"
		dropIn  = "cat >" + config + ".d/50-own.conf <<'EOF'\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n" +
			"failCgroupV1: false\nEOF\n"
		jq = `echo "$(jq .failCgroupV1=false` + config + `)" >` + config + "\n"
	)
	rule := func(name string, wrong userdata.Config, want, says string, right userdata.Config) expect.Rule[userdata.Config] {
		return expect.Rule[userdata.Config]{Name: name, Wrong: wrong, Want: want, Says: says, Right: right}
	}
	const warning, sure = kubeletMayExit + "2", kubeletExits + "2"
	stillFine := func(script string) userdata.Config { return onVersion("1.34", script) }
	unsure := func(name, script string) expect.Rule[userdata.Config] {
		return rule(name, onVersion("1.35", script), warning, "from its next boot", stillFine(script))
	}

	expect.Rules(t, validateCgroups, []expect.Rule[userdata.Config]{
		rule("a reboot", onVersion("1.35", reboots), sure, "has rebooted it", stillFine(reboots)),
		rule("no version", onVersion("", reboots), warning, "from Kubernetes 1.35", onVersion("", reboots, field(false))),
		rule("the flag", onVersion("1.35", reboots, flag("--v=2")), sure, "", onVersion("1.35", reboots, flag("--fail-cgroupv1=false"))),
		rule("true", onVersion("1.31", reboots, field(true)), sure, "is true", onVersion("1.31", reboots, field(false))),
		rule("true as a flag", onVersion("1.34", toCgroupV1, flag("--fail-cgroupv1")), warning, "is true", stillFine(toCgroupV1)),
		rule("an edit that the reboot undoes", onVersion("1.35", toCgroupV1+jq), warning, "",
			onVersion("1.35", toCgroupV1+dropIn+"reboot")),
		rule("an edit at every boot", onVersion("1.35", toCgroupV1+jq), warning, "",
			onVersion("1.35", "#cloud-boothook\n#!/bin/bash\n"+toCgroupV1+jq)),
		rule("an edit in one arm", onVersion("1.35", toCgroupV1+"if test -e /a; then "+dropIn+"fi\nreboot"), warning, "",
			stillFine(reboots)),
		rule("an edit that is not followed", onVersion("1.35", toCgroupV1+"sed -i s/a/b/"+config+"\nreboot"), warning, "",
			onVersion("1.35", toCgroupV1+`sed -i '1a "failCgroupV1": false,'`+config)),
		rule("postBootstrap", onVersion("1.35", "true", afterwards(reboots)), sure, "",
			onVersion("1.35", "true", afterwards(dropIn+reboots))),
		rule("power_state", onVersion("1.35", "#cloud-config\nruncmd: ["+addToAll+cgroupV1+"]\npower_state: {mode: reboot}"), sure, "",
			stillFine(reboots)),
		rule("a hole for the value", onVersion("1.35", addToAll+strings.Replace(cgroupV1, "0", text.Hole("${A}"), 1)),
			"note value-unchecked:2", "${A}", onVersion("1.35", addToAll+cgroupV2)),

		unsure("a reboot in a condition", toCgroupV1+"test -e /a && reboot"),
		unsure("an argument in a condition", "test -e /a && "+reboots),
		unsure("a reboot that comes first", "reboot; "+toCgroupV1),
		unsure("another kernel", strings.Replace(reboots, "ALL", "/boot/other", 1)),
		unsure("it may be taken back", toCgroupV1+"test -e /a && "+addToAll+cgroupV2+"\nreboot"),
		unsure("unknown code", toCgroupV1+"/opt/own/prepare\nreboot"),
		unsure("only a file", "echo GRUB_CMDLINE_LINUX="+cgroupV1+" >> /etc/default/grub\nreboot"),
	})
}

func TestCgroupV1InFinishedUserData(t *testing.T) {
	inspectOn := func(data string) func(version string) userdata.Findings {
		return func(version string) userdata.Findings {
			node, err := userdata.InspectOn(data, userdata.Host{KubernetesVersion: version})
			if err != nil {
				t.Fatal(err)
			}
			return slices.DeleteFunc(cgroupFindings(node.Findings), func(f userdata.Finding) bool { return f.Severity == userdata.Note })
		}
	}
	bootstrap := func(flag string) string {
		return "#!/bin/bash\n" + toCgroupV1 + "/etc/eks/bootstrap.sh prod --kubelet-extra-args " + flag + "\nreboot\n"
	}

	rendered := expect.Rendered(t, onVersion("1.34", "true", func(c *userdata.Config) {
		c.PostBootstrap = sample.Documents("#!/bin/bash\n" + toCgroupV1 + "reboot\n")
	})).Text
	line, _ := text.Position(rendered, strings.Index(rendered, toCgroupV1))

	expect.Rules(t, inspectOn(rendered), []expect.Rule[string]{{Wrong: "1.35", Want: kubeletExits + strconv.Itoa(line), Right: "1.34"}})
	expect.Findings(t, inspectOn(bootstrap("--v=2"))(""), []string{kubeletMayExit + "2"})
	expect.Findings(t, inspectOn(bootstrap("--fail-cgroupv1=false"))("1.35"), nil)
}
