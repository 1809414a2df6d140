package bottlerocket

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

// mapping ties a key of settings.kubernetes to a KubeletConfiguration field.
type mapping struct {
	key, field string
	shape      *tree.Shape
}

const (
	fieldCPUOptions     = "cpuManagerPolicyOptions"
	fieldReservedMemory = "reservedMemory"
	fieldMemoryPolicy   = "memoryManagerPolicy"
)

var mappings = []mapping{
	{"cluster-dns-ip", kubelet.ClusterDNS, oneOrList(str)},
	{"max-pods", kubelet.MaxPods, between(0, math.MaxInt32)},
	{"kube-reserved", "kubeReserved", tree.MapOf(str)},
	{"system-reserved", "systemReserved", tree.MapOf(str)},
	{"eviction-hard", "evictionHard", bySignal(threshold)},
	{"eviction-soft", "evictionSoft", bySignal(threshold)},
	{"eviction-soft-grace-period", "evictionSoftGracePeriod", bySignal(duration)},
	{"eviction-max-pod-grace-period", "evictionMaxPodGracePeriod", unsigned},
	{"image-gc-high-threshold-percent", "imageGCHighThresholdPercent", percentage},
	{"image-gc-low-threshold-percent", "imageGCLowThresholdPercent", percentage},
	{"cluster-domain", "clusterDomain", domain},
	{"provider-id", "providerID", url},
	{"pod-pids-limit", "podPidsLimit", tree.Of(tree.Int)},
	{"image-minimum-gc-age", "imageMinimumGCAge", duration},
	{"image-maximum-gc-age", "imageMaximumGCAge", duration},
	{"max-parallel-image-pulls", "maxParallelImagePulls", integer},
	{"ids-per-pod", "userNamespaces.idsPerPod", unsigned},
	{"cpu-cfs-quota-enforced", "cpuCFSQuota", boolean},
	{"cpu-manager-policy", "cpuManagerPolicy", str},
	{"cpu-manager-reconcile-period", "cpuManagerReconcilePeriod", duration},
	{"cpu-manager-policy-options", fieldCPUOptions, strs},
	{"reserved-cpus", "reservedSystemCPUs", str},
	{"topology-manager-policy", "topologyManagerPolicy", str},
	{"topology-manager-scope", "topologyManagerScope", str},
	{"memory-manager-policy", fieldMemoryPolicy, str},
	{"memory-manager-reserved-memory", fieldReservedMemory, byName(tree.Object(tree.Fields{
		"enabled": boolean, "memory": quantity, "hugepages-2Mi": quantity, "hugepages-1Gi": quantity,
	}))},
	{"memory-swap-behavior", "memorySwap.swapBehavior", str},
	{"registry-qps", "registryPullQPS", integer},
	{"registry-burst", "registryBurst", integer},
	{"event-qps", "eventRecordQPS", integer},
	{"event-burst", "eventBurst", integer},
	{"kube-api-qps", "kubeAPIQPS", integer},
	{"kube-api-burst", "kubeAPIBurst", integer},
	{"container-log-max-size", "containerLogMaxSize", str},
	{"container-log-max-files", "containerLogMaxFiles", integer},
	{"container-log-max-workers", "containerLogMaxWorkers", integer},
	{"container-log-monitor-interval", "containerLogMonitorInterval", duration},
	{"shutdown-grace-period", "shutdownGracePeriod", duration},
	{"shutdown-grace-period-for-critical-pods", "shutdownGracePeriodCriticalPods", duration},
	{"allowed-unsafe-sysctls", "allowedUnsafeSysctls", strs},
	{"seccomp-default", "seccompDefault", boolean},
	{"single-process-oom-kill", "singleProcessOOMKill", boolean},
	{"server-tls-bootstrap", "serverTLSBootstrap", boolean},
	{"log-level", "logging.verbosity", between(0, 255)},
}

func mappingFor(field string) (*mapping, bool) {
	for i := range mappings {
		if mappings[i].field == field {
			return &mappings[i], true
		}
	}
	return nil, false
}

// Supports reports whether Bottlerocket has a setting for a kubelet field.
func Supports(field string) bool {
	_, found := mappingFor(field)
	return found
}

