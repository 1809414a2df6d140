package tolerations

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	osLabel   = "kubernetes.io/os"
	archLabel = "kubernetes.io/arch"
)

// Nodes is what is known offline of a group's nodes.
type Nodes struct {
	Registration
	name string
	// possible holds the values that a label can have; none means that it is absent.
	possible map[string][]string
	// open are labels that a requirement names without listing their values.
	open map[string]bool
}

// NodesOf describes a group's nodes.
func NodesOf(g *nodegroup.Group) (Nodes, userdata.Findings) {
	registered, found := RegistrationOf(g)
	n := Nodes{
		Registration: registered, name: g.ID(), open: map[string]bool{},
		possible: map[string][]string{"eks.amazonaws.com/compute-type": nil},
	}
	if g.Config.Target != userdata.Karpenter {
		n.possible[karpenter.PoolLabel], n.possible[karpenter.ClassLabel] = nil, nil
	}
	if g.Config.Target != userdata.EKSManaged && g.Config.Target != userdata.EKSFragment {
		n.possible["eks.amazonaws.com/nodegroup"] = nil
	}
	for _, r := range g.Requirements() {
		n.open[r.Key] = r.Operator != "DoesNotExist"
		if r.Operator == "In" {
			n.possible[r.Key] = r.Values
		}
	}
	if system := family.Of(g.Config.Family).OS; system != "" {
		n.possible[osLabel] = []string{system}
	}
	if architecture := g.Launch.Architecture; architecture != "" {
		n.possible[archLabel] = []string{strings.Replace(string(architecture), string(launchspec.X8664), "amd64", 1)}
	}
	if types := g.Launch.InstanceTypes; len(types) > 0 {
		n.possible["node.kubernetes.io/instance-type"] = types
	}
	for key, value := range registered.Labels {
		n.possible[key] = []string{value}
	}
	return n, found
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

// meets says whether some node of the group may meet a requirement, and whether
// the requirement picks the group out.
func (n Nodes) meets(r nodegroup.Requirement) (may, asks bool) {
	key := labelKey(r)
	if n.mayHaveAny(key) {
		return true, false
	}

	values := n.possible[key]
	positive := r.Operator != "NotIn" && r.Operator != "DoesNotExist"
	if len(values) == 0 {
		return !positive, false
	}
	may = slices.ContainsFunc(values, func(value string) bool { return karpenter.Allows(r.Operator, r.Values, value) })
	return may, may && positive && !slices.Contains([]string{osLabel, archLabel, karpenter.CapacityLabel}, key)
}

// concern reports whether a workload wants to run on the nodes: a DaemonSet if
// it may select them, any other if its selector asks for them.
func (n Nodes) concern(w needs) bool {
	return slices.ContainsFunc(w.terms, func(term []nodegroup.Requirement) bool {
		wanted := w.isDaemonSet
		for _, r := range term {
			may, asks := n.meets(r)
			wanted = wanted || asks
			if !may {
				return false
			}
		}
		return wanted
	})
}
