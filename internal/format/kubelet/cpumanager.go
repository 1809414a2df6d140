package kubelet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/udgen/udgen/internal/format/unknown"
)

// manager is the CPU manager or the topology manager.
type manager struct {
	// name starts the names of its gates, as in CPUManagerPolicyAlphaOptions.
	name string
	// stages has the stage of each option of its policy. One that is not stable needs the gate of its stage.
	stages map[string]history
}

var (
	cpuManager = manager{name: "CPUManager", stages: map[string]history{
		"full-pcpus-only":                  "29=Beta 33=stable",
		"distribute-cpus-across-numa":      "29=Alpha 33=Beta",
		"align-by-socket":                  "29=Alpha",
		"distribute-cpus-across-cores":     "31=Alpha",
		"strict-cpu-reservation":           "32=Alpha 33=Beta 35=stable",
		"prefer-align-cpus-by-uncorecache": "32=Alpha 34=Beta 36=stable",
	}}
	topologyManager = manager{name: "TopologyManager", stages: map[string]history{
		"prefer-closest-numa-nodes": "29=Beta 32=stable",
		"max-allowable-numa-nodes":  "31=Beta 35=stable",
	}}
)

// cpuConflicts are the options of the CPU manager that cannot both be on.
var cpuConflicts = []struct{ option, other string }{
	{option: "distribute-cpus-across-cores", other: "full-pcpus-only"},
	{option: "distribute-cpus-across-cores", other: "distribute-cpus-across-numa"},
	{option: "distribute-cpus-across-cores", other: "prefer-align-cpus-by-uncorecache"},
	{option: "prefer-align-cpus-by-uncorecache", other: "distribute-cpus-across-numa"},
}

// policy is the value of cpuManagerPolicy or topologyManagerPolicy.
func (c checker) policy(field string) string { return cmp.Or(c.text(field, ""), "none") }

// options are the entries that a map of options is sure to have.
func (c checker) options(field string) Set { return c.entries(field).Without((*Setting).isWholeMap) }

func (c checker) checkCPUOptions() {
	options := c.options("cpuManagerPolicyOptions")
	if len(options) == 0 {
		return
	}
	if c.policy("cpuManagerPolicy") == "none" {
		c.fail(options[0], "cpuManagerPolicyOptions must be empty while cpuManagerPolicy is none").Hint("set cpuManagerPolicy to static")
		return
	}

	enabled := map[string]*Setting{}
	for _, option := range options {
		c.checkOption(option, cpuManager)
		if isOn, _ := strconv.ParseBool(option.Value.Text); isOn {
			enabled[option.Entry] = option
		}
	}

	for _, conflict := range cpuConflicts {
		if enabled[conflict.option] != nil && enabled[conflict.other] != nil {
			c.fail(enabled[conflict.option], "%s cannot be combined with %s", conflict.option, conflict.other).Hint("remove one of the two")
		}
	}

	bySocket := enabled["align-by-socket"]
	if bySocket != nil && c.policy("topologyManagerPolicy") == "single-numa-node" {
		c.fail(bySocket, "align-by-socket cannot be combined with the topologyManagerPolicy single-numa-node").Hint("remove one of the two")
	}
}

func (c checker) checkTopologyOptions() {
	options := c.options("topologyManagerPolicyOptions")
	if len(options) == 0 {
		return
	}
	if c.policy("topologyManagerPolicy") == "none" {
		c.ignored(options[0], "kubelet ignores topologyManagerPolicyOptions while topologyManagerPolicy is none").
			Hint("set topologyManagerPolicy")
		return
	}

	for _, option := range options {
		c.checkOption(option, topologyManager)
	}
}

func (c checker) checkOption(option *Setting, owner manager) {
	if unknown.In(option.Entry) {
		return
	}

	stages, isListed := owner.stages[option.Entry]
	if !isListed {
		c.requireKey(option, slices.Sorted(maps.Keys(owner.stages)))
		return
	}

	isTooNew := func(minor int) bool { return stages.at(minor) == absent }
	c.failIn(isTooNew, option, "the option %s needs Kubernetes 1.%s or later", option.Entry, stages.addedIn()).Hint("remove it")
	c.requireGate(option, func(minor int) string { return owner.name + "Policy" + stages.at(minor) + "Options" })

	if !option.isUnknown() {
		c.checkOptionValue(option)
	}
}

func (c checker) checkOptionValue(option *Setting) {
	if option.Entry == "max-allowable-numa-nodes" {
		nodes, _ := strconv.Atoi(option.Value.Text)
		c.require(option, nodes >= 8, "at least 8")
		return
	}

	_, err := strconv.ParseBool(option.Value.Text)
	c.require(option, err == nil, "true or false")
}

func (c checker) checkStaticCPUPolicy() {
	mayReserveWholeCPUs := c.text("reservedSystemCPUs", "") != ""
	if c.policy("cpuManagerPolicy") != "static" || mayReserveWholeCPUs {
		return
	}

	if reserved := c.reserved("cpu"); reserved.isKnown() && reserved.value == 0 {
		c.fail(c.set.Get("cpuManagerPolicy"), "the cpuManagerPolicy static needs some reserved CPU").Hint("set kubeReserved.cpu")
	}
}
