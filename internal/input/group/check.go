package group

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/instances"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// Checked is a group's user data with its findings. After an error it has no user data.
type Checked struct {
	userdata.Result
	// Unknown names the values that kept a check from running. The user data has holes in their places.
	Unknown []string
}

// Check renders and checks the group.
func (g *Group) Check(purpose Purpose) Checked {
	withHoles, hasHoles := g.withHolesInUserData()
	checked := withHoles.checkAsItIs(purpose)

	// If no check needed the variables in the user data, they are the scripts' own, and belong in it as they were written.
	isFitForNode := len(checked.Unknown) == 0 && checked.Findings.Err() == nil
	if hasHoles && isFitForNode && purpose != Validating {
		if asWritten := g.checkAsItIs(purpose); asWritten.Findings.Err() == nil {
			return asWritten
		}
	}
	return checked
}

func (g *Group) checkAsItIs(purpose Purpose) Checked {
	r := finding.Report{Input: g.environment.Label}
	r.Include(&g.read)

	own := r.Within(g.upgrade.Context(g.keepsKubelet))
	if !g.Source().HasOwnUserData() { // the judge of such a group knows better where its version is written
		CheckVersionIsCovered(own, g.PlaceOf("cluster", "kubernetesVersion"), g.Config.Cluster.KubernetesVersion)
	}

	result := g.Source().Check(own, g, purpose)
	if purpose == Validating {
		g.Source().CheckInstances(own, g)
	}
	if r.Failed() {
		result = userdata.Result{}
	}

	result.Findings = present.Findings(&r)
	return Checked{Result: result, Unknown: r.Unknown()}
}

// CheckSettings renders a configuration of the group, and checks its launch fields.
func (g *Group) CheckSettings(r *finding.Report, config userdata.Config) userdata.Result {
	result := g.Render(r.Within(finding.Context{Severity: g.unlessAliasHasError}), config)

	// No user data depends on a launch field, so one may hold a template's marker. The EC2 commands refuse it.
	launch := g.Located(r).Within(finding.Context{AllowsTemplates: true})
	checks.Launch(launch, g.checkedLaunch(), config)
	return result
}

// unlessAliasHasError silences the warning that a family's images have ended. With an alias, the launch fields get an error for that.
func (g *Group) unlessAliasHasError(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
	isAboutVersion := code == finding.FamilyUnsupported && slices.Contains(at.SettingPath(), "kubernetesVersion")
	if isAboutVersion && usual == finding.Warning && g.Config.ImageFamily == g.Config.Family {
		return finding.Silent
	}
	return usual
}

// Render is userdata.Render, with each finding at its place in the group's files.
func (g *Group) Render(r *finding.Report, config userdata.Config) userdata.Result {
	config.Cluster.KubernetesVersion = g.upgrade.Raise(instances.KubeletVersion(g.Images(), config.Cluster.KubernetesVersion))

	located := g.Located(r)
	result := checks.UserData.Render(located.Within(g.placeholders.context()), config)
	if result.Placeholders && g.placeholders == NotePlaceholders {
		g.notePlaceholders(r)
	}
	return result
}

// Request is the group as the package launchtemplate takes it, with what stands in the way of launching it.
func (g *Group) Request() (launchspec.Request, userdata.Findings) {
	var r finding.Report
	request := launchspec.Request{Group: g.Name, Config: g.Config, Spec: g.Launch}

	if tool := g.Source().ManagedBy(); tool != "" {
		r.Errorf(g.WholeFile(), finding.KindUnsupported, "%s is managed by %s, so udgen will not launch it", g.Name, tool).
			Hint("make a NodeGroup of it with udgen convert")
	} else {
		r.Include(&g.read)
		request.Config = g.Source().Launch(&r, g)
	}

	for _, name := range g.Unfilled() {
		r.Errorf(g.WholeFile(), finding.TemplateUnexpanded, "the variable %s has no value, so the group cannot be launched", name).
			Hint("pass --var %s=VALUE", name)
	}

	all := present.Findings(&r)
	for _, f := range all {
		if f.Severity == userdata.Error {
			request.Errors = append(request.Errors, f)
		}
	}
	return request, all
}

// mostFindings bounds the memory that a run takes.
const mostFindings = 100_000

// Validate adds the findings of each group to those of the files, in order, and names the values that kept checks from running.
func Validate(groups []*Group, ofFiles userdata.Findings) (all userdata.Findings, unknown []string) {
	all = slices.Clone(ofFiles)
	for batch := range slices.Chunk(groups, 128) {
		if len(all) > mostFindings {
			var r finding.Report
			r.Errorf(finding.Place{}, finding.Limit, "there are over 100,000 findings, so the groups from %s on are not checked",
				batch[0].ID()).Hint("correct these first")
			all = append(all, present.Findings(&r)...)
			break
		}

		for _, checked := range parallel.Map(batch, func(g *Group) Checked { return g.Check(Validating) }) {
			all = append(all, checked.Findings...)
			unknown = append(unknown, checked.Unknown...)
		}
	}
	return all, lo.Uniq(unknown)
}
