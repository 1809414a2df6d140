package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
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
	hasBoothook := family == userdata.AL2 && strings.Contains(data, "text/cloud-boothook")
	return fmt.Sprint(seen, booted.Config, hasBoothook)
}

type lossCase struct {
	family  userdata.Family
	data    string
	kubelet userdata.Kubelet
	cidr    string
}

func (c lossCase) config() userdata.Config {
	config := userdata.Config{
		Family:   c.family,
		Target:   userdata.Karpenter,
		Cluster:  sample.Cluster(),
		UserData: sample.Documents(c.data),
		Kubelet:  c.kubelet,

		KarpenterVersion: karpenterversion.V1_14.String(), // that of the imported module
	}
	if c.cidr != "" {
		config.Cluster.ServiceCIDR = c.cidr
	}

	if setsMaxPods := strings.Contains(strings.ToLower(c.data), "pods"); setsMaxPods {
		return config
	}
	return forKarpenter(config)
}

func lossCasesOn(family userdata.Family, documents ...string) []lossCase {
	var cases []lossCase
	for _, document := range documents {
		cases = append(cases, lossCase{family: family, data: document})
	}
	return cases
}

// Pieces of the cases. The scripts do not parse as YAML.
const (
	lossScript      = "#!/bin/bash\nif true; then echo a; fi\n"
	otherLossScript = "#!/bin/bash\nif true; then echo b; fi\n"
	lossNodeConfig  = sample.NodeConfig + "spec: {kubelet: {config: {registryPullQPS: 7}}}\n"
	lossTable       = "[settings.kubernetes]\n"
)

// lostCases are inputs of which Karpenter loses something.
func lostCases() []lossCase {
	const cloudConfig = "Content-Type: text/cloud-config\n"
	onAmazonLinux := []string{
		lossScript + "echo é ✓\n",
		lossScript + "cat <<EOF\n--//\n\nEOF\n",
		"if true; then echo a; fi\n",
		"\ufeff" + lossScript,
		"\n" + sample.Archive(sample.ScriptPart("", lossScript)),
		sample.ArchiveHeaders + "\n--B\n" + sample.ScriptPart("", lossScript),
		"#!/bin/bash\n" + strings.Repeat("true\n", 4000),
	}

	return slices.Concat(
		lossCasesOn(userdata.AL2, onAmazonLinux...),
		lossCasesOn(userdata.AL2023, onAmazonLinux...),
		lossCasesOn(userdata.AL2,
			"#cloud-boothook\n"+lossScript,
			sample.Archive(sample.ScriptPart("setup.sh", lossScript)),
			sample.Archive(cloudConfig+"\n#cloud-config\nruncmd: [date]\n"),
		),
		lossCasesOn(userdata.AL2023,
			"#!/bin/bash\necho \"status: ok\"\n",
			"#cloud-config\npackages: [jq]\n",
			lossNodeConfig+"---\n"+strings.Replace(lossNodeConfig, "PullQPS", "Burst", 1),
			sample.Archive("Content-Type: multipart/mixed; boundary=C\n\n"+
				"--C\nContent-Type: application/node.eks.aws\n\n"+lossNodeConfig+"--C--\n"),
			sample.Archive("Content-Type: text/x-shellscript\nContent-Transfer-Encoding: base64\n\nIyEvYmluL3NoCmRhdGUK\n"),
			sample.Archive(cloudConfig+"\n#cloud-config\npackages: [a]\n",
				cloudConfig+"Merge-Type: list(append)+dict(no_replace,recurse_list)\n\n#cloud-config\npackages: [b]\n"),
			sample.Archive("Content-Type: text/plain\n\n"+lossNodeConfig),
			sample.Archive(sample.ScriptPart("b", lossScript), sample.ScriptPart("a", otherLossScript)),
			sample.NodeConfig+"spec: {kubelet: {config: {registerWithTaints: [{key: a, effect: NoSchedule}]}}}\n",
			sample.NodeConfig+"spec: {kubelet: {flags: [--register-with-taints=a:NoSchedule]}}\n",
			sample.NodeConfig+"spec: {kubelet: {config: {maxPods: 5}}}\n",
			sample.NodeConfig+"spec: {kubelet: {config: {clusterDNS: [10.0.0.2]}}}\n",
		),
		lossCasesOn(userdata.Bottlerocket,
			lossTable+"image-maximum-gc-age = '1h'\n",
			lossTable+"cluster-dns-ip = ['10.0.0.2']\n",
			lossTable+"image-gc-high-threshold-percent = 90\n",
			lossTable+"node-taints.a = [':NoSchedule']\n",
			lossTable+"max-pods = 5\n",
			lossTable+"memory-manager-policy = 'None'\nmemory-manager-reserved-memory.0 = {enabled = true, memory = '1Gi'}\n",
		),
		lossCasesOn(userdata.Windows2022, "<powershell>\ndir\n</powershell>\n"),
		[]lossCase{
			{
				family:  userdata.Bottlerocket,
				data:    lossTable + "kube-reserved.cpu = '1'\n",
				kubelet: userdata.Kubelet{"kubeReserved": map[string]string{"memory": "1Gi"}},
			},
			{family: userdata.AL2, kubelet: userdata.Kubelet{"clusterDNS": []string{"10.0.0.2", "10.0.0.3"}}},
			{family: userdata.AL2023, kubelet: userdata.Kubelet{"registryBurst": 5}},
			{family: userdata.AL2, kubelet: userdata.Kubelet{"registryBurst": 5}},
			{family: userdata.Windows2022, cidr: "172.29.0.0/16"},
		},
	)
}

