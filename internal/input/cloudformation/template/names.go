package template

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// checkNames reports each name below a node that the template does not declare. CloudFormation refuses one also in the
// branch of an Fn::If that does not hold.
func (e evaluator) checkNames(n *tree.Node) {
	if e.mayGainNames || isExpandedLater(n) || !e.spend(e.valueAt(n), 1) {
		return
	}

	e.isSure = true
	if c, isCall := e.callAt(n); isCall {
		e.checkCall(c)
	}
	for _, child := range n.Children {
		e.checkNames(child)
	}
}

func (e evaluator) checkCall(c call) {
	switch c.name {
	case "Ref":
		if name := c.argument.Text; c.argument.IsScalar() && (!e.isDeclared(name) || strings.Contains(name, ".")) {
			e.refusef(c.at, "the template has no parameter or resource %s", finding.Short(name)).
				Hint("%s", finding.Suggest(name, e.names(), "declare it; for an attribute, use Fn::GetAtt"))
		}
	case "Fn::GetAtt":
		if id := resourceOf(c.argument); id != "" && e.byID[id] == nil {
			e.refusef(c.at, "the template has no resource %s", finding.Short(id)).
				Hint("%s", finding.Suggest(id, slices.Collect(maps.Keys(e.byID)), "name one of its Resources"))
		}
	case "Fn::If":
		if items := c.argument.Items(); len(items) > 0 {
			e.checkCondition(items[0])
		}
	case "Fn::Sub":
		e.checkSub(partsOfSub(c.argument))
	}
}

func (e evaluator) checkCondition(name *tree.Node) {
	e.isSure = !e.mayGainNames
	conditions := e.root.Get("Conditions")

	switch {
	case !name.IsScalar():
		e.refusef(e.valueAt(name), "this must be the name of a condition").Hint("declare it under Conditions, and write only its name here")
	case conditions.Get(name.Text) == nil:
		e.refusef(e.valueAt(name), "the template has no condition %s", finding.Short(name.Text)).
			Hint("%s", finding.Suggest(name.Text, tree.Keys(conditions), "declare it under Conditions"))
	}
}

func (e evaluator) checkSub(pattern, variables *tree.Node) {
	if !e.spendOnText(e.valueAt(pattern), len(pattern.Text)) {
		return
	}

	traced := e.trace(pattern)
	for p := range placeholdersIn(pattern.Text) {
		if p.isEscape || variables.Get(p.name) != nil || e.isDeclared(p.name) {
			continue
		}
		if e.Refusal != nil {
			return
		}

		name, known := finding.Short(p.name), append(tree.Keys(variables), e.names()...)
		hint := "if it is the script's own, write ${!" + name + "}"
		if meant, isSlip := lo.Find(known, func(other string) bool { return isSlipOf(name, other) }); isSlip {
			hint = "did you mean ${" + meant + "}? Or, " + hint
		}

		// With a ${ in it, the report would take the name for a part of some other tool's template.
		name, _, _ = strings.Cut(name, "${")
		e.refusef(placeIn(traced, p.start), "Fn::Sub cannot fill in ${%s}, which is no parameter, resource or variable", name).
			Hint("%s", hint)
	}
}

// isSlipOf is false for short names, which are all near each other.
func isSlipOf(name, known string) bool {
	const shortest = 5
	return len(name) >= shortest && text.IsMadeOf(name, "_:") && finding.IsSlipOf(name, known)
}

// isDeclared reports whether Fn::Sub can fill in a name, with no variables of its own.
func (t *Template) isDeclared(name string) bool {
	if id, _, isAttribute := strings.Cut(name, "."); isAttribute {
		return t.byID[id] != nil
	}
	return name == noValue || pseudoParameters[name] != "" || t.root.Get("Parameters", name) != nil || t.byID[name] != nil
}

// names are those that a Ref may have.
func (e evaluator) names() []string {
	names := slices.Concat(tree.Keys(e.root.Get("Parameters"), e.root.Get("Resources")), slices.Sorted(maps.Keys(pseudoParameters)))
	e.spend(e.start, len(names))
	return append(names, noValue)
}
