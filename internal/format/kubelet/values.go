package kubelet

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// Signals are the eviction signals that every family takes.
var Signals = []string{
	"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree", "pid.available",
}

// Resources are what can be reserved.
var Resources = []string{"cpu", "memory", "ephemeral-storage", "pid"}

var (
	allSignals = append(slices.Clone(Signals), "allocatableMemory.available", "containerfs.available", "containerfs.inodesFree")
	enums      = map[string][]string{
		"topologyManagerPolicy": {"none", "best-effort", "restricted", "single-numa-node"},
		"topologyManagerScope":  {"container", "pod"},
		"cpuManagerPolicy":      {"none", "static"},
		"memoryManagerPolicy":   {"None", "Static"},
		"hairpinMode":           {"promiscuous-bridge", "hairpin-veth", "none"},
		"authorization.mode":    {"AlwaysAllow", "Webhook"},
		"logging.format":        {"text", "json"},
		"tlsMinVersion":         {"VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"},

		"configMapAndSecretChangeDetectionStrategy": {"Get", "Cache", "Watch"},
		"imagePullCredentialsVerificationPolicy":    {"NeverVerify", "NeverVerifyPreloadedImages", allowlisted, "AlwaysVerify"},
	}
	atLeastZero, atLeastOne = [2]int64{0, math.MaxInt64}, [2]int64{1, math.MaxInt64}

	ranges = map[string][2]int64{
		MaxPods: atLeastZero, "podsPerCore": atLeastZero, "registryPullQPS": atLeastZero, "registryBurst": atLeastZero,
		"eventRecordQPS": atLeastZero, "eventBurst": atLeastZero, "kubeAPIQPS": atLeastZero, "kubeAPIBurst": atLeastZero,
		"maxOpenFiles": atLeastZero, "logging.verbosity": atLeastZero, "nodeLeaseDurationSeconds": atLeastOne,
		"imageGCHighThresholdPercent": {0, 100}, "imageGCLowThresholdPercent": {0, 100}, "nodeStatusMaxImages": {-1, math.MaxInt64},
		"maxParallelImagePulls": atLeastOne, "containerLogMaxFiles": {2, math.MaxInt64}, "containerLogMaxWorkers": atLeastOne,
		"oomScoreAdj": {-1000, 1000}, "iptablesDropBit": {0, 31}, "iptablesMasqueradeBit": {0, 31},
		"port": {1, 65535}, "readOnlyPort": {0, 65535}, "healthzPort": {0, 65535},
		"tracing.samplingRatePerMillion": {0, 1_000_000}, "userNamespaces.idsPerPod": {idsPerPod, math.MaxUint32},
	}
	durations = map[string][2]time.Duration{
		"containerLogMonitorInterval": {3 * time.Second, math.MaxInt64}, "cpuCFSQuotaPeriod": {time.Millisecond, time.Second},
		"crashLoopBackOff.maxContainerRestartPeriod": {time.Second, 5 * time.Minute}, "syncFrequency": {1, math.MaxInt64},
		"runtimeRequestTimeout": {1, math.MaxInt64}, "logging.flushFrequency": {1, math.MaxInt64},
	}
	// needValues are the fields whose zero kubelet refuses, unless it takes that to mean the default.
	needValues = strings.Fields(`address authorization.mode configMapAndSecretChangeDetectionStrategy containerLogMaxSize
		containerRuntimeEndpoint cpuManagerPolicy hairpinMode kubeAPIBurst logging.flushFrequency logging.format maxOpenFiles
		memoryManagerPolicy nodeLeaseDurationSeconds podLogsDir port runtimeRequestTimeout syncFrequency topologyManagerPolicy
		topologyManagerScope`)
)

const (
	allowlisted = "NeverVerifyAllowlistedImages"
	// idsPerPod is the default of userNamespaces.idsPerPod, and its unit.
	idsPerPod = 65536
	// dropInDefaultsFrom is the first version that fills in defaults after it has merged nodeadm's drop-in.
	dropInDefaultsFrom = 32
)