// keptCases are inputs that Karpenter passes on whole.
func keptCases() []lossCase {
	return slices.Concat(
		lossCasesOn(userdata.AL2, lossScript, sample.Archive(sample.ScriptPart("1.sh", lossScript))),
		lossCasesOn(userdata.AL2023, lossScript, lossNodeConfig),
		lossCasesOn(userdata.Bottlerocket, lossTable+"registry-qps = 7\n"),
		lossCasesOn(userdata.Windows2022, "dir\n"),
	)
}

// udgen warns exactly where Karpenter fails, or yields another node than udgen does.
func TestWhatKarpenterLoses(t *testing.T) {
	var warned string
	for _, c := range lostCases() {
		warned += c.check(t, true)
	}
	for _, c := range keptCases() {
		c.check(t, false)
	}

	for _, warning := range warningsInSource(t) {
		if !strings.Contains(warned, warning) {
			t.Errorf("no case confirms %q", warning)
		}
	}
}

// check compares udgen with Karpenter, and returns udgen's warnings of losses.
func (c lossCase) check(t *testing.T, wantsLoss bool) string {
	config := c.config()
	ours := must(userdata.Render(config))(t)
	warnings := slices.DeleteFunc(ours.Findings, func(f userdata.Finding) bool { return f.Code != "karpenter-loses" }).Error()

	theirs, err := peerText(t, config)
	loses := err != nil || outcome(t, c.family, ours.Data) != outcome(t, c.family, theirs)

	if loses != wantsLoss || loses != (warnings != "") {
		t.Errorf("%s: Karpenter loses something: %t (%v); udgen warns: %q; for:\n%.300s", c.family, loses, err, warnings, c.data)
	}
	return warnings
}

// warningsInSource has the first string literal of each call of losses.Loses.
func warningsInSource(t *testing.T) []string {
	call := regexp.MustCompile(`\bLoses\(&?[\w.]+,[^"]+"([^"]+)"`)

	var warnings []string
	for _, folder := range []string{"userdata", "internal/codec/*"} {
		for _, path := range must(filepath.Glob(filepath.Join(sample.Root(), folder, "*.go")))(t) {
			for _, match := range call.FindAllStringSubmatch(string(must(os.ReadFile(path))(t)), -1) {
				warnings = append(warnings, match[1])
			}
		}
	}

	if len(warnings) == 0 {
		t.Fatal("the pattern finds no call of Loses")
	}
	return warnings
}
