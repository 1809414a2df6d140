//go:build linux

package boot_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

const (
	// andWait takes the race out of a reboot, whose command returns at once.
	andWait = "; sleep 20"
	ran     = "the last script ran"
	last    = "#!/bin/sh\necho " + ran + "\n"
)

func sh(lines string) string { return "#!/bin/sh\n" + lines + "\n" }

// warns reports whether udgen gives a finding with this code.
func warns(t *testing.T, config userdata.Config, code string) bool {
	t.Helper()
	return slices.ContainsFunc(expect.Rendered(t, on(newest, config)).Findings, func(f userdata.Finding) bool { return f.Code == code })
}

func TestUdgenWarnsExactlyIfARebootLosesAScript(t *testing.T) {
	const once = "test -e /root/rebooted || { touch /root/rebooted; reboot" + andWait + "; }"
	documents := sample.Documents
	groups := map[string]userdata.Config{
		"before a script":           {UserData: documents(sh("reboot"+andWait), last)},
		"after the scripts":         {UserData: documents(last, sh("reboot"+andWait))},
		"from runcmd":               {UserData: documents("#cloud-config\nruncmd: ['reboot"+andWait+"']\n", last)},
		"from bootcmd":              {UserData: documents("#cloud-config\nbootcmd: ['" + once + "']\n"), PostBootstrap: documents(last)},
		"from a boothook":           {UserData: documents("#cloud-boothook\n"+sh(once), last)},
		"with the record removed":   {UserData: documents(sh("test -e /root/rebooted || rm /var/lib/cloud/instance/sem/*\n"+once), last)},
		"in the last postBootstrap": {PostBootstrap: documents(last, sh("reboot"+andWait))},
		"in an earlier one":         {PostBootstrap: documents(sh("reboot"+andWait), last)},
	}
	for _, command := range []string{"reboot", "systemctl reboot", "systemctl isolate reboot.target", "shutdown -r now", "init 6"} {
		groups[command] = userdata.Config{UserData: documents(sh(command + andWait)), PostBootstrap: documents(last)}
	}

	for name, config := range groups {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := bootSetup(t, config, boot.Request{})
			if !node.Joined || node.Reboots != 1 {
				t.Fatalf("after %d reboots %s failed:\n%s", node.Reboots, node.Failure, node.Log)
			}
			expect.Equal(t, "the script is lost", warns(t, config, "lost-at-reboot"), !strings.Contains(node.Output, ran))
		})
	}
}

func TestUdgenWarnsExactlyIfARebootKeepsTheNodeOut(t *testing.T) {
	reboot := userdata.Document{Content: sh("reboot" + andWait)}
	for name, documents := range map[string][]userdata.Document{
		"in the required script":     {required("reboot" + andWait)},
		"before the required script": {reboot, required("true")},
		"after the required script":  {required("true"), reboot},
		"at every boot":              {{Content: "#cloud-config\nbootcmd: [reboot, sleep 20]\n"}},
		"poweroff":                   {{Content: sh("poweroff" + andWait)}},
		"shutdown":                   {{Content: sh("shutdown -h now" + andWait)}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := userdata.Config{UserData: documents}
			node := bootSetup(t, config, boot.Request{})
			expect.Equal(t, "the node stays out", warns(t, config, "bootstrap-unreachable"), !node.Joined)
		})
	}
}

func TestPowerStateRebootsBeforePostBootstrapEnds(t *testing.T) {
	config := userdata.Config{
		UserData:      sample.Documents("#cloud-config\npower_state: {mode: reboot}\n"),
		PostBootstrap: sample.Documents(sh("sleep 3"), last),
	}
	node := bootSetup(t, config, boot.Request{})
	if node.Reboots != 1 || strings.Contains(node.Output, ran) || !warns(t, config, "lost-at-reboot") {
		t.Errorf("after %d reboots the scripts wrote:\n%s", node.Reboots, node.Output)
	}
}

func TestUdgenWarnsExactlyIfARebootUndoesAnEdit(t *testing.T) {
	const mark = "\n\n\n" // which does no harm in any of these files
	edits := map[string]string{}
	for _, path := range []string{
		"/etc/kubernetes/kubelet/config.json", "/etc/kubernetes/kubelet/config.json.d/40-nodeadm.conf", "/etc/eks/kubelet/environment",
		"/etc/containerd/config.toml", "/etc/containerd/base-runtime-spec.json", "/etc/eks/image-credential-provider/config.json",
		"/etc/kubernetes/pki/ca.crt", "/var/lib/kubelet/kubeconfig", "/etc/kubernetes/kubelet/config.json.d/notes", "/etc/eks/notes",
	} {
		edits[path] = `printf "\n\n\n" >> ` + path
	}

	paths, script := slices.Sorted(maps.Keys(edits)), strings.Join(slices.Collect(maps.Values(edits)), "; ")
	inBootcmd := func(lines string) string { return "#cloud-config\nbootcmd: ['" + lines + "']\n" }
	for name, wrap := range map[string]func(string) string{"a script": sh, "bootcmd": inBootcmd} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := bootSetup(t, userdata.Config{UserData: sample.Documents(wrap(script))}, boot.Request{Reboot: true, Files: paths})
			if !node.Joined || node.Reboots != 1 {
				t.Fatalf("after %d reboots %s failed:\n%s", node.Reboots, node.Failure, node.Log)
			}
			for path, edit := range edits {
				isWarned := warns(t, userdata.Config{UserData: sample.Documents(wrap(edit))}, "lost-at-reboot")
				expect.Equal(t, "the edit of "+path+" is undone", isWarned, !strings.HasSuffix(node.Files[path], mark))
			}
		})
	}
}

func TestARebootAfterTheJoinRepeatsNoScript(t *testing.T) {
	config := userdata.Config{UserData: []userdata.Document{required("echo " + ran)}, PostBootstrap: sample.Documents(last)}
	node := bootSetup(t, config, boot.Request{Reboot: true})
	if !node.Joined || node.Reboots != 1 || strings.Count(node.Output, ran) != 2 {
		t.Errorf("joined: %v, after %d reboots; the scripts wrote:\n%s", node.Joined, node.Reboots, node.Output)
	}
}

// The manual says so. To prevent it would change the user data of every group with postBootstrap.
func TestPostBootstrapRunsAfterNodeadmConfigHasFailed(t *testing.T) {
	const forContainerd2 = sample.NodeConfig +
		"spec: {containerd: {config: \"[plugins.'io.containerd.cri.v1.images']\\ndiscard_unpacked_layers = false\"}}\n"
	config := userdata.Config{UserData: sample.Documents(forContainerd2), PostBootstrap: sample.Documents(last)}
	node := bootSetup(t, config, boot.Request{Image: boot.Image{Containerd: 1}, WaitForScripts: true})
	if node.Failure != "nodeadm-config" || !strings.Contains(node.Output, ran) {
		t.Errorf("%q failed, and the scripts wrote:\n%s", node.Failure, node.Output)
	}
}
