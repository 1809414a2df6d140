package kubelet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/unknown"
)

// The stage of each option of a policy. One that is not stable needs the gate of its stage.
var (
	cpuOptions = map[string]history{
		"full-pcpus-only": "29=Beta 33=stable", "distribute-cpus-across-numa": "29=Alpha 33=Beta", "align-by-socket": "29=Alpha",
		"distribute-cpus-across-cores": "31=Alpha", "strict-cpu-reservation": "32=Alpha 33=Beta",
		"prefer-align-cpus-by-uncorecache": "32=Alpha 34=Beta",
	}
	topologyOptions = map[string]history{"prefer-closest-numa-nodes": "29=Beta 32=stable", "max-allowable-numa-nodes": "31=Beta"}
)

// entries are those of a map field.
func (c checker) entries(field string) Set {
	return lo.TakeWhile(c.set.from(Key{Field: field}), func(setting *Setting) bool { return setting.Field == field })
}

// option checks one option of the policy of a manager, such as CPUManager.
func (c checker) option(setting *Setting, manager string, stages map[string]history) {
	row, isKnown := stages[setting.Entry]
	if !isKnown {
		names := slices.Sorted(maps.Keys(stages))
		if c.Minor > LastMinor {
			c.mayFail(setting, "udgen does not know the option %q", diag.Short(setting.Entry)).
				Hint("%s", diag.Suggest(setting.Entry, names, "check its name"))
		} else {
			c.knownKey(setting, names)
		}
		return
	}
	c.failIn(func(minor int) bool { return row.at(minor) == absent }, setting, "it does not have the option %s yet", setting.Entry).
		Hint("remove it")
	c.needsGate(setting, func(minor int) string { return manager + "Policy" + row.at(minor) + "Options" })
	switch value := setting.Value.Text; {
	case unknown.In(value):
	case setting.Entry == "max-allowable-numa-nodes":
		nodes, _ := strconv.Atoi(value)
		c.want(setting, nodes >= 8, "at least 8")
	default:
		_, err := strconv.ParseBool(value)
		c.want(setting, err == nil, "true or false")
	}
}

func (c checker) cpuManager() {
	policy, topology := cmp.Or(c.text("cpuManagerPolicy", ""), "none"), cmp.Or(c.text("topologyManagerPolicy", ""), "none")
	enabled := map[string]*Setting{}
	for _, setting := range c.entries("cpuManagerPolicyOptions") {
		if policy == "none" {
			c.fail(setting, "the CPU policy none takes no options").Hint("set cpuManagerPolicy to static")
			break
		}
		c.option(setting, "CPUManager", cpuOptions)
		if isOn, _ := strconv.ParseBool(setting.Value.Text); isOn {
			enabled[setting.Entry] = setting
		}
	}
	if spread := enabled["distribute-cpus-across-cores"]; spread != nil {
		for _, other := range lo.Intersect(lo.Keys(enabled), []string{
			"full-pcpus-only", "distribute-cpus-across-numa", "prefer-align-cpus-by-uncorecache",
		}) {
			c.fail(spread, "%s cannot be combined with %s", spread.Entry, other).Hint("remove one of the two")
		}
	}
	if cache := enabled["prefer-align-cpus-by-uncorecache"]; cache != nil && enabled["distribute-cpus-across-numa"] != nil {
		c.fail(cache, "%s cannot be combined with distribute-cpus-across-numa", cache.Entry).Hint("remove one of the two")
	}
	if socket := enabled["align-by-socket"]; socket != nil && topology == "single-numa-node" {
		c.fail(socket, "align-by-socket cannot be combined with the topology policy single-numa-node").Hint("remove one of the two")
	}
	for _, setting := range c.entries("topologyManagerPolicyOptions") {
		if topology == "none" {
			c.ignored(setting, "the topology policy none ignores its options").Hint("set topologyManagerPolicy")
			break
		}
		c.option(setting, "TopologyManager", topologyOptions)
	}
	if policy == "static" && c.text("reservedSystemCPUs", "") == "" {
		if reserved, isKnown := c.reserved("cpu"); isKnown && reserved == 0 {
			c.fail(c.set.Get("cpuManagerPolicy"), "the static CPU policy needs some reserved CPU").Hint("set kubeReserved.cpu")
		}
	}
}

