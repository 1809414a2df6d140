package kubelet

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
)

// The first minor version of Kubernetes that lacks a feature gate or a flag.
var (
	removedGates = map[string]int{
		"SupportPodPidsLimit": 22, "SupportNodePidsLimit": 22, "StartupProbe": 23, "Sysctls": 23, "RuntimeClass": 24,
		"TTLAfterFinished": 25, "DynamicKubeletConfig": 26, "PodOverhead": 26, "CSIMigration": 27, "CSIMigrationAWS": 27,
		"CSIInlineVolume": 27, "EphemeralContainers": 27, "ExpandCSIVolumes": 27, "IPv6DualStack": 27,
		"LocalStorageCapacityIsolation": 27, "DevicePlugins": 28, "DisableAcceleratorUsageMetrics": 28,
		"KubeletCredentialProviders": 28, "PodSecurity": 28, "WindowsHostProcessContainers": 28,
		"DownwardAPIHugePages": 29, "GRPCContainerProbe": 29, "ProbeTerminationGracePeriod": 29, "SeccompDefault": 29,
		"TopologyManager": 29, "ExpandedDNSConfig": 30, "KubeletPodResources": 30, "KubeletPodResourcesGetAllocatable": 30,
		"InTreePluginAWSUnregister": 31, "CloudDualStackNodeIPs": 32, "PodHostIPs": 32,
		"AppArmor": 33, "CPUManager": 33, "DisableCloudProviders": 33, "DisableKubeletCloudCredentialProviders": 33,
	}
	removedFlags = map[string]int{
		"allow-privileged": 15, "network-plugin": 24, "cni-bin-dir": 24, "cni-conf-dir": 24, "docker-endpoint": 24,
		"image-pull-progress-deadline": 24, "dynamic-config-dir": 24, "logtostderr": 26, "container-runtime": 27,
		"keep-terminated-pod-volumes": 31, "cloud-config": 34, "register-schedulable": 34, "pod-infra-container-image": 35,
	}
)

// CheckRemoved reports flags that the node's kubelet no longer has.
func (n Node) CheckRemoved(r *diag.Report, flags []Flag) {
	for _, flag := range flags {
		n.checkRemoved(r, flag.At, "the flag --", flag.Name, removedFlags)
	}
}

func (n Node) checkRemoved(r *diag.Report, at diag.Place, what, name string, removed map[string]int) {
	since, isRemoved := removed[name]
	if !isRemoved {
		return
	}
	severity := diag.Warning
	if n.Minor >= since {
		severity = diag.Error
	}
	r.Add(severity, at, diag.KubeletRemoved, "from Kubernetes 1.%d on, kubelet refuses to start with %s%s", since, what, name).
		Hint("remove it")
}

// Minor reads the 33 out of 1.33, v1.33 or 1.33.2.
func Minor(version string) (int, bool) {
	rest, isOne := strings.CutPrefix(strings.TrimPrefix(version, "v"), "1.")
	number, _, _ := strings.Cut(rest, ".")
	minor, err := strconv.ParseUint(number, 10, 16)
	if !isOne || err != nil {
		return 0, false
	}
	return int(minor), true
}
