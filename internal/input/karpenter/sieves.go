package karpenter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/instancetype"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/instances"
	"github.com/udgen/udgen/launchspec"
)

// sieve is one thing in a pool or in its class that leaves out instance types.
type sieve struct {
	// what names it in a message.
	what string
	// remedy is for a sieve that needs more than "widen it". remedyIfAlone holds only if the sieve leaves no type by itself.
	remedy, remedyIfAlone string
	at                    finding.Place
	keep                  func(*instancetype.Set) *instancetype.Set
}

func sift(sieves []sieve) *instancetype.Set {
	left := instancetype.All()
	for _, s := range sieves {
		left = s.keep(left)
	}
	return left
}

// selection is how a pool and its class choose instance types, as Karpenter's scheduler does.
type selection struct {
	*Source
	group  *group.Group
	family *family.Family
	// classSpec is nil if the input lacks the class.
	classSpec *tree.Node

	demands []*demand
	// unknown are the requirements that could not be read.
	unknown []*tree.Node
}

func (s *Source) selection(g *group.Group) *selection {
	chosen := &selection{Source: s, group: g, family: family.Of(g.Config.Family)}
	chosen.demands, chosen.unknown = demandsOf(s.pool)
	if s.class != nil {
		chosen.classSpec = asSubmitted(s.class.Root.Get("spec"))
	}
	return chosen
}

// demandOn allows anything if the pool says nothing of the key.
func (s *selection) demandOn(key string) *demand {
	return lo.FindOrElse(s.demands, &demand{key: key}, func(d *demand) bool { return d.key == key })
}

// sieves are all but the limits of zero, with which a pool is switched off on purpose.
func (s *selection) sieves() []sieve {
	var sieves []sieve
	for _, d := range s.demands {
		if keep, terms := s.keeperOf(d), d.known(); keep != nil && len(terms) > 0 {
			at := s.pool.File.At(terms[0].node)
			sieves = append(sieves, sieve{what: describe(terms), remedyIfAlone: s.remedyFor(d), at: at, keep: keep})
		}
	}

	if s.class != nil {
		sieves = slices.Concat(sieves, s.sievesOfImage(), s.sievesOfClass(), s.sievesOfOverhead())
	}
	return append(sieves, s.sievesOfLimits(isNonZeroLimit)...)
}

func describe(terms []term) string {
	const mostTerms = 3
	return strings.Join(lo.Map(lo.Slice(terms, 0, mostTerms), func(t term, _ int) string { return t.String() }), " and ")
}

// keeperOf is nil for a label that leaves no type out.
func (s *selection) keeperOf(d *demand) func(*instancetype.Set) *instancetype.Set {
	passes := func(value string) bool {
		if value == instancetype.Absent {
			return d.allowed.schedulesAbsent()
		}
		return d.allowed.Has(value)
	}

	switch ofClass := s.valuesOfClass(d.key); {
	case d.key == wellknown.CapacityLabel && passes(reserved) && s.mayHaveReservations():
		return nil
	case instancetype.IsLabel(d.key):
		return func(types *instancetype.Set) *instancetype.Set { return types.Where(d.key, passes) }
	case ofClass != nil && !slices.ContainsFunc(ofClass, passes):
		return func(*instancetype.Set) *instancetype.Set { return &instancetype.Set{} }
	default:
		return nil
	}
}

var windowsBuilds = map[string]string{family.Windows2019: "10.0.17763", family.Windows2022: "10.0.20348", family.Windows2025: "10.0.26100"}

// valuesOfClass are those that a label may have whatever the instance type. It is nil if udgen cannot tell.
func (s *selection) valuesOfClass(key string) []string {
	isFamilyKnown := s.class != nil && s.family.Name != ""

	switch {
	case key == tenancyLabel:
		return closedValues[tenancyLabel]
	case key == osLabel && !isFamilyKnown:
		return closedValues[osLabel]
	case key == osLabel && s.family.OS == "windows":
		return []string{"windows"}
	case key == osLabel: // also for Custom
		return []string{"linux"}
	case key == windowsBuildLabel && isFamilyKnown:
		return []string{lo.ValueOr(windowsBuilds, s.family.Name, instancetype.Absent)}
	case strings.HasPrefix(key, capacityReservationPrefix) && !s.mayHaveReservations():
		return []string{instancetype.Absent}
	default:
		return nil
	}
}

