package eksctl

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// source is a group's item in a ClusterConfig.
type source struct {
	group.Plain
	file *manifest.File
	item *tree.Node
	// override is overrideBootstrapCommand where it takes the place of eksctl's bootstrap.
	override *tree.Node
	// leftBehind are the fields that the group does not hold.
	leftBehind []leftField
}

type leftField struct {
	name string
	node *tree.Node
}

func (s *source) isUbuntu() bool { return text.HasPrefixFold(s.item.Get("amiFamily").String(), ubuntu) }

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
	if purpose != group.Validating {
		return g.CheckSettings(r, g.Config)
	}

	config := g.Config
	if family.Of(config.Family).HasBootstrapScript {
		checkKubeletFile(r, g)
		config.Kubelet = nil
	}
	if s.override != nil {
		s.checkOverride(r, g)
	}

	if s.isUbuntu() {
		r = r.Within(finding.Context{Severity: allowNewVersions})
	}
	return g.CheckSettings(r, config)
}

// allowNewVersions is for Ubuntu, which is judged as AL2 but has images for the versions of Kubernetes after AL2's last.
func allowNewVersions(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
	if code == finding.FamilyUnsupported && isBelow(at, "cluster") {
		return finding.Silent
	}
	return usual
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

// checkOverride reads a script that takes the place of the bootstrap as the whole of a node's user data.
func (s *source) checkOverride(r *finding.Report, g *group.Group) {
	script := s.file.Wrap(shebang, s.override, "")
	if family.Of(g.Config.Family).Language == family.PowerShell {
		script = s.file.Wrap("<powershell>\n", s.override, "\n</powershell>")
	}

	host := userdata.Host{Family: g.Config.Family, Target: userdata.SelfManaged, KubernetesVersion: g.Config.Cluster.KubernetesVersion}
	inOverride := r.Within(finding.Context{Severity: withoutKnownAtBoot})
	node, _ := checks.UserData.Inspect(inOverride, &finding.Source{Traced: script}, withHoles(g, script.String()), host)

	// eksctl passes a managed group's labels and taints to EKS, and any other's only through its helper's variables.
	isUnknown := text.IsOnlyHoles(withHoles(g, s.override.Text)) || slices.ContainsFunc(node.KubeletFlags, text.HasHole)
	if g.Config.Target != userdata.SelfManaged || isUnknown {
		return
	}
	if len(node.Labels) == 0 {
		s.warnIfNotPassed(r, "labels", "NODE_LABELS")
	}
	if len(node.Taints) == 0 {
		s.warnIfNotPassed(r, "taints", "NODE_TAINTS")
	}
}

const helperScript = "/var/lib/cloud/scripts/eksctl/bootstrap.helper.sh"

// withHoles leaves a script that reads eksctl's helper as it is, since that sets its variables at boot.
func withHoles(g *group.Group, script string) string {
	if strings.Contains(script, helperScript) {
		return script
	}
	return g.WithHoles(script)
}

// withoutKnownAtBoot is for a script whose variables eksctl's helper sets.
func withoutKnownAtBoot(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	if code == finding.KnownAtBoot {
		return finding.Silent
	}
	return usual
}

func (s *source) warnIfNotPassed(r *finding.Report, field, variable string) {
	given := s.item.Get(field)
	isPassed := strings.Contains(s.override.Text, variable) || strings.Contains(s.override.Text, "KUBELET_EXTRA_ARGS")
	isGiven := len(given.Entries()) > 0 || len(given.Items()) > 0
	if !isGiven || isPassed {
		return
	}

	r.Warnf(s.file.At(given), finding.SettingHidden, "overrideBootstrapCommand does not pass these %s to kubelet", field).
		Hint("source %s, and pass ${%s} in --kubelet-extra-args", helperScript, variable)
}

func (s *source) LeftBehind(r *finding.Report, _ *group.Group) {
	for _, field := range s.leftBehind {
		r.Warnf(s.file.At(field.node), finding.ConvertNotPortable, "left behind: %s", field.name).
			Hint("a NodeGroup has no such field: set it where the nodes are launched")
	}

	if s.override != nil {
		r.Errorf(s.file.At(s.override), finding.ConvertNotPortable,
			"left behind: overrideBootstrapCommand, as udgen writes the bootstrap itself").
			Hint("move its arguments to kubeletFlags and bootstrapArgs, and its other commands to userData or postBootstrap")
	}

	if s.isUbuntu() {
		r.Warnf(s.file.At(s.item.Get("amiFamily")), finding.ConvertNotPortable, "left behind: Ubuntu, for which udgen has no family").
			Hint("name its image in launch.ami")
	}
}
