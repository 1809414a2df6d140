package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/bottlerocket"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// kubeletPlan is what the generated text must say for every setting to take effect.
type kubeletPlan struct {
	// config goes into the family's config, or for the DNS address into its own option.
	config kubelet.Set
	// asFlags follow the labels, the taints and kubeletFlags on the command line.
	asFlags kubelet.Set
	// taintsFlag says that a flag of the user's would hide registerWithTaints.
	taintsFlag bool
	effective  kubelet.Set
}

func (j *job) readKubelet() {
	at := diag.Setting("kubelet")
	config, err := tree.FromValue(map[string]any(j.Kubelet))
	if err != nil {
		j.Errorf(at, diag.KubeletInvalid, "cannot read the kubelet settings: %v", err).Hint("use strings, numbers, booleans, slices and maps")
	}
	decoder := kubelet.Decoder{Report: &j.Report, At: at}
	j.settings = decoder.Decode(config)
	j.own.taints, _ = decoder.TakeTaints(&j.settings)
	if len(j.Cluster.DNS) > 0 {
		dns, at := tree.NewStrings(j.Cluster.DNS...), diag.Setting("cluster", "dns")
		if other := j.settings.Get(kubelet.ClusterDNS); other != nil {
			j.overridden(kubelet.ClusterDNS, other.Value.Inline(), other.At, dns.Inline(), at)
		}
		j.settings = j.settings.With(kubelet.NewSetting(kubelet.ClusterDNS, dns, at))
	}
	var words []kubelet.Word
	for i, line := range j.KubeletFlags {
		words = append(words, j.can.quoting.Split(&j.Report, diag.Item("kubeletFlags", i), line)...)
	}
	j.flags = kubelet.ParseFlags(&j.Report, words)
}

// allFlags are the user's flags in the order in which kubelet gets them.
func (j *job) allFlags() []kubelet.Flag { return slices.Concat(j.own.flags, j.flags) }

// mergeKubelet decides where each setting goes. The rules, strongest first:
// the kubelet setting, kubeletFlags, flags in the user's data, its config, and
// last what udgen derives. Maps merge by key.
func (j *job) mergeKubelet() {
	ownLine, givenLine := kubelet.ReadFlags(&j.Report, j.own.flags), kubelet.ReadFlags(&j.Report, j.flags)
	j.node.CheckRemoved(&j.Report, j.allFlags())
	j.own.labels = slices.Concat(j.own.labels, ownLine.Labels, givenLine.Labels)
	j.own.taints = slices.Concat(j.own.taints, slices.Concat(ownLine.Taints...), slices.Concat(givenLine.Taints...))
	j.warnOfOverrides(j.settings, givenLine.Settings, ownLine.Settings, j.own.config)
	j.warnOfOverrides(givenLine.Settings, ownLine.Settings, j.own.config)

	plan := &j.kubelet
	plan.taintsFlag = len(ownLine.Taints) > 0
	j.flags = slices.DeleteFunc(j.flags, j.isSuperseded)
	if j.can.route == bySettings {
		for _, flag := range j.flags {
			j.refuseFlag(flag)
		}
	}
	flagged := j.flagged()
	plan.config = j.carried(flagged)
	if len(flagged)+len(j.own.config) == 0 { // nothing competes with the settings
		plan.asFlags = j.needFlags(plan.config, nil)
		j.checkEffective(plan.config, plan.asFlags)
		return
	}
	config := j.own.config.With(plan.config...)
	plan.asFlags = j.needFlags(config, flagged)
	flagged = flagged.With(plan.asFlags...)
	j.checkEffective(kubelet.Effective(config, flagged), flagged)
}

// flagged is what the user's flags set. Their faults are reported elsewhere.
func (j *job) flagged() kubelet.Set {
	return kubelet.ReadFlags(new(diag.Report), j.allFlags()).Settings
}

func (j *job) warnOfOverrides(winners kubelet.Set, losers ...kubelet.Set) {
	for _, set := range losers {
		for _, loser := range set {
			if winner := winners.Find(loser.Key); winner != nil && (j.settings.Find(loser.Key) == nil || j.settings.Find(loser.Key) == winner) {
				j.overridden(loser.String(), loser.Value.Inline(), loser.At, winner.Value.Inline(), winner.At)
			}
		}
	}
}

// isSuperseded reports whether udgen writes what the flag says in another way.
func (j *job) isSuperseded(flag kubelet.Flag) bool {
	field, isField := kubelet.ForFlag(flag.Name)
	return flag.Name == kubelet.LabelsFlag || flag.Name == kubelet.TaintsFlag || (isField && j.settings.Get(field.Name) != nil)
}

func (j *job) refuseFlag(flag kubelet.Flag) {
	problem := j.unsupported(flag.At, "the kubelet flag --"+flag.Name)
	if field, isField := kubelet.ForFlag(flag.Name); isField && bottlerocket.Carries(field.Name) {
		problem.Hint("set the kubelet field %s instead", field.Name)
	} else {
		problem.Hint("it takes no raw flags: look for a key under settings.kubernetes, and set it in userData")
	}
}

