package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/bottlerocket"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/unknown"
)

// readKubelet reads the kubelet settings and flags, and returns the taints among the settings.
func (m *merger) readKubelet() []kubelet.Taint {
	at := diag.Setting("kubelet")
	config, err := tree.FromValue(map[string]any(m.Kubelet))
	if err != nil {
		m.Errorf(at, diag.KubeletInvalid, "cannot read the kubelet settings: %v", err).
			Hint("use strings, numbers, booleans, slices and maps")
	}
	decoder := kubelet.Decoder{Report: &m.Report, At: at}
	m.settings = decoder.Decode(config)
	taints, _ := decoder.TakeTaints(&m.settings)
	if len(m.Cluster.DNS) > 0 {
		dns, at := tree.NewStrings(m.Cluster.DNS...), diag.Setting("cluster", "dns")
		if other := m.settings.Get(kubelet.ClusterDNS); other != nil {
			m.Overridden(kubelet.ClusterDNS, other.Given(), diag.Value{Text: dns.Inline(), At: at})
		}
		m.settings = m.settings.With(kubelet.NewSetting(kubelet.ClusterDNS, dns, at))
	}
	var words []kubelet.Word
	for i, line := range m.KubeletFlags {
		words = append(words, m.plan.Family.Quoting.Split(&m.Report, diag.Item("kubeletFlags", i), line)...)
	}
	m.plan.Flags = kubelet.ParseFlags(&m.Report, words)
	return taints
}

// allFlags are the user's flags in the order in which kubelet gets them.
func (m *merger) allFlags() []kubelet.Flag { return slices.Concat(m.declared.Flags, m.plan.Flags) }

// mergeKubelet decides where each setting goes. The rules, strongest first:
// the kubelet setting, kubeletFlags, flags in the user's data, its config, and
// last what udgen derives. Maps merge by key.
func (m *merger) mergeKubelet() {
	ownLine, givenLine := kubelet.ReadFlags(&m.Report, m.declared.Flags), kubelet.ReadFlags(&m.Report, m.plan.Flags)
	m.plan.Kubelet().CheckFlags(&m.Report, m.allFlags())
	m.declared.Labels = slices.Concat(m.declared.Labels, ownLine.Labels, givenLine.Labels)
	m.declared.Taints = slices.Concat(m.declared.Taints, slices.Concat(ownLine.Taints...), slices.Concat(givenLine.Taints...))
	m.warnOfOverrides(m.settings, givenLine.Settings, ownLine.Settings, m.declared.Config)
	m.warnOfOverrides(givenLine.Settings, ownLine.Settings, m.declared.Config)

	plan := &m.plan
	plan.TaintsAsFlag = len(ownLine.Taints) > 0
	m.plan.Flags = slices.DeleteFunc(m.plan.Flags, m.isSuperseded)
	if m.plan.Family.Route == family.BySettings {
		for _, flag := range m.plan.Flags {
			m.refuseFlag(flag)
		}
	}
	flagged := m.flagged()
	plan.Config = m.supportedSettings(flagged)
	config := m.declared.Config.With(plan.Config...)
	plan.ConfigAsFlags = m.needFlags(config, flagged)
	flagged = flagged.With(plan.ConfigAsFlags...)
	if later := m.declared.Later; later != nil {
		laterFlags := kubelet.ReadFlags(new(diag.Report), later.Flags).Settings
		m.warnOfLater(kubelet.Effective(later.Config, laterFlags), kubelet.Effective(config, flagged))
		config, flagged = config.With(later.Config...), flagged.With(laterFlags...)
		plan.Kubelet().CheckFlags(&m.Report, later.Flags)
	}
	plan.Effective = kubelet.Effective(config, flagged)
	checkEffective(&m.Report, plan.Node, plan.Effective, flagged)
}

// flagged is what the user's flags set. Their errors are reported elsewhere.
func (m *merger) flagged() kubelet.Set {
	return kubelet.ReadFlags(new(diag.Report), m.allFlags()).Settings
}

func (m *merger) warnOfOverrides(winners kubelet.Set, losers ...kubelet.Set) {
	for _, set := range losers {
		for _, loser := range set {
			if winner := winners.Find(loser.Key); winner != nil &&
				(m.settings.Find(loser.Key) == nil || m.settings.Find(loser.Key) == winner) {
				m.Overridden(loser.String(), loser.Given(), winner.Given())
			}
		}
	}
}

// isSuperseded reports whether udgen writes what the flag says in another way.
func (m *merger) isSuperseded(flag kubelet.Flag) bool {
	field, isField := kubelet.ForFlag(flag.Name)
	return flag.Name == kubelet.LabelsFlag || flag.Name == kubelet.TaintsFlag || (isField && m.settings.Get(field.Name) != nil)
}

