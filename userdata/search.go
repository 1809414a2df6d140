package userdata

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/text"
)

// search looks in Custom user data for the settings beside it, which reach the node in no other way.
type search struct {
	report    *finding.Report
	inspected *inspector
	// text is the user data, followed by the scripts in it, which may have been encoded.
	text string
	// goesByWords is set if udgen could not follow the user data, so that the words of a setting must do.
	goesByWords bool
	// holeMaySayAnything is set if there is a hole in the place of a whole command, argument or field.
	holeMaySayAnything bool
}

func newSearch(r *finding.Report, inspected *inspector, content string) search {
	for _, script := range inspected.node.Scripts {
		content += script.Content
	}

	found := inspected.found
	hasOpenArgument := slices.ContainsFunc(found.Flags, isUnknownFlag) || slices.ContainsFunc(found.BootstrapArgs, text.IsOnlyHoles)
	hasOpenField := slices.ContainsFunc(inspected.effective, hasUnknownName)
	hasOpenCommand := len(openLines(inspected.source.At, content)) > 0 || (!found.Bootstraps && text.HasHole(content))

	return search{
		report:             r,
		inspected:          inspected,
		text:               content,
		goesByWords:        !found.Bootstraps || len(inspected.node.Unknown) > 0,
		holeMaySayAnything: hasOpenArgument || hasOpenField || hasOpenCommand,
	}
}

func (m *merger) searchCustomUserData(inspected *inspector, content string) {
	s := newSearch(m.Report, inspected, content)

	labels, taints := m.plan.Labels, m.plan.Taints
	if m.Target == Karpenter && !m.UserData[0].Template { // Karpenter sets the pool's labels and taints itself
		labels = nil
		taints = []kubelet.Taint{unregisteredTaint(atUserData)}
	}

	for _, label := range labels {
		s.forLabel(label)
	}
	for _, taint := range taints {
		s.forTaint(taint)
	}
	for _, setting := range m.settings {
		s.forKubeletSetting(setting)
	}
	for _, flag := range m.plan.Flags {
		s.forFlag(flag)
	}
	for i, argument := range m.BootstrapArgs {
		s.forArgument(finding.Item("bootstrapArgs", i), argument)
	}
	if m.InstanceStore != "" {
		s.forInstanceStore(string(m.InstanceStore))
	}

	compareClusters(m.Report, finding.Warning, inspected.node.Cluster, m.Cluster)
	givesEndpoint := m.plan.Cluster.Endpoint.Text != "" && !m.Cluster.Discovered
	if givesEndpoint && !inspected.found.Bootstraps {
		s.forWords(atEndpoint, "the cluster's endpoint", m.plan.Cluster.Endpoint.Text)
	}
}

func (s search) forLabel(wanted kubelet.Label) {
	for key, value := range s.inspected.node.Labels {
		isSame := mayEqual(key, wanted.Key) && mayEqual(value, wanted.Value)
		if isSame || text.HasHole(key) { // which may be a whole list
			return
		}
	}
	s.forWords(wanted.At, "the label "+wanted.Key+"="+wanted.Value, wanted.Key, wanted.Value)
}

func (s search) forTaint(wanted kubelet.Taint) {
	for _, taint := range s.inspected.found.Taints {
		if taint.Key == wellknown.UnregisteredTaint { // Karpenter removes it whatever its value
			taint.Value = wanted.Value
		}
		if mayBeSameTaint(taint, wanted) || text.IsOnlyHoles(taint.Key) { // which may be a whole list
			return
		}
	}
	s.forWords(wanted.At, "the taint "+wanted.String(), wanted.Key, wanted.Value, wanted.Effect)
}

func (s search) forKubeletSetting(wanted *kubelet.Setting) {
	for _, setting := range s.inspected.effective {
		if !mayEqual(setting.Field, wanted.Field) {
			continue
		}

		isWholeMap := setting.Entry != wanted.Entry && (text.HasHole(setting.Entry) || text.IsOnlyHoles(wanted.Value.Inline()))
		isSame := mayEqual(setting.Entry, wanted.Entry) && mayEqual(setting.Value.Inline(), wanted.Value.Inline())
		if isSame || isWholeMap {
			return
		}
	}

	name := wanted.Field
	if wanted.Of.Flag != "" && !strings.Contains(s.text, name) {
		name = wanted.Of.Flag
	}
	s.forWords(wanted.At, "the kubelet field "+wanted.String(), append(wanted.Value.Strings(), name)...)
}

func (s search) forFlag(wanted kubelet.Flag) {
	isSoughtElsewhere := wanted.Name == kubelet.LabelsFlag || wanted.Name == kubelet.TaintsFlag
	if isSoughtElsewhere || isUnknownFlag(wanted) || strings.Contains(s.text, wanted.Raw) {
		return
	}

	for _, flag := range s.inspected.found.Flags {
		if flag.Name == wanted.Name && hasHole(flag.Value, wanted.Value) {
			return
		}
	}
	s.forWords(wanted.At, "the kubelet flag --"+wanted.Name, wanted.Name, wanted.Value)
}

func (s search) forArgument(at finding.Place, argument string) {
	holeMayBeIt := text.HasHole(argument) || hasHole(s.inspected.found.BootstrapArgs...)
	if !holeMayBeIt && !strings.Contains(s.text, argument) {
		s.forWords(at, "the argument "+finding.Short(argument), argument)
	}
}

func (s search) forInstanceStore(wanted string) {
	if !mayEqual(string(s.inspected.node.InstanceStore), wanted) {
		s.forWords(atInstanceStore, "the instance store", wanted)
	}
}

// forWords is the last resort for a setting that was not read from the user data. It warns unless the text may still say it.
func (s search) forWords(at finding.Place, what string, words ...string) {
	mayBeInText := func(word string) bool { return text.HasHole(word) || strings.Contains(s.text, word) }
	if s.holeMaySayAnything || (s.goesByWords && lo.EveryBy(words, mayBeInText)) {
		return
	}

	s.report.Warnf(at, finding.SettingNotFound, "Custom user data is passed on unchanged, and %s is not in it", what).
		Hint("write it into the user data, or use the image's own family")
}
