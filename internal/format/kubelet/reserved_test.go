package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

func TestReservedCPUsExcludeReservedCgroups(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "reservedSystemCPUs: '0'\nkubeReservedCgroup: ''",
			Says:  "combined with systemReservedCgroup",
			Right: "reservedSystemCPUs: '0'\nkubeReservedCgroup: ''\nsystemReservedCgroup: ''",
		},
		{
			Wrong: "reservedSystemCPUs: '0'\nkubeReservedCgroup: /a # AL2",
			Says:  "combined with kubeReservedCgroup",
			Right: "reservedSystemCPUs: '0' # AL2",
		},
		{
			Wrong: "reservedSystemCPUs: '0'\nkubeReservedCgroup: /${X} # AL2",
			Says:  "kubeReservedCgroup",
			Right: "reservedSystemCPUs: ''\nkubeReservedCgroup: /a",
		},
	})
}

func TestEnforcedLevels(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "enforceNodeAllocatable: [pod]", Says: `cannot have "pod"`, Right: "enforceNodeAllocatable: [pods]"},
		{Wrong: "enforceNodeAllocatable: [none, pods]", Says: "none beside other items", Right: "enforceNodeAllocatable: [none]"},
		{
			Wrong: "enforceNodeAllocatable: [pods, pods] # 1.31",
			Says:  "a duplicate item",
			Right: "enforceNodeAllocatable: [pods, pods] # 1.30",
		},
		{
			Wrong: "enforceNodeAllocatable: [kube-reserved]\nkubeReservedCgroup: ''",
			Says:  "needs kubeReservedCgroup",
			Right: "enforceNodeAllocatable: [pods]\nkubeReservedCgroup: ''",
		},
		{
			Wrong: "enforceNodeAllocatable: [system-reserved]\nreservedSystemCPUs: '0' # AL2",
			Says:  "needs systemReservedCgroup",
			Right: "enforceNodeAllocatable: [pods]\nreservedSystemCPUs: '0' # AL2",
		},
		{
			Wrong: "enforceNodeAllocatable: [kube-reserved, kube-reserved-compressible]",
			Says:  "cannot have both",
			Right: "enforceNodeAllocatable: []",
		},
		{
			Wrong: "enforceNodeAllocatable: [kube-reserved]",
			Want:  mayNotJoin,
			Says:  "must exist with every controller",
			Right: "enforceNodeAllocatable: [pods]",
		},
		{
			Wrong: "enforceNodeAllocatable: [system-reserved-compressible] # 1.32",
			Want:  mayNotJoin,
			Says:  "must exist with every controller",
			Right: "enforceNodeAllocatable: [pods] # 1.32",
		},
	})
}

func TestCompressibleLevelsNeedTheirVersion(t *testing.T) {
	findings := checkStrict("enforceNodeAllocatable: [system-reserved-compressible] # 1.31")
	expect.Findings(t, findings, []string{mayNotJoin, refused}, "before Kubernetes 1.32")
}

func TestCgroupsPerQOS(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "cgroupsPerQOS: false",
			Says:  "must be empty while cgroupsPerQOS is false",
			Right: "cgroupsPerQOS: false\nenforceNodeAllocatable: []",
		},
		{
			Wrong: "cgroupsPerQOS: false\nenforceNodeAllocatable: [pods]",
			Says:  "must be empty",
			Right: "cgroupsPerQOS: true\nenforceNodeAllocatable: [pods]",
		},
		{
			Wrong: "cgroupsPerQOS: false\nenforceNodeAllocatable: [none] # 1.30",
			Says:  "must be empty",
			Right: "cgroupsPerQOS: false\nenforceNodeAllocatable: [none] # 1.31",
		},
		{Wrong: "cgroupsPerQOS: false # AL2", Says: "must be empty", Right: "cgroupsPerQOS: false # Windows2022"},
	})
}
