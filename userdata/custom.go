package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// certainOnAnyImage are the faults that do not depend on which program reads
// the user data. An image of the user's own may well read the rest.
var certainOnAnyImage = []diag.Code{
	diag.BootstrapArg, diag.LabelInvalid, diag.LabelRestricted, diag.TaintInvalid, diag.TaintConflict,
	diag.KubeletInvalid, diag.KubeletFlagInvalid, diag.KubeletRemoved, diag.ShellSyntax, diag.Limit,
}

// custom returns the user's bytes, and says which settings they lack.
func (j *job) custom() string {
	line := kubelet.ReadFlags(&j.Report, j.flags)
	j.own.labels, j.own.taints = line.Labels, slices.Concat(j.own.taints, slices.Concat(line.Taints...))
	j.mergeLabels()
	j.mergeTaints()
	j.cluster = givenCluster(j.Cluster)
	j.cluster.check(&j.Report, j.Cluster.Discovered)
	j.node.Check(&j.Report, j.settings)
	if len(j.UserData) != 1 {
		j.Errorf(diag.Setting("userData"), diag.FamilyUnsupported, "the Custom family takes exactly one document of user data, and has %d", len(j.UserData)).
			Hint("give one with --user-data; it must hold the whole bootstrap")
		return ""
	}
	source, ok := j.source("userData", 0, j.UserData[0])
	if !ok {
		return ""
	}
	content := j.UserData[0].Content
	image, _ := ParseFamily(string(j.ImageFamily))
	reader := newInspector(source, image, j.node.Minor)
	reader.inspect(content, false)
	for _, p := range reader.Problems {
		if p.Code == diag.TooLarge || p.Code == diag.KnownAtBoot || (p.Code == diag.BootstrapMissing && reader.image == "") {
			continue
		}
		if p.Severity == diag.Error && reader.image == "" && !slices.Contains(certainOnAnyImage, p.Code) {
			p.Severity = diag.Warning
		}
		j.Problems = append(j.Problems, p)
	}
	for _, taint := range reader.taints {
		j.allowsTaint(taint)
	}
	j.lookFor(reader, source.Text)
	return content
}

func (j *job) lookFor(found *inspector, content string) {
	// Text that the reader cannot follow may still say it.
	for _, script := range found.node.Scripts {
		content += script.Content
	}
	expect := func(at diag.Place, what string, isRead bool, words ...string) {
		inText := !found.sawBootstrap || len(found.node.Unknown) > 0
		for _, word := range words {
			inText = inText && strings.Contains(content, word)
		}
		if !isRead && !inText {
			j.Warnf(at, diag.SettingNotFound, "Custom user data is passed on unchanged, and %s is not in it", what).Hint("write it into the user data, or use the image's own family")
		}
	}
	hasTaint := func(wanted kubelet.Taint) bool {
		return slices.ContainsFunc(found.taints, func(t kubelet.Taint) bool {
			return t.Key == wanted.Key && t.Effect == wanted.Effect && (t.Value == wanted.Value || t.Key == karpenter.UnregisteredTaint)
		})
	}
	if j.Target == Karpenter { // which sets the pool's labels and taints itself
		j.labels, j.taints = nil, []kubelet.Taint{{Key: karpenter.UnregisteredTaint, Effect: string(NoExecute), At: diag.Setting("userData")}}
	}
	for _, label := range j.labels {
		value, set := found.node.Labels[label.Key]
		expect(label.At, "the label "+label.Key+"="+label.Value, set && value == label.Value, label.Key, label.Value)
	}
	for _, taint := range j.taints {
		expect(taint.At, "the taint "+taint.String(), hasTaint(taint), taint.Key, taint.Value, taint.Effect)
	}
	for _, setting := range j.settings {
		read := found.kubelet.effective.Find(setting.Key)
		name := setting.Field
		if setting.Of.Flag != "" && !strings.Contains(content, name) {
			name = setting.Of.Flag
		}
		expect(setting.At, "the kubelet field "+setting.String(), read != nil && read.Value.Inline() == setting.Value.Inline(), append(setting.Value.Strings(), name)...)
	}
	for _, flag := range j.flags {
		if flag.Name != kubelet.LabelsFlag && flag.Name != kubelet.TaintsFlag {
			expect(flag.At, "the kubelet flag --"+flag.Name, strings.Contains(content, flag.Raw), flag.Name, flag.Value)
		}
	}
	for i, argument := range j.BootstrapArgs {
		expect(diag.Item("bootstrapArgs", i), "the argument "+text.Short(argument), strings.Contains(content, argument), argument)
	}
	if j.InstanceStore != "" {
		expect(diag.Setting("instanceStore"), "the instance store", found.node.InstanceStore == j.InstanceStore, string(j.InstanceStore))
	}
	found.node.compare(&j.Report, j.Cluster, diag.Warning)
	if endpoint := j.cluster.endpoint; endpoint.value != "" && !j.Cluster.Discovered && !found.sawBootstrap {
		expect(endpoint.at, "the cluster's endpoint", false, endpoint.value)
	}
}
