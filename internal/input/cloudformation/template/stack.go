package template

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// Deployment is what one stack and the stacks nested in it share.
type Deployment struct {
	// Variables give values to parameters and pseudo parameters.
	Variables map[string]string
	// Refusal is set once the work is over a limit. No value means anything after that.
	Refusal *finding.Value

	steps int
	// ssmPaths has the path of each SSM parameter, by the hole that stands for its value.
	ssmPaths map[string]string
	// referents has the path of each resource, by each hole that refers to it.
	referents map[string]string
	// decimals has the text of each number with a fraction.
	decimals map[*text.Traced]bool
}

// Stack is a template with values for its parameters.
type Stack struct {
	*Template
	*Deployment
	// Path has the logical IDs of the stacks that this one is nested in, each after a slash.
	Path string
	// Findings are about the parameters and conditions that were needed.
	Findings finding.Report

	// passed is the Parameters of a nested stack.
	passed     *attribute.Value
	parameters map[string]*attribute.Value
	conditions map[string]*Decision
	// isNaming has the clusters whose names are being worked out.
	isNaming map[*Resource]bool
	// identities are those of the resources that are referred to, and depth counts those being worked out.
	identities map[*Resource]string
	depth      int
}

// Stack starts a stack of a template. A nested one has a path, and the parameters that its parent passes.
func (d *Deployment) Stack(t *Template, path string, passed *attribute.Value) *Stack {
	if path == "" { // a long template may take more steps, as long as nothing in it multiplies them
		d.steps -= len(t.File.String()) / 2
		d.decimals = map[*text.Traced]bool{}
	}
	d.spend(t.start, len(t.Resources))

	return &Stack{
		Template:   t,
		Deployment: d,
		Path:       path,
		passed:     passed,
		parameters: map[string]*attribute.Value{},
		conditions: map[string]*Decision{},
		identities: map[*Resource]string{},
		isNaming:   map[*Resource]bool{},
	}
}

// Evaluated is a resource with its functions applied.
type Evaluated struct {
	*Resource
	// Properties is a map. UpdatePolicy may be nil.
	Properties, UpdatePolicy *attribute.Value
	Exists                   Decision

	// Findings are what CloudFormation refuses of the resource.
	Findings finding.Report
	// Unexpanded names the macros and loops in it.
	Unexpanded []finding.Value
	// HasOpenChoice says that some Fn::If in it has an unknown condition.
	HasOpenChoice bool
}

// Evaluate works out a resource, whether or not it exists.
func (s *Stack) Evaluate(r *Resource) *Evaluated {
	result := &Evaluated{Resource: r, Exists: s.Exists(r)}
	e := evaluator{Stack: s, result: result, report: &result.Findings, isSure: result.Exists.Truth == True}

	if name := r.node.Get("Condition"); name != nil {
		e.checkCondition(name)
	}

	result.Properties = attribute.NewMap(r.At)
	if n := r.node.Get("Properties"); !n.IsEmpty() {
		e.checkNames(n)
		result.Properties = e.finish(e.entry(n))
	}
	if macro := r.node.Get(transform); macro != nil {
		result.Properties.Children = append(result.Properties.Children, e.gap(macro))
	}
	if n := r.node.Get("UpdatePolicy"); !n.IsEmpty() {
		result.UpdatePolicy = e.entry(n)
	}
	return result
}

// Outline is a resource's own keys, of which only Properties has its value.
func (s *Stack) Outline(r *Evaluated) *attribute.Value {
	outline := attribute.NewMap(r.At)
	for _, n := range r.node.Entries() {
		if isExpandedLater(n) {
			continue
		}

		entry := *null(s.keyAt(n))
		if n.Key == "Properties" {
			entry = *r.Properties
		}
		entry.Key = n.Key
		outline.Children = append(outline.Children, &entry)
	}
	return outline
}

// The limits. CloudFormation takes a template of 1 MB, and EC2 user data of 16 KB.
const (
	mostSteps    = 1_000_000
	longestText  = 4 << 20
	bytesPerStep = 64
)

// spend counts some work, and reports whether it may be done.
func (d *Deployment) spend(at finding.Place, steps int) bool {
	d.steps += steps
	if d.steps > mostSteps {
		d.refuse(at, "working out the template takes more than the limit of a million steps")
	}
	return d.Refusal == nil
}

// spendOnText counts the making of a string.
func (d *Deployment) spendOnText(at finding.Place, length int) bool {
	if length > longestText {
		d.refuse(at, "this string would be longer than the limit of 4 MiB")
	}
	return d.spend(at, length/bytesPerStep)
}

func (d *Deployment) refuse(at finding.Place, why string) {
	if d.Refusal == nil {
		d.Refusal = &finding.Value{Text: why, At: at}
	}
}