func (s *selection) mayHaveReservations() bool {
	return s.class == nil || !lacksAll(s.classSpec, "capacityReservationSelectorTerms")
}

// remedyFor is for a demand that no type meets even by itself.
func (s *selection) remedyFor(d *demand) string {
	needsReservation := strings.HasPrefix(d.key, capacityReservationPrefix) || (d.key == wellknown.CapacityLabel && d.allowed.Has(reserved))

	switch {
	case needsReservation && !s.mayHaveReservations():
		return "give the class capacityReservationSelectorTerms, or allow on-demand"
	case slices.Contains(inMiB, d.key):
		return remedyInMiB
	default:
		return ""
	}
}

func (s *selection) sievesOfImage() []sieve {
	at := s.group.PlaceOf("launch", "ami")
	hasArch := func(arch string) func(*instancetype.Set) *instancetype.Set {
		return func(types *instancetype.Set) *instancetype.Set { return types.With(instancetype.ArchLabel, arch) }
	}

	var sieves []sieve
	if image, isOfOneArch := instances.OnlyArch(s.group.Images()); isOfOneArch {
		sieves = append(sieves, sieve{what: image.Written.Text, at: image.Written.At, keep: hasArch(image.Arch)})
	}

	switch {
	case s.family.OS == "windows":
		sieves = append(sieves, sieve{what: "the family " + s.family.Name + " (amd64 only)", at: at, keep: hasArch(instancetype.AMD64)})
	case s.family.HasNodeadm:
		notA1 := func(types *instancetype.Set) *instancetype.Set {
			return types.Without(types.With(instancetype.FamilyLabel, "a1"))
		}
		sieves = append(sieves, sieve{what: "the family " + s.family.Name + " (which does not run on a1)", at: at, keep: notA1})
	}
	return sieves
}

// sievesOfClass are for the fields that need some feature of the instance.
func (s *selection) sievesOfClass() []sieve {
	var sieves []sieve
	needs := func(field, feature, column string, passes func(string) bool) {
		keep := func(types *instancetype.Set) *instancetype.Set { return types.Where(column, passes) }
		sieves = append(sieves, sieve{what: field + " (" + feature + ")", at: s.class.File.At(s.classSpec.Get(field)), keep: keep})
	}
	is := func(wanted string) func(string) bool { return func(value string) bool { return value == wanted } }
	atLeast := func(least int) func(string) bool { return boundsOf("Gte", []string{strconv.Itoa(least)}).hold }

	launch := s.group.Launch
	if s.classSpec.Get("connectionTracking") != nil {
		needs("connectionTracking", "Nitro only", instancetype.HypervisorLabel, is("nitro"))
	}
	if launch.CPUOptions.NestedVirtualization == "enabled" {
		needs("cpuOptions", "nested virtualization", instancetype.NestedVirtualization, is("true"))
	}
	if isOn, _ := tree.ParseBool(s.classSpec.Get("enclaveOptions", "enabled").String()); isOn {
		needs("enclaveOptions", "Nitro Enclaves", instancetype.NitroEnclaves, is("true"))
	}

	if interfaces := launch.NetworkInterfaces; len(interfaces) > 0 {
		cards := 1 + lo.Max(lo.Map(interfaces, func(one launchspec.NetworkInterface, _ int) int { return int(one.NetworkCardIndex) }))
		efas := lo.CountBy(interfaces, func(one launchspec.NetworkInterface) bool { return one.InterfaceType == "efa-only" })

		needs("networkInterfaces", strconv.Itoa(cards)+" network cards", instancetype.NetworkCards, atLeast(cards))
		needs("networkInterfaces", strconv.Itoa(efas)+" EFAs", instancetype.EFAs, atLeast(efas))
	}
	return sieves
}
