package template

import (
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

func isSecret(declared *tree.Node) bool {
	isSet, _ := tree.ParseBool(declared.Get("NoEcho").String())
	return isSet
}

// DeclaredParameters names them all, and those with no default. They are not known if a transform may change them.
func (t *Template) DeclaredParameters() (all, required []string, areKnown bool) {
	for _, declared := range t.root.Get("Parameters").Entries() {
		all = append(all, declared.Key)
		if declared.Get("Default") == nil {
			required = append(required, declared.Key)
		}
	}
	return all, required, !t.HasMacros() && !t.hasFunctionInSections()
}

// parameter is a parameter's value where it is used. A default keeps its own place.
func (e evaluator) parameter(declared *tree.Node, at finding.Place) *attribute.Value {
	value := e.parameters[declared.Key]
	if value == nil {
		value = e.settle(declared)
		e.parameters[declared.Key] = value
	}

	if !e.spendOnText(at, len(value.Text)) {
		return invalid(at)
	}
	if isSecret(declared) && value.Text != "" && !e.seesSecrets {
		return opaque(at, "NoEcho "+declared.Key, value.Digest())
	}
	if hasNoPlace := value.At.Source == nil; hasNoPlace {
		value = attribute.New(value.Text, at)
	}

	switch kind := declared.Get("Type").String(); {
	case value.IsUnknown():
		return value
	case strings.HasPrefix(kind, "AWS::SSM::Parameter::Value<"):
		return e.inSSM(value.At, value.Text)
	case value.Is(attribute.Scalar) && (kind == "CommaDelimitedList" || strings.HasPrefix(kind, "List<")):
		return e.cut(value, ",", " ")
	default:
		return value
	}
}

// settle takes what the parent stack passes, else a variable, else the default. A value that no file holds has no place.
func (s *Stack) settle(declared *tree.Node) *attribute.Value {
	name := declared.Key
	given, isGiven := s.Variables[name]

	var value *attribute.Value
	switch passed := s.passed.Get(name); {
	case passed != nil:
		value = passed
	case isGiven:
		value = attribute.New(given, finding.Place{})
	case !declared.Get("Default").IsEmpty():
		value = evaluator{Stack: s, isVerbatim: true}.constant(declared.Get("Default"))
	default:
		return opaque(finding.Place{}, name, "")
	}

	if !s.checkAllowed(declared, value) {
		return invalid(finding.Place{})
	}
	return value
}

// constant is a value of a section that takes no functions.
func (e evaluator) constant(n *tree.Node) *attribute.Value {
	if c, isCall := e.callAt(n); isCall {
		return e.unexpanded(c)
	}
	if n.IsScalar() {
		return e.literal(n)
	}

	list := attribute.NewList(e.valueAt(n))
	for _, item := range n.Items() {
		if e.spend(list.At, 1) {
			list.Children = append(list.Children, e.constant(item))
		}
	}
	return list
}

func (s *Stack) checkAllowed(declared *tree.Node, value *attribute.Value) (isAllowed bool) {
	choices := declared.Get("AllowedValues")
	isPlainString := declared.Get("Type").String() == "String" && !isSecret(declared)
	if !isPlainString || len(choices.Items()) == 0 || text.HasHole(value.Text) || s.HasMacros() {
		return true
	}

	e := evaluator{Stack: s, report: &s.Findings, isSure: true, isVerbatim: true}
	allowed := textsOf(e.constant(choices).Children)
	if slices.ContainsFunc(allowed, func(choice string) bool { return mayBeReadAlike(choice, value.Text) }) {
		return true
	}

	at := s.keyAt(choices)
	if value.At.Source != nil {
		at = value.At
	}
	e.refusef(at, "%q is not among the AllowedValues of the parameter %s", finding.Short(value.Text), declared.Key).
		Hint("use one of %s", finding.Short(strings.Join(allowed, ", ")))
	return false
}

// mayBeReadAlike allows for YAML, which may take a text without quotes for a boolean or a number.
func mayBeReadAlike(a, b string) bool {
	truthOfA, isBoolA := tree.ParseBool(a)
	truthOfB, isBoolB := tree.ParseBool(b)
	if isBoolA && isBoolB {
		return truthOfA == truthOfB
	}

	numberA, errA := strconv.ParseFloat(a, 64)
	numberB, errB := strconv.ParseFloat(b, 64)
	return a == b || (errA == nil && errB == nil && numberA == numberB)
}
