package eksctl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/userdata"
)

// source is a group's item in a ClusterConfig.
type source struct {
	group.Plain
	file          *manifest.File
	cluster, item section
	// list is the key of the list that has the item.
	list   string
	system system
	// taints are as they are written, in the order of the file.
	taints []userdata.Taint

	// override is overrideBootstrapCommand where it is a script that takes the place of eksctl's bootstrap.
	override *tree.Node
	// nodeConfig is overrideBootstrapCommand where it is a NodeConfig.
	nodeConfig *tree.Node
	// leftBehind are the fields that the group does not hold.
	leftBehind []leftField
}

func (*source) ManagedBy() string { return "eksctl" }

func (*source) Hint(code finding.Code) string {
	if code == finding.BootstrapCalled {
		return "remove the call: eksctl adds its own, unless overrideBootstrapCommand takes its place"
	}
	return ""
}

// Check writes udgen's own user data, but validates a group by what eksctl would do with it.
func (s *source) Check(r *finding.Report, g *group.Group, purpose group.Purpose) userdata.Result {
	g.CheckTaintSpelling(r) // eksctl has no list of startup taints to suggest
	fields := fieldChecker{r: r, file: s.file, scope: s.list}

	if purpose != group.Validating {
		fields.r = r.Within(finding.Context{Severity: onlyUnknownFields})
		fields.checkObject("", s.item.Node)
		return g.CheckSettings(r, s.withOverrideWinning(r, g))
	}

	checkCluster(r, s.file, s.cluster)
	fields.checkObject("", s.item.Node)
	c := &rules{source: s, r: r, version: g.Config.Cluster.KubernetesVersion}
	c.check()

	config := g.Config
	config.ImageRelease = cmp.Or(config.ImageRelease, s.releaseVersion().Release(family.Of(config.Family)))
	if family.Of(config.Family).HasBootstrapScript {
		checkKubeletFile(r, g)
		config.Kubelet = nil
	}
	if s.override != nil {
		c.checkScript(g)
	}
	if s.nodeConfig != nil {
		config = c.checkNodeConfig(g, config)
	}
	return g.CheckSettings(r.Within(finding.Context{Severity: c.severityOfSettings}), config)
}

// withOverrideWinning is the group's settings less those that a NodeConfig override replaces.
func (s *source) withOverrideWinning(r *finding.Report, g *group.Group) userdata.Config {
	if s.nodeConfig == nil {
		return g.Config
	}

	onlyOverridden := func(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
		if code == finding.Overridden {
			return usual
		}
		return finding.Silent
	}

	c := &rules{source: s, r: r.Within(finding.Context{Severity: onlyOverridden})}
	config := c.checkNodeConfig(g, g.Config)
	config.Cluster = g.Config.Cluster
	return config
}

// onlyUnknownFields is for the commands that use a group without eksctl. A field that they pass over is worth a warning.
func onlyUnknownFields(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	if code == finding.FieldUnknown && usual != finding.Note {
		return finding.Warning
	}
	return finding.Silent
}

// severityOfSettings silences those findings of every group's checks that eksctl's rules have made already, or have made untrue.
func (c *rules) severityOfSettings(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
	isRefused := func(at finding.Place) bool { return slices.ContainsFunc(c.refused, at.IsSamePosition) }

	isSilent := false
	switch code {
	case finding.ClusterIncomplete: // eksctl supplies the details that an override leaves out
		isSilent = true
	case finding.LaunchInvalid:
		isSilent = isRefused(at)
	case finding.KubeletInvalid: // in the commands of such a group, that is a switch to cgroup v1
		isSilent = c.system.hasBootstrapScript() && isBelow(at, "userData") && c.allowsCgroupV1()
	case finding.FamilyUnsupported: // that EKS has no AL2 image for the version says nothing of Ubuntu's, or of the user's own
		hasOtherImage := c.system == ubuntu || strings.HasPrefix(c.item.Get("ami").String(), "ami-")
		isSilent = isBelow(at, "cluster") && (hasOtherImage || isRefused(c.at(c.item.Get("amiFamily"))))
	}

	if isSilent {
		return finding.Silent
	}
	return usual
}

// allowsCgroupV1 looks at the two fields that are checked apart from preBootstrapCommands.
func (c *rules) allowsCgroupV1() bool {
	if field := c.item.Get("kubeletExtraConfig").Get("failCgroupV1"); field != nil {
		return field.Value() != true
	}

	override := c.override.String()
	return strings.Contains(override, "--fail-cgroupv1=false") || strings.Contains(override, "failCgroupV1")
}

// checkKubeletFile is for AL2, where udgen would pass flags. eksctl edits kubelet's file instead, as nodeadm does.
func checkKubeletFile(r *finding.Report, g *group.Group) {
	onlyKubelet := func(usual finding.Severity, _ finding.Code, at finding.Place) finding.Severity {
		if isBelow(at, "kubelet") {
			return usual
		}
		return finding.Silent
	}

	asFile := userdata.Config{Family: family.Default, Cluster: g.Config.Cluster, Kubelet: g.Config.Kubelet, AllowPlaceholders: true}
	g.Render(r.Within(finding.Context{Severity: onlyKubelet}), asFile)
}

func isBelow(at finding.Place, setting string) bool {
	return lo.FirstOrEmpty(at.SettingPath()) == setting
}
