package al2023_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func TestCases(t *testing.T) { expect.Cases(t, "al2023") }

func TestInspectReadsOtherToolsStyles(t *testing.T) {
	for name, data := range map[string]string{
		"parts with 7bit headers": strings.ReplaceAll(`Content-Type: multipart/mixed; boundary="EDGE"
MIME-Version: 1.0

--EDGE
Content-Transfer-Encoding: 7bit
Content-Type: application/node.eks.aws
Mime-Version: 1.0

---
`+sample.NodeConfig+`spec:
  kubelet:
    config: {maxPods: 58}
    flags: ["--node-labels=team=ml", "--register-with-taints=gpu=yes:NoSchedule"]

--EDGE
Content-Transfer-Encoding: 7bit
`+sample.ClusterPart+`
--EDGE--
`, "\n", "\r\n"),
		"gzip with a random boundary": packing.Gzip(sample.WithCluster("MIME-Version: 1.0\r\nContent-Type: multipart/mixed; " +
			"boundary=9c1e07d2f4ab\r\n\r\n" +
			"--9c1e07d2f4ab\r\nContent-Type: text/x-shellscript\r\nContent-Type: charset=\"us-ascii\"\r\n\r\n#!/bin/bash\ndate\n\r\n" +
			"--9c1e07d2f4ab\r\n" + sample.ClusterPart +
			"  kubelet:\n    config:\n      maxPods: 58\n    flags:\n    - --node-labels=team=ml\n" +
			"    - --register-with-taints=gpu=yes:NoSchedule\n\r\n--9c1e07d2f4ab--\r\n")),
		"a bare NodeConfig": "---\n" + strings.SplitN(sample.ClusterPart, "\n\n", 2)[1] +
			"  kubelet:\n    config: {maxPods: 58, registerWithTaints: [{key: gpu, value: 'yes', effect: NoSchedule}]}\n    flags: " +
			"[--node-labels=team=ml]\n",
	} {
		t.Run(name, func(t *testing.T) { expect.Registers(t, userdata.AL2023, data) })
	}
}

func TestInspectReportsLosses(t *testing.T) {
	expect.Losses{
		"taint flag hides the list": {
			Data: sample.Archive(sample.NodeConfigPart+"spec: {kubelet: {flags: [--register-with-taints=a:NoSchedule]}}\n",
				sample.ClusterPart+"  kubelet: {config: {registerWithTaints: [{key: b, effect: NoExecute}]}}\n"),
			Finding: "warning setting-hidden:18", Says: "b:NoExecute",
		},
		"second YAML document": {
			Data:    sample.Archive(sample.ClusterPart + "---\n" + sample.NodeConfig),
			Finding: "warning nodeconfig-lost:12", Says: "first YAML document",
		},
		"nested NodeConfig": {
			Data: sample.Archive(sample.ClusterPart,
				"Content-Type: multipart/mixed; boundary=C\n\n--C\n"+sample.NodeConfigPart+"--C--\n"),
			Finding: "warning nodeconfig-lost:16", Says: "nested",
		},
	}.Check(t)
}

func TestInspectWarnsOfAPostBootstrapUnitThatRerunsNodeadm(t *testing.T) {
	config := userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster(), PostBootstrap: sample.Documents("#!/bin/sh\ndate\n")}
	current := expect.Rendered(t, config).Text
	expect.Findings(t, expect.Inspected(t, current).Findings, nil)
	node := expect.Inspected(t, strings.Replace(current, "--job-mode=ignore-requirements ", "", 1))
	expect.Findings(t, node.Findings, []string{"warning setting-overridden:7"}, "nodeadm-config")
	expect.Equal(t, "scripts after", []string{"#!/bin/sh\ndate\n"}, expect.Scripts(node, userdata.AfterBootstrap))
}
