// Package nodegroup reads groups of nodes from the files that users have:
// NodeGroup documents, Karpenter's NodePool and EC2NodeClass, eksctl's ClusterConfig,
// Terraform's plans, and the output of aws eks describe-cluster. It gives each finding its file, line and column.
package nodegroup

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/native"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// Group is a set of nodes that share their user data. It is a struct with these fields:
//
//	Name     string
//	File     string // where it was read from; empty for a group made of flags
//	Resource string // its address, if File is a Terraform plan
//	Config   userdata.Config
//	Launch   launchspec.Spec
type Group group.Group

func (g *Group) internal() *group.Group { return (*group.Group)(g) }

// ID is the name, with the path before it if another group has the same name.
func (g *Group) ID() string { return g.internal().ID() }

// Line is where the group starts in its file. It is 0 for flags and for a plan.
func (g *Group) Line() int { return g.internal().Line() }

// SetTarget changes the target. Leaving Karpenter also drops the labels that
// mark a node as Karpenter's.
func (g *Group) SetTarget(target userdata.Target) { g.internal().SetTarget(target) }

// Describe fills in the cluster's details that the group lacks from EKS's
// description, and warns of those in which the two differ.
func (g *Group) Describe(described userdata.Cluster) { g.internal().Describe(described) }

// Attribute records that the setting at path, named as in a NodeGroup file, now
// comes from source, a flag for example. Findings about it then say so.
func (g *Group) Attribute(source string, path ...string) { g.internal().FromFlag(source, path...) }

// Locate gives findings about the group's settings their place in its files.
func (g *Group) Locate(all userdata.Findings) userdata.Findings {
	return present.Placed(all, g.internal().Locate)
}

// Render is [userdata.Render], with the findings of reading the group and with
// positions in its files.
func (g *Group) Render() (userdata.Result, error) {
	result := g.internal().Check(group.Rendering).Result
	return result, result.Findings.Err()
}

// Validate returns the findings of Render, except that a NodePool without its
// EC2NodeClass is a warning, and a manifest that the API server would refuse an error.
func (g *Group) Validate() userdata.Findings { return g.internal().Check(group.Validating).Findings }

// Request is the group as the package launchtemplate takes it, with the findings
// of reading it. Karpenter's kinds become self-managed: a node that Karpenter
// did not launch would keep its taint for good.
func (g *Group) Request() (launchspec.Request, userdata.Findings) { return g.internal().Request() }

// LeftBehind names what the group's source sets and the group does not hold, for one that is no NodeGroup.
func (g *Group) LeftBehind() userdata.Findings {
	var r finding.Report
	g.internal().Source().LeftBehind(&r, g.internal())
	return present.Findings(&r)
}

// Encode writes the group as a NodeGroup document, with its user data inline.
func (g *Group) Encode() ([]byte, error) { return native.Encode(g.internal()) }

// Unfilled names the variables that [Options.AllowVariables] has let pass, and that kept a check from running.
// In the group's settings, [StandIn] takes the place of each.
func (g *Group) Unfilled() []string { return g.internal().Unfilled() }

// StandIn is the word that takes the place of ${name}. It has only lower-case letters and digits, and no check refuses it.
func StandIn(name string) string { return text.Hole("${" + name + "}") }

// Schema returns the JSON Schema of a NodeGroup, with which editors complete
// and check the file.
func Schema() []byte { return native.Schema() }
