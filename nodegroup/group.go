// Package nodegroup reads groups of nodes from the files that users have:
// NodeGroup documents, Karpenter's NodePool and EC2NodeClass, eksctl's ClusterConfig,
// Terraform's plans, and the output of aws eks describe-cluster. It gives each finding its file, line and column.
package nodegroup

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// Group is a set of nodes that share their user data.
type Group struct {
	Name string
	// File is where it was read from; it is empty for a group made of flags.
	File string
	// Resource is its address, if File is a Terraform plan.
	Resource string
	Config   userdata.Config
	Launch   launchspec.Spec

	sharesName bool
	origins    []origin
	karpenter  *karpenterSource
	eksctl     *eksctlSource
	planned    *plannedSource
	resources  resources
	// unfilled names the variables whose values were set aside.
	unfilled []string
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
	if g.karpenter != nil { // user data can be written of a manifest that is never applied
		for _, refusal := range g.karpenter.refusals() {
			if refusal.Severity == userdata.Error && result.Findings.Err() == nil && !g.karpenter.retargeted {
				refusal.Severity = userdata.Warning
				result.Findings = append(result.Findings, refusal)
			}
		}
	}
	result.Findings = g.resources.place(result.Findings)
	if err := result.Findings.Err(); err != nil {
		return userdata.Result{Findings: result.Findings}, err
	}
	return result, nil
}

// Validate returns the findings of Render, except that a NodePool without its
// EC2NodeClass is a warning, and a manifest that the API server would refuse an error.
func (g *Group) Validate() userdata.Findings {
	var all userdata.Findings
	if g.eksctl != nil {
		all = g.asEksctlWould()
	} else {
		all = g.render().Findings
	}
	if g.karpenter != nil && !g.karpenter.retargeted {
		all = g.karpenter.withRefusals(all)
	}
	if len(g.unfilled) > 0 {
		all = slices.DeleteFunc(all, func(f userdata.Finding) bool { return f.Code == diag.ClusterIncomplete || isDueToVariable(f) })
	}
	for i := range all {
		if all[i].Code == diag.ClassMissing {
			all[i].Severity = userdata.Warning
		}
	}
	return g.resources.place(all)
}

func (g *Group) render() userdata.Result {
	if g.planned != nil {
		return g.planned.result(g.read)
	}
	config := g.Config
	if g.lacksClass() && config.Family == "" {
		config.Family = family.Default // so that the pool's labels and taints are still checked
	}
	result, _ := userdata.Render(config)
	launch := slices.DeleteFunc(g.Launch.Check(config), func(f userdata.Finding) bool { return f.Code == diag.TemplateUnexpanded })
	result.Findings = slices.Concat(g.read, g.Locate(slices.Concat(result.Findings, launch, g.checkStartupTaints())))
	for i, f := range result.Findings {
		if g.karpenter != nil {
			result.Findings[i].Hint = cmp.Or(karpenterHints[f.Code], f.Hint)
		}
	}
	return result
}

func (g *Group) lacksClass() bool { return g.karpenter != nil && g.karpenter.class == nil }

// Line is where the group starts in its file. It is 0 for flags and for a plan.
func (g *Group) Line() int {
	if node := g.originOf(nil).node; node != nil && g.Resource == "" {
		return int(node.Line)
	}
	return 0
}

// Request is the group as the package launchtemplate takes it, with the findings
// of reading it. Karpenter's kinds become self-managed: a node that Karpenter
// did not launch would keep its taint for good.
func (g *Group) Request() (launchspec.Request, userdata.Findings) {
	own := *g
	all := slices.Concat(g.read, g.atLaunch)
	if g.eksctl != nil || g.Resource != "" {
		all = userdata.Findings{{
			Severity: userdata.Error, Code: diag.KindUnsupported, File: g.File, Resource: g.Resource,
			Message: "the nodes of " + g.Name + " are " + lo.Ternary(g.eksctl != nil, "eksctl", "Terraform") + "'s to launch",
			Hint:    "udgen convert makes a NodeGroup of them",
		}}
	}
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
	if len(g.unfilled) > 0 {
		all = append(all, userdata.Finding{
			Severity: userdata.Error, Code: diag.TemplateUnexpanded, File: g.File, Hint: "give its value",
			Message: "the variable " + g.unfilled[0] + " was set aside, so the group is not fit for a node",
		})
	}
	errs, _ := errors.AsType[userdata.Findings](all.Err())
	return launchspec.Request{Group: g.Name, Config: own.Config, Spec: g.Launch, Errors: errs}, all
}
