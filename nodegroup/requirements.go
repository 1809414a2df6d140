package nodegroup

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// Requirement limits the values that a label has on a NodePool's nodes.
type Requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

// Requirements are those of the group's NodePool, if it has one.
func (g *Group) Requirements() []Requirement {
	if g.karpenter == nil {
		return nil
	}
	return slices.Clone(g.karpenter.requirements)
}

const (
	typeLabel = "node.kubernetes.io/instance-type"
	archLabel = "kubernetes.io/arch"
)

var zoneLabels = []string{"topology.kubernetes.io/zone", "topology.k8s.aws/zone-id"}

// allowed applies a key's In and NotIn requirements to the candidates. With no
// candidates given, the first In supplies them.
func (g *Group) allowed(key string, candidates ...string) []string {
	values := candidates
	for _, r := range g.karpenter.requirements {
		if r.Key == key && r.Operator == "In" && values == nil {
			values = slices.Clone(r.Values)
		}
	}
	for _, r := range g.karpenter.requirements {
		if r.Key == key && (r.Operator == "In" || r.Operator == "NotIn") {
			values = slices.DeleteFunc(values, func(value string) bool { return slices.Contains(r.Values, value) != (r.Operator == "In") })
		}
	}
	return values
}

// readRequirements takes from the requirements the labels that they fix, and
// what a fleet can honour.
func (g *Group) readRequirements(pool *object) {
	list := pool.root.Get("spec", "template", "spec", "requirements")
	for i, r := range g.karpenter.requirements {
		node := list.Closest([]string{strconv.Itoa(i)})
		note := func(severity userdata.Severity, setting, message, hint string) {
			at := pool.file.At(node)
			g.atLaunch = append(g.atLaunch, userdata.Finding{
				Severity: severity, Code: diag.RequirementIgnored, Message: message, Hint: hint, Path: []string{"launch", setting},
				File: pool.file.Name, Line: at.Line, Column: at.Column, Excerpt: pool.file.Line(at.Line),
			})
		}
		values := g.allowed(r.Key)
		isCustom := !kubelet.IsKubernetesLabel(r.Key) && !kubelet.InDomain(r.Key, "karpenter.sh", "karpenter.k8s.aws", "topology.k8s.aws")
		isSet := r.Operator == "In" || r.Operator == "NotIn"
		switch {
		case len(values) == 1 && isCustom:
			g.setLabel(r.Key, values[0], pool.file, node)
		case isSet && r.Key == karpenter.CapacityLabel:
			if len(values) == 1 {
				g.mark(r.Key, values[0], pool.file, node)
			}
			g.from(pool.file, node, "launch", "capacityType")
			if !g.chooseCapacity() {
				note(userdata.Error, "capacityType", "udgen launches spot and on-demand instances, and this allows neither",
					"pass --capacity-type")
			}
		case isSet && r.Key == typeLabel:
			g.Launch.InstanceTypes = values
			g.from(pool.file, node, "launch", "instanceTypes")
		case isSet && r.Key == archLabel:
			if architectures := g.allowed(archLabel, "amd64", "arm64"); len(architectures) == 1 {
				g.Launch.Architecture = map[string]launchspec.Architecture{"amd64": launchspec.X8664,
					"arm64": launchspec.ARM64}[architectures[0]]
			}
		case r.Operator == "NotIn" && slices.Contains(zoneLabels, r.Key):
			g.Launch.ExcludedZones = append(g.Launch.ExcludedZones, r.Values...)
		case r.Operator == "In" && slices.Contains(zoneLabels, r.Key):
			g.Launch.Zones = append(g.Launch.Zones, values...)
		case r.Key != "kubernetes.io/os": // which the family decides
			note(userdata.Warning, "requirements", fmt.Sprintf("udgen does not apply the requirement on %s", r.Key),
				"choose the instances with --instance-type, and set a label with --label")
		}
	}
}

// chooseCapacity prefers spot, and falls back if it may, as Karpenter does.
func (g *Group) chooseCapacity() bool {
	types := g.allowed(karpenter.CapacityLabel, string(launchspec.Spot), string(launchspec.OnDemand))
	if len(types) > 0 {
		g.Launch.CapacityType, g.Launch.FallbackOnDemand = launchspec.CapacityType(types[0]), len(types) > 1
	}
	return len(types) > 0
}
