package nodegroup

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// asEksctlWould judges a group by what eksctl does with it, where that is not what udgen would do.
func (g *Group) asEksctlWould() userdata.Findings {
	judged, f := *g, family.Of(g.Config.Family)
	var others userdata.Findings
	if f.HasBootstrapScript { // eksctl edits kubelet's file there, as nodeadm does, and passes no flags
		judged.Config.Kubelet = nil
		asFile := userdata.Config{Family: family.Default, Cluster: g.Config.Cluster, Kubelet: g.Config.Kubelet, AllowPlaceholders: true}
		others = g.Locate(lo.Filter(userdata.Validate(asFile), func(f userdata.Finding, _ int) bool {
			return lo.FirstOrEmpty(f.Path) == "kubelet"
		}))
	}
	all := slices.Concat(judged.render().Findings, others, g.checkOverride())
	isUbuntu := text.HasPrefixFold(g.eksctl.item.Get("amiFamily").String(), "Ubuntu")
	all = slices.DeleteFunc(all, func(f userdata.Finding) bool { // the last AL2 images say nothing of Ubuntu's
		return isUbuntu && f.Code == diag.FamilyUnsupported && lo.FirstOrEmpty(f.Path) == "cluster"
	})
	for i, f := range all {
		if f.Code == diag.BootstrapCalled && f.Severity == userdata.Error && lo.FirstOrEmpty(f.Path) == "userData" {
			all[i].Hint = "remove the call: eksctl adds its own, unless overrideBootstrapCommand takes its place"
		}
	}
	return all
}

// checkOverride reads a script that takes the place of the bootstrap as the whole of a node's user data.
func (g *Group) checkOverride() userdata.Findings {
	override := g.eksctl.override
	if override == nil {
		return nil
	}
	document := g.eksctl.overrideScript(g.Config.Family)
	host := userdata.Host{Family: g.Config.Family, Target: userdata.SelfManaged, KubernetesVersion: g.Config.Cluster.KubernetesVersion}
	node, _ := userdata.InspectOn(document.Content, host)
	var r diag.Report
	for _, f := range node.Findings {
		at := g.eksctl.file.At(override)
		if document.FirstLine > 0 && f.Line > 1 {
			at = g.eksctl.file.Start().At(document.FirstLine+f.Line-1, 0)
		}
		if f.Code != diag.KnownAtBoot { // eksctl's helper script sets the variables
			r.Add(diag.Severity(f.Severity), at, f.Code, "%s", f.Message).Remedy = f.Hint
		}
	}
	// eksctl passes a managed group's labels and taints to EKS, and any other's only through these variables.
	for _, passed := range []struct {
		field, variable string
		count           int
	}{{"labels", "NODE_LABELS", len(node.Labels)}, {"taints", "NODE_TAINTS", len(node.Taints)}} {
		given := g.eksctl.item.Get(passed.field)
		if g.Config.Target == userdata.SelfManaged && given != nil && len(given.Children) > 0 && passed.count == 0 &&
			!strings.Contains(override.Text, passed.variable) &&
			!strings.Contains(override.Text, "KUBELET_EXTRA_ARGS") {
			r.Warnf(g.eksctl.file.At(given), diag.SettingHidden, "overrideBootstrapCommand does not pass these %s to kubelet",
				passed.field).
				Hint("source /var/lib/cloud/scripts/eksctl/bootstrap.helper.sh, and pass ${%s} in --kubelet-extra-args", passed.variable)
		}
	}
	return g.eksctl.file.Report(&r)
}

// overrideScript has one line before the user's, as eksctl gives it.
func (s *eksctlSource) overrideScript(name userdata.Family) userdata.Document {
	document := embedded(s.file, s.override)
	document.FirstLine = max(document.FirstLine-1, 0)
	if family.Of(name).Language == family.Shell {
		document.Content = "#!/bin/bash\n" + document.Content
	} else {
		document.Content = "<powershell>\n" + document.Content + "\n</powershell>"
	}
	return document
}

// LeftBehind names what the group's source sets and the group does not hold, for one that is no NodeGroup.
func (g *Group) LeftBehind() userdata.Findings {
	if g.planned != nil {
		return userdata.Findings{{
			Severity: userdata.Warning, Code: diag.ConvertNotPortable, File: g.File, Resource: g.Resource,
			Message: g.Resource + ": left behind: the image, the disks, the network and the scaling",
			Hint:    "add what you need under launch",
		}}
	}
	if g.karpenter != nil && g.karpenter.pool != nil {
		return g.leftOfPool()
	}
	if g.eksctl == nil {
		return nil
	}
	var r diag.Report
	source := g.eksctl
	for _, field := range source.leftBehind {
		r.Warnf(source.file.At(field), diag.ConvertNotPortable, "left behind: %s", field.Key).
			Hint("a NodeGroup has no such field: set it where the nodes are launched")
	}
	if source.override != nil {
		r.Errorf(source.file.At(source.override), diag.ConvertNotPortable,
			"left behind: overrideBootstrapCommand, as udgen writes the bootstrap itself").
			Hint("move its arguments to kubeletFlags and bootstrapArgs, and its other commands to userData or postBootstrap")
	}
	if amiFamily := source.item.Get("amiFamily"); text.HasPrefixFold(amiFamily.String(), "Ubuntu") {
		r.Warnf(source.file.At(amiFamily), diag.ConvertNotPortable, "left behind: Ubuntu, for which udgen has no family").
			Hint("name its image in launch.ami")
	}
	return source.file.Report(&r)
}