// readKubelet gives kubelet's view of a settings.kubernetes table.
func readKubelet(at diag.Place, table *tree.Node) kubelet.Set {
	config := tree.NewMap()
	for _, entry := range table.Entries() {
		i := slices.IndexFunc(mappings, func(m mapping) bool { return m.key == entry.Key })
		if i < 0 {
			continue
		}
		value := *entry
		switch mappings[i].field {
		case fieldCPUOptions:
			value.Kind, value.Children = tree.Map, nil
			for _, option := range entry.Items() {
				value.Children = append(value.Children, &tree.Node{Kind: tree.String, Key: option.Text, Text: "true", Line: entry.Line})
			}
		case fieldMemoryPolicy:
			if value.Text == "static" || value.Text == "none" {
				value.Text = strings.ToUpper(value.Text[:1]) + value.Text[1:]
			}
		case fieldReservedMemory:
			value.Kind, value.Children = tree.List, readReservations(entry)
		}
		config.Set(mappings[i].field, &value)
	}
	// The shape has already reported what is wrong, in Bottlerocket's terms.
	set := kubelet.Decoder{Report: new(diag.Report), At: at}.Decode(config)
	if pods := table.Get("max-pods"); pods != nil && set.Get(kubelet.MaxPods) == nil {
		set = set.With(kubelet.NewSetting(kubelet.MaxPods, pods, pods.In(at)))
	}
	return set
}

func readReservations(table *tree.Node) []*tree.Node {
	var reservations []*tree.Node
	for _, numaNode := range table.Entries() {
		number, err := strconv.ParseInt(numaNode.Key, 10, 32)
		if err != nil || numaNode.Get("enabled").String() != "true" {
			continue
		}
		reservation := tree.NewMap()
		reservation.Set("numaNode", tree.NewInt(number))
		reservation.Set("limits", numaNode.Clone()).Delete("enabled")
		reservations = append(reservations, reservation)
	}
	return reservations
}

// SetKubelet writes a kubelet setting that Bottlerocket supports into a
// settings.kubernetes table, and reports a value that only kubelet would take.
func SetKubelet(r *diag.Report, table *tree.Node, setting *kubelet.Setting, release Release) {
	m, _ := mappingFor(setting.Field)
	place := func(*tree.Node) diag.Place { return setting.At }
	if release != 0 {
		alone := tree.NewMap()
		alone.Table("settings", "kubernetes", m.key, setting.Entry)
		release.CheckKeys(r, alone, place)
	}
	value := setting.Value.Clone()
	switch {
	case m.field == fieldCPUOptions:
		setCPUOption(r, table, m.key, setting)
		return
	case m.field == fieldReservedMemory:
		value = tree.NewMap()
		for _, reservation := range setting.Value.Items() {
			number, _ := reservation.Get("numaNode").Integer()
			numaNode := value.Table(strconv.FormatInt(number, 10))
			numaNode.Set("enabled", tree.NewBool(true))
			for _, limit := range reservation.Get("limits").Entries() {
				numaNode.Set(limit.Key, tree.NewString(limit.Text))
			}
		}
	case m.field == kubelet.ClusterDNS && len(value.Children) == 1:
		value = value.Children[0] // releases before 1.8 take no list
	case m.shape == percentage:
		value.Kind = tree.String // releases before 1.14 take no integer
	case m.shape == duration && !isDuration(value.Text):
		parsed, _ := time.ParseDuration(value.Text)
		value.Text = parsed.String()
	}
	if setting.Entry == "" {
		table.Set(m.key, value)
	} else {
		table.Table(m.key).Set(setting.Entry, value)
		if m.shape.Key == nil && value.Kind == tree.String { // any key may hold any string
			return
		}
		value = &tree.Node{Kind: tree.Map, Children: []*tree.Node{value}}
	}
	release.checker(r, place).Check(m.key, value, m.shape)
}

func setCPUOption(r *diag.Report, table *tree.Node, key string, setting *kubelet.Setting) {
	enabled, err := strconv.ParseBool(setting.Value.Text)
	if err != nil {
		r.Errorf(setting.At, diag.FamilyUnsupported, "Bottlerocket can only turn %s on or off", setting.Key).Hint("write true or false")
	}
	options := slices.DeleteFunc(table.Get(key).Strings(), func(option string) bool { return option == setting.Entry })
	if enabled {
		options = append(options, setting.Entry)
	}
	table.Delete(key)
	if len(options) > 0 {
		table.Set(key, tree.NewStrings(options...))
	}
}
