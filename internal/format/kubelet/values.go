package kubelet

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Signals are the eviction signals that every family takes.
var Signals = []string{
	"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree", "pid.available",
}

// allSignals are those that kubelet takes.
var allSignals = slices.Concat(Signals, []string{"allocatableMemory.available", "containerfs.available", "containerfs.inodesFree"})

// Resources are what can be reserved.
var Resources = []string{"cpu", "memory", "ephemeral-storage", "pid"}

const gracePeriods = "evictionSoftGracePeriod"

// checkKey checks the key of an entry of a map, whether its value is known or not.
func (c checker) checkKey(setting *Setting) {
	switch setting.Field {
	case "kubeReserved", "systemReserved":
		c.requireKey(setting, Resources)
	case "evictionHard", "evictionSoft", "evictionMinimumReclaim", gracePeriods:
		c.requireKey(setting, allSignals)
	case "qosReserved":
		c.requireKey(setting, []string{"memory"})
	case FeatureGates:
		c.checkGate(setting)
	case podSysctls:
		c.checkPodSysctl(setting)
	}
}

// checkValue applies the rules for a known value that are not in the tables of bounds.go.
func (c checker) checkValue(setting *Setting) {
	c.checkResourceValue(setting)
	c.checkNodeValue(setting)
	c.checkNetworkValue(setting)
	c.checkLoggingValue(setting)
}

// checkResourceValue applies the rules for reservations, limits and eviction.
func (c checker) checkResourceValue(setting *Setting) {
	value := setting.Value.Text

	switch setting.Field {
	case "kubeReserved", "systemReserved":
		sign, isQuantity := QuantitySign(value)
		c.require(setting, isQuantity && sign >= 0, "a quantity such as 100m or 1Gi")
	case "qosReserved":
		c.require(setting, isWholePercent(value), "0% to 100%")
	case "reservedSystemCPUs":
		_, isList := highestCPU(value)
		c.require(setting, isList, "a list of CPUs such as 0-1,4")

	case "evictionHard":
		c.checkThreshold(setting)
	case "evictionSoft":
		c.checkThreshold(setting)
		c.checkHasGracePeriod(setting)
	case "evictionMinimumReclaim":
		c.checkMinimumReclaim(setting)
	case gracePeriods:
		c.require(setting, !strings.HasPrefix(value, "-"), "a duration that is not negative")

	case "memoryThrottlingFactor":
		factor, _ := strconv.ParseFloat(value, 64)
		c.require(setting, factor > 0 && factor <= 1, "above 0, and at most 1")
	case "memorySwap.swapBehavior":
		c.checkSwapBehavior(setting)
	}
}

// checkNodeValue applies the rules for how the node registers, runs its pods and shuts down.
func (c checker) checkNodeValue(setting *Setting) {
	value := setting.Value.Text

	switch setting.Field {
	case "registerNode":
		c.checkJoins(setting, value == "true")
	case "runOnce":
		c.checkJoins(setting, value == "false")

	case "containerLogMaxSize":
		_, isQuantity := QuantitySign(value)
		c.require(setting, isQuantity, "a quantity such as 10Mi")
	case "podLogsDir":
		c.require(setting, c.OS == windows || isCleanPath(value), "an absolute path in ASCII, with no .. and no / at its end")
	case "allowedUnsafeSysctls":
		c.checkAllowedSysctls(setting)

	case "showHiddenMetricsForVersion":
		c.checkHiddenMetrics(setting)
	case "shutdownGracePeriodByPodPriority":
		c.checkPriorityPeriods(setting)
	}
}

func (c checker) checkThreshold(setting *Setting) {
	const wanted = "a positive quantity or 0% to 100%"
	if percent, isPercent := Percent(setting.Value.Text); isPercent {
		c.require(setting, percent >= 0 && percent <= 100, wanted)
		return
	}

	sign, isQuantity := QuantitySign(setting.Value.Text)
	c.require(setting, isQuantity && sign > 0, wanted)
}

