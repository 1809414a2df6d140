package nodegroup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/manifest"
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

// constraint is a requirement, or a label of the pool's template, which Karpenter takes for one.
type constraint struct {
	Requirement
	node    *tree.Node
	isLabel bool
}

type constraints []constraint

func isCustomLabel(key string) bool {
	return !kubelet.IsKubernetesLabel(key) && !kubelet.InDomain(key, "karpenter.sh", "karpenter.k8s.aws", "topology.k8s.aws")
}

func (g *Group) constraintsOf(pool *object) (all constraints) {
	template := pool.root.Get("spec", "template")
	for i, r := range g.karpenter.requirements {
		all = append(all, constraint{r, template.Get("spec", "requirements").Closest([]string{strconv.Itoa(i)}), false})
	}
	for _, label := range template.Get("metadata", "labels").Entries() {
		isOfInstance := slices.Contains(append([]string{karpenter.CapacityLabel, typeLabel, archLabel}, zoneLabels...), label.Key) ||
			strings.HasPrefix(label.Key, "karpenter.k8s.aws/instance-")
		if isOfInstance {
			all = append(all, constraint{Requirement{label.Key, "In", []string{label.String()}}, label, true})
		}
	}
	return all
}

// allowance is what the In and NotIn constraints on one key leave.
type allowance struct {
	karpenter.Values
	// listed are the allowed values in the order of the first In. It is nil if there is no In.
	listed []string
}

func (all constraints) allowances() map[string]allowance {
	byKey := map[string]allowance{}
	for _, c := range all {
		one := byKey[c.Key]
		if c.Operator == "In" && one.listed == nil {
			one.listed = slices.Clone(c.Values)
		}
		if c.Operator == "In" || c.Operator == "NotIn" {
			one.Require(c.Operator, c.Values)
		}
		byKey[c.Key] = one
	}

	for key, one := range byKey {
		one.listed = slices.DeleteFunc(one.listed, func(value string) bool { return !one.Has(value) })
		byKey[key] = one
	}
	return byKey
}

// requirementReader takes from a pool's constraints the labels that they fix, and what a fleet can honour.
type requirementReader struct {
	*Group
	constraints
	allowances map[string]allowance
	file       *manifest.File
}

// allowed keeps the candidates that a label may have.
func (r requirementReader) allowed(key string, candidates ...string) []string {
	one := r.allowances[key]
	return lo.Filter(candidates, func(value string, _ int) bool { return one.Has(value) })
}

func (g *Group) readRequirements(pool *object) {
	all := g.constraintsOf(pool)
	r := requirementReader{Group: g, constraints: all, allowances: all.allowances(), file: pool.file}
	for _, c := range r.constraints {
		r.readConstraint(c)
	}
	if len(g.Launch.CapacityReservationSelectorTerms) > 0 {
		capacity, _ := lo.Find(r.constraints, func(c constraint) bool { return c.Key == karpenter.CapacityLabel })
		r.readReservations(cmp.Or(capacity.node, pool.root))
	}
}

// note is a finding for the EC2 commands only. A flag that replaces the setting takes it back.
func (r requirementReader) note(node *tree.Node, severity userdata.Severity, setting, message, hint string) {
	at := r.file.At(node)
	r.atLaunch = append(r.atLaunch, userdata.Finding{
		Severity: severity, Code: diag.RequirementIgnored, Message: message, Hint: hint, Path: []string{"launch", setting},
		File: r.file.Name, Line: at.Line, Column: at.Column, Excerpt: r.file.Line(at.Line),
	})
}

func (r requirementReader) readConstraint(c constraint) {
	values, launch := r.allowances[c.Key].listed, &r.Launch
	switch isSet := c.Operator == "In" || c.Operator == "NotIn"; {
	case len(values) == 1 && isCustomLabel(c.Key):
		r.setLabel(c.Key, values[0], r.file, c.node)
	case isSet && c.Key == karpenter.CapacityLabel:
		if len(values) == 1 && !c.isLabel {
			r.mark(c.Key, values[0], r.file, c.node)
		}
		r.from(r.file, c.node, "launch", "capacityType")
		r.chooseCapacity(c.node)
	case c.Operator == "In" && len(values) == 0 && !isCustomLabel(c.Key):
		r.note(c.node, userdata.Error, "requirements", "no value of "+c.Key+" meets all of the pool's requirements and labels",
			"widen one of them")
	case isSet && c.Key == typeLabel:
		launch.InstanceTypes = values
		r.from(r.file, c.node, "launch", "instanceTypes")
	case isSet && c.Key == archLabel:
		if architectures := r.allowed(archLabel, "amd64", "arm64"); len(architectures) == 1 {
			launch.Architecture = map[string]launchspec.Architecture{"amd64": launchspec.X8664, "arm64": launchspec.ARM64}[architectures[0]]
		}
	case c.Operator == "NotIn" && slices.Contains(zoneLabels, c.Key):
		launch.ExcludedZones = append(launch.ExcludedZones, c.Values...)
	case c.Operator == "In" && slices.Contains(zoneLabels, c.Key):
		if launch.Zones != nil && !slices.Equal(launch.Zones, values) {
			r.note(c.node, userdata.Error, "subnets", "udgen cannot intersect the names of zones with their IDs",
				"keep one of the two, or pass --subnet")
		}
		launch.Zones = values
	case c.Key != "kubernetes.io/os": // which the family decides
		r.note(c.node, userdata.Warning, "requirements", "udgen does not apply the requirement on "+c.Key,
			"choose the instances with --instance-type, and set a label with --label")
	}
}

const reserved = "reserved"

// chooseCapacity prefers spot, and falls back if it may, as Karpenter does. A reserved instance is launched as on-demand.
func (r requirementReader) chooseCapacity(node *tree.Node) {
	switch types := r.allowed(karpenter.CapacityLabel, string(launchspec.Spot), string(launchspec.OnDemand)); {
	case len(types) > 0:
		r.Launch.CapacityType, r.Launch.FallbackOnDemand = launchspec.CapacityType(types[0]), len(types) > 1
	case len(r.allowed(karpenter.CapacityLabel, reserved)) == 0 || len(r.Launch.CapacityReservationSelectorTerms) == 0:
		r.note(node, userdata.Error, "capacityType", "udgen launches spot and on-demand instances, and this allows neither",
			"pass --capacity-type")
	}
}

// readReservations follows Karpenter, except that one template cannot try a reservation first and then go without.
func (r requirementReader) readReservations(node *tree.Node) {
	const field = "capacityReservationSelectorTerms"
	switch types := r.allowed(karpenter.CapacityLabel, reserved, string(launchspec.Spot), string(launchspec.OnDemand)); {
	case !slices.Contains(types, reserved):
		r.Launch.CapacityReservationSelectorTerms = nil
		r.note(node, userdata.Note, field, "the pool does not allow reserved capacity, so "+field+" is not used",
			"allow reserved to use it")
	case len(types) > 1:
		r.note(node, userdata.Error, field, "udgen cannot try "+field+" first and then other capacity, as this pool allows",
			"require the capacity type reserved alone, or leave it out")
	}
}
