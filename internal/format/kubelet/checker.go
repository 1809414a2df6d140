package kubelet

import (
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
)

// checker applies the rules to the settings of one node.
type checker struct {
	Node
	report *finding.Report
	// set is what takes effect, and flagged the part of it that arrives as flags.
	set, flagged Set
	// unnamed are the fields and flags with a hole in their name.
	unnamed []string
}

// Check reports what in the effective settings would stop kubelet. flagged are those that arrive as flags.
func (n Node) Check(r *finding.Report, effective, flagged Set) {
	c := checker{
		Node:    n,
		report:  r,
		flagged: flagged,
		unnamed: namesWithHoles(slices.Concat(effective, flagged)),
	}

	// A setting that this kubelet lacks has no part in any other rule.
	for _, setting := range effective {
		if c.checkExists(setting) {
			c.set = append(c.set, setting)
		}
	}

	for _, setting := range c.set {
		c.checkSetting(setting)
	}

	c.checkCombinations()
}

// checkCombinations applies the rules that concern several fields, or a field and the image's defaults.
func (c checker) checkCombinations() {
	c.checkImageGates()
	c.checkImageGCThresholds()
	c.checkImageGCAges()
	c.checkReservedCgroups()
	c.checkEnforcedLevels()
	c.checkCgroupsPerQOS()
	c.checkShutdown()
	c.checkPorts()
	c.checkNeededFields()
	c.checkImageAllowlist()
	c.checkUserIDs()
	c.checkCPUOptions()
	c.checkTopologyOptions()
	c.checkStaticCPUPolicy()
	c.checkMemoryManager()
}

// checkExists reports a setting that the node's kubelet lacks, and is false for it.
func (c checker) checkExists(setting *Setting) bool {
	if c.isFlag(setting) {
		return c.checkName(c.report, flagNamed(setting.Of.Flag, setting.At))
	}
	if c.Minor == 0 {
		return true
	}

	row := fieldHistories.of(setting.Field)
	if row == "" || row.at(c.Minor) != absent {
		return true
	}

	c.ignored(setting, "kubelet 1.%d ignores %s, which came in 1.%s", c.Minor, setting.Field, row.addedIn()).
		Hint("remove it until the upgrade")
	return false
}

// checkSetting applies the rules that concern one setting alone.
func (c checker) checkSetting(setting *Setting) {
	if unknown.AtBoot(setting.Value.Text) {
		return
	}
	if zeroMayMeanDefault(setting) {
		c.checkZero(setting)
		return
	}

	c.checkFieldGate(setting)
	c.checkKey(setting)
	c.checkLinuxOnly(setting)

	if !setting.isUnknown() {
		c.checkBounds(setting)
		c.checkValue(setting)
		c.checkAgainstHost(setting)
	}
}
