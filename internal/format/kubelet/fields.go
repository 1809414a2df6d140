package kubelet

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Type is the type of a KubeletConfiguration field.
type Type uint8

// The field types. Objects is a list of maps, which is passed on as it is.
const (
	String Type = iota
	Bool
	Int32
	Int64
	Float
	Duration
	Strings
	Objects
	StringMap
	BoolMap
	StringsMap
	Integers
)

// IsMap reports whether the field merges by key.
func (t Type) IsMap() bool { return t == StringMap || t == BoolMap || t == StringsMap }

// IsCollection reports whether the field is a list or a map.
func (t Type) IsCollection() bool { return t == Strings || t == Integers || t == Objects || t.IsMap() }

// Field is a leaf of KubeletConfiguration. Nested fields have dotted names.
type Field struct {
	Name string
	Type Type
	Flag string // without dashes; empty if only the config file can set it
	rank int    // its place in the table
}

// Fields that other packages treat specially.
const (
	ClusterDNS         = "clusterDNS"
	MaxPods            = "maxPods"
	FeatureGates       = "featureGates"
	RegisterWithTaints = "registerWithTaints"
)

// table lists every field. Flags are written in this order, which for the
// first eleven is Karpenter's; changing it changes users' user data.
var table = []struct {
	name string
	kind Type
	flag string
}{
	{MaxPods, Int32, "max-pods"},
	{"podsPerCore", Int32, "pods-per-core"},
	{"systemReserved", StringMap, "system-reserved"},
	{"kubeReserved", StringMap, "kube-reserved"},
	{"evictionHard", StringMap, "eviction-hard"},
	{"evictionSoft", StringMap, "eviction-soft"},
	{"evictionSoftGracePeriod", StringMap, "eviction-soft-grace-period"},
	{"evictionMaxPodGracePeriod", Int32, "eviction-max-pod-grace-period"},
	{"imageGCHighThresholdPercent", Int32, "image-gc-high-threshold"},
	{"imageGCLowThresholdPercent", Int32, "image-gc-low-threshold"},
	{"cpuCFSQuota", Bool, "cpu-cfs-quota"},

	{"address", String, "address"},
	{"allowedUnsafeSysctls", Strings, "allowed-unsafe-sysctls"},
	{"authentication.anonymous.enabled", Bool, "anonymous-auth"},
	{"authentication.webhook.cacheTTL", Duration, "authentication-token-webhook-cache-ttl"},
	{"authentication.webhook.enabled", Bool, "authentication-token-webhook"},
	{"authentication.x509.clientCAFile", String, "client-ca-file"},
	{"authorization.mode", String, "authorization-mode"},
	{"authorization.webhook.cacheAuthorizedTTL", Duration, "authorization-webhook-cache-authorized-ttl"},
	{"authorization.webhook.cacheUnauthorizedTTL", Duration, "authorization-webhook-cache-unauthorized-ttl"},
	{"cgroupDriver", String, "cgroup-driver"},
	{"cgroupRoot", String, "cgroup-root"},
	{"cgroupsPerQOS", Bool, "cgroups-per-qos"},
	{ClusterDNS, Strings, "cluster-dns"},
	{"clusterDomain", String, "cluster-domain"},
	{"configMapAndSecretChangeDetectionStrategy", String, ""},
	{"containerLogMaxFiles", Int32, "container-log-max-files"},
	{"containerLogMaxSize", String, "container-log-max-size"},
	{"containerLogMaxWorkers", Int32, ""},
	{"containerLogMonitorInterval", Duration, ""},
	{"containerRuntimeEndpoint", String, "container-runtime-endpoint"},
	{"contentType", String, "kube-api-content-type"},
	{"cpuCFSQuotaPeriod", Duration, "cpu-cfs-quota-period"},
	{"cpuManagerPolicy", String, "cpu-manager-policy"},
	{"cpuManagerPolicyOptions", StringMap, "cpu-manager-policy-options"},
	{"cpuManagerReconcilePeriod", Duration, "cpu-manager-reconcile-period"},
	{"crashLoopBackOff.maxContainerRestartPeriod", Duration, ""},
	{podSysctls, StringMap, ""},
	{"enableContentionProfiling", Bool, "contention-profiling"},
	{"enableControllerAttachDetach", Bool, "enable-controller-attach-detach"},
	{"enableDebugFlagsHandler", Bool, ""},
	{"enableDebuggingHandlers", Bool, "enable-debugging-handlers"},
	{"enableProfilingHandler", Bool, ""},
	{"enableServer", Bool, "enable-server"},
	{"enableSystemLogHandler", Bool, ""},
	{"enableSystemLogQuery", Bool, ""},
	{"enforceNodeAllocatable", Strings, "enforce-node-allocatable"},
	{"eventBurst", Int32, "event-burst"},
	{"eventRecordQPS", Int32, "event-qps"},
	{"evictionMinimumReclaim", StringMap, "eviction-minimum-reclaim"},
	{"evictionPressureTransitionPeriod", Duration, "eviction-pressure-transition-period"},
	{"failCgroupV1", Bool, "fail-cgroupv1"},
	{"failSwapOn", Bool, "fail-swap-on"},
	{FeatureGates, BoolMap, "feature-gates"},
	{"fileCheckFrequency", Duration, "file-check-frequency"},
	{"hairpinMode", String, "hairpin-mode"},
	{"healthzBindAddress", String, "healthz-bind-address"},
	{"healthzPort", Int32, "healthz-port"},
	{"httpCheckFrequency", Duration, "http-check-frequency"},
	{"imageMaximumGCAge", Duration, ""},
	{"imageMinimumGCAge", Duration, "minimum-image-ttl-duration"},
	{"imagePullCredentialsVerificationPolicy", String, ""},
	{"imageServiceEndpoint", String, "image-service-endpoint"},
	{"iptablesDropBit", Int32, ""},
	{"iptablesMasqueradeBit", Int32, ""},
	{"kernelMemcgNotification", Bool, "kernel-memcg-notification"},
	{"kubeAPIBurst", Int32, "kube-api-burst"},
	{"kubeAPIQPS", Int32, "kube-api-qps"},
	{"kubeReservedCgroup", String, "kube-reserved-cgroup"},
	{"kubeletCgroups", String, "kubelet-cgroups"},
	{"localStorageCapacityIsolation", Bool, "local-storage-capacity-isolation"},
	{"logging.flushFrequency", Duration, "log-flush-frequency"},
	{"logging.format", String, "logging-format"},
	{"logging.options.json.infoBufferSize", String, "log-json-info-buffer-size"},
	{"logging.options.json.splitStream", Bool, "log-json-split-stream"},
	{"logging.options.text.infoBufferSize", String, "log-text-info-buffer-size"},
	{"logging.options.text.splitStream", Bool, "log-text-split-stream"},
	{"logging.verbosity", Int32, "v"},
	{"logging.vmodule", Objects, ""},
	{"makeIPTablesUtilChains", Bool, "make-iptables-util-chains"},
	{"maxOpenFiles", Int64, "max-open-files"},
	{"maxParallelImagePulls", Int32, ""},
	{"memoryManagerPolicy", String, "memory-manager-policy"},
	{"memoryReservationPolicy", String, ""},
	{"memorySwap.swapBehavior", String, ""},
	{"memoryThrottlingFactor", Float, ""},
	{"mergeDefaultEvictionSettings", Bool, ""},
	{"nodeLeaseDurationSeconds", Int32, ""},
	{"nodeStatusMaxImages", Int32, "node-status-max-images"},
	{"nodeStatusReportFrequency", Duration, ""},
	{"nodeStatusUpdateFrequency", Duration, "node-status-update-frequency"},
	{"oomScoreAdj", Int32, "oom-score-adj"},
	{"podCIDR", String, "pod-cidr"},
	{"podLogsDir", String, ""},
	{"podPidsLimit", Int64, "pod-max-pids"},
	{"port", Int32, "port"},
	{"preloadedImagesVerificationAllowlist", Strings, ""},
	{"protectKernelDefaults", Bool, "protect-kernel-defaults"},
	{"providerID", String, "provider-id"},
	{"qosReserved", StringMap, "qos-reserved"},
	{"readOnlyPort", Int32, "read-only-port"},
	{"registerNode", Bool, "register-node"},
	{RegisterWithTaints, Objects, "register-with-taints"},
	{"registryBurst", Int32, "registry-burst"},
	{"registryPullQPS", Int32, "registry-qps"},
	{"reservedMemory", Objects, "reserved-memory"},
	{"reservedSystemCPUs", String, "reserved-cpus"},
	{"resolvConf", String, "resolv-conf"},
	{"rotateCertificates", Bool, "rotate-certificates"},
	{"runOnce", Bool, "runonce"},
	{"runtimeRequestTimeout", Duration, "runtime-request-timeout"},
	{"seccompDefault", Bool, "seccomp-default"},
	{"serializeImagePulls", Bool, "serialize-image-pulls"},
	{"serverTLSBootstrap", Bool, "rotate-server-certificates"},
	{"showHiddenMetricsForVersion", String, ""},
	{"shutdownGracePeriod", Duration, ""},
	{"shutdownGracePeriodByPodPriority", Objects, ""},
	{"shutdownGracePeriodCriticalPods", Duration, ""},
	{"singleProcessOOMKill", Bool, ""},
	{"staticPodPath", String, "pod-manifest-path"},
	{"staticPodURL", String, "manifest-url"},
	{"staticPodURLHeader", StringsMap, "manifest-url-header"},
	{"streamingConnectionIdleTimeout", Duration, "streaming-connection-idle-timeout"},
	{"syncFrequency", Duration, "sync-frequency"},
	{"systemCgroups", String, "system-cgroups"},
	{"systemReservedCgroup", String, "system-reserved-cgroup"},
	{"tlsCertFile", String, "tls-cert-file"},
	{"tlsCipherSuites", Strings, "tls-cipher-suites"},
	{"tlsCurvePreferences", Integers, ""},
	{"tlsMinVersion", String, "tls-min-version"},
	{"tlsPrivateKeyFile", String, "tls-private-key-file"},
	{"topologyManagerPolicy", String, "topology-manager-policy"},
	{"topologyManagerPolicyOptions", StringMap, "topology-manager-policy-options"},
	{"topologyManagerScope", String, "topology-manager-scope"},
	{"tracing.endpoint", String, ""},
	{"tracing.samplingRatePerMillion", Int32, ""},
	{"userNamespaces.idsPerPod", Int64, ""},
	{"volumePluginDir", String, "volume-plugin-dir"},
	{"volumeStatsAggPeriod", Duration, "volume-stats-agg-period"},
}