// amount is an entry of a map of quantities. fallback is the image's, which a flag for the map discards.
func (c checker) amount(field, entry, fallback string) (amount float64, isKnown bool) {
	switch setting := c.set.Find(Key{field, entry}); {
	case setting != nil:
		return quantityValue(setting.Value.Text)
	case c.set.Find(Key{field, unknown.Marker}) != nil:
		return 0, false
	case c.flagged.First(field) != nil, c.OwnGates && field == "evictionHard" && c.set.First(field) != nil:
		return 0, true
	}
	return quantityValue(fallback)
}

// reserved adds up the two reservations. The image's own depends on the instance.
func (c checker) reserved(resource string) (amount float64, isKnown bool) {
	kube, kubeIsKnown := c.amount("kubeReserved", resource, unknown.Marker)
	system, systemIsKnown := c.amount("systemReserved", resource, "0")
	return kube + system, kubeIsKnown && systemIsKnown
}

func (c checker) memoryManager() {
	reservations, policy := c.set.Get("reservedMemory"), c.known("memoryManagerPolicy")
	if reservations != nil && unknown.In(reservations.Value.Inline()) {
		return
	}
	limits := c.memoryLimits(reservations)
	if policy == nil || policy.Value.Text != "Static" || c.OS == windows || (c.OwnGates && len(limits) == 0) {
		return
	}
	const hint = "reserve in reservedMemory the sum of kubeReserved.memory, systemReserved.memory and evictionHard.memory.available"
	total := 0.0
	for key, amount := range limits {
		total += amount
		if key.resource != "memory" {
			c.fail(reservations, "the memory policy Static cannot reserve %s", key.resource).Hint("remove it")
			return
		}
	}
	reserved, reservedIsKnown := c.reserved("memory")
	threshold, thresholdIsKnown := c.amount("evictionHard", "memory.available", "100Mi")
	switch isKnown := reservedIsKnown && thresholdIsKnown; {
	case total == 0 && (!isKnown || reserved+threshold > 0):
		c.fail(policy, "the memory policy Static needs reservedMemory").Hint(hint)
	case !isKnown:
		c.mayFail(reservations, "reservedMemory must equal a sum that depends on the instance").
			Hint("give those three as quantities, and " + hint)
	case total != reserved+threshold:
		c.fail(reservations, "reservedMemory adds up to %gMi, and must be %gMi", total/(1<<20), (reserved+threshold)/(1<<20)).Hint(hint)
	case lo.SomeBy(lo.Keys(limits), func(key numaResource) bool { return key.node > 0 }):
		c.mayFail(reservations, "kubelet does not start unless the instance has every NUMA node of reservedMemory").
			Hint("most sizes have only the node 0")
	}
}

type numaResource struct {
	node     int64
	resource string
}

// memoryLimits checks reservedMemory, which may be nil, and returns its amounts.
func (c checker) memoryLimits(setting *Setting) map[numaResource]float64 {
	if setting == nil {
		return nil
	}
	limits := map[numaResource]float64{}
	for _, item := range setting.Value.Items() {
		isValid := lo.EveryBy(item.Entries(), func(entry *tree.Node) bool {
			return (entry.Key == "numaNode" && entry.Is(tree.Int)) || (entry.Key == "limits" && entry.Is(tree.Map))
		})
		node, _ := item.Get("numaNode").Integer()
		for _, limit := range item.Get("limits").Entries() {
			key := numaResource{node, limit.Key}
			amount, _ := quantityValue(limit.String())
			isValid = isValid && amount != 0 && limits[key] == 0 && (limit.Key == "memory" || strings.HasPrefix(limit.Key, "hugepages-"))
			limits[key] = amount
		}
		c.want(setting, isValid, "a list of {numaNode: 0, limits: {memory: 1Gi}}, with no zero and no repeat")
	}
	return limits
}
