package tolerations

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	osLabel           = "kubernetes.io/os"
	archLabel         = "kubernetes.io/arch"
	instanceTypeLabel = "node.kubernetes.io/instance-type"
	nodeGroupLabel    = "eks.amazonaws.com/nodegroup"
	// Only Fargate, Auto Mode and hybrid nodes have it.
	computeTypeLabel = "eks.amazonaws.com/compute-type"
)

// Nodes is what is known offline of a group's nodes.
type Nodes struct {
	Registration
	name string
	// possible holds the values that a label can have; none means that it is absent.
	possible map[string][]string
	// open are labels that a requirement names without listing their values.
	open map[string]bool
	// keysWithHoles are those of possible that have one.
	keysWithHoles []string
}

// NodesOf describes a group's nodes.
func NodesOf(g *nodegroup.Group) (Nodes, userdata.Findings) {
	registered, found := RegistrationOf(g)
	n := Nodes{Registration: registered, name: g.ID(), possible: map[string][]string{}, open: map[string]bool{}}

	// Each step knows better than those before it.
	n.addAbsentLabels(g.Config.Target)
	n.addRequirements(g.Requirements())
	n.addMachineLabels(g)
	for key, value := range registered.Labels {
		n.possible[key] = []string{value}
	}

	n.keysWithHoles = withHoles(lo.Keys(n.possible)...)
	slices.Sort(n.keysWithHoles)
	return n, found
}

// addAbsentLabels rules out the labels by which others mark the nodes that they own.
func (n Nodes) addAbsentLabels(target userdata.Target) {
	n.possible[computeTypeLabel] = nil

	// If the target is a hole, so are these labels.
	values := withHoles(string(target))
	if target != userdata.Karpenter {
		n.possible[wellknown.PoolLabel] = values
		n.possible[wellknown.ClassLabel] = values
	}
	if target != userdata.EKSManaged && target != userdata.EKSFragment {
		n.possible[nodeGroupLabel] = values
	}
}

func (n Nodes) addRequirements(requirements []nodegroup.Requirement) {
	for _, r := range requirements {
		n.open[r.Key] = r.Operator != doesNotExist
		if r.Operator == in {
			n.possible[r.Key] = r.Values
		}
	}
}

func (n Nodes) addMachineLabels(g *nodegroup.Group) {
	if system := family.Of(g.Config.Family).OS; system != "" {
		n.possible[osLabel] = []string{system}
	}
	if architecture := g.Launch.Architecture; architecture != "" {
		n.possible[archLabel] = []string{strings.Replace(string(architecture), string(launchspec.X8664), "amd64", 1)}
	}
	if types := g.Launch.InstanceTypes; len(types) > 0 {
		n.possible[instanceTypeLabel] = types
	}
}

// labelKey gives a deprecated label its present name.
func labelKey(r nodegroup.Requirement) string {
	return strings.Replace(r.Key, "beta.kubernetes.io/", "kubernetes.io/", 1)
}

// mayHaveAny reports whether a label could have any value. A key with a prefix may be set by kubelet
// or a controller. One without is private to the user, so the group would show it.
func (n Nodes) mayHaveAny(key string) bool {
	return !lo.HasKey(n.possible, key) && (strings.Contains(key, "/") || n.open[key])
}

// holesOf lists the values and keys with holes that may decide what a label is.
func (n Nodes) holesOf(key string) []string {
	if values, isKnown := n.possible[key]; isKnown {
		return withHoles(values...)
	}
	return lo.Filter(n.keysWithHoles, func(other string, _ int) bool { return mayBecome(other, key) })
}

// match is how a group's nodes meet some requirements.
type match struct {
	// isPossible says that some node of the group may meet them.
	isPossible bool
	// picksOut says that they ask for this group, and do not merely allow it.
	picksOut bool
	// undecided are the values with holes that isPossible depends on.
	undecided []string
}

func (n Nodes) matchRequirement(r nodegroup.Requirement) match {
	key := labelKey(r)
	if n.mayHaveAny(key) {
		return match{isPossible: true}
	}

	wantsLabel := r.Operator != notIn && r.Operator != doesNotExist
	isOnMostNodes := key == osLabel || key == archLabel || key == wellknown.CapacityLabel
	met := match{isPossible: true, picksOut: wantsLabel && !isOnMostNodes}

	values := n.possible[key]
	needsValue := r.Operator != exists && r.Operator != doesNotExist
	for _, value := range values {
		isDecided := !needsValue || !text.HasHole(value)
		if isDecided && karpenter.Allows(r.Operator, r.Values, value) {
			return met
		}
	}

	if len(values) > 0 && !needsValue {
		return match{}
	}
	if met.undecided = n.holesOf(key); len(met.undecided) > 0 {
		return met
	}
	return match{isPossible: len(values) == 0 && !wantsLabel}
}

func (n Nodes) matchTerm(term []nodegroup.Requirement) match {
	all := match{isPossible: true}
	for _, r := range term {
		one := n.matchRequirement(r)
		if !one.isPossible {
			return match{}
		}

		all.picksOut = all.picksOut || one.picksOut
		all.undecided = append(all.undecided, one.undecided...)
	}
	return all
}

// isWantedBy reports whether a workload wants to run on the nodes: a DaemonSet if it may select them, any other
// if its selector asks for them. If holes decide that, it is false, and returns them.
func (n Nodes) isWantedBy(w needs) (isWanted bool, undecided []string) {
	for _, term := range w.terms {
		m := n.matchTerm(term)
		wants := m.picksOut || (m.isPossible && w.isDaemonSet)
		if !wants {
			continue
		}

		if m.undecided == nil {
			return true, nil
		}
		undecided = append(undecided, m.undecided...)
	}
	return false, undecided
}
