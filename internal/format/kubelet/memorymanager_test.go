package kubelet_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

func TestReservedMemory(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "reservedMemory: [{numaNode: 0, limits: {memory: '0'}}]",
			Says:  "no limit is zero",
			Right: "reservedMemory: [{numaNode: 0, limits: {memory: '1'}}]",
		},
		{
			Wrong: "reservedMemory: [{numaNode: 0, limits: {memory: lots}}]",
			Says:  "a list of {numaNode",
			Right: "reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]",
		},
		{
			Wrong: "reservedMemory: [{numaNode: 0, limits: {cpu: 1Gi}}]",
			Says:  "a list of {numaNode",
			Right: "reservedMemory: [{numaNode: 0, limits: {hugepages-1Gi: 1Gi}}]",
		},
		{
			Wrong: "reservedMemory: [{numaNode: a, limits: {memory: 1Gi}}]",
			Says:  "a list of {numaNode",
			Right: "reservedMemory: [{limits: {memory: 1Gi}}]",
		},
		{
			Wrong: "reservedMemory: [{numaNode: 0, limits: 1Gi}]",
			Says:  "a list of {numaNode",
			Right: "reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]",
		},
		{
			Wrong: "reservedMemory: [{node: 0, limits: {memory: 1Gi}}]",
			Says:  "a list of {numaNode",
			Right: "reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]",
		},
		{
			Wrong: "reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}, {numaNode: 0, limits: {memory: 1Gi}}]",
			Says:  "or repeated",
			Right: "reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}, {numaNode: 1, limits: {memory: 1Gi}}]",
		},
		{
			Wrong: "--reserved-memory=0:memory=1Gi --reserved-memory=0:memory=1Gi",
			Says:  "or repeated",
			Right: "--reserved-memory=0:memory=1Gi;1:memory=1Gi",
		},
		{Wrong: "--reserved-memory=a:memory=1Gi", Says: "a list of maps", Right: "--reserved-memory=0:memory=1Gi"},
	})
}

func TestTheStaticMemoryPolicy(t *testing.T) {
	// With the default of evictionHard, kubelet holds back 1124Mi.
	static := func(limits string) string {
		return "reservedMemory: [{numaNode: 0, limits: {" + limits + "}}]\nmemoryManagerPolicy: Static\nkubeReserved: {memory: 1Gi}"
	}

	checkRules(t, []rule{
		{Wrong: "memoryManagerPolicy: Static", Says: "needs reservedMemory", Right: "memoryManagerPolicy: Static # Bottlerocket"},
		{Wrong: "memoryManagerPolicy: Static # AL2", Says: "needs reservedMemory", Right: "memoryManagerPolicy: Static # Windows2022"},
		{
			Wrong: "--memory-manager-policy=Static --kube-reserved=memory=0 --eviction-hard=nodefs.available<5%",
			Says:  "needs reservedMemory",
			Right: "--memory-manager-policy=None --kube-reserved=memory=0 --eviction-hard=nodefs.available<5%",
		},

		{Wrong: static("memory: 1123Mi"), Says: "adds up to 1123Mi, and must be 1124Mi", Right: static("memory: 1124Mi")},
		{Wrong: static("memory: 1125Mi"), Says: "must be 1124Mi", Right: static("memory: 1125Mi") + "\nsystemReserved: {memory: 1Mi}"},
		{
			Wrong: static("memory: 1Gi") + "\nevictionHard: {pid.available: 5%}",
			Says:  "must be 1124Mi",
			Right: static("memory: 1Gi") + "\n--eviction-hard=pid.available<5%",
		},
		{
			Wrong: static("memory: 1Gi") + " # Bottlerocket",
			Says:  "must be 1124Mi",
			Right: static("memory: 1Gi") + "\nevictionHard: {pid.available: 5%} # Bottlerocket",
		},
		{Wrong: static("memory: 1124Mi, hugepages-2Mi: 2Mi"), Says: "cannot reserve hugepages-2Mi", Right: static("memory: 1124Mi")},

		{
			Wrong: "reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]\nmemoryManagerPolicy: Static",
			Want:  mayNotJoin,
			Says:  "depends on the instance",
			Right: static("memory: 1124Mi"),
		},
		{
			Wrong: static("memory: 2Gi") + "\nevictionHard: {memory.available: 5%}",
			Want:  mayNotJoin,
			Says:  "set those three as quantities",
			Right: static("memory: 2Gi") + "\nevictionHard: {memory.available: 1Gi}",
		},
		{
			Wrong: static("memory: 2Gi") + "\n--system-reserved=(unknown)",
			Want:  mayNotJoin,
			Says:  "depends on the instance",
			Right: static("memory: 2Gi") + "\n--system-reserved=${X}",
		},
		{
			Wrong: strings.Replace(static("memory: 1124Mi"), "numaNode: 0", "numaNode: 1", 1),
			Want:  mayNotJoin,
			Says:  "every NUMA node",
			Right: static("memory: 1124Mi"),
		},
	})
}

func TestTheStaticMemoryPolicyWithANegativeSum(t *testing.T) {
	findings := checkStrict("memoryManagerPolicy: Static\nkubeReserved: {memory: -1Gi}")
	expect.Findings(t, findings, []string{"error kubelet-invalid:2", refused}, "needs reservedMemory", "a quantity")
}
