package brsettings

import (
	"math"
	"slices"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

// mapping ties a key of settings.kubernetes to a KubeletConfiguration field.
type mapping struct {
	key, field string
	shape      *tree.Shape
}

const (
	fieldCPUOptions        = "cpuManagerPolicyOptions"
	fieldReservedMemory    = "reservedMemory"
	fieldMemoryPolicy      = "memoryManagerPolicy"
	fieldReservationPolicy = "memoryReservationPolicy"
	fieldThrottlingFactor  = "memoryThrottlingFactor"
	fieldTopologyOptions   = "topologyManagerPolicyOptions"
	fieldRuntimeEndpoint   = "containerRuntimeEndpoint"
)

var reservationPolicy = tree.Enum("None", "TieredReservation", "none", "tiered-reservation")

// inKubeletsSpelling has the other names that Bottlerocket takes for the policies of memory.
var inKubeletsSpelling = map[string]string{"static": "Static", "none": "None", "tiered-reservation": "TieredReservation"}

// reservedMemory is the memory that is kept back on one NUMA node.
var reservedMemory = tree.Object(tree.Fields{
	"enabled":       boolean,
	"memory":        quantity,
	"hugepages-2Mi": quantity,
	"hugepages-1Gi": quantity,
})

var mappings = []mapping{
	{key: "cluster-dns-ip", field: kubelet.ClusterDNS, shape: oneOrList(str)},
	{key: "max-pods", field: kubelet.MaxPods, shape: between(0, math.MaxInt32)},
	{key: "kube-reserved", field: "kubeReserved", shape: tree.MapOf(str)},
	{key: "system-reserved", field: "systemReserved", shape: tree.MapOf(str)},
	{key: "eviction-hard", field: "evictionHard", shape: bySignal(threshold)},
	{key: "eviction-soft", field: "evictionSoft", shape: bySignal(threshold)},
	{key: "eviction-soft-grace-period", field: "evictionSoftGracePeriod", shape: bySignal(duration)},
	{key: "eviction-max-pod-grace-period", field: "evictionMaxPodGracePeriod", shape: unsigned},
	{key: "image-gc-high-threshold-percent", field: "imageGCHighThresholdPercent", shape: percentage},
	{key: "image-gc-low-threshold-percent", field: "imageGCLowThresholdPercent", shape: percentage},
	{key: "cluster-domain", field: "clusterDomain", shape: domain},
	{key: "provider-id", field: "providerID", shape: url},
	{key: "pod-pids-limit", field: "podPidsLimit", shape: tree.Of(tree.Int)},
	{key: "image-minimum-gc-age", field: "imageMinimumGCAge", shape: duration},
	{key: "image-maximum-gc-age", field: "imageMaximumGCAge", shape: duration},
	{key: "max-parallel-image-pulls", field: "maxParallelImagePulls", shape: integer},
	{key: "ids-per-pod", field: "userNamespaces.idsPerPod", shape: unsigned},
	{key: "cpu-cfs-quota-enforced", field: "cpuCFSQuota", shape: boolean},
	{key: "cpu-manager-policy", field: "cpuManagerPolicy", shape: str},
	{key: "cpu-manager-reconcile-period", field: "cpuManagerReconcilePeriod", shape: duration},
	{key: "cpu-manager-policy-options", field: fieldCPUOptions, shape: strs},
	{key: "reserved-cpus", field: "reservedSystemCPUs", shape: str},
	{key: "topology-manager-policy", field: "topologyManagerPolicy", shape: str},
	{key: "topology-manager-scope", field: "topologyManagerScope", shape: str},
	{key: "topology-manager-policy-options", field: fieldTopologyOptions, shape: topologyOptions},
	{key: "memory-manager-policy", field: fieldMemoryPolicy, shape: str},
	{key: "memory-manager-reserved-memory", field: fieldReservedMemory, shape: byName(reservedMemory)},
	{key: "memory-swap-behavior", field: "memorySwap.swapBehavior", shape: str},
	{key: "memory-reservation-policy", field: fieldReservationPolicy, shape: reservationPolicy},
	{key: "memory-throttling-factor", field: fieldThrottlingFactor, shape: fraction()},
	{key: "container-runtime-endpoint", field: fieldRuntimeEndpoint, shape: url},
	{key: "registry-qps", field: "registryPullQPS", shape: integer},
	{key: "registry-burst", field: "registryBurst", shape: integer},
	{key: "event-qps", field: "eventRecordQPS", shape: integer},
	{key: "event-burst", field: "eventBurst", shape: integer},
	{key: "kube-api-qps", field: "kubeAPIQPS", shape: integer},
	{key: "kube-api-burst", field: "kubeAPIBurst", shape: integer},
	{key: "container-log-max-size", field: "containerLogMaxSize", shape: str},
	{key: "container-log-max-files", field: "containerLogMaxFiles", shape: integer},
	{key: "container-log-max-workers", field: "containerLogMaxWorkers", shape: integer},
	{key: "container-log-monitor-interval", field: "containerLogMonitorInterval", shape: duration},
	{key: "shutdown-grace-period", field: "shutdownGracePeriod", shape: duration},
	{key: "shutdown-grace-period-for-critical-pods", field: "shutdownGracePeriodCriticalPods", shape: duration},
	{key: "allowed-unsafe-sysctls", field: "allowedUnsafeSysctls", shape: strs},
	{key: "seccomp-default", field: "seccompDefault", shape: boolean},
	{key: "single-process-oom-kill", field: "singleProcessOOMKill", shape: boolean},
	{key: "server-tls-bootstrap", field: "serverTLSBootstrap", shape: boolean},
	{key: "log-level", field: "logging.verbosity", shape: between(0, 255)},
}

// mappingFor is nil for a field that Bottlerocket has no setting for.
func mappingFor(field string) *mapping {
	return findMapping(func(m mapping) bool { return m.field == field })
}

func findMapping(isWanted func(mapping) bool) *mapping {
	i := slices.IndexFunc(mappings, isWanted)
	if i < 0 {
		return nil
	}
	return &mappings[i]
}

// Supports reports whether Bottlerocket has a setting for a kubelet field.
func Supports(field string) bool { return mappingFor(field) != nil }
