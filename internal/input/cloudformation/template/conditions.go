package template

import (
	"cmp"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// Truth is the result of a condition.
type Truth uint8

// The results.
const (
	Unknown Truth = iota
	False
	True
)

// Decision is a condition that has been worked out.
type Decision struct {
	Truth Truth
	// Hole stands for an unknown truth, and changes with all that it depends on.
	Hole string
	// Parameter is one that has decided a known truth, or "".
	Parameter string
}

func decided(isTrue bool, parameter string) Decision {
	if isTrue {
		return Decision{Truth: True, Parameter: parameter}
	}
	return Decision{Truth: False, Parameter: parameter}
}

func undecided(hole *attribute.Value) Decision { return Decision{Hole: hole.Text} }

// Exists says whether the stack has a resource.
func (s *Stack) Exists(r *Resource) Decision {
	if name := r.node.Get("Condition"); name != nil {
		return s.condition(name)
	}
	return Decision{Truth: True}
}

// CheckConditions decides them all, since CloudFormation refuses a faulty one even if nothing uses it.
func (s *Stack) CheckConditions() {
	for _, declared := range s.root.Get("Conditions").Entries() {
		if !isExpandedLater(declared) {
			s.condition(&tree.Node{Kind: tree.String, Text: declared.Key, ValueLine: declared.Line, ValueColumn: declared.Column})
		}
	}
}

// condition decides the one that a node names. Its entry is nil while that is under way.
func (s *Stack) condition(name *tree.Node) Decision {
	at := s.valueAt(name)
	e := evaluator{Stack: s, report: &s.Findings, isSure: true, isVerbatim: true, seesSecrets: true}

	declared := s.root.Get("Conditions", name.Text)
	decision, isMet := s.conditions[name.Text]
	switch {
	case decision != nil:
		return *decision
	case isMet:
		e.refusef(at, "the condition %s depends on itself", name.Text).
			See(s.keyAt(declared), "its definition").
			Hint("take one of the conditions out of the cycle")
		return undecided(invalid(at))
	case declared == nil && s.mayGainNames:
		return undecided(opaque(at, "Condition "+name.Text, s.Path))
	case declared == nil: // checkNames has reported it
		return undecided(invalid(at))
	}

	// The count of steps would allow a chain that takes hundreds of megabytes of stack.
	const mostConditions = 5000
	if len(s.conditions) >= mostConditions {
		s.refuse(at, "the template has more than the limit of 5,000 conditions")
	}

	s.conditions[name.Text] = nil
	e.checkNames(declared)
	s.conditions[name.Text] = new(e.decide(declared))
	return *s.conditions[name.Text]
}

func (e evaluator) decide(n *tree.Node) Decision {
	if !e.spend(e.valueAt(n), 1) {
		return undecided(invalid(e.valueAt(n)))
	}
	if truth, isBool := tree.ParseBool(n.String()); isBool {
		return decided(truth, "")
	}

	c, isCall := e.callAt(n)
	switch {
	case len(n.Entries()) == 1 && c.name == "Condition":
		e.checkCondition(c.argument)
		return e.condition(c.argument)
	case !isCall:
		e.refusef(e.valueAt(n), "this is no condition").Hint("use Fn::Equals, Fn::Not, Fn::And, Fn::Or or Condition")
		return undecided(invalid(e.valueAt(n)))
	case c.name == "Fn::Equals":
		return e.equals(c)
	case c.name == "Fn::Not":
		return e.not(c)
	case c.name == "Fn::And":
		return e.combine(c, False)
	case c.name == "Fn::Or":
		return e.combine(c, True)
	default:
		return undecided(e.unexpanded(c))
	}
}

func (e evaluator) equals(c call) Decision {
	arguments := e.arguments(c, "VALUE, VALUE", 2)
	if arguments == nil {
		return undecided(invalid(c.at))
	}

	left, right := e.value(arguments[0]), e.value(arguments[1])
	a, b := strings.Join(textsIn(left), ","), strings.Join(textsIn(right), ",")

	isOneEmpty := (a == "" || b == "") && text.WithoutHoles(a+b) != ""
	if a != b && text.HasHole(a+b) && !isOneEmpty {
		return undecided(e.derived(c, a+b, left, right))
	}
	return decided(a == b, cmp.Or(e.parameterAt(arguments[0]), e.parameterAt(arguments[1])))
}

// textsIn are the items of a list, or else the one text.
func textsIn(value *attribute.Value) []string {
	if value.Is(attribute.List) {
		return textsOf(value.Children)
	}
	return []string{value.Text}
}

// parameterAt is the name of the parameter that a node refers to, or "".
func (t *Template) parameterAt(n *tree.Node) string {
	if c, _ := t.callAt(n); c.name == "Ref" && t.root.Get("Parameters", c.argument.Text) != nil {
		return c.argument.Text
	}
	return ""
}

func (e evaluator) not(c call) Decision {
	arguments := e.arguments(c, "CONDITION", 1)
	if arguments == nil {
		return undecided(invalid(c.at))
	}

	inner := e.decide(arguments[0])
	if inner.Truth == Unknown {
		return undecided(e.derived(c, inner.Hole))
	}
	return decided(inner.Truth == False, inner.Parameter)
}

// combine is Fn::And or Fn::Or. One part with the deciding truth settles it, whatever else is unknown.
func (e evaluator) combine(c call, deciding Truth) Decision {
	var parts []Decision
	var holes strings.Builder
	for _, item := range c.argument.Items() {
		part := e.decide(item)
		parts = append(parts, part)
		holes.WriteString(part.Hole)
	}

	i := slices.IndexFunc(parts, func(part Decision) bool { return part.Truth == deciding })
	switch {
	case len(parts) == 0:
		e.refusef(c.at, "%s has the wrong arguments", c.name).Hint("give it a list of conditions")
		return undecided(invalid(c.at))
	case i >= 0:
		return parts[i]
	case holes.Len() > 0:
		return undecided(e.derived(c, holes.String()))
	default:
		return parts[0]
	}
}

// choose is Fn::If.
func (e evaluator) choose(c call) *attribute.Value {
	arguments := e.arguments(c, "CONDITION, IF_TRUE, IF_FALSE", 3)
	if arguments == nil {
		return invalid(c.at)
	}

	decision := e.condition(arguments[0])
	switch decision.Truth {
	case True:
		return e.value(arguments[1])
	case False:
		return e.value(arguments[2])
	}

	e.isSure = false
	ifTrue, ifFalse := e.value(arguments[1]), e.value(arguments[2])
	if e.areSame(ifTrue, ifFalse) {
		return ifTrue
	}
	if e.result != nil {
		e.result.HasOpenChoice = true
	}

	value := e.derived(c, decision.Hole, ifTrue, ifFalse)
	value.MayBeNull = mayBeUnset(ifTrue) || mayBeUnset(ifFalse)
	return value
}

func mayBeUnset(value *attribute.Value) bool { return !value.HasContent() || value.MayBeNull }

func (e evaluator) areSame(a, b *attribute.Value) bool {
	isAlike := a.Kind == b.Kind && a.Text == b.Text && e.spend(a.At, 1+len(a.Text)/bytesPerStep)
	areSameEntry := func(x, y *attribute.Value) bool { return x.Key == y.Key && e.areSame(x, y) }
	return isAlike && slices.EqualFunc(a.Children, b.Children, areSameEntry)
}
