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
			Wrong: "featureGates: {MemoryQOS: true} # 1.35",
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
			Wrong: "featureGates: {MemoryQOS: true} # 1.36",
			Want:  "warning kubelet-unknown:1",
			Says:  "udgen knows Kubernetes 1.29 to 1.35, and if 1.36",
			Right: "featureGates: {MemoryQoS: true} # 1.36",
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
			Right: "--containerd=a\n# any-version",
		},
		{
			Wrong: "featureGates: {AppArmor: false} # 1.33",
			Want:  "error kubelet-removed:1",
			Says:  "from Kubernetes 1.33 on",
			Right: "featureGates: {MemoryQoS: false} # 1.33",
		},
		{
			Wrong: "featureGates: {MemoryManager: true} # 1.35",
			Want:  "warning kubelet-removed:1",
			Says:  "1.35 or 1.36 removed",
			Right: "featureGates: {MemoryManager: true} # 1.34",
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
		{Wrong: "maxPods: 65536 # 1.36", Want: refusedInSome, Says: "if 1.36 is like them", Right: "maxPods: 65535 # 1.36"},
		{Wrong: "enableSystemLogQuery: true # 1.36", Says: "NodeLogQuery", Right: "enableSystemLogQuery: false # 1.36"},
	})
}

func TestMinor(t *testing.T) {
	for version, want := range map[string]int{"1.33": 33, "v1.33": 33, "1.33.2": 33, "33": 0, "2.33": 0, "1.": 0, "1.-3": 0, "": 0} {
		if minor, ok := kubelet.Minor(version); minor != want || ok != (want != 0) {
			t.Errorf("Minor(%q) = %d, %t", version, minor, ok)
		}
	}
}