// zeroValue deals with the zeros that may stand for a default, and is true for any other value.
func (c checker) zeroValue(setting *Setting) (isOther bool) {
	if !isZero(setting) {
		return true
	}
	staysZero := func(minor int) bool { return c.isFlag(setting) || (c.Nodeadm && minor < dropInDefaultsFrom) }
	switch {
	case setting.Field == MaxPods:
		c.ignored(setting, "maxPods: 0 does not lift the limit: the node takes %s",
			lo.Ternary(staysZero(cmp.Or(c.Minor, LastMinor)), "no pods", "110 pods")).
			Hint("give a number, or leave it to the image")
	case setting.Field == "address" && c.isFlag(setting):
	case slices.Contains(needValues, setting.Field):
		c.failIn(func(minor int) bool { return staysZero(minor) && fieldHistories.of(setting.Field).at(minor) != absent }, setting,
			"%s cannot be %q", setting.Field, setting.Value.Text).
			Hint("remove it, to get the default")
	default:
		return true
	}
	return false
}

// value applies the rules that concern one setting alone.
func (c checker) value(setting *Setting) {
	c.bounds(setting)
	switch value := setting.Value.Text; setting.Field {
	case "kubeReserved", "systemReserved":
		c.knownKey(setting, Resources)
		sign, ok := QuantitySign(value)
		c.want(setting, ok && sign >= 0, "a quantity such as 100m or 1Gi")
	case "evictionHard", "evictionSoft", "evictionMinimumReclaim":
		c.threshold(setting)
	case "evictionSoftGracePeriod":
		c.knownKey(setting, allSignals)
		c.want(setting, !strings.HasPrefix(value, "-"), "a duration that is not negative")
	case "containerLogMaxSize":
		_, ok := QuantitySign(value)
		c.want(setting, ok, "a quantity such as 10Mi")
	case "qosReserved":
		c.knownKey(setting, []string{"memory"})
		percent, err := strconv.ParseUint(strings.TrimRight(value, "%"), 10, 8)
		c.want(setting, err == nil && percent <= 100 && strings.HasSuffix(value, "%"), "0% to 100%")
	case "memoryThrottlingFactor":
		factor, _ := strconv.ParseFloat(value, 64)
		c.want(setting, factor > 0 && factor <= 1, "above 0, and at most 1")
	case "reservedSystemCPUs":
		_, ok := highestCPU(value)
		c.want(setting, ok, "a list of CPUs such as 0-1,4")
	case "podLogsDir":
		c.want(setting, c.OS == windows || (path.IsAbs(value) && path.Clean(value) == value && text.FirstNonASCII(value) < 0),
			"an absolute path in ASCII, with no .. and no / at its end")
	case "registerNode", "runOnce":
		if value == strconv.FormatBool(setting.Field == "runOnce") {
			c.report.Errorf(setting.At, diag.KubeletInvalid, "with %s: %s, the node never joins", setting.Field, value).Hint("remove it")
		}
	case "showHiddenMetricsForVersion":
		c.failIn(func(minor int) bool { return value != "" && value != fmt.Sprint("1.", minor-1) }, setting,
			"%s must be the version before kubelet's own", setting.Field).
			Hint("remove it")
	case "memorySwap.swapBehavior":
		c.failIn(func(minor int) bool {
			return !slices.Contains([]string{"", "LimitedSwap", lo.Ternary(minor < 30, "UnlimitedSwap", "NoSwap")}, value)
		}, setting, "%s cannot be %q", setting.Field, diag.Short(value)).
			Hint("give LimitedSwap, or from Kubernetes 1.30 on NoSwap")
	case "shutdownGracePeriodByPodPriority":
		for _, item := range setting.Value.Items() {
			c.want(setting, lo.EveryBy(item.Entries(), func(entry *tree.Node) bool { return entry.Is(tree.Int) }),
				"a list of {priority: 0, shutdownGracePeriodSeconds: 60}")
		}
	case "allowedUnsafeSysctls":
		c.sysctls(setting)
	case FeatureGates:
		c.featureGate(setting)
	default:
		c.networkValue(setting)
		c.loggingValue(setting)
	}
}

func (c checker) bounds(setting *Setting) {
	if allowed := enums[setting.Field]; allowed != nil && setting.Value.Text != "" && !slices.Contains(allowed, setting.Value.Text) {
		c.want(setting, false, "one of "+strings.Join(allowed, ", "))
	}
	if bounds, bounded := ranges[setting.Field]; bounded {
		number, _ := setting.Value.Integer()
		wantBetween(c, setting, number, bounds)
	}
	if bounds, bounded := durations[setting.Field]; bounded {
		wantBetween(c, setting, durationOf(setting.Value), bounds)
	}
}

