package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/secret"
)

// certainOnAnyImage are the findings that do not depend on which program reads
// the user data. An image of the user's own may well read the rest.
var certainOnAnyImage = []diag.Code{
	diag.BootstrapArg, diag.LabelInvalid, diag.LabelRestricted, diag.TaintInvalid, diag.TaintConflict,
	diag.KubeletInvalid, diag.KubeletFlagInvalid, diag.KubeletRemoved, diag.KubeletUnknown, diag.ShellSyntax, diag.Limit,
}

// custom returns the user's bytes, and says which settings they lack.
func (m *merger) custom() string {
	line := kubelet.ReadFlags(&m.Report, m.plan.Flags)
	m.declared.Labels, m.declared.Taints = line.Labels, slices.Concat(m.declared.Taints, slices.Concat(line.Taints...))
	m.mergeLabels()
	m.mergeTaints()
	m.plan.Cluster = givenCluster(m.Cluster)
	checkCluster(&m.Report, &m.plan.Cluster, m.Cluster.Discovered)
	m.mergeSetup()
	m.plan.Kubelet().Check(&m.Report, m.settings, nil)
	m.plan.Kubelet().CheckFlags(&m.Report, m.plan.Flags)
	if len(m.UserData) != 1 {
		m.Errorf(diag.Setting("userData"), diag.FamilyUnsupported, "the Custom family takes exactly one document of user data, and has %d",
			len(m.UserData)).
			Hint("give one with --user-data; it must hold the whole bootstrap")
		return ""
	}
	source, ok := m.source("userData", 0, m.UserData[0])
	if !ok {
		return ""
	}
	content := m.UserData[0].Content
	if m.UserData[0].Template {
		m.refuseUnknown()
		content = m.fillTemplate(source, content)
	} else {
		m.warnOfPlaceholders(source, content)
	}
	if m.UserData[0].Template && m.Failed() { // the text has holes
		return ""
	}
	reader := newInspector(source, family.Node{Family: family.Of(m.ImageFamily), Minor: m.plan.Minor, Release: m.ImageRelease})
	reader.inspect(content, false)
	m.mayHoldSecrets = append(m.mayHoldSecrets, secret.Value{Text: reader.source.Text})
	for _, p := range reader.Findings {
		if p.Code == diag.TooLarge || p.Code == diag.KnownAtBoot || (p.Code == diag.ClusterPlaceholder && m.placeholders) ||
			(p.Code == diag.BootstrapMissing && m.Target == EKSFragment) {
			continue
		}
		if p.Severity == diag.Error && !reader.source.Image.IsGenerated() && !slices.Contains(certainOnAnyImage, p.Code) {
			p.Severity = diag.Warning
		}
		m.Findings = append(m.Findings, p)
	}
	for _, taint := range reader.found.Taints {
		m.allowsTaint(taint)
	}
	m.lookFor(reader, source.Text)
	return content
}

func (m *merger) lookFor(reader *inspector, content string) {
	// Text that the reader cannot follow may still say it.
	for _, script := range reader.node.Scripts {
		content += script.Content
	}
	expect := func(at diag.Place, what string, isRead bool, words ...string) {
		inText := !reader.found.Bootstraps || len(reader.node.Unknown) > 0
		for _, word := range words {
			inText = inText && strings.Contains(content, word)
		}
		if !isRead && !inText {
			m.Warnf(at, diag.SettingNotFound, "Custom user data is passed on unchanged, and %s is not in it", what).
				Hint("write it into the user data, or use the image's own family")
		}
	}
	hasTaint := func(wanted kubelet.Taint) bool {
		return slices.ContainsFunc(reader.found.Taints, func(t kubelet.Taint) bool {
			return t.Key == wanted.Key && t.Effect == wanted.Effect && (t.Value == wanted.Value || t.Key == karpenter.UnregisteredTaint)
		})
	}
	if m.Target == Karpenter && !m.UserData[0].Template { // which sets the pool's labels and taints itself
		m.plan.Labels, m.plan.Taints = nil, []kubelet.Taint{
			{Key: karpenter.UnregisteredTaint, Effect: string(NoExecute), At: diag.Setting("userData")},
		}
	}
	for _, label := range m.plan.Labels {
		value, set := reader.node.Labels[label.Key]
		expect(label.At, "the label "+label.Key+"="+label.Value, set && value == label.Value, label.Key, label.Value)
	}
	for _, taint := range m.plan.Taints {
		expect(taint.At, "the taint "+taint.String(), hasTaint(taint), taint.Key, taint.Value, taint.Effect)
	}
	for _, setting := range m.settings {
		read := reader.effective.Find(setting.Key)
		name := setting.Field
		if setting.Of.Flag != "" && !strings.Contains(content, name) {
			name = setting.Of.Flag
		}
		expect(setting.At, "the kubelet field "+setting.String(), read != nil &&
			read.Value.Inline() == setting.Value.Inline(), append(setting.Value.Strings(), name)...)
	}
	for _, flag := range m.plan.Flags {
		if flag.Name != kubelet.LabelsFlag && flag.Name != kubelet.TaintsFlag {
			expect(flag.At, "the kubelet flag --"+flag.Name, strings.Contains(content, flag.Raw), flag.Name, flag.Value)
		}
	}
	for i, argument := range m.BootstrapArgs {
		expect(diag.Item("bootstrapArgs", i), "the argument "+diag.Short(argument), strings.Contains(content, argument), argument)
	}
	if m.InstanceStore != "" {
		expect(diag.Setting("instanceStore"), "the instance store", reader.node.InstanceStore == m.InstanceStore, string(m.InstanceStore))
	}
	reader.node.compare(&m.Report, m.Cluster, diag.Warning)
	if endpoint := m.plan.Cluster.Endpoint; endpoint.Text != "" && !m.Cluster.Discovered && !reader.found.Bootstraps {
		expect(endpoint.At, "the cluster's endpoint", false, endpoint.Text)
	}
}
