package terraform

import (
	"regexp"
	"slices"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/terraform/config"
	"github.com/udgen/udgen/internal/input/terraform/eksmodule"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// readCall returns the groups of a module whose source udgen does not have, or says that it cannot.
func (rd *sourceReader) readCall(call *config.Call) []*Source {
	known := eksmodule.Recognize(call)

	switch {
	case known == nil && call.WhyUnread != "" && mayMakeNodes(call, config.SuggestsNodes):
		rd.skip(call.VersionAt, "the folder of this module "+call.WhyUnread, "check it out, or allow its folder with --files-root")
	case known == nil && mayMakeNodes(call, moduleOfNodes().MatchString):
		rd.skip(call.VersionAt, "this remote module seems to make node groups", planInstead)
	case known == nil:
	case known.IsTooOld() && known.MakesNodes():
		rd.skip(call.VersionAt, "this version of the module is from before 18", planInstead)
	case known.MakesNodes():
		return rd.readEKSModule(known)
	default:
		rd.run.Report(known.CheckUserData)
	}
	return nil
}

var (
	moduleOfNodes = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)eks.?(managed.?)?(node|worker)|node.?(group|pool)`)
	})
	inputOfNodes = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(eks_|self_)?(managed_)?(node_?groups|worker_groups\w*|node_?pools)$`)
	})
	// otherCloud keeps out the modules for AKS and GKE, whose inputs have the same names.
	otherCloud = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)azure|\baks\b|google|\bgke\b|oracle|\boci\b`) })
)

func mayMakeNodes(call *config.Call, isTellingSource func(string) bool) bool {
	return !otherCloud().MatchString(call.Source) &&
		(isTellingSource(call.Source) || slices.ContainsFunc(call.InputNames(), inputOfNodes().MatchString))
}

func (rd *sourceReader) readEKSModule(call *eksmodule.Call) (sources []*Source) {
	if name, version := call.Cluster(); name != nil {
		rd.stack.addCluster(userdata.Cluster{Name: name.Text, KubernetesVersion: version.String()}, version)
	}

	var r finding.Report
	groups, unknown := call.Read(&r)
	if rd.Refusal() != nil || rd.run.IsExcluded(call.At.Source.Name) {
		return nil
	}
	rd.run.ReportIn(rd.environment, func(ofRun *finding.Report) { ofRun.Include(&r) })

	for _, value := range unknown {
		rd.skip(value.KeyAt, "these groups depend on "+text.HoleNames(value.Text)[0]+", which is not known",
			"give the variables with --var-file, or check a plan: "+planInstead)
	}

	for _, g := range groups {
		source := &Source{module: g, stack: rd.stack, template: rd.templateNamed(g.TemplateID)}
		if g.Template != nil {
			source.template = &resource{Resource: g.Template}
		}
		if g.Managed != nil {
			source.managed = &resource{Resource: g.Managed}
		} else {
			source.scaling = []*resource{{Resource: g.Scaling}}
		}
		sources = append(sources, source)
	}
	return sources
}
