// Package nodegroup reads groups of nodes from the files that users have:
// NodeGroup documents, Karpenter's NodePool and EC2NodeClass, and the output of
// aws eks describe-cluster. It gives each finding its file, line and column.
package nodegroup

import (
	"maps"
	"slices"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// Group is a set of nodes that share their user data.
type Group struct {
	Name string
	// File is where it was read from; it is empty for a group made of flags.
	File   string
	Config userdata.Config
	Launch launchspec.Spec

	sharesName bool
	origins    []origin
	karpenter  *karpenterSource
	// read are the findings of reading; atLaunch matter only to the EC2 commands.
	read, atLaunch userdata.Findings
}

// ID is the name, with the path before it if another group has the same name.
func (g *Group) ID() string {
	if g.sharesName {
		return g.File + ":" + g.Name
	}
	return g.Name
}

// SetTarget changes the target. Leaving Karpenter also drops the labels that
// mark a node as Karpenter's.
func (g *Group) SetTarget(target userdata.Target) {
	g.Config.Target = target
	if g.karpenter != nil && !isKarpenter(target) {
		g.Config.Labels = maps.Clone(g.Config.Labels)
		maps.DeleteFunc(g.Config.Labels, func(key, _ string) bool { return slices.Contains(g.karpenter.marks, key) })
	}
	if g.karpenter != nil {
		g.karpenter.retargeted = true
	}
}

// Render is [userdata.Render], with the findings of reading the group and with
// positions in its files.
func (g *Group) Render() (userdata.Result, error) {
	result := g.render()
	if err := result.Findings.Err(); err != nil {
		return userdata.Result{Findings: result.Findings}, err
	}
	return result, nil
}

// Validate returns the findings of Render, except that a NodePool without its
// EC2NodeClass is a warning.
func (g *Group) Validate() userdata.Findings {
	all := g.render().Findings
	for i := range all {
		if all[i].Code == diag.ClassMissing {
			all[i].Severity = userdata.Warning
		}
	}
	return all
}

func (g *Group) render() userdata.Result {
	config := g.Config
	if g.lacksClass() && config.Family == "" {
		config.Family = family.Default // so that the pool's labels and taints are still checked
	}
	result, _ := userdata.Render(config)
	launch := slices.DeleteFunc(g.Launch.Check(config), func(f userdata.Finding) bool { return f.Code == diag.TemplateUnexpanded })
	result.Findings = slices.Concat(g.read, g.Locate(slices.Concat(result.Findings, launch)))
	return result
}

func (g *Group) lacksClass() bool { return g.karpenter != nil && g.karpenter.class == nil }

// Request is the group as the package launchtemplate takes it, with the findings
// of reading it. Karpenter's kinds become self-managed: a node that Karpenter
// did not launch would keep its taint for good.
func (g *Group) Request() (launchspec.Request, userdata.Findings) {
	own := *g
	all := slices.Concat(g.read, g.atLaunch)
	if g.karpenter != nil && !g.karpenter.retargeted {
		source := *g.karpenter
		own.karpenter = &source
		own.SetTarget(userdata.SelfManaged)
		all = append(all, g.Locate(userdata.Findings{{
			Severity: userdata.Note, Code: diag.TargetChanged, Path: []string{"target"},
			Message: "Karpenter will not own these nodes, so they are self-managed: they get neither its taint nor its tags",
			Hint:    "udgen render --target self-managed shows their user data",
		}})...)
	}
	return launchspec.Request{Group: g.Name, Config: own.Config, Spec: g.Launch}, all
}
