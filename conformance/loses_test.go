package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// outcome is what a node does with some user data, as its real readers see it.
func outcome(t *testing.T, family userdata.Family, data string) string {
	if len(data) > userdata.MaxSize {
		return "EC2 refuses it"
	}
	seen := registration(t, data)
	switch {
	case family == userdata.Bottlerocket:
		return fmt.Sprint(withoutEmptyStanzas(tomllib[map[string]any](t, data)[0]))
	case family.IsWindows():
		// The node's own guess is right for the two default CIDRs.
		cidr := regexp.MustCompile(`-ServiceCIDR '172\.29`).FindString(data)
		return fmt.Sprint(seen, cidr, strings.Contains(powerShellBlock.FindString(data), "Start-EKSBootstrap"))
	}
	booted := cloudInit(t, []byte(data))[0]
	for _, script := range booted.Scripts {
		if strings.HasPrefix(string(script), "#!/bin/bash -xe") {
			script = []byte("(bootstrap)")
		}
		seen += fmt.Sprintf("%q\n", script)
	}
	// Unlike this cloud-init, AL2's goes by the declared type alone.
	return fmt.Sprint(seen, booted.Config, family == userdata.AL2 && strings.Contains(data, "text/cloud-boothook"))
}

type lossCase struct {
	family  userdata.Family
	data    string
	kubelet userdata.Kubelet
	cidr    string
}

func lossCases() (lost, kept []lossCase) {
	const (
		script, other = "#!/bin/bash\nif true; then echo a; fi\n", "#!/bin/bash\nif true; then echo b; fi\n"
		qps           = sample.NodeConfig + "spec: {kubelet: {config: {registryPullQPS: 7}}}\n"
		cloudConfig   = "Content-Type: text/cloud-config\n"
		table         = "[settings.kubernetes]\n"
	)
	on := func(family userdata.Family, documents ...string) (cases []lossCase) {
		for _, document := range documents {
			cases = append(cases, lossCase{family: family, data: document})
		}
		return cases
	}
	al2, al2023, rocket, windows := userdata.AL2, userdata.AL2023, userdata.Bottlerocket, userdata.Windows2022
	both := []string{
		script + "echo é ✓\n", script + "cat <<EOF\n--//\n\nEOF\n", "if true; then echo a; fi\n", "\ufeff" + script,
		"\n" + sample.Archive(sample.ScriptPart("", script)), sample.ArchiveHeaders + "\n--B\n" + sample.ScriptPart("", script),
		"#!/bin/bash\n" + strings.Repeat("true\n", 4000),
	}
	lost = slices.Concat(on(al2, both...), on(al2023, both...),
		on(al2, "#cloud-boothook\n"+script, sample.Archive(sample.ScriptPart("setup.sh", script)),
			sample.Archive(cloudConfig+"\n#cloud-config\nruncmd: [date]\n")),
		on(al2023, "#!/bin/bash\necho \"status: ok\"\n", "#cloud-config\npackages: [jq]\n",
			qps+"---\n"+strings.Replace(qps, "PullQPS", "Burst", 1),
			sample.Archive("Content-Type: multipart/mixed; boundary=C\n\n--C\nContent-Type: application/node.eks.aws\n\n"+qps+"--C--\n"),
			sample.Archive("Content-Type: text/x-shellscript\nContent-Transfer-Encoding: base64\n\nIyEvYmluL3NoCmRhdGUK\n"),
			sample.Archive(cloudConfig+"\n#cloud-config\npackages: [a]\n",
				cloudConfig+"Merge-Type: list(append)+dict(no_replace,recurse_list)\n\n#cloud-config\npackages: [b]\n"),
			sample.Archive("Content-Type: text/plain\n\n"+qps),
			sample.Archive(sample.ScriptPart("b", script), sample.ScriptPart("a", other)),
			sample.NodeConfig+"spec: {kubelet: {config: {registerWithTaints: [{key: a, effect: NoSchedule}]}}}\n",
			sample.NodeConfig+"spec: {kubelet: {flags: [--register-with-taints=a:NoSchedule]}}\n",
			sample.NodeConfig+"spec: {kubelet: {config: {maxPods: 5}}}\n",
			sample.NodeConfig+"spec: {kubelet: {config: {clusterDNS: [10.0.0.2]}}}\n"),
		on(rocket, table+"image-maximum-gc-age = '1h'\n", table+"cluster-dns-ip = ['10.0.0.2']\n",
			table+"image-gc-high-threshold-percent = 90\n",
			table+"node-taints.a = [':NoSchedule']\n", table+"max-pods = 5\n"),
		on(windows, "<powershell>\ndir\n</powershell>\n"),
		[]lossCase{
			{
				family: rocket, data: table + "kube-reserved.cpu = '1'\n",
				kubelet: userdata.Kubelet{"kubeReserved": map[string]string{"memory": "1Gi"}},
			},
			{family: al2, kubelet: userdata.Kubelet{"clusterDNS": []string{"10.0.0.2", "10.0.0.3"}}},
			{family: al2023, kubelet: userdata.Kubelet{"registryBurst": 5}},
			{family: windows, cidr: "172.29.0.0/16"},
		})
	kept = slices.Concat(on(al2, script, sample.Archive(sample.ScriptPart("1.sh", script))), on(al2023, script, qps),
		on(rocket, table+"registry-qps = 7\n"), on(windows, "dir\n"))
	return lost, kept
}

// udgen warns exactly where Karpenter fails, or yields another node than udgen does.
func TestWhatKarpenterLoses(t *testing.T) {
	lost, kept := lossCases()
	var warned string
	for i, c := range slices.Concat(lost, kept) {
		config := userdata.Config{
			Family: c.family, Target: userdata.Karpenter, Cluster: sample.Cluster(), UserData: sample.Documents(c.data), Kubelet: c.kubelet,
		}
		if c.cidr != "" {
			config.Cluster.ServiceCIDR = c.cidr
		}
		if !strings.Contains(strings.ToLower(c.data), "pods") {
			config = forKarpenter(config)
		}
		ours := must(userdata.Render(config))(t)
		warnings := slices.DeleteFunc(ours.Findings, func(f userdata.Finding) bool { return f.Code != "karpenter-loses" }).Error()
		theirs, err := peerText(t, config)
		loses := err != nil || outcome(t, c.family, ours.Data) != outcome(t, c.family, theirs)
		warned += warnings
		if loses != (i < len(lost)) || loses != (warnings != "") {
			t.Errorf("%s: Karpenter loses something: %t (%v); udgen warns: %q; for:\n%.300s", c.family, loses, err, warnings, c.data)
		}
	}
	// No warning may stand in the source without a case above.
	warning := regexp.MustCompile(`Loses\(&?[\w.]+,[^"]+"([^"]+)"`)
	var sources []string
	for _, folder := range []string{"userdata", "internal/karpenter", "internal/archive", "internal/family/*"} {
		sources = append(sources, must(filepath.Glob(filepath.Join(sample.Root(), folder, "*.go")))(t)...)
	}
	for _, path := range sources {
		for _, match := range warning.FindAllStringSubmatch(string(must(os.ReadFile(path))(t)), -1) {
			if !strings.Contains(warned, match[1]) {
				t.Errorf("no case confirms %q", match[1])
			}
		}
	}
}
