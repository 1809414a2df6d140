package kubelet

import (
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
)

const tieredReservation = "TieredReservation"

func (c checker) gate(name string) *Setting { return c.set.Find(Key{Field: FeatureGates, Entry: name}) }

// isOff reports whether a gate is sure to be off in a version.
func (c checker) isOff(name string, minor int) bool {
	if setting := c.gate(name); setting != nil {
		return setting.Value.Text == "false"
	}

	isOffByDefault := strings.HasSuffix(gateHistories.of(name).at(minor), "off")
	return isOffByDefault && !c.mayTurnOnOtherGates()
}

// mayTurnOnOtherGates reports whether something may turn on gates that the settings do not name.
func (c checker) mayTurnOnOtherGates() bool {
	if c.ImageWritesConfig || c.holeMaySet(FeatureGates) {
		return true
	}

	for _, setting := range c.entries(FeatureGates) {
		// The tables do not say which gates AllAlpha and AllBeta turn on.
		isGroup := setting.Entry == "AllAlpha" || setting.Entry == "AllBeta"
		mayBeAnyGate := isGroup || unknown.In(setting.Entry)
		if mayBeAnyGate && setting.Value.Text != "false" {
			return true
		}
	}
	return false
}

// isOn reports whether a gate is on in a version, as far as can be known.
func (c checker) isOn(name string, minor int) bool {
	if setting := c.gate(name); setting != nil {
		return setting.Value.Text == "true"
	}

	isOnByDefault := strings.HasSuffix(gateHistories.of(name).at(minor), "on")
	return isOnByDefault && !c.mayHaveOtherKeys(FeatureGates)
}

// checkGate checks an entry of featureGates.
func (c checker) checkGate(setting *Setting) {
	name := setting.Entry
	if unknown.In(name) {
		return
	}

	exists := c.checkName(c.report, gateNamed(name, setting.At))
	if !exists || setting.isUnknown() {
		return
	}

	c.checkGateLock(setting)
	c.checkGateGroup(setting)
	c.checkGateDependencies(setting)
	c.checkGateWithDefault(setting)
}

// alphaNeedsBetaFrom is the first version in which an alpha gate depends on a beta gate that is off by default.
const alphaNeedsBetaFrom = 37

// checkGateGroup checks AllAlpha and AllBeta.
func (c checker) checkGateGroup(setting *Setting) {
	isOn := setting.Value.Text == "true"
	if setting.Entry == "AllBeta" && !isOn {
		c.mayFail(setting, "AllBeta: false also turns off gates that the image's own settings need").Hint("turn gates off one by one")
	}

	isOnlyGate := len(c.entries(FeatureGates)) == 1 && !c.mayHaveOtherKeys(FeatureGates)
	if setting.Entry == "AllAlpha" && isOn && isOnlyGate {
		fails := func(minor int) bool { return minor >= alphaNeedsBetaFrom }
		c.failIn(fails, setting, "AllAlpha turns on gates that need beta gates which are off").Hint("turn gates on one by one")
	}
}

// fieldsWithDefaults maps a gate to the field that gets a default while it is on.
var fieldsWithDefaults = map[string]string{
	"KubeletCrashLoopBackOffMax":      "crashLoopBackOff.maxContainerRestartPeriod",
	"KubeletEnsureSecretPulledImages": "imagePullCredentialsVerificationPolicy",
}

// checkGateWithDefault reports a gate that is turned off too late. Kubelet fills in its file's defaults before it reads a drop-in.
func (c checker) checkGateWithDefault(setting *Setting) {
	field, hasOne := fieldsWithDefaults[setting.Entry]
	isInDropIn := c.Nodeadm && !c.isFlag(setting)
	if !hasOne || setting.Value.Text != "false" || !isInDropIn || !c.isUnset(field) {
		return
	}

	fails := func(minor int) bool { return gateHistories.of(setting.Entry).at(minor) == "on" }
	c.failIn(fails, setting, "it gives %s a default before it reads this gate, and then refuses that", field).
		Hint("remove the gate, or give it as the flag --feature-gates=%s=false", setting.Entry)
}

