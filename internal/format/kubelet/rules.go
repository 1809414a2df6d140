package kubelet

import (
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/unknown"
)

// Node is what the rules need to know of the image and the cluster.
type Node struct {
	Minor int // of Kubernetes; 0 if unknown
	// Nodeadm images set both reserved cgroups whatever else is set, and from
	// 1.34 a shutdown grace period.
	Nodeadm bool
	// ReservedCgroups is true where the image sets the two reserved cgroups.
	ReservedCgroups bool
}

// Signals are the eviction signals that every family takes.
var Signals = []string{
	"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree", "pid.available",
}

var (
	allSignals = append(slices.Clone(Signals), "allocatableMemory.available", "containerfs.available", "containerfs.inodesFree")
	resources  = []string{"cpu", "memory", "ephemeral-storage", "pid"}
	enums      = map[string][]string{
		"topologyManagerPolicy":   {"none", "best-effort", "restricted", "single-numa-node"},
		"topologyManagerScope":    {"container", "pod"},
		"cpuManagerPolicy":        {"none", "static"},
		"memoryManagerPolicy":     {"None", "Static"},
		"memorySwap.swapBehavior": {"NoSwap", "LimitedSwap"},
		"cgroupDriver":            {"cgroupfs", "systemd"},
		"hairpinMode":             {"promiscuous-bridge", "hairpin-veth", "none"},
		"authorization.mode":      {"AlwaysAllow", "Webhook"},
		"logging.format":          {"text", "json"},
		"tlsMinVersion":           {"VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"},
	}
	atLeastZero = [2]int64{0, math.MaxInt64}
	ranges      = map[string][2]int64{
		MaxPods: atLeastZero, "podsPerCore": atLeastZero, "registryPullQPS": atLeastZero, "registryBurst": atLeastZero,
		"eventRecordQPS": atLeastZero, "eventBurst": atLeastZero, "kubeAPIQPS": atLeastZero, "kubeAPIBurst": atLeastZero,
		"maxOpenFiles": atLeastZero, "logging.verbosity": atLeastZero,
		"imageGCHighThresholdPercent": {0, 100}, "imageGCLowThresholdPercent": {0, 100},
		"maxParallelImagePulls": {1, math.MaxInt64}, "containerLogMaxFiles": {2, math.MaxInt64},
		"containerLogMaxWorkers": {1, math.MaxInt64}, "oomScoreAdj": {-1000, 1000},
		"port": {0, 65535}, "readOnlyPort": {0, 65535}, "healthzPort": {0, 65535},
	}
)

// Check reports what in the effective settings would stop kubelet.
func (n Node) Check(r *diag.Report, effective Set) {
	c := checker{n, r, effective}
	for _, setting := range effective {
		if !unknown.In(setting.Value.Text) {
			c.value(setting)
		}
	}
	c.imageGC()
	c.reservations()
	c.shutdown()
	c.dependencies()
}

type checker struct {
	Node
	report *diag.Report
	set    Set
}

func (c checker) fail(setting *Setting, format string, args ...any) *diag.Finding {
	return c.report.Errorf(setting.At, diag.KubeletInvalid, "kubelet would not start: "+format, args...)
}

func (c checker) want(setting *Setting, ok bool, wanted string) {
	if !ok {
		c.fail(setting, "%s must be %s, not %q", setting.Key, wanted, diag.Short(setting.Value.Inline())).Hint("give %s", wanted)
	}
}

func (c checker) knownKey(setting *Setting, known []string) {
	if !slices.Contains(known, setting.Entry) {
		c.fail(setting, "%s has no key %q", setting.Field, diag.Short(setting.Entry)).
			Hint("%s", diag.Suggest(setting.Entry, known, "its keys are "+strings.Join(known, ", ")))
	}
}

func (c checker) value(setting *Setting) {
	value := setting.Value.Text
	switch setting.Field {
	case "kubeReserved", "systemReserved":
		c.knownKey(setting, resources)
		sign, ok := QuantitySign(value)
		c.want(setting, ok && sign >= 0, "a quantity such as 100m or 1Gi")
	case "evictionHard", "evictionSoft", "evictionMinimumReclaim":
		c.threshold(setting)
	case "evictionSoftGracePeriod":
		c.knownKey(setting, allSignals)
		c.want(setting, !strings.HasPrefix(value, "-"), "a duration that is not negative")
	case "containerLogMaxSize":
		_, ok := QuantitySign(value)
		c.want(setting, ok || value == "", "a quantity such as 10Mi")
	case ClusterDNS:
		for _, address := range setting.Value.Strings() {
			if parsed, err := netip.ParseAddr(address); (err != nil || parsed.Zone() != "") && !unknown.In(address) {
				c.report.Errorf(setting.At, diag.ClusterInvalid, "the DNS address %q is not an IP address", diag.Short(address)).
					Hint("give the address of the kube-dns Service, such as 10.100.0.10")
			}
		}
	case "reservedSystemCPUs":
		c.want(setting, strings.Trim(value, "0123456789,- ") == "", "a list of CPUs such as 0-1,4")
	case "reservedMemory":
		for _, item := range setting.Value.Items() {
			c.want(setting, isReservation(item), "a list of {numaNode: 0, limits: {memory: 1Gi}}")
		}
	case FeatureGates:
		c.checkRemoved(c.report, setting.At, "the feature gate ", setting.Entry, removedGates)
	default:
		c.bounds(setting)
	}
}

