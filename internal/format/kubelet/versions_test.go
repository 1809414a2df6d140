package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/kubelet"
)

func TestNamesThatKubeletLacks(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "--fail-swap", Want: "error kubelet-unknown:1", Says: "does not know the flag --fail-swap", Right: "--fail-swap-on"},
		{Wrong: "--max-pod=1", Want: "error kubelet-unknown:1", Says: "max-pods", Right: "--max-pods=1"},
		{
			Wrong: "--max-pod=1\n# any-version",
			Want:  "warning kubelet-unknown:1",
			Says:  "does not know the flag --max-pod",
			Right: "--max-pods=1\n# any-version",
		},
		{
			Wrong: "featureGates: {MemoryQOS: true} # 1.37",
			Want:  "error kubelet-unknown:1",
			Says:  "MemoryQoS",
			Right: "featureGates: {MemoryQoS: true} # 1.35",
		},
		{
			Wrong: "featureGates: {MemoryQOS: true} # 1.29",
			Want:  "error kubelet-unknown:1",
			Says:  "does not know the feature gate",
			Right: "featureGates: {MemoryQoS: true} # 1.29",
		},
		{
			Wrong: "featureGates: {MemoryQOS: true} # 1.38",
			Want:  "warning kubelet-unknown:1",
			Says:  "udgen knows Kubernetes 1.29 to 1.37, and if 1.38",
			Right: "featureGates: {MemoryQoS: true} # 1.38",
		},
		{
			Wrong: "featureGates: {MemoryQOS: true} # 1.28",
			Want:  "warning kubelet-unknown:1",
			Says:  "and if 1.28",
			Right: "featureGates: {MemoryQoS: true} # 1.28",
		},

		{
			Wrong: "featureGates: {EnvFiles: true} # 1.33",
			Want:  "error kubelet-unknown:1",
			Says:  "before Kubernetes 1.34",
			Right: "featureGates: {EnvFiles: true} # 1.34",
		},
		{
			Wrong: "featureGates: {EnvFiles: true} # any-version",
			Want:  "warning kubelet-unknown:1",
			Says:  "before Kubernetes 1.34",
			Right: "featureGates: {EventedPLEG: true} # any-version",
		},
	})
}

func TestNamesThatAreRemoved(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "--cloud-config=a\n# 1.34",
			Want:  "error kubelet-removed:1",
			Says:  "from Kubernetes 1.34 on",
			Right: "--cloud-provider=external\n# 1.34",
		},
		{
			Wrong: "--cloud-config=a\n# 1.33",
			Want:  "warning kubelet-removed:1",
			Says:  "from Kubernetes 1.34 on",
			Right: "--cloud-provider=external\n# 1.33",
		},
		{
			Wrong: "--cloud-config=a\n# 1.36",
			Want:  "error kubelet-removed:1",
			Says:  "from Kubernetes 1.34 on",
			Right: "--cloud-provider=external\n# 1.36",
		},
		{
			Wrong: "--container-runtime=remote\n# any-version",
			Want:  "warning kubelet-removed:1",
			Says:  "from Kubernetes 1.27 on",
			Right: "--housekeeping-interval=1s\n# any-version",
		},
		{
			Wrong: "featureGates: {AppArmor: false} # 1.33",
			Want:  "error kubelet-removed:1",
			Says:  "from Kubernetes 1.33 on",
			Right: "featureGates: {MemoryQoS: false} # 1.33",
		},
		{
			Wrong: "--containerd=a\n# 1.35",
			Want:  "warning kubelet-removed:1",
			Says:  "from Kubernetes 1.37 on",
			Right: "--housekeeping-interval=1s\n# 1.37",
		},
		{
			Wrong: "--containerd=a\n# 1.34",
			Want:  "note kubelet-removed:1",
			Says:  "from Kubernetes 1.37 on",
			Right: "--housekeeping-interval=1s\n# 1.34",
		},
	})
}

