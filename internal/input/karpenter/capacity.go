package karpenter

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/instancetype"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// memoryOf is what Karpenter expects a type to have, in bytes, with its default VM_MEMORY_OVERHEAD_PERCENT.
func memoryOf(t *instancetype.Type) float64 {
	const shareKeptByVM, keptByGraviton = 0.075, 64

	mebibytes := float64(t.MemoryMiB)
	if t.Arch == instancetype.ARM64 {
		mebibytes -= keptByGraviton
	}
	return (mebibytes - math.Ceil(mebibytes*shareKeptByVM)) * mebibyte
}

// podsOf is the number that the node will offer.
func (s *selection) podsOf(t *instancetype.Type) int {
	const onWindows = 110
	settings := s.classSpec.Get("kubelet")

	pods := t.Pods
	if maxPods := settings.Get("maxPods"); maxPods != nil {
		number, _ := maxPods.Integer() // which leaves the least for a hole
		pods = int(number)
	} else if s.family.OS == "windows" {
		pods = onWindows
	}

	if perCore, _ := settings.Get("podsPerCore").Integer(); perCore > 0 && s.family.Route != family.BySettings {
		pods = min(pods, int(perCore)*t.CPUs)
	}
	return pods
}

// overhead is what the class sets aside of one resource.
type overhead struct {
	// These are nil where the class leaves the default.
	kube, system, eviction *tree.Node
}

func (s *selection) overheadOf(resource, signal string) overhead {
	settings := s.classSpec.Get("kubelet")
	get := func(field, key string) *tree.Node {
		if parent := cmp.Or(settings.Get(field), settings); parent.Get(key) == nil && isOpen(parent) {
			return tree.NewString("0") // the least that a hole may set
		}
		return settings.Get(field, key)
	}
	return overhead{kube: get("kubeReserved", resource), system: get("systemReserved", resource), eviction: get("evictionHard", signal)}
}

// total takes a hole for 0, so that it leaves no type out.
func (o overhead) total(capacity, kubeDefault, evictionDefault float64) float64 {
	amount := func(n *tree.Node, otherwise float64) float64 {
		if n == nil {
			return otherwise
		}
		if percent, isPercent := kubelet.Percent(n.Text); isPercent {
			return math.Ceil(capacity / 100 * math.Mod(percent, 100)) // 100% switches the signal off
		}

		quantity, _ := kubelet.QuantityValue(n.Text)
		return quantity
	}
	return amount(o.kube, kubeDefault) + amount(o.system, 0) + amount(o.eviction, evictionDefault)
}

// sievesOfOverhead leave out the types that would have less than nothing left for pods.
func (s *selection) sievesOfOverhead() []sieve {
	sieves := []sieve{s.sieveOfMemory()}

	cpu := s.overheadOf("cpu", "")
	if written := cmp.Or(cpu.kube, cpu.system); written != nil {
		fits := func(t *instancetype.Type) bool { return cpu.total(0, defaultReservedCPUs(t), 0) <= float64(t.CPUs) }
		sieves = append(sieves, sieve{
			what:   "the CPUs that kubelet reserves",
			remedy: "reserve less: a tenth of a CPU is 100m",
			at:     s.class.File.At(written),
			keep:   keeping(fits),
		})
	}
	return append(sieves, s.sievesOfStorage()...)
}

// defaultReservedCPUs is 6% of the first, 1% of the second, 0.5% of the next two and 0.25% of the rest.
func defaultReservedCPUs(t *instancetype.Type) float64 {
	between := func(from, to int) float64 { return float64(max(min(t.CPUs, to)-from, 0)) }
	return 0.06*between(0, 1) + 0.01*between(1, 2) + 0.005*between(2, 4) + 0.0025*between(4, math.MaxInt)
}

func keeping(passes func(*instancetype.Type) bool) func(*instancetype.Set) *instancetype.Set {
	return func(types *instancetype.Set) *instancetype.Set { return types.Filter(passes) }
}

func (s *selection) sieveOfMemory() sieve {
	const perPod, base, evictionDefault = 11 * mebibyte, 255 * mebibyte, 100 * mebibyte
	memory := s.overheadOf("memory", "memory.available")

	// The other families reserve for as many pods as the interfaces hold, whatever maxPods is.
	followsMaxPods := s.family.OS == "windows" || s.family.Route == family.BySettings
	fits := func(t *instancetype.Type) bool {
		pods := t.Pods
		if followsMaxPods {
			pods = s.podsOf(t)
		}

		capacity := memoryOf(t)
		return memory.total(capacity, float64(perPod*pods+base), evictionDefault) <= capacity
	}

	written := cmp.Or(memory.kube, memory.system, memory.eviction, s.classSpec.Get("kubelet", "maxPods"), s.classSpec)
	return sieve{what: "the memory that kubelet reserves", remedy: "reserve less", at: s.class.File.At(written), keep: keeping(fits)}
}

// sievesOfStorage leaves a size of 0 to the API server, which refuses it.
func (s *selection) sievesOfStorage() []sieve {
	const kubeDefault, evictionDefault = gibibyte, 0.1
	storage := s.overheadOf("ephemeral-storage", "nodefs.available")
	fitsIn := func(size float64) bool {
		return storage.total(size, kubeDefault, math.Ceil(size*evictionDefault)) <= size
	}

	size, volume, isKnown := s.podVolume()
	if !isKnown || size == 0 || fitsIn(size) {
		return nil
	}

	// With RAID0, a type's own disks take the volume's place.
	usesLocalDisks := s.classSpec.Get("instanceStorePolicy") != nil
	keep := keeping(func(t *instancetype.Type) bool {
		return usesLocalDisks && !slices.Equal(t.Values(instancetype.LocalNVMeLabel), []string{instancetype.Absent})
	})

	return []sieve{{
		what:   fmt.Sprintf("the ephemeral storage that kubelet reserves, which is more than the %gGi of the volume", size/gibibyte),
		remedy: "reserve less, or give pods a larger volume",
		at:     s.class.File.At(cmp.Or(storage.kube, storage.system, storage.eviction, volume)),
		keep:   keep,
	}}
}

// podVolume is the mapping that Karpenter takes for the node's ephemeral storage, with its size. It is nil for the family's default.
func (s *selection) podVolume() (bytes float64, volume *tree.Node, isKnown bool) {
	mappings := s.classSpec.Get("blockDeviceMappings")
	if len(s.family.Disks) == 0 || isOpen(mappings) {
		return 0, nil, false
	}

	usual := lo.LastOrEmpty(s.family.Disks)
	isUsual := func(mapping *tree.Node) bool {
		return mapping.Get("deviceName").String() == usual.Device || mapping.Get("deviceName").HasHole()
	}
	for _, isIt := range []func(*tree.Node) bool{isRootVolume, isUsual} {
		if volume, _ = lo.Find(mappings.Items(), isIt); volume.Get("ebs", "volumeSize") != nil {
			bytes, isKnown = kubelet.QuantityValue(volume.Get("ebs", "volumeSize").Text)
			return bytes, volume, isKnown
		}
	}
	return float64(usual.GiB) * gibibyte, nil, true
}