func isReservation(item *tree.Node) bool {
	for _, entry := range item.Entries() {
		if (entry.Key != "numaNode" || entry.Kind != tree.Int) && (entry.Key != "limits" || entry.Kind != tree.Map) {
			return false
		}
	}
	return !slices.ContainsFunc(item.Get("limits").Entries(), func(limit *tree.Node) bool {
		_, ok := QuantitySign(limit.String())
		return !ok || (limit.Key != "memory" && !strings.HasPrefix(limit.Key, "hugepages-"))
	})
}

func (c checker) bounds(setting *Setting) {
	if allowed := enums[setting.Field]; allowed != nil && setting.Value.Text != "" && !slices.Contains(allowed, setting.Value.Text) {
		c.want(setting, false, "one of "+strings.Join(allowed, ", "))
	}
	bounds, bounded := ranges[setting.Field]
	if !bounded {
		return
	}
	if number, _ := setting.Value.Integer(); number < bounds[0] || number > bounds[1] {
		wanted := fmt.Sprintf("%d to %d", bounds[0], bounds[1])
		if bounds[1] == math.MaxInt64 {
			wanted = fmt.Sprintf("at least %d", bounds[0])
		}
		c.want(setting, false, wanted)
	}
}

func (c checker) threshold(setting *Setting) {
	c.knownKey(setting, allSignals)
	percent, isPercent := Percent(setting.Value.Text)
	sign, isQuantity := QuantitySign(setting.Value.Text)
	zeroAllowed := setting.Field == "evictionMinimumReclaim"
	c.want(setting, (isPercent && percent >= 0 && percent <= 100) || (isQuantity && (sign > 0 || (sign == 0 && zeroAllowed))),
		"a positive quantity or 0% to 100%")
	if setting.Field != "evictionSoft" || setting.Value.Text == "0%" || setting.Value.Text == "100%" {
		return
	}
	if c.set.Find(Key{"evictionSoftGracePeriod", setting.Entry}) == nil &&
		c.set.Find(Key{"evictionSoftGracePeriod", unknown.Marker}) == nil {
		c.fail(setting, "%s has no grace period", setting.Key).Hint("set evictionSoftGracePeriod.%s too, to 1m for example", setting.Entry)
	}
}

// known returns a setting unless it is missing or known only at boot.
func (c checker) known(field string) *Setting {
	if setting := c.set.Get(field); setting != nil && !unknown.In(setting.Value.Text) {
		return setting
	}
	return nil
}

func (c checker) duration(field string, fallback time.Duration) (time.Duration, *Setting) {
	setting := c.known(field)
	if setting == nil {
		return fallback, nil
	}
	value, _ := time.ParseDuration(setting.Value.Text)
	return value, setting
}

func (c checker) imageGC() {
	high, low := int64(85), int64(80)
	var blame *Setting
	decided := true
	for _, limit := range []struct {
		field string
		value *int64
	}{{"imageGCLowThresholdPercent", &low}, {"imageGCHighThresholdPercent", &high}} {
		if setting := c.set.Get(limit.field); setting != nil {
			number, ok := setting.Value.Integer()
			*limit.value, blame, decided = number, setting, decided && ok
		}
	}
	if decided && low >= high {
		c.fail(blame, "imageGCLowThresholdPercent (%d) must be below imageGCHighThresholdPercent (%d)", low, high).
			Hint("set both: the defaults are 80 and 85")
	}
	minimum, _ := c.duration("imageMinimumGCAge", 2*time.Minute)
	if maximum, setting := c.duration("imageMaximumGCAge", 0); maximum != 0 && maximum <= minimum {
		c.fail(setting, "imageMaximumGCAge must be above imageMinimumGCAge (%s)", minimum).Hint("raise it, or lower imageMinimumGCAge")
	}
}