// checkGateLock reports a gate that is set against the value that it is locked to.
func (c checker) checkGateLock(setting *Setting) {
	opposite := "on"
	if setting.Value.Text == "true" {
		opposite = "off"
	}

	row := gateHistories.of(setting.Entry)
	scope, isLocked := c.versions(func(minor int) bool { return row.at(minor) == "locked-"+opposite })
	if isLocked {
		c.report.Add(c.tableSeverity(), setting.At, finding.KubeletInvalid,
			"%skubelet would not start: the feature gate %s is locked %s", scope, setting.Entry, opposite).
			Hint("remove it")
	}
}

// checkGateDependencies reports a gate that is on while one that it needs is off. Of two settings, it blames the one that is off.
func (c checker) checkGateDependencies(setting *Setting) {
	for _, d := range gateDependencies() {
		isBlamed := setting.Entry == d.needs || (setting.Entry == d.gate && c.gate(d.needs) == nil)
		if !isBlamed {
			continue
		}

		fails := func(minor int) bool {
			return d.versions.at(minor) == present && c.isOn(d.gate, minor) && c.isOff(d.needs, minor)
		}
		c.failIn(fails, setting, "the feature gate %s is on, and needs %s, which is off", d.gate, d.needs).
			Hint("turn both on, or both off")
	}
}

// requireGate reports a setting whose gate is off. gateIn names the gate that it needs in a version.
func (c checker) requireGate(setting *Setting, gateIn func(minor int) string) {
	isOff := func(minor int) bool { return c.isOff(gateIn(minor), minor) }

	// The finding names the gate of the node's version, or else of the newest version in which it is off.
	minor := c.Minor
	if minor == 0 {
		minor = lo.LastOrEmpty(coveredMinors(isOff))
	}

	gate := gateIn(minor)
	c.failIn(isOff, setting, "%s needs the feature gate %s, which is off", setting.Key, gate).Hint("set featureGates.%s to true", gate)
}

// checkFieldGate applies the gate that the table gives for a field.
func (c checker) checkFieldGate(setting *Setting) {
	row := fieldHistories.of(setting.Field)
	namesGate := strings.ContainsFunc(string(row), unicode.IsUpper) // the other states are in lower case
	if namesGate && c.usesFeature(setting) {
		c.requireGate(setting, row.at)
	}
}

// usesFeature reports whether a field that has a gate is sure to have a value that needs it.
func (c checker) usesFeature(setting *Setting) bool {
	switch setting.Field {
	case "crashLoopBackOff.maxContainerRestartPeriod", "tracing.endpoint", "tracing.samplingRatePerMillion":
		return true // even a zero counts as set
	case "cpuCFSQuotaPeriod":
		period, isKnown := c.duration(setting.Field, 0)
		return isKnown && period != 100*time.Millisecond
	case "memoryReservationPolicy":
		return setting.Value.Text == tieredReservation
	case "memoryThrottlingFactor":
		const formerDefault = "0.9"
		return setting.Value.Text != formerDefault && !setting.isUnknown()
	default:
		return !isZero(setting) && !setting.isUnknown()
	}
}

// checkImageGates reports a gate that is turned off, and that one of the image's defaults needs.
func (c checker) checkImageGates() {
	rotation := c.gate("RotateKubeletServerCertificate")
	imageSetsBootstrap := c.OS != windows && c.isUnset("serverTLSBootstrap")
	if rotation != nil && imageSetsBootstrap {
		fails := func(minor int) bool { return c.isOff(rotation.Entry, minor) }
		c.failIn(fails, rotation, "the image sets serverTLSBootstrap, which needs the feature gate %s", rotation.Entry).
			Hint("remove the gate, or set serverTLSBootstrap to false")
	}

	shutdown := c.gate("GracefulNodeShutdown")
	if shutdown != nil && c.isUnset(totalShutdown) {
		fails := func(minor int) bool { return c.hasShutdownDefaults(minor) && c.isOff(shutdown.Entry, minor) }
		c.failIn(fails, shutdown, "the image sets shutdownGracePeriod, which needs the feature gate %s", shutdown.Entry).
			Hint("remove the gate, or set shutdownGracePeriod and shutdownGracePeriodCriticalPods to 0s")
	}
}
