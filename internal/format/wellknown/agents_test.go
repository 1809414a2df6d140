package wellknown_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/wellknown"
)

func TestAgentNear(t *testing.T) {
	for _, c := range []struct{ name, key, daemonSet string }{
		{name: "the key itself", key: "node.cilium.io/agent-not-ready", daemonSet: "cilium"},
		{name: "a key that is one letter from another agent's", key: "efs.csi.aws.com/agent-not-ready", daemonSet: "efs-csi-node"},
		{name: "a typo", key: "efs.csi.aws.com/agent-not-raedy", daemonSet: "efs-csi-node"},
		{name: "two wrong letters", key: "cni.istio.io/not-reaxx", daemonSet: "istio-cni-node"},
		{name: "three wrong letters", key: "cni.istio.io/not-rexxx"},
		{name: "a driver that udgen does not know", key: "fsx.csi.aws.com/agent-not-ready"},
		{name: "no key"},
	} {
		agent, found := wellknown.AgentNear(c.key)
		if agent.DaemonSet != c.daemonSet || found != (c.daemonSet != "") {
			t.Errorf("%s: AgentNear(%q) = %v, %t", c.name, c.key, agent, found)
		}
	}
}