func (m *merger) refuseFlag(flag kubelet.Flag) {
	finding := m.unsupported(flag.At, "the kubelet flag --"+flag.Name)
	if field, isField := kubelet.ForFlag(flag.Name); isField && bottlerocket.Supports(field.Name) {
		finding.Hint("set the kubelet field %s instead", field.Name)
	} else {
		finding.Hint("it takes no raw flags: look for a key under settings.kubernetes, and set it in userData")
	}
}

// supportedSettings is the settings that the family supports, with the derived DNS address.
func (m *merger) supportedSettings(flagged kubelet.Set) kubelet.Set {
	m.settings = m.settings.Without(func(setting *kubelet.Setting) bool {
		refused := (m.plan.Family.Route == family.ByFlags && setting.Of.Flag == "") ||
			(m.plan.Family.Route == family.BySettings && !bottlerocket.Supports(setting.Field))
		if refused {
			m.unsupported(setting.At, "the kubelet field "+setting.Field).Hint("it has no flag or setting for it: remove it, or use AL2023")
		}
		return refused
	})
	if !m.plan.Cluster.Network.IsValid() {
		return m.settings
	}
	derived, given := tree.NewStrings(kubelet.DefaultDNS(m.plan.Cluster.Network)), m.settings.Get(kubelet.ClusterDNS)
	switch {
	case m.Target == EKSFragment && given != nil && given.Value.Inline() == derived.Inline():
		return m.settings.Without(func(setting *kubelet.Setting) bool { return setting == given }) // EKS says the same
	case m.Target != EKSFragment && given == nil && flagged.Get(kubelet.ClusterDNS) == nil &&
		m.declared.Config.Get(kubelet.ClusterDNS) == nil:
		return m.settings.With(kubelet.NewSetting(kubelet.ClusterDNS, derived, m.plan.Cluster.CIDR.At))
	}
	return m.settings
}

// needFlags picks the settings that take effect only as a flag: all of them
// where there is no config file, else those that a user's flag would hide.
func (m *merger) needFlags(config, flagged kubelet.Set) kubelet.Set {
	if m.plan.Family.Route == family.ByFlags {
		return config.Without(func(s *kubelet.Setting) bool { return s.Field == kubelet.ClusterDNS })
	}
	if len(flagged) == 0 || m.plan.Family.Route == family.BySettings {
		return nil
	}
	return config.Without(func(setting *kubelet.Setting) bool {
		flag, field := flagged.Find(setting.Key), setting.Field
		switch {
		case flagged.First(field) == nil || setting.Value.IsEmpty() || (flag == nil && field == kubelet.FeatureGates):
		case flag == nil:
			return false
		case flag.Value.Inline() == setting.Value.Inline():
		case m.settings.Find(setting.Key) == nil:
			m.Overridden(setting.String(), setting.Given(), flag.Given())
		case setting.Value.Kind != tree.List:
			return false
		default:
			m.Errorf(flag.At, diag.SettingHidden, "this flag hides %s, and a later flag would only add to its list", field).
				See(setting.At, "the hidden setting").Hint("remove one of the two")
		}
		return true
	})
}

// The entries that every image sets, and that a flag for the same map discards.
var imageDefaults = []struct {
	field   string
	entries []string // the last matters least
}{
	{"kubeReserved", []string{"cpu", "memory", "ephemeral-storage"}},
	{"evictionHard", []string{"memory.available", "nodefs.available", "nodefs.inodesFree"}},
}

// checkEffective applies kubelet's rules. flagged is what arrives as flags.
func checkEffective(r *diag.Report, node family.Node, effective, flagged kubelet.Set) {
	node.Kubelet().Check(r, effective, flagged)
	for _, defaults := range imageDefaults {
		first := effective.First(defaults.field)
		if first == nil || (flagged.Find(first.Key) == nil &&
			(node.Family.Route != family.BySettings || defaults.field != "evictionHard")) {
			continue
		}
		var lost []string
		for _, entry := range defaults.entries {
			if effective.Find(kubelet.Key{Field: defaults.field, Entry: entry}) == nil {
				lost = append(lost, entry)
			}
		}
		if len(lost) == 0 || unknown.In(first.Entry) {
			continue
		}
		severity := diag.Warning
		if lost[0] == defaults.entries[2] {
			severity = diag.Note
		}
		r.Add(severity, first.At, diag.KubeletDefaultLost, "on %s this replaces the whole of %s, which discards the image's %s",
			node.Family, defaults.field, strings.Join(lost, " and ")).
			Hint("set %s.%s too", defaults.field, lost[0])
	}
}