// fieldIndex is the table, ready for look-ups.
type fieldIndex struct {
	fields         []Field
	byName, byFlag map[string]*Field
	// parents are the maps that hold fields, such as logging and logging.options.
	parents map[string]bool
}

var index = sync.OnceValue(func() *fieldIndex {
	built := &fieldIndex{
		fields:  make([]Field, len(table)),
		byName:  make(map[string]*Field, len(table)),
		byFlag:  make(map[string]*Field, len(table)),
		parents: map[string]bool{},
	}

	for i, row := range table {
		built.fields[i] = Field{Name: row.name, Type: row.kind, Flag: row.flag, rank: i}
		built.byName[row.name] = &built.fields[i]
		if row.flag != "" {
			built.byFlag[row.flag] = &built.fields[i]
		}

		for end, c := range row.name {
			if c == '.' {
				built.parents[row.name[:end]] = true
			}
		}
	}
	return built
})

// Fields lists every field.
func Fields() []Field { return index().fields }

// Lookup finds a field by its dotted name. An unknown one is a string with no flag.
func Lookup(name string) (*Field, bool) {
	if field := index().byName[name]; field != nil {
		return field, true
	}
	return &Field{Name: name, rank: len(table)}, false
}

// ForFlag finds the field that a flag sets, or is nil.
func ForFlag(flag string) (*Field, bool) {
	field, known := index().byFlag[flag]
	return field, known
}

// SplitPath splits a dotted path into keys. What follows a map field is one
// key, dots and all: evictionHard.memory.available has two.
func SplitPath(path string) []string {
	keys := strings.Split(path, ".")
	if field, _ := Lookup(keys[0]); field.Type.IsMap() {
		return strings.SplitN(path, ".", 2)
	}
	return keys
}

func fieldNames() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(index().byName)), maps.Keys(index().parents))
}
