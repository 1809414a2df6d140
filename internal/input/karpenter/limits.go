package karpenter

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/catalog/instancetype"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

const nvidiaGPU = "nvidia.com/gpu"

// capacities says how much a type has of each resource that the table shows.
var capacities = map[string]func(*instancetype.Type) float64{
	"cpu":                   func(t *instancetype.Type) float64 { return float64(t.CPUs) },
	"memory":                memoryOf,
	"nodes":                 func(*instancetype.Type) float64 { return 1 },
	nvidiaGPU:               devices(instancetype.GPUMakerLabel, "nvidia", instancetype.GPUCountLabel),
	"amd.com/gpu":           devices(instancetype.GPUMakerLabel, "amd", instancetype.GPUCountLabel),
	"habana.ai/gaudi":       devices(instancetype.GPUMakerLabel, "habana", instancetype.GPUCountLabel),
	"aws.amazon.com/neuron": devices(instancetype.AcceleratorMakerLabel, "aws", instancetype.AcceleratorCountLabel),
}

func devices(makerLabel, maker, countLabel string) func(*instancetype.Type) float64 {
	return func(t *instancetype.Type) float64 {
		if !slices.Equal(t.Values(makerLabel), []string{maker}) {
			return 0
		}
		return float64(t.Least(countLabel))
	}
}

var remediesForLimits = map[string]string{
	"cpu":    "raise it: the limit is for the whole pool, in CPUs",
	"memory": "raise it: the limit is for the whole pool, and in bytes unless it has a unit such as Gi",
}

func (s *selection) limits() []*tree.Node {
	return asSubmitted(s.pool.Root.Get("spec", "limits")).Entries()
}

func isZeroLimit(most float64) bool    { return most == 0 }
func isNonZeroLimit(most float64) bool { return most != 0 }

// sievesOfLimits leave out the types of which even one would pass a limit. They are for the limits that count.
func (s *selection) sievesOfLimits(counts func(most float64) bool) (sieves []sieve) {
	for _, limit := range s.limits() {
		capacityOf := capacities[limit.Key]
		if limit.Key == "pods" && s.class != nil {
			capacityOf = func(t *instancetype.Type) float64 { return float64(s.podsOf(t)) }
		}

		most, isKnown := kubelet.QuantityValue(limit.Text)
		if capacityOf == nil || !isKnown || !counts(most) {
			continue
		}

		sieves = append(sieves, sieve{
			what:   "the " + limit.Key + " limit of " + limit.Text,
			remedy: remediesForLimits[limit.Key],
			at:     s.pool.File.At(limit),
			keep:   keeping(func(t *instancetype.Type) bool { return capacityOf(t) <= most }),
		})
	}
	return sieves
}

// plainResources are all that nodes have with no domain in the name, but for huge pages.
var plainResources = []string{"cpu", "memory", "nodes", "pods", "ephemeral-storage"}

// checkLimitNames warns of a resource that no node has, so that its limit is never reached.
func (s *selection) checkLimitNames(r *finding.Report) {
	for _, limit := range s.limits() {
		mayExist := strings.Contains(limit.Key, "/") || strings.HasPrefix(limit.Key, "hugepages-") || limit.HasUnknownKey()
		isSlip := limit.Key != nvidiaGPU && finding.IsSlipOf(limit.Key, nvidiaGPU)
		if slices.Contains(plainResources, limit.Key) || (mayExist && !isSlip) {
			continue
		}

		r.Warnf(s.pool.File.At(limit), finding.PoolLimit, "no node has the resource %q, so this limits nothing", finding.Short(limit.Key)).
			Hint("name one such as cpu, memory, nodes or nvidia.com/gpu")
	}
}
