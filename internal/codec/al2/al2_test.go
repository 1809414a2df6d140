package al2_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func TestCases(t *testing.T) { expect.Cases(t, "al2") }

func TestInspectReadsOtherToolsStyles(t *testing.T) {
	for name, data := range map[string]string{
		"variables for CA and endpoint": `#!/bin/bash
set -e
CA=@CA
URL="@URL"
PODS=58
ARGS="--node-labels=team=ml --max-pods=${PODS}"
ARGS+=' --register-with-taints=gpu=yes:NoSchedule'
sudo /etc/eks/bootstrap.sh "prod" --kubelet-extra-args "$ARGS" \
    --b64-cluster-ca $CA \
    --apiserver-endpoint ${URL} --dns-cluster-ip 10.100.0.10
`,
		"one script in an archive": sample.Archive(sample.ScriptPart("", `#!/bin/bash
set -ex
/etc/eks/bootstrap.sh prod \
  --b64-cluster-ca @CA \
  --apiserver-endpoint @URL \
  --dns-cluster-ip 10.100.0.10 \
  --kubelet-extra-args '--max-pods=58 --node-labels=team=ml --register-with-taints="gpu=yes:NoSchedule"' \
  --use-max-pods false
`)),
	} {
		t.Run(name, func(t *testing.T) { expect.Registers(t, userdata.AL2, data) })
	}
}

func TestInspectReportsLosses(t *testing.T) {
	expect.Losses{
		"option with an equals sign": {
			Data:    strings.Replace(sample.PlainCall, "prod", "prod --use-max-pods=false", 1),
			Finding: "error bootstrap-arg:2", Says: "ignores",
		},
		"second call": {
			Data:    sample.PlainCall + "/etc/eks/bootstrap.sh prod\n",
			Finding: "warning bootstrap-called:3", Says: "lost",
		},
	}.Check(t)
}

func TestInspectDoesNotGuess(t *testing.T) {
	node := expect.Inspected(t,
		"#!/bin/bash\nZONE=$(cat /etc/zone)\nif true; then PODS=5; fi\n"+
			"/etc/eks/bootstrap.sh prod --kubelet-extra-args \"--node-labels=zone=$ZONE,a=b --max-pods=$PODS\"\n")
	expect.Equal(t, "labels", map[string]string{"zone": userdata.Unknown, "a": "b"}, node.Labels)
	expect.Equal(t, "unknown", []string{"the label zone", "the kubelet field maxPods"}, node.Unknown)
	expect.Findings(t, node.Findings, nil)
}
