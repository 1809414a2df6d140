package al2023

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Recognizes looks for a NodeConfig or, as a fragment may have none, for the postBootstrap unit.
func (Codec) Recognizes(source family.Source) bool {
	if source.Image.HasNodeadm || (!source.Image.HasBootstrapScript && mayRunInit(source.Text)) {
		return true
	}

	return slices.ContainsFunc(archive.Leaves(source), func(p *mime.Part) bool {
		return p.Type == nodeconfig.MediaType || strings.Contains(p.Body, "/etc/systemd/system/"+postUnit)
	})
}

// Inspect implements family.Codec.
func (Codec) Inspect(r *finding.Report, source family.Source) *family.Inspection {
	i := inspector{Inspector: archive.NewInspector(r, source, family.Of(family.AL2023)), report: r, release: source.Release}

	configs := i.readNodeConfigs()
	own := i.readOwnConfig(configs)
	if own != nil {
		configs = []*nodeconfig.Config{own}
	}

	i.requireCluster(source.At, configs) // nodeadm needs it before any script has written a drop-in
	if own == nil {
		configs = append(configs, i.Boot.DropIns(r, i.Parts, source.Release)...)
	}

	declared, rest := merge(r, configs)
	i.warnOfReplacedTaints(configs)
	nodeconfig.CheckStrategy(r, declared.InstanceStore, source.Release)

	var ignored finding.Report // the caller checks the flags
	effective := kubelet.Effective(declared.Config, kubelet.ReadFlags(&ignored, declared.Flags).Settings)
	checkTogether(r, source.Node(i.Family), i.Boot, configs, effective)

	i.Edits = editedNode{
		Node:             source.Node(i.Family),
		boot:             i.Boot,
		configs:          configs,
		flags:            declared.Flags,
		hasKubeletConfig: !i.Bootstraps || i.MayHideNodeConfig() || mayHaveKubeletConfig(configs),
		hasSetup:         i.IsGated || makesUnitFolders(i.Setup),
	}.readEdits(r)

	i.keep(declared, rest)
	i.ReadScripts(i)
	return i.Inspection
}

// inspector implements archive.ScriptReader.
type inspector struct {
	*archive.Inspector
	report  *finding.Report
	release string
}

// ReadCall has nothing to read: bootstrap.sh is a stub that fails.
func (inspector) ReadCall(shell.Call) bool { return false }

func (inspector) CheckOtherCall(shell.Call) {}

func (i inspector) WithoutPostScripts(script *shell.Script, contents []string) (string, bool) {
	current := postUnitScript(contents)
	fromOlderRelease := strings.Replace(current, keepRequirements, "", 1)
	if script.Source != fromOlderRelease {
		return "", script.Source == current
	}

	i.report.Warnf(script.At, finding.Overridden,
		"starting this postBootstrap unit runs nodeadm-config again, which undoes edits to kubelet's and containerd's files").
		Hint("render the user data again with this release of udgen")
	return "", true
}

func (i inspector) readNodeConfigs() []*nodeconfig.Config {
	if i.Archive.IsCutShort() {
		i.report.Errorf(*i.Archive.Unclosed, finding.MIMEInvalid, "nodeadm stops at an archive with no closing boundary").
			Hint("end it with the boundary followed by --")
	}

	var configs []*nodeconfig.Config
	for _, p := range i.Parts {
		if p.Type != nodeconfig.MediaType {
			continue
		}
		if config := i.readNodeConfig(p); config != nil {
			configs = append(configs, config)
		}
	}
	return configs
}

// readNodeConfig returns nil if nodeadm gets nothing from the part.
func (i inspector) readNodeConfig(p *archive.Part) *nodeconfig.Config {
	if p.Nested {
		i.report.Warnf(p.At, finding.NodeConfigLost, "nodeadm does not look inside a nested archive, so this NodeConfig is lost").
			Hint("move it to the outer archive")
		return nil
	}

	var chunks []nodeconfig.Chunk
	for _, chunk := range nodeconfig.Split(p.KnownBody()) {
		if text.IsOnlyHoles(chunk.Text) { // it may be empty
			i.report.Unchecked(p.BodyAt.At(chunk.Line, 0), chunk.Text)
		} else {
			chunks = append(chunks, chunk)
		}
	}
	if len(chunks) == 0 {
		return nil
	}

	if len(chunks) > 1 {
		i.report.Warnf(p.BodyAt.At(chunks[1].Line, 1), finding.NodeConfigLost,
			"nodeadm reads only the first YAML document of a part, so this one is lost").
			Hint("give each document a part of its own")
	}
	return nodeconfig.Read(i.report, p.BodyAt.At(chunks[0].Line, 0), chunks[0].Text, i.release)
}

// requireCluster reports cluster details that are there only in part, unless a hole may give the rest.
func (i inspector) requireCluster(at finding.Place, configs []*nodeconfig.Config) {
	var ignored finding.Report // the merge with the drop-ins reports the same
	i.Declared, _ = merge(&ignored, configs)

	mayBeInHole := func(detail string) bool { return mayHide(configs, "cluster", detail) }
	details := []string{"name", "apiServerEndpoint", "certificateAuthority", "cidr"}
	if i.MayHideNodeConfig() || slices.ContainsFunc(details, mayBeInHole) {
		i.RequireCluster(&ignored, at)
	} else {
		i.RequireCluster(i.report, at)
	}
}

func (i inspector) warnOfReplacedTaints(configs []*nodeconfig.Config) {
	i.Taints = nil
	for _, config := range configs {
		if config.SetsTaints {
			i.ReplaceTaints(i.report, config.Taints, "a later registerWithTaints replaces the list")
		}
	}
}

// keep records what the NodeConfigs declare, less what udgen adds for its own settings.
func (i inspector) keep(declared family.Declared, rest *tree.Node) {
	declared.InstanceStore.Text = strings.ToLower(declared.InstanceStore.Text)
	if declared.InstanceStore.Text == nodeconfig.NoStrategy {
		declared.InstanceStore.Text = ""
	}
	if i.IsGated {
		declared.Flags = slices.DeleteFunc(declared.Flags, func(flag kubelet.Flag) bool { return flag.Raw == archive.GateFlag })
	}
	declared.CgroupSwitch = i.Boot.CgroupSwitch
	i.Declared = declared

	takeProxy(rest, i.Setup.Proxy)
	if len(rest.Children) > 0 {
		i.Rest = append(i.Rest, family.Rest{ContentType: nodeconfig.MediaType, Content: nodeconfig.Write("", rest)})
	}
}
