package template

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

const noValue = "AWS::NoValue"

// pseudoParameters has the variable that gives each a value.
var pseudoParameters = map[string]string{
	"AWS::AccountId":        "AWS_ACCOUNT_ID",
	"AWS::NotificationARNs": "AWS_NOTIFICATION_ARNS",
	"AWS::Partition":        "AWS_PARTITION",
	"AWS::Region":           "AWS_REGION",
	"AWS::StackId":          "AWS_STACK_ID",
	"AWS::StackName":        "AWS_STACK_NAME",
	"AWS::URLSuffix":        "AWS_URL_SUFFIX",
}

// clusterTypes has the path of the name and the version, for each type that is a cluster.
var clusterTypes = map[string]struct{ name, version []string }{
	"AWS::EKS::Cluster":          {name: []string{"Name"}, version: []string{"Version"}},
	"AWSQS::EKS::Cluster":        {name: []string{"Name"}, version: []string{"Version"}},
	"Custom::AWSCDK-EKS-Cluster": {name: []string{"Config", "name"}, version: []string{"Config", "version"}},
}

// IsCluster reports whether the resource is an EKS cluster.
func (r *Resource) IsCluster() bool {
	_, isCluster := clusterTypes[r.Type]
	return isCluster
}

// ClusterVersion is the Kubernetes version of a cluster, or nil.
func (r *Evaluated) ClusterVersion() *attribute.Value {
	return r.Properties.Get(clusterTypes[r.Type].version...)
}

// Ref is what a Ref to a resource gives.
func (s *Stack) Ref(r *Resource) string { return evaluator{Stack: s}.refToResource(r, r.At).Text }

// GetAtt is what an Fn::GetAtt of a resource gives.
func (s *Stack) GetAtt(r *Resource, name string) string { return s.attributeOf(r.ID, name, r.At).Text }

func (e evaluator) ref(c call) *attribute.Value {
	e.isVerbatim = true
	name := e.value(c.argument)
	if text.HasHole(name.Text) {
		return e.derived(c, name.Text)
	}
	return e.named(name.Text, c.at)
}

// named is the value of a parameter, a pseudo parameter or a resource.
func (e evaluator) named(name string, at finding.Place) *attribute.Value {
	declared, resource, variable := e.root.Get("Parameters", name), e.byID[name], pseudoParameters[name]

	switch {
	case name == noValue:
		return null(at)
	case declared != nil:
		return e.parameter(declared, at)
	case resource != nil:
		e.checkExists(resource, at)
		return e.refToResource(resource, at)
	case e.Path != "" && (name == "AWS::StackName" || name == "AWS::StackId"): // which CloudFormation makes up for a nested stack
		return opaque(at, name, e.Path)
	case variable != "":
		return e.variable(variable, at)
	case e.mayGainNames:
		return opaque(at, "Ref "+name, e.Path)
	default: // checkNames has reported it
		return invalid(at)
	}
}

// variable is a hole unless the user has given it.
func (d *Deployment) variable(name string, at finding.Place) *attribute.Value {
	if value, isGiven := d.Variables[name]; isGiven {
		return attribute.New(value, at)
	}
	return opaque(at, name, "")
}

// refToResource is a hole, except for a cluster that is given a name.
func (e evaluator) refToResource(r *Resource, at finding.Place) *attribute.Value {
	if r.IsCluster() && !e.isNaming[r] {
		e.isNaming[r] = true
		defer delete(e.isNaming, r)

		written := r.node.Get("Properties").Get(clusterTypes[r.Type].name...)
		if !written.IsEmpty() {
			if name := (evaluator{Stack: e.Stack}).value(written); name.Text != "" {
				return name
			}
		}
	}
	return e.reference(r.ID, "Ref "+r.ID, at)
}

func (e evaluator) checkExists(r *Resource, at finding.Place) {
	if e.isSure && e.result != nil && e.Exists(r).Truth == False {
		e.refusef(at, "this refers to %s, which does not exist, as its condition is false", r.ID).
			See(e.keyAt(r.node.Get("Condition")), "its condition").
			Hint("give this resource the same Condition, or refer to it inside an Fn::If")
	}
}

func (e evaluator) getAtt(c call) *attribute.Value {
	e.isVerbatim = true
	argument := e.value(c.argument)

	path := argument.Text
	if argument.Is(attribute.List) {
		path = strings.Join(textsOf(argument.Children), ".")
	}

	id, name, hasName := strings.Cut(path, ".")
	switch {
	case text.HasHole(path):
		return e.derived(c, path)
	case !hasName:
		e.refusef(c.at, "Fn::GetAtt needs a resource and an attribute").Hint("write RESOURCE.ATTRIBUTE")
		return invalid(c.at)
	default:
		return e.attribute(id, name, c.at)
	}
}

func (e evaluator) attribute(id, name string, at finding.Place) *attribute.Value {
	r := e.byID[id]
	switch {
	case r == nil && !e.mayGainNames: // checkNames has reported it
		return invalid(at)
	case r != nil:
		e.checkExists(r, at)
	}
	return e.attributeOf(id, name, at)
}

func (s *Stack) attributeOf(id, name string, at finding.Place) *attribute.Value {
	return s.reference(id, id+"."+name, at)
}

// resourceOf is the logical ID in the argument of an Fn::GetAtt, or "" if a function gives it.
func resourceOf(argument *tree.Node) string {
	id, _, _ := strings.Cut(argument.Closest([]string{"0"}).String(), ".")
	return id
}