func wantBetween[T ~int64](c checker, setting *Setting, value T, bounds [2]T) {
	switch {
	case value >= bounds[0] && value <= bounds[1]:
	case bounds[1] == math.MaxInt64:
		c.want(setting, false, fmt.Sprint("at least ", bounds[0]))
	default:
		c.want(setting, false, fmt.Sprint(bounds[0], " to ", bounds[1]))
	}
}

// durationOf reads a duration, or the nanoseconds that logging.flushFrequency also takes.
func durationOf(value *tree.Node) time.Duration {
	if nanoseconds, isNumber := value.Integer(); isNumber {
		return time.Duration(nanoseconds)
	}
	duration, _ := time.ParseDuration(value.Text)
	return duration
}

func (c checker) threshold(setting *Setting) {
	c.knownKey(setting, allSignals)
	percent, isPercent := Percent(setting.Value.Text)
	sign, isQuantity := QuantitySign(setting.Value.Text)
	if setting.Field == "evictionMinimumReclaim" {
		c.want(setting, (isPercent && percent > 0) || (isQuantity && sign >= 0), "a quantity, or a percentage above 0%")
		return
	}
	c.want(setting, (isPercent && percent >= 0 && percent <= 100) || (isQuantity && sign > 0), "a positive quantity or 0% to 100%")
	if setting.Field != "evictionSoft" || setting.Value.Text == "0%" || setting.Value.Text == "100%" {
		return
	}
	if c.set.Find(Key{"evictionSoftGracePeriod", setting.Entry}) == nil &&
		c.set.Find(Key{"evictionSoftGracePeriod", unknown.Marker}) == nil {
		c.fail(setting, "%s has no grace period", setting.Key).Hint("set evictionSoftGracePeriod.%s too, to 1m for example", setting.Entry)
	}
}

// highestCPU reads a list such as 0-1,4.
func highestCPU(list string) (highest uint64, ok bool) {
	for _, item := range splitList(list) {
		low, high, isRange := strings.Cut(item, "-")
		first, firstErr := strconv.ParseUint(low, 10, 31)
		last, lastErr := strconv.ParseUint(lo.Ternary(isRange, high, low), 10, 31)
		if firstErr != nil || lastErr != nil || first > last {
			return 0, false
		}
		highest = max(highest, last)
	}
	return highest, true
}

var sysctlPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]$`)
})

func (c checker) sysctls(setting *Setting) {
	namespaced := strings.Fields(`kernel.sem kernel.shm kernel.shmall kernel.shmmax kernel.shmmni kernel.shm_rmid_forced
		kernel.msg kernel.msgmax kernel.msgmnb kernel.msgmni`)
	for _, pattern := range knownItems(setting) {
		name := strings.ReplaceAll(strings.TrimSuffix(pattern, "*"), "/", ".")
		isNamespaced := slices.Contains(namespaced, name) || strings.HasPrefix(name, "net.") || strings.HasPrefix(name, "fs.mqueue.")
		if c.OS != windows && (!isNamespaced || !sysctlPattern().MatchString(pattern)) {
			c.fail(setting, "%q is not a sysctl that a pod can have to itself", diag.Short(pattern)).
				Hint("only net.*, fs.mqueue.*, kernel.shm*, kernel.msg* and kernel.sem can be allowed; set any other on the node")
		}
	}
}

func (c checker) loggingValue(setting *Setting) {
	switch field := setting.Field; {
	case field == "logging.format" && setting.Value.Text == "json":
		c.needsGate(setting, func(int) string { return "LoggingBetaOptions" })
	case field == "logging.vmodule":
		for _, item := range setting.Value.Items() {
			pattern := item.Get("filePattern").String()
			c.want(setting, pattern != "" && !strings.ContainsAny(pattern, "=,"), "a list of {filePattern: name, verbosity: 3}")
			c.want(setting, c.text("logging.format", "") != "json", "empty with the format json")
		}
	case !strings.HasPrefix(field, "logging.options."):
	case setting.Of.Type == Bool && !c.isFlag(setting) && !isZero(setting):
		c.ignored(setting, "kubelet resets %s when it reads its flags", field).Hint("pass --%s in kubeletFlags", setting.Of.Flag)
	default:
		sign, isQuantity := QuantitySign(setting.Value.Text)
		c.want(setting, isQuantity || setting.Of.Type == Bool, "a quantity such as 64Ki")
		if setting.Value.Text == "true" || (isQuantity && sign != 0) {
			c.needsGate(setting, func(int) string { return "LoggingAlphaOptions" })
		}
	}
}
