// Package upgrade says what an upgrade of Kubernetes would break, and which nodes it would replace.
//
// A cluster goes up one minor version at a time. So each group is checked at each of those steps, and what a step adds to the
// findings of the one before begins there.
package upgrade

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

// Result is what an upgrade does to some groups.
type Result struct {
	// Findings are those that are new at some step, each with its BeginsAt.
	Findings userdata.Findings
	// Unknown names the values that kept checks from running.
	Unknown []string
	Groups  []Group
}

// Group is what an upgrade does to the running nodes of one group.
type Group struct {
	Name string `json:"name"`
	// From is the version that its nodes have now, or "" if the input does not tell.
	From        string         `json:"from"`
	Replacement change.Verdict `json:"replacement"`
	Explanation string         `json:"explanation"`
}

// Check follows the groups up to a minor version.
func Check(groups []*group.Group, target int) Result {
	var result Result
	for _, one := range parallel.Map(groups, func(g *group.Group) Result { return checkGroup(g, target) }) {
		result.Findings = append(result.Findings, one.Findings...)
		result.Unknown = append(result.Unknown, one.Unknown...)
		result.Groups = append(result.Groups, one.Groups...)
	}

	result.Unknown = lo.Uniq(result.Unknown)
	result.Findings = append(result.Findings, whatIsNotKnown(result.Groups, target)...)
	return result
}

func checkGroup(g *group.Group, target int) Result {
	current, isKnown := kubelet.Minor(g.Source().KubeletVersion(g))

	baseline := g.After(group.Upgrade(current)).Check(group.Validating)
	steps := startTrail(baseline.Findings)
	unknown := baseline.Unknown

	first := current + 1
	if !isKnown {
		first = min(kubelet.FirstMinor, target)
	}

	for minor := first; minor <= target; minor++ {
		checked := g.After(group.Upgrade(minor)).Check(group.Validating)
		steps.advance(checked.Findings, versionOf(minor))
		unknown = append(unknown, checked.Unknown...)
	}

	effect := effectOnNodes(g, target)
	summary := Group{Name: g.ID(), Replacement: effect.Verdict, Explanation: effect.Reason}
	if !isKnown { // so what is over by the target may never have been the group's concern
		return Result{Findings: steps.stillThere(), Unknown: unknown, Groups: []Group{summary}}
	}

	summary.From = versionOf(current)
	return Result{Findings: steps.begun, Unknown: unknown, Groups: []Group{summary}}
}

func effectOnNodes(g *group.Group, target int) change.Effect {
	if current, _ := kubelet.Minor(g.Source().KubeletVersion(g)); current >= target {
		return change.Stays("they are on " + versionOf(current) + " already")
	}

	effect := effectOfTool(g)
	if f := family.Of(g.Config.Family); effect.Verdict == change.Yes && f.EndsBefore(target) {
		return change.Stays("EKS has no " + f.Name + " image for them after " + versionOf(f.LastMinor))
	}
	return effect
}

func effectOfTool(g *group.Group) change.Effect {
	if rollout := g.Source().Rollout(); rollout != nil {
		return rollout.OnUpgrade(g)
	}
	if g.Config.Target == userdata.EKSFragment {
		return change.MayReplace("EKS updates them when you change the node group's version")
	}
	return g.ImageOnUpgrade(change.Replaces("the next launch template version has the new image, which makes running instances outdated"))
}

// whatIsNotKnown has the findings that are about the whole run.
func whatIsNotKnown(groups []Group, target int) userdata.Findings {
	var r finding.Report
	group.CheckVersionIsCovered(&r, finding.Place{Flag: "--upgrade-to"}, versionOf(target))

	if withoutVersion := lo.Filter(groups, func(g Group, _ int) bool { return g.From == "" }); len(withoutVersion) > 0 {
		which := withoutVersion[0].Name
		if len(withoutVersion) > 1 {
			which += " and " + strconv.Itoa(len(withoutVersion)-1) + " more"
		}

		r.Notef(finding.Place{}, finding.VersionUnknown,
			"the input does not tell the Kubernetes version of %s, so udgen shows all that has changed since 1.%d",
			which, kubelet.FirstMinor).
			Hint("pass --kubernetes-version, or set kubernetesVersion in .udgen.yaml")
	}
	return present.Findings(&r)
}

// InOrderOfSteps puts first what has to be fixed first, and keeps the order within a step.
func InOrderOfSteps(all userdata.Findings) userdata.Findings {
	sorted := slices.Clone(all)
	slices.SortStableFunc(sorted, func(a, b userdata.Finding) int {
		first, _ := kubelet.Minor(a.BeginsAt)
		second, _ := kubelet.Minor(b.BeginsAt)
		return cmp.Compare(first, second)
	})
	return sorted
}

func versionOf(minor int) string { return "1." + strconv.Itoa(minor) }
