package al2023

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/archive"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/shell"
)

// Recognizes looks for a NodeConfig or, as a fragment may have none, for the postBootstrap unit.
func (Codec) Recognizes(source family.Source) bool {
	return source.Image.HasNodeadm || slices.ContainsFunc(archive.Leaves(source), func(p *mime.Part) bool {
		return p.Type == nodeconfig.MediaType || strings.Contains(p.Body, "/etc/systemd/system/"+postUnit)
	})
}

// Inspect implements family.Codec.
func (Codec) Inspect(r *diag.Report, source family.Source) *family.Inspection {
	i := inspector{archive.NewInspector(r, source, family.Of(family.AL2023)), r}
	configs := i.readNodeConfigs()
	i.Declared, _ = merge(new(diag.Report), configs)
	i.RequireCluster(r, source.At) // nodeadm needs these before any script runs
	configs = append(configs, archive.DropIns(r, i.Parts, source.Release)...)
	declared, rest := merge(r, configs)
	i.Taints = nil
	for _, config := range configs {
		if config.SetsTaints {
			i.ReplaceTaints(r, config.Taints, "a later registerWithTaints replaces the list")
		}
	}
	effective := kubelet.Effective(declared.Config, kubelet.ReadFlags(new(diag.Report), declared.Flags).Settings)
	checkTogether(r, source.Node(i.Family), configs, effective)
	declared.InstanceStore.Text = strings.ToLower(declared.InstanceStore.Text)
	declared.Flags = slices.DeleteFunc(declared.Flags, func(flag kubelet.Flag) bool { return i.IsGated && flag.Raw == archive.GateFlag })
	takeProxy(rest, i.Setup.Proxy)
	i.Declared = declared
	if len(rest.Children) > 0 {
		i.Rest = append(i.Rest, family.Rest{ContentType: nodeconfig.MediaType, Content: nodeconfig.Write("", rest)})
	}
	i.ReadScripts(i)
	return i.Inspection
}

type inspector struct {
	*archive.Inspector
	report *diag.Report
}

// ReadCall has nothing to read: bootstrap.sh is a stub that fails.
func (inspector) ReadCall(shell.Call) bool { return false }

func (i inspector) WithoutPostScripts(script *shell.Script, contents []string) (string, bool) {
	current := postUnitScript(contents)
	if script.Source != strings.Replace(current, keepRequirements, "", 1) {
		return "", script.Source == current
	}
	i.report.Warnf(script.At, diag.Overridden, "starting this postBootstrap unit runs nodeadm-config again, "+
		"which undoes edits to kubelet's and containerd's files").Hint("render the user data again with this release of udgen")
	return "", true
}

func (i inspector) readNodeConfigs() []*nodeconfig.Config {
	r := i.report
	if i.Message.Unclosed != nil && !i.Message.EndsOpen {
		r.Errorf(*i.Message.Unclosed, diag.MIMEInvalid, "nodeadm stops at an archive with no closing boundary").
			Hint("end it with the boundary followed by --")
	}
	var configs []*nodeconfig.Config
	for _, p := range i.Parts {
		if p.Type != nodeconfig.MediaType {
			continue
		}
		if p.Nested {
			r.Warnf(p.At, diag.NodeConfigLost, "nodeadm does not look inside a nested archive, so this NodeConfig is lost").
				Hint("move it to the outer archive")
			continue
		}
		chunks := nodeconfig.Split(p.Body)
		if len(chunks) == 0 {
			continue
		}
		if len(chunks) > 1 {
			r.Warnf(p.BodyAt.At(chunks[1].Line, 1), diag.NodeConfigLost,
				"nodeadm reads only the first YAML document of a part, so this one is lost").Hint("give each document a part of its own")
		}
		if config := nodeconfig.Read(r, p.BodyAt.At(chunks[0].Line, 0), chunks[0].Text); config != nil {
			configs = append(configs, config)
		}
	}
	return configs
}
