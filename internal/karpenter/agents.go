package karpenter

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
)

// Agent is a program that removes a startup taint.
type Agent struct {
	Name, Taint string
	// DaemonSet is the usual name of the DaemonSet that must run first.
	DaemonSet string
}

// Agents are those whose startup taints udgen knows.
var Agents = []Agent{
	{"Cilium", "node.cilium.io/agent-not-ready", "cilium"},
	{"the EBS CSI driver", "ebs.csi.aws.com/agent-not-ready", "ebs-csi-node"},
	{"the EFS CSI driver", "efs.csi.aws.com/agent-not-ready", "efs-csi-node"},
	{"Istio CNI", "cni.istio.io/not-ready", "istio-cni-node"},
}

// AgentNear finds the agent whose taint has this key, give or take a slip of the keyboard.
func AgentNear(key string) (Agent, bool) {
	if agent, found := lo.Find(Agents, func(agent Agent) bool { return agent.Taint == key }); found {
		return agent, true
	}
	return lo.Find(Agents, func(agent Agent) bool {
		// Other drivers' keys differ from these by a letter or two before the first dot.
		first, _, _ := strings.Cut(agent.Taint, ".")
		return strings.HasPrefix(key, first+".") && diag.IsSlipOf(key, agent.Taint)
	})
}