func TestARuleNamesItsVersions(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: `showHiddenMetricsForVersion: "1.32" # any-version`,
			Want:  refusedInSome,
			Says:  "on some versions of Kubernetes, ",
			Right: `showHiddenMetricsForVersion: "1.32" # 1.33`,
		},
		{Wrong: "maxPods: 65536 # 1.38", Want: refusedInSome, Says: "if 1.38 is like them", Right: "maxPods: 65535 # 1.38"},
		{Wrong: "cgroupsPerQOS: false # 1.38", Says: "enforceNodeAllocatable must be empty", Right: "cgroupsPerQOS: true # 1.38"},
	})
}

func TestAWordThatMayBeNewIsOnlyAWarningBeyondTheTables(t *testing.T) {
	var rules []rule
	for _, row := range []struct{ wrong, right string }{
		{wrong: "topologyManagerScope: node", right: "topologyManagerScope: pod"},
		{wrong: "evictionMinimumReclaim: {swap.available: 1Gi}", right: "evictionMinimumReclaim: {memory.available: 1Gi}"},
		{wrong: "memorySwap: {swapBehavior: WorkloadControlledSwap}", right: "memorySwap: {swapBehavior: NoSwap}"},
		{wrong: "enforceNodeAllocatable: [daemons]", right: "enforceNodeAllocatable: [pods]"},
		{wrong: "allowedUnsafeSysctls: [vm.swappiness]", right: "allowedUnsafeSysctls: [kernel.domainname]"},
		{wrong: "tlsCurvePreferences: [30]", right: "tlsCurvePreferences: [29]"},
	} {
		rules = append(rules,
			rule{Wrong: row.wrong + " # 1.37", Right: row.right + " # 1.37"},
			rule{Wrong: row.wrong + " # 1.38", Want: refusedInSome, Says: "if 1.38 is like them", Right: row.right + " # 1.38"},
		)
	}
	checkRules(t, rules)
}

func TestFieldsAndRulesOfRecentVersions(t *testing.T) {
	const gate = "\nfeatureGates: {DefaultPodSysctls: true} # 1.37"

	checkRules(t, []rule{
		{Wrong: "tlsCurvePreferences: [29] # 1.35", Want: ignored, Says: "came in 1.36", Right: "tlsCurvePreferences: [29] # 1.36"},
		{Wrong: "tlsCurvePreferences: [29, 29] # 1.36", Says: "duplicate", Right: "tlsCurvePreferences: [29, 23] # 1.36"},
		{Wrong: "tlsCurvePreferences: [X25519] # 1.36", Says: "a list of integers", Right: "tlsCurvePreferences: [] # 1.36"},
		{Wrong: "imageMinimumGCAge: -1s # 1.36", Says: "negative", Right: "imageMinimumGCAge: -1s # 1.35"},
		{Wrong: "allowedUnsafeSysctls: ['user.*'] # 1.36", Says: "not a namespaced", Right: "allowedUnsafeSysctls: ['user.*'] # 1.37"},

		{Wrong: "defaultPodSysctls: {net.a: '1'} # 1.37", Says: "DefaultPodSysctls", Right: "defaultPodSysctls: {net.a: '1'}" + gate},
		{Wrong: "defaultPodSysctls: {vm.a: '1'}" + gate, Says: "not a namespaced", Right: "defaultPodSysctls: {user.a: '1'}" + gate},
		{Wrong: "defaultPodSysctls: {'net.*': '1'}" + gate, Says: "no pattern", Right: "defaultPodSysctls: {net.b: '1'}" + gate},
		{
			Wrong: "defaultPodSysctls: {net.a: '1'}" + gate + " Windows2022",
			Says:  "not supported on Windows",
			Right: "defaultPodSysctls: {net.a: '1'}" + gate,
		},
	})
}

func TestMinor(t *testing.T) {
	for version, want := range map[string]int{"1.33": 33, "v1.33": 33, "1.33.2": 33, "33": 0, "2.33": 0, "1.": 0, "1.-3": 0, "": 0} {
		if minor, ok := kubelet.Minor(version); minor != want || ok != (want != 0) {
			t.Errorf("Minor(%q) = %d, %t", version, minor, ok)
		}
	}
}
