package karpenter

import (
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/karpenter/cel"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// expression is a value of spec.kubelet that Karpenter, from 1.15 on, takes for CEL and works out for each instance type.
type expression struct {
	// resource is "" for maxPods.
	field, resource string
	node            *tree.Node
}

// expressionsIn finds a maxPods that is a string, and each reservation that is no quantity.
func expressionsIn(settings *tree.Node) []expression {
	var found []expression
	if maxPods := settings.Get(kubelet.MaxPods); maxPods.Is(tree.String) {
		found = append(found, expression{field: kubelet.MaxPods, node: maxPods})
	}

	for _, field := range []string{"kubeReserved", "systemReserved"} {
		for _, amount := range settings.Get(field).Entries() {
			if _, isQuantity := kubelet.QuantitySign(amount.Text); amount.Is(tree.String) && !isQuantity {
				found = append(found, expression{field: field, resource: amount.Key, node: amount})
			}
		}
	}
	return found
}

// path is that of the setting in a group.
func (e expression) path() []string { return lo.Compact([]string{"kubelet", e.field, e.resource}) }

func (e expression) name() string { return strings.Join(e.path(), ".") }

func (e expression) plainForm() string {
	if e.field == kubelet.MaxPods {
		return "an integer"
	}
	return "a quantity"
}

// unknownExpressions are those whose values udgen lacks. It leaves a wrong one to the usual checks, and one that a flag has replaced.
func (s *Source) unknownExpressions(g *group.Group) []expression {
	if s.class == nil {
		return nil
	}

	return lo.Filter(expressionsIn(asSubmitted(s.class.Root.Get("spec", "kubelet"))), func(e expression, _ int) bool {
		_, err := strconv.Atoi(e.node.Text)
		isConstant := err == nil
		return !isConstant && !e.node.HasHole() && cel.Check(e.node.Text) == nil && g.IsInFile(e.path()...)
	})
}

// withHolesFor puts a hole in the place of each expression. It also returns their names.
func withHolesFor(expressions []expression, settings userdata.Kubelet) (_ userdata.Kubelet, holeNames []string) {
	if len(expressions) == 0 {
		return settings, nil
	}

	root, _ := tree.FromValue(map[string]any(settings)) // these were read from text
	for _, e := range expressions {
		if value := root.Get(e.path()[1:]...); value != nil {
			value.Text = text.Hole(e.node.Text)
			holeNames = append(holeNames, text.HoleNames(value.Text)...)
		}
	}

	withHoles, _ := root.Value().(map[string]any)
	return withHoles, holeNames
}

func (s *Source) noteExpressions(r *finding.Report, expressions []expression) {
	for _, e := range expressions {
		r.Notef(s.class.File.At(e.node), finding.ValueUnchecked,
			"Karpenter works out %s for each instance type, so its value is not checked", e.name()).
			Unknown(e.name()).
			Hint("to check one value, pass %s", e.flag())
	}
}

// refuseExpressions is for user data that a node will get.
func (s *Source) refuseExpressions(r *finding.Report, expressions []expression) {
	for _, e := range expressions {
		r.Errorf(s.class.File.At(e.node), finding.KubeletInvalid,
			"%s is an expression that only Karpenter works out, for each instance type, so udgen cannot write its value", e.name()).
			Hint("give it %s with %s", e.plainForm(), e.flag())
	}
}

func (e expression) flag() string { return "--kubelet " + strings.Join(e.path()[1:], ".") + "=VALUE" }
