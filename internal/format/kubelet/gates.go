package kubelet

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/unknown"
)

// dependenciesFrom is the first version whose kubelet refuses a gate that is on while one that it needs is off.
const dependenciesFrom = 35

// gateDependencies are from the same list as gates-published.txt.
var gateDependencies = [][2]string{
	{"ClusterTrustBundleProjection", "ClusterTrustBundle"}, {"DRADeviceBindingConditions", "DRAResourceClaimDeviceStatus"},
	{"DRADeviceTaintRules", "DRADeviceTaints"}, {"DeclarativeValidationTakeover", "DeclarativeValidation"},
	{"GangScheduling", "GenericWorkload"}, {"GracefulNodeShutdownBasedOnPodPriority", "GracefulNodeShutdown"},
	{"ImageVolumeWithDigest", "ImageVolume"}, {"InPlacePodLevelResourcesVerticalScaling", "NodeDeclaredFeatures"},
	{"InPlacePodLevelResourcesVerticalScaling", "PodLevelResources"},
	{"MatchLabelKeysInPodTopologySpreadSelectorMerge", "MatchLabelKeysInPodTopologySpread"}, {"ProcMountType", "UserNamespacesSupport"},
	{"RestartAllContainersOnContainerExits", "ContainerRestartRules"}, {"RestartAllContainersOnContainerExits", "NodeDeclaredFeatures"},
	{"StorageVersionAPI", "APIServerIdentity"}, {"UnknownVersionInteroperabilityProxy", "APIServerIdentity"},
	{"UserNamespacesHostNetworkSupport", "UserNamespacesSupport"}, {"WindowsGracefulNodeShutdown", "GracefulNodeShutdown"},
}

func (c checker) gate(name string) *Setting { return c.set.Find(Key{FeatureGates, name}) }

// isOff reports whether a gate is sure to be off in a version.
func (c checker) isOff(name string, minor int) bool {
	if setting := c.gate(name); setting != nil {
		return setting.Value.Text == "false"
	}
	// The tables do not say which gates AllAlpha and AllBeta turn on.
	mayBeOn := c.OwnGates || slices.ContainsFunc([]string{"AllAlpha", "AllBeta", unknown.Marker}, func(name string) bool {
		return c.gate(name) != nil && c.gate(name).Value.Text != "false"
	})
	return !mayBeOn && strings.HasSuffix(gateHistories.of(name).at(minor), "off")
}

// isOn reports whether a gate is on in a version, as far as can be known.
func (c checker) isOn(name string, minor int) bool {
	if setting := c.gate(name); setting != nil {
		return setting.Value.Text == "true"
	}
	return strings.HasSuffix(gateHistories.of(name).at(minor), "on")
}

func (c checker) featureGate(setting *Setting) {
	name := setting.Entry
	if unknown.In(name) || !c.checkName(c.report, named{"the feature gate ", name, gateHistories, setting.At}) {
		return
	}
	lockedTo := lo.Ternary(setting.Value.Text == "true", "locked-off", "locked-on")
	if scope, isLocked := c.versions(func(minor int) bool { return gateHistories.of(name).at(minor) == lockedTo }); isLocked {
		c.report.Add(lo.Ternary(c.isCovered(), diag.Error, diag.Warning), setting.At, diag.KubeletInvalid,
			"%skubelet would not start: the feature gate %s is %s", scope, name, strings.ReplaceAll(lockedTo, "-", " ")).Hint("remove it")
	}
	if name == "AllBeta" && setting.Value.Text == "false" {
		c.mayFail(setting, "AllBeta: false also turns off gates that the image's own settings need").Hint("turn gates off one by one")
	}
	for _, pair := range gateDependencies {
		if c.Minor >= dependenciesFrom && (name == pair[0] || name == pair[1]) && c.isOn(pair[0], c.Minor) && c.isOff(pair[1], c.Minor) {
			c.mayFail(setting, "the feature gate %s needs %s", pair[0], pair[1]).Hint("turn both on, or both off")
		}
	}
}

// needsGate reports a setting whose gate is off.
func (c checker) needsGate(setting *Setting, gateIn func(minor int) string) {
	var gate string
	c.failIn(func(minor int) bool {
		isOff := c.isOff(gateIn(minor), minor)
		gate = lo.Ternary(isOff, gateIn(minor), gate)
		return isOff
	}, setting, "%s needs a feature gate that is off", setting.Key).Hint("set featureGates.%s to true", gate)
}

// gatedField applies the gate that the table gives for a field.
func (c checker) gatedField(setting *Setting) {
	row := fieldHistories.of(setting.Field)
	switch setting.Field {
	case "cpuCFSQuotaPeriod":
		if period, _ := c.duration(setting.Field, 0); period == 100*time.Millisecond || c.Minor > 35 {
			return
		}
	case "crashLoopBackOff.maxContainerRestartPeriod", "tracing.endpoint", "tracing.samplingRatePerMillion":
	default:
		if isZero(setting) {
			return
		}
	}
	if strings.ContainsFunc(string(row), unicode.IsUpper) {
		c.needsGate(setting, row.at)
	}
}

// imageGates reports a gate that is turned off, and that one of the image's defaults needs.
func (c checker) imageGates() {
	if gate := c.gate("RotateKubeletServerCertificate"); gate != nil && c.OS != windows && c.set.Get("serverTLSBootstrap") == nil {
		c.failIn(func(minor int) bool { return c.isOff(gate.Entry, minor) }, gate,
			"the image sets serverTLSBootstrap, which needs this gate").
			Hint("remove the gate, or set serverTLSBootstrap to false")
	}
	if gate := c.gate("GracefulNodeShutdown"); gate != nil && c.set.Get("shutdownGracePeriod") == nil {
		c.failIn(func(minor int) bool { return c.hasShutdownDefaults(minor) && c.isOff(gate.Entry, minor) }, gate,
			"the image sets shutdownGracePeriod, which needs this gate").
			Hint("remove the gate, or set shutdownGracePeriod and shutdownGracePeriodCriticalPods to 0s")
	}
}