func (c checker) checkMinimumReclaim(setting *Setting) {
	const wanted = "a quantity, or a percentage above 0%"
	if percent, isPercent := Percent(setting.Value.Text); isPercent {
		c.require(setting, percent > 0, wanted)
		return
	}

	sign, isQuantity := QuantitySign(setting.Value.Text)
	c.require(setting, isQuantity && sign >= 0, wanted)
}

// checkHasGracePeriod takes an entry of evictionSoft.
func (c checker) checkHasGracePeriod(threshold *Setting) {
	isTurnedOff := threshold.Value.Text == "0%" || threshold.Value.Text == "100%"
	if isTurnedOff || c.mayHaveOtherKeys(gracePeriods) {
		return
	}

	for _, period := range c.entries(gracePeriods) {
		if threshold.Entry == period.Entry || mayBecome(threshold.Entry, period.Entry) {
			return
		}
	}

	c.fail(threshold, "%s has no grace period", threshold.Key).
		Hint("set evictionSoftGracePeriod.%s too, to 1m for example", threshold.Entry)
}

func isWholePercent(s string) bool {
	percent, err := strconv.ParseUint(strings.TrimRight(s, "%"), 10, 8)
	isInRange := err == nil && percent <= 100
	return isInRange && strings.HasSuffix(s, "%")
}

func isCleanPath(s string) bool {
	isASCII := text.FirstNonASCII(s) < 0
	return isASCII && path.IsAbs(s) && path.Clean(s) == s
}

// highestCPU reads a list such as 0-1,4.
func highestCPU(list string) (highest uint64, ok bool) {
	for _, item := range splitList(list) {
		low, high, isRange := strings.Cut(item, "-")
		if !isRange {
			high = low
		}

		first, firstErr := strconv.ParseUint(low, 10, 31)
		last, lastErr := strconv.ParseUint(high, 10, 31)
		areNumbers := firstErr == nil && lastErr == nil
		if !areNumbers || first > last {
			return 0, false
		}
		highest = max(highest, last)
	}
	return highest, true
}

// checkJoins reports a setting with which kubelet starts, but never registers a Node.
func (c checker) checkJoins(setting *Setting, joins bool) {
	if !joins {
		c.report.Errorf(setting.At, finding.KubeletInvalid, "with %s: %s, the node never joins", setting.Field, setting.Value.Text).
			Hint("remove it")
	}
}

func (c checker) checkHiddenMetrics(setting *Setting) {
	version := setting.Value.Text
	fails := func(minor int) bool { return version != "" && version != fmt.Sprint("1.", minor-1) }
	c.failIn(fails, setting, "%s must be the minor version before kubelet's own", setting.Field).Hint("remove it")
}

// noSwapFrom is the version in which NoSwap took the place of UnlimitedSwap.
const noSwapFrom = 30

func (c checker) checkSwapBehavior(setting *Setting) {
	behavior := setting.Value.Text
	fails := func(minor int) bool {
		switch behavior {
		case "", "LimitedSwap":
			return false
		case "NoSwap":
			return minor < noSwapFrom
		case "UnlimitedSwap":
			return minor >= noSwapFrom
		default:
			return true
		}
	}

	c.failAsUnlisted(fails, setting, "%s cannot be %q", setting.Field, finding.Short(behavior)).
		Hint("give LimitedSwap, or from Kubernetes 1.30 on NoSwap")
}

func (c checker) checkPriorityPeriods(setting *Setting) {
	mayBeInteger := func(entry *tree.Node) bool { return entry.Is(tree.Int) || text.HasHole(entry.Text) }
	for _, item := range setting.Value.Items() {
		c.require(setting, lo.EveryBy(item.Entries(), mayBeInteger), "a list of {priority: 0, shutdownGracePeriodSeconds: 60}")
	}
}
