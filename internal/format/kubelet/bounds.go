package kubelet

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// choices has the values that each field takes.
var choices = map[string][]string{
	"topologyManagerPolicy": {"none", "best-effort", "restricted", "single-numa-node"},
	"topologyManagerScope":  {"container", "pod"},
	"cpuManagerPolicy":      {"none", "static"},
	"memoryManagerPolicy":   {"None", "Static"},
	"hairpinMode":           {"promiscuous-bridge", "hairpin-veth", "none"},
	"authorization.mode":    {"AlwaysAllow", "Webhook"},
	"logging.format":        {"text", "json"},
	"tlsMinVersion":         {"VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"},

	"memoryReservationPolicy":                   {"None", tieredReservation},
	"configMapAndSecretChangeDetectionStrategy": {"Get", "Cache", "Watch"},
	"imagePullCredentialsVerificationPolicy":    {"NeverVerify", "NeverVerifyPreloadedImages", allowlisted, "AlwaysVerify"},
}

// bounds are the least and the most that a field takes.
type bounds[T ~int64] struct{ least, most T }

const unbounded = math.MaxInt64

var integerBounds = map[string]bounds[int64]{
	"containerLogMaxFiles":           {least: 2, most: unbounded},
	"containerLogMaxWorkers":         {least: 1, most: unbounded},
	"eventBurst":                     {least: 0, most: unbounded},
	"eventRecordQPS":                 {least: 0, most: unbounded},
	"healthzPort":                    {least: 0, most: 65535},
	"imageGCHighThresholdPercent":    {least: 0, most: 100},
	"imageGCLowThresholdPercent":     {least: 0, most: 100},
	"iptablesDropBit":                {least: 0, most: 31},
	"iptablesMasqueradeBit":          {least: 0, most: 31},
	"kubeAPIBurst":                   {least: 0, most: unbounded},
	"kubeAPIQPS":                     {least: 0, most: unbounded},
	"logging.verbosity":              {least: 0, most: unbounded},
	"maxOpenFiles":                   {least: 0, most: unbounded},
	"maxParallelImagePulls":          {least: 1, most: unbounded},
	MaxPods:                          {least: 0, most: unbounded},
	"nodeLeaseDurationSeconds":       {least: 1, most: unbounded},
	"nodeStatusMaxImages":            {least: -1, most: unbounded},
	"oomScoreAdj":                    {least: -1000, most: 1000},
	"podsPerCore":                    {least: 0, most: unbounded},
	"port":                           {least: 1, most: 65535},
	"readOnlyPort":                   {least: 0, most: 65535},
	"registryBurst":                  {least: 0, most: unbounded},
	"registryPullQPS":                {least: 0, most: unbounded},
	"tracing.samplingRatePerMillion": {least: 0, most: 1_000_000},
	idsPerPodField:                   {least: idsPerPod, most: math.MaxUint32},
}

var durationBounds = map[string]bounds[time.Duration]{
	"containerLogMonitorInterval":                {least: 3 * time.Second, most: unbounded},
	"cpuCFSQuotaPeriod":                          {least: time.Millisecond, most: time.Second},
	"crashLoopBackOff.maxContainerRestartPeriod": {least: time.Second, most: 5 * time.Minute},
	"logging.flushFrequency":                     {least: time.Nanosecond, most: unbounded},
	"runtimeRequestTimeout":                      {least: time.Nanosecond, most: unbounded},
	"syncFrequency":                              {least: time.Nanosecond, most: unbounded},
}

func (b bounds[T]) contain(value T) bool { return value >= b.least && value <= b.most }

func (b bounds[T]) String() string {
	least := fmt.Sprint(b.least)
	switch {
	case b.most != unbounded:
		return fmt.Sprint(least, " to ", b.most)
	case least == time.Nanosecond.String():
		return "above 0s"
	default:
		return "at least " + least
	}
}

// checkBounds applies choices, integerBounds and durationBounds.
func (c checker) checkBounds(setting *Setting) {
	if allowed, has := choices[setting.Field]; has {
		c.requireChoice(setting, allowed)
	}

	if allowed, has := integerBounds[setting.Field]; has {
		number, _ := setting.Value.Integer()
		c.require(setting, allowed.contain(number), allowed.String())
	}

	if allowed, has := durationBounds[setting.Field]; has {
		c.require(setting, allowed.contain(durationOf(setting.Value)), allowed.String())
	}
}

// refusesZero are the fields whose zero kubelet refuses, unless it takes that to mean the default.
var refusesZero = []string{
	"address", "authorization.mode", "configMapAndSecretChangeDetectionStrategy", "containerLogMaxSize", "containerRuntimeEndpoint",
	"cpuManagerPolicy", "hairpinMode", "kubeAPIBurst", "logging.flushFrequency", "logging.format", "maxOpenFiles",
	"memoryManagerPolicy", "nodeLeaseDurationSeconds", "podLogsDir", "port", "runtimeRequestTimeout", "syncFrequency",
	"topologyManagerPolicy", "topologyManagerScope",
}

// dropInDefaultsFrom is the first version that fills in defaults after it has merged nodeadm's drop-in.
const dropInDefaultsFrom = 32

// zeroMayMeanDefault reports whether a setting is a zero that kubelet may replace with the default.
func zeroMayMeanDefault(setting *Setting) bool {
	return isZero(setting) && (setting.Field == MaxPods || slices.Contains(refusesZero, setting.Field))
}

// checkZero reports such a zero wherever kubelet keeps it: in a flag, or in the drop-in of an older version.
func (c checker) checkZero(setting *Setting) {
	staysZero := func(minor int) bool { return c.isFlag(setting) || (c.Nodeadm && minor < dropInDefaultsFrom) }

	switch {
	case setting.Field == MaxPods:
		pods := "110 pods"
		if staysZero(c.minorOrLast()) {
			pods = "no pods"
		}
		c.ignored(setting, "maxPods: 0 does not lift the limit: the node takes %s", pods).Hint("give a number, or leave it to the image")

	case setting.Field == "address" && c.isFlag(setting): // an empty --address changes nothing

	default:
		fails := func(minor int) bool { return staysZero(minor) && fieldHistories.of(setting.Field).at(minor) != absent }
		c.failIn(fails, setting, "%s cannot be %q", setting.Field, setting.Value.Text).Hint("remove it, to get the default")
	}
}
