package kubelet_test

import "testing"

const refusedAt2 = "error kubelet-invalid:2"

func TestCPUManagerOptions(t *testing.T) {
	const (
		static = "cpuManagerPolicy: static\ncpuManagerPolicyOptions: {"
		alpha  = "\nfeatureGates: {CPUManagerPolicyAlphaOptions: true}"
		noBeta = "\nfeatureGates: {CPUManagerPolicyBetaOptions: false}"
	)

	checkRules(t, []rule{
		{
			Wrong: "cpuManagerPolicyOptions: {full-pcpus-only: 'true'}",
			Says:  "set cpuManagerPolicy to static",
			Right: static + "full-pcpus-only: 'true'}",
		},
		{Wrong: static + "full-pcpus-only: maybe}", Want: refusedAt2, Says: "true or false", Right: static + "full-pcpus-only: 'false'}"},
		{
			Wrong: static + "full-cpus-only: 'true'}" + " # 1.35",
			Want:  refusedAt2,
			Says:  "full-pcpus-only",
			Right: static + "full-pcpus-only: 'true'}" + " # 1.35",
		},
		{
			Wrong: static + "new: 'true'}" + " # 1.38",
			Want:  "warning kubelet-invalid:2",
			Says:  `has no key "new"`,
			Right: static + "full-pcpus-only: 'true'}" + " # 1.38",
		},
		{
			Wrong: static + "strict-cpu-reservation: 'true'}" + alpha + " # 1.31",
			Want:  refusedAt2,
			Says:  "needs Kubernetes 1.32 or later",
			Right: static + "strict-cpu-reservation: 'true'}" + alpha + " # 1.32",
		},
		{
			Wrong: static + "strict-cpu-reservation: 'true'}" + " # 1.32",
			Want:  refusedAt2,
			Says:  "CPUManagerPolicyAlphaOptions",
			Right: static + "strict-cpu-reservation: 'true'}" + " # 1.33",
		},
		{
			Wrong: static + "full-pcpus-only: 'true'}" + noBeta + " # 1.32",
			Want:  refusedAt2,
			Says:  "CPUManagerPolicyBetaOptions",
			Right: static + "full-pcpus-only: 'true'}" + noBeta + " # 1.33",
		},

		{
			Wrong: static + "distribute-cpus-across-cores: 'true', full-pcpus-only: 'true'}" + alpha,
			Want:  refusedAt2,
			Says:  "cannot be combined with full-pcpus-only",
			Right: static + "distribute-cpus-across-cores: 'true', full-pcpus-only: 'false'}" + alpha,
		},
		{
			Wrong: static + "distribute-cpus-across-cores: 'true', distribute-cpus-across-numa: 'true'}" + alpha,
			Want:  refusedAt2,
			Says:  "cannot be combined with distribute-cpus-across-numa",
			Right: static + "distribute-cpus-across-cores: 'true', distribute-cpus-across-numa: 'false'}" + alpha,
		},
		{
			Wrong: static + "distribute-cpus-across-cores: 'true', prefer-align-cpus-by-uncorecache: 'true'}" + alpha,
			Want:  refusedAt2,
			Says:  "cannot be combined with prefer-align-cpus-by-uncorecache",
			Right: static + "distribute-cpus-across-cores: 'true', prefer-align-cpus-by-uncorecache: 'false'}" + alpha,
		},
		{
			Wrong: static + "prefer-align-cpus-by-uncorecache: 'true', distribute-cpus-across-numa: 'true'}" + alpha,
			Want:  refusedAt2,
			Says:  "cannot be combined with distribute-cpus-across-numa",
			Right: static + "prefer-align-cpus-by-uncorecache: 'true', distribute-cpus-across-numa: 'false'}" + alpha,
		},
		{
			Wrong: static + "align-by-socket: 'true'}" + alpha + "\ntopologyManagerPolicy: single-numa-node",
			Want:  refusedAt2,
			Says:  "align-by-socket cannot be combined",
			Right: static + "align-by-socket: 'true'}" + alpha + "\ntopologyManagerPolicy: restricted",
		},
	})
}

func TestTopologyManagerOptions(t *testing.T) {
	const topology = "topologyManagerPolicy: best-effort\ntopologyManagerPolicyOptions: {"

	checkRules(t, []rule{
		{
			Wrong: "topologyManagerPolicyOptions: {prefer-closest-numa-nodes: 'true'}",
			Want:  ignored,
			Says:  "while topologyManagerPolicy is none",
			Right: topology + "prefer-closest-numa-nodes: 'true'}",
		},
		{
			Wrong: topology + "max-allowable-numa-nodes: '7'}",
			Want:  refusedAt2,
			Says:  "at least 8",
			Right: topology + "max-allowable-numa-nodes: '8'}",
		},
		{
			Wrong: topology + "max-allowable-numa-nodes: '8'} # 1.30",
			Want:  refusedAt2,
			Says:  "needs Kubernetes 1.31",
			Right: topology + "max-allowable-numa-nodes: '8'} # 1.31",
		},
	})
}

func TestTheStaticPolicyNeedsReservedCPU(t *testing.T) {
	const static = "cpuManagerPolicy: static\n"

	checkRules(t, []rule{
		{Wrong: static + "kubeReserved: {cpu: '0'}", Says: "needs some reserved CPU", Right: static + "kubeReserved: {cpu: 1m}"},
		{Wrong: static + "--kube-reserved=memory=1Gi", Says: "set kubeReserved.cpu", Right: static + "kubeReserved: {memory: 1Gi}"},
		{Wrong: static + "--kube-reserved=cpu=0", Says: "reserved CPU", Right: static + "--kube-reserved=cpu=0 --system-reserved=cpu=1m"},
		{
			Wrong: static + "--kube-reserved=cpu=0\n# AL2",
			Says:  "reserved CPU",
			Right: static + "--kube-reserved=cpu=0 --reserved-cpus=0\n# AL2",
		},
	})
}