// carried is the settings that the family can carry, with the derived DNS address.
func (j *job) carried(flagged kubelet.Set) kubelet.Set {
	j.settings = j.settings.Without(func(setting *kubelet.Setting) bool {
		refused := (j.can.route == byFlags && setting.Of.Flag == "") || (j.can.route == bySettings && !bottlerocket.Carries(setting.Field))
		if refused {
			j.unsupported(setting.At, "the kubelet field "+setting.Field).Hint("it has no flag or setting for it: remove it, or use AL2023")
		}
		return refused
	})
	if !j.cluster.network.IsValid() {
		return j.settings
	}
	derived, given := tree.NewStrings(kubelet.DefaultDNS(j.cluster.network)), j.settings.Get(kubelet.ClusterDNS)
	switch {
	case j.Target == EKSFragment && given != nil && given.Value.Inline() == derived.Inline():
		return j.settings.Without(func(setting *kubelet.Setting) bool { return setting == given }) // EKS says the same
	case j.Target != EKSFragment && given == nil && flagged.Get(kubelet.ClusterDNS) == nil && j.own.config.Get(kubelet.ClusterDNS) == nil:
		return j.settings.With(kubelet.NewSetting(kubelet.ClusterDNS, derived, j.cluster.cidr.at))
	}
	return j.settings
}

// needFlags picks the settings that take effect only as a flag: all of them
// where there is no config file, else those that a user's flag would hide.
func (j *job) needFlags(config, flagged kubelet.Set) kubelet.Set {
	if j.can.route == byFlags {
		return config.Without(func(s *kubelet.Setting) bool { return s.Field == kubelet.ClusterDNS })
	}
	if len(flagged) == 0 || j.can.route == bySettings {
		return nil
	}
	return config.Without(func(setting *kubelet.Setting) bool {
		flag, field := flagged.Find(setting.Key), setting.Field
		switch {
		case flagged.First(field) == nil || setting.Value.IsEmpty() || (flag == nil && field == kubelet.FeatureGates):
		case flag == nil:
			return false
		case flag.Value.Inline() == setting.Value.Inline():
		case j.settings.Find(setting.Key) == nil:
			j.overridden(setting.String(), setting.Value.Inline(), setting.At, flag.Value.Inline(), flag.At)
		case setting.Value.Kind != tree.List:
			return false
		default:
			j.Errorf(flag.At, diag.SettingHidden, "this flag hides %s from %s, and a later flag would only add to its list", field, setting.At).
				Hint("remove one of the two")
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
func (j *job) checkEffective(effective, flagged kubelet.Set) {
	j.kubelet.effective = effective
	j.node.Check(&j.Report, effective)
	for _, defaults := range imageDefaults {
		first := effective.First(defaults.field)
		if first == nil || (flagged.Find(first.Key) == nil && (j.can.route != bySettings || defaults.field != "evictionHard")) {
			continue
		}
		var lost []string
		for _, entry := range defaults.entries {
			if effective.Find(kubelet.Key{Field: defaults.field, Entry: entry}) == nil {
				lost = append(lost, entry)
			}
		}
		if len(lost) == 0 || text.IsUnknown(first.Entry) {
			continue
		}
		severity := diag.Warning
		if lost[0] == defaults.entries[2] {
			severity = diag.Note
		}
		j.Add(severity, first.At, diag.KubeletDefaultLost, "on %s this replaces the whole of %s, which discards the image's %s", j.Family, defaults.field, strings.Join(lost, " and ")).
			Hint("set %s.%s too", defaults.field, lost[0])
		if defaults.field == "kubeReserved" {
			kubelet.CheckStaticPolicy(&j.Report, effective)
		}
	}
}

// commandLine is kubelet's extra arguments, labels and taints first.
func (j *job) commandLine(withTaints bool) *kubelet.Args {
	args := &kubelet.Args{Quoting: j.can.quoting}
	args.Grow(len(j.labels) + len(j.taints) + len(j.kubelet.asFlags))
	if args.Labels(j.labels); withTaints {
		args.Taints(j.taints)
	}
	for _, flag := range j.flags {
		args.Add(flag.Raw)
	}
	args.Settings(&j.Report, j.kubelet.asFlags)
	return args
}

// dnsAddresses is for the families whose bootstrap has an option for them.
func (j *job) dnsAddresses() []string {
	if dns := j.kubelet.config.Get(kubelet.ClusterDNS); dns != nil {
		return dns.Value.Strings()
	}
	return nil
}

// refuseInFragment reports what only the bootstrap call could carry, which for
// a fragment is EKS's to write.
func (j *job) refuseInFragment() {
	refuse := func(at diag.Place, what, where string) {
		j.Errorf(at, diag.TargetUnsupported, "EKS writes the bootstrap call of a %s fragment, so it cannot carry %s", j.Family, what).Hint("%s", where)
	}
	const onGroup, withImage = "set it on the managed node group, or use the target eks-managed", "use the target eks-managed, which names an image"
	for _, label := range j.labels {
		refuse(label.At, "the label "+label.Key, onGroup)
	}
	for _, taint := range j.taints {
		refuse(taint.At, "the taint "+taint.String(), onGroup)
	}
	for _, setting := range j.kubelet.config {
		refuse(setting.At, "the kubelet field "+setting.String(), withImage)
	}
	for _, flag := range j.flags {
		refuse(flag.At, "the kubelet flag --"+flag.Name, withImage)
	}
	for _, other := range []struct {
		name string
		set  bool
	}{{"bootstrapArgs", len(j.BootstrapArgs) > 0}, {"instanceStore", j.InstanceStore != ""}, {"postBootstrap", len(j.PostBootstrap) > 0}} {
		if other.set {
			refuse(diag.Setting(other.name), other.name, withImage)
		}
	}
}