func (c checker) reservations() {
	cpus := c.known("reservedSystemCPUs")
	reservesCPUs := cpus != nil && cpus.Value.Text != ""
	enforced := c.known("enforceNodeAllocatable")
	for _, pair := range [][2]string{{"systemReservedCgroup", "system-reserved"}, {"kubeReservedCgroup", "kube-reserved"}} {
		hasCgroup := c.ReservedCgroups && (c.Nodeadm || !reservesCPUs)
		if setting := c.set.Get(pair[0]); setting != nil {
			hasCgroup = setting.Value.Text != ""
		}
		if reservesCPUs && hasCgroup {
			c.fail(cpus, "reservedSystemCPUs cannot be combined with %s", pair[0]).Hint(`set %s to "": the image may set it too`, pair[0])
		}
		if enforced != nil && !hasCgroup && slices.Contains(enforced.Value.Strings(), pair[1]) {
			c.fail(enforced, "enforcing %s needs %s", pair[1], pair[0]).Hint("set %s", pair[0])
		}
	}
}

// CheckStaticPolicy reports a static CPU policy that is left with no reserved
// CPU. It applies where a flag has replaced the image's kubeReserved.
func CheckStaticPolicy(r *diag.Report, effective Set) {
	policy := effective.Get("cpuManagerPolicy")
	if policy == nil || policy.Value.Text != "static" {
		return
	}
	for _, key := range []Key{{"kubeReserved", "cpu"}, {"systemReserved", "cpu"}, {Field: "reservedSystemCPUs"}} {
		if setting := effective.Find(key); setting != nil {
			if sign, ok := QuantitySign(setting.Value.Text); !ok || sign > 0 || key.Entry == "" {
				return
			}
		}
	}
	r.Errorf(policy.At, diag.KubeletInvalid, "kubelet would not start: the static CPU policy needs some reserved CPU").
		Hint("set kubeReserved.cpu")
}

func (c checker) shutdown() {
	var totalDefault, criticalDefault time.Duration
	if c.Nodeadm && (c.Minor == 0 || c.Minor >= 34) {
		totalDefault, criticalDefault = 150*time.Second, 30*time.Second
	}
	total, totalSetting := c.duration("shutdownGracePeriod", totalDefault)
	critical, criticalSetting := c.duration("shutdownGracePeriodCriticalPods", criticalDefault)
	// An error that rests on nodeadm's defaults is certain only if the version is known.
	soften := func(finding *diag.Finding, restsOnDefault bool) {
		if restsOnDefault && c.Nodeadm && c.Minor == 0 {
			finding.Severity, finding.Message = diag.Warning, "from Kubernetes 1.34 on, "+finding.Message
		}
	}
	blame := criticalSetting
	if blame == nil {
		blame = totalSetting
	}
	if critical > total {
		finding := c.fail(blame, "shutdownGracePeriodCriticalPods (%s) may not exceed shutdownGracePeriod (%s)", critical, total)
		finding.Hint("set both")
		soften(finding, criticalSetting == nil)
	}
	if totalSetting != nil {
		c.want(totalSetting, total == 0 || total >= time.Second, "0 or at least 1s")
	}
	if criticalSetting != nil {
		c.want(criticalSetting, critical == 0 || critical >= time.Second, "0 or at least 1s")
	}
	if byPriority := c.known("shutdownGracePeriodByPodPriority"); byPriority != nil && len(byPriority.Value.Items()) > 0 &&
		total+critical > 0 {
		finding := c.fail(byPriority, "shutdownGracePeriodByPodPriority cannot be combined with shutdownGracePeriod")
		finding.Hint("set shutdownGracePeriod and shutdownGracePeriodCriticalPods to 0s")
		soften(finding, blame == nil)
	}
}

func (c checker) dependencies() {
	if pulls, serial := c.known("maxParallelImagePulls"), c.known("serializeImagePulls"); pulls != nil && serial != nil {
		if number, _ := pulls.Value.Integer(); number > 1 && serial.Value.Text == "true" {
			c.fail(pulls, "maxParallelImagePulls above 1 needs serializeImagePulls: false").Hint("remove one of the two")
		}
	}
	if interval, setting := c.duration("containerLogMonitorInterval", 0); setting != nil {
		c.want(setting, interval >= 3*time.Second, "at least 3s")
	}
	const defaultPeriod = 100 * time.Millisecond
	gate := c.set.Find(Key{FeatureGates, "CustomCPUCFSQuotaPeriod"})
	if period, setting := c.duration("cpuCFSQuotaPeriod", defaultPeriod); period != defaultPeriod && c.Minor <= 35 &&
		(gate == nil || gate.Value.Text == "false") {
		c.fail(setting, "through Kubernetes 1.35, a cpuCFSQuotaPeriod other than 100ms needs a feature gate").
			Hint("set featureGates.CustomCPUCFSQuotaPeriod to true, or give a later Kubernetes version")
	}
}
