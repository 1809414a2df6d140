package template

import (
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
)

// evaluator works out the values of one resource or condition. It is passed by value, so that a function can set a mode
// for its arguments. The values that it returns may be shared, and must be copied before they are changed.
type evaluator struct {
	*Stack
	result *Evaluated
	report *finding.Report

	// isSure is false where CloudFormation may never get, as behind an unknown condition.
	isSure bool
	// isVerbatim says that a ${NAME} in a string is meant to stay, as an Fn::Sub may yet get it.
	isVerbatim bool
	// isFreeText is for tags and the like, which no node fails for.
	isFreeText bool
	// seesSecrets is for conditions, whose values are never shown.
	seesSecrets bool
}

const transform = "Fn::Transform"

// call is the use of a function.
type call struct {
	name     string
	argument *tree.Node
	at       finding.Place
}

// callAt finds the function that a node calls, and gives it the name of its long form.
func (t *Template) callAt(n *tree.Node) (c call, isCall bool) {
	if len(n.Entries()) != 1 {
		return c, false
	}

	argument := n.Children[0]
	c = call{name: argument.Key, argument: argument, at: t.keyAt(argument)}
	switch short, isShort := strings.CutPrefix(c.name, "!"); {
	case short == "Ref":
		c.name = short
	case isShort && short == "Condition":
		c.name = short
	case isShort:
		c.name = "Fn::" + short
	default:
		return c, strings.HasPrefix(c.name, "Fn::") && !isLoop(argument)
	}
	return c, true
}

func isLoop(entry *tree.Node) bool { return strings.HasPrefix(entry.Key, "Fn::ForEach") }

// isExpandedLater is true for an entry that a transform replaces with others.
func isExpandedLater(entry *tree.Node) bool { return entry.Key == transform || isLoop(entry) }

func (e evaluator) value(n *tree.Node) *attribute.Value {
	at := e.valueAt(n)
	if !e.spend(at, 1) {
		return invalid(at)
	}
	if c, isCall := e.callAt(n); isCall {
		return e.apply(c)
	}

	switch n.Kind {
	case tree.Null:
		return null(at)
	case tree.List:
		return e.list(n)
	case tree.Map:
		return e.object(n)
	default:
		return e.literal(n)
	}
}

func null(at finding.Place) *attribute.Value {
	return &attribute.Value{Kind: attribute.Null, At: at, KeyAt: at}
}

// entry is a value with its key.
func (e evaluator) entry(n *tree.Node) *attribute.Value {
	e.isFreeText = e.isFreeText || slices.Contains([]string{"Tags", "TagSpecifications", "VersionDescription", "Parameters"}, n.Key)

	value := *e.value(n)
	value.Key, value.KeyAt = n.Key, e.keyAt(n)
	return &value
}

// list leaves out each AWS::NoValue, as does object.
func (e evaluator) list(n *tree.Node) *attribute.Value {
	list := attribute.NewList(e.valueAt(n))
	for _, child := range n.Children {
		if item := e.value(child); item.IsSet() {
			list.Children = append(list.Children, item)
		}
	}
	return list
}

func (e evaluator) object(n *tree.Node) *attribute.Value {
	object := attribute.NewMap(e.valueAt(n))

	var gap *attribute.Value
	for _, child := range n.Children {
		if isExpandedLater(child) {
			gap = e.gap(child)
		} else if entry := e.entry(child); entry.IsSet() {
			object.Children = append(object.Children, entry)
		}
	}

	if gap != nil {
		object.Children = append(object.Children, gap)
	}
	return object
}

// gap stands for the entries that a macro or a loop gives a map.
func (e evaluator) gap(entry *tree.Node) *attribute.Value {
	gap := e.unexpanded(call{name: entry.Key, argument: entry, at: e.keyAt(entry)})
	gap.Key = gap.Text
	return gap
}

func (e evaluator) apply(c call) *attribute.Value {
	switch c.name {
	case "Ref":
		return e.ref(c)
	case "Fn::GetAtt":
		return e.getAtt(c)
	case "Fn::If":
		return e.choose(c)
	case "Fn::Sub":
		return e.sub(c)
	case "Fn::Join":
		return e.join(c)
	case "Fn::Split":
		return e.split(c)
	case "Fn::Base64":
		return e.base64(c)
	case "Fn::Select":
		return e.selectItem(c)
	case "Fn::FindInMap":
		return e.findInMap(c)
	case "Fn::Length":
		return e.length(c)
	case "Fn::ImportValue":
		return e.importValue(c)
	case "Fn::GetAZs", "Fn::Cidr", "Fn::ToJsonString", "Fn::GetStackOutput":
		return opaque(c.at, "result of "+c.name, e.value(c.argument).Digest())
	default:
		return e.unexpanded(c)
	}
}

// unexpanded is the value of a macro, a loop, or a tag of some other tool's.
func (e evaluator) unexpanded(c call) *attribute.Value {
	if e.result != nil {
		e.result.Unexpanded = append(e.result.Unexpanded, finding.Value{Text: c.argument.Key, At: c.at})
	}

	written := attribute.New(c.argument.Inline(), c.at)
	value := opaque(c.at, "result of "+c.argument.Key, written.Digest())
	value.MayBeNull = true
	return value
}

// arguments are those of a function that takes a list of a fixed form, or nil after a report.
func (e evaluator) arguments(c call, form string, counts ...int) []*tree.Node {
	if items := c.argument.Items(); slices.Contains(counts, len(items)) {
		return items
	}

	e.refusef(c.at, "%s has the wrong arguments", c.name).Hint("give it the list [%s]", form)
	return nil
}

// refusef reports what CloudFormation refuses, if it is sure to get there and no macro may mend it first.
func (e evaluator) refusef(at finding.Place, format string, args ...any) *finding.Finding {
	if !e.isSure || e.HasMacros() {
		return new(finding.Finding) // which nobody will see
	}
	return e.report.Errorf(at, finding.StackInvalid, format, args...)
}

// literal is a scalar as it is written. CloudFormation passes on a boolean of any spelling as true or false.
func (e evaluator) literal(n *tree.Node) *attribute.Value {
	at := e.valueAt(n)
	if truth, _ := tree.ParseBool(n.Text); n.Kind == tree.Bool && len(n.Text) > len("y") {
		return attribute.New(strconv.FormatBool(truth), at)
	}
	if !e.spendOnText(at, len(n.Text)) {
		return invalid(at)
	}

	traced := e.trace(n)
	if !e.isVerbatim {
		traced = e.withoutSub(traced)
	}
	if n.Kind == tree.Float {
		e.decimals[traced] = true
	}
	return fromTraced(traced, at)
}

// IsDecimal reports whether a value is written as a number with a fraction, and not in quotes.
func (d *Deployment) IsDecimal(value *attribute.Value) bool {
	return value != nil && d.decimals[value.Traced]
}
