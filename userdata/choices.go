package userdata

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// The places of the settings that several rules name.
var (
	atFamily        = finding.Setting("family")
	atTarget        = finding.Setting("target")
	atImage         = finding.Setting("launch", "ami")
	atUserData      = finding.Setting("userData")
	atInstanceStore = finding.Setting("instanceStore")

	atCluster  = finding.Setting("cluster")
	atName     = finding.Setting("cluster", "name")
	atEndpoint = finding.Setting("cluster", "endpoint")
	atCA       = finding.Setting("cluster", "certificateAuthority")
	atCIDR     = finding.Setting("cluster", "serviceCIDR")
	atDNS      = finding.Setting("cluster", "dns")
	atVersion  = finding.Setting("cluster", "kubernetesVersion")
)

// readChoices settles the enumerations. It returns false if there is no family, without which nothing else can be checked.
func (m *merger) readChoices() bool {
	m.Target = chooseTarget(m.Report, m.Target)
	m.Compression = choose(m.Report, "compress", m.Compression, CompressAuto, CompressAlways, CompressNever)
	m.InstanceStore = choose(m.Report, "instanceStore", m.InstanceStore, "", RAID0, RAID10, Mount)
	if !m.readFamily() {
		return false
	}

	m.plan.Node = family.Node{Family: family.Of(m.Family), Target: family.Target(m.Target), Release: m.ImageRelease}
	m.plan.Karpenter = karpenterversion.Parse(m.KarpenterVersion)
	m.readVersion()
	m.refuseWhatTheFamilyLacks()
	return true
}

func (m *merger) readFamily() bool {
	if m.Family == "" {
		m.Errorf(atFamily, finding.FamilyInvalid, "no family is given").
			Hint("set family (--family AL2023), or name the image by an alias such as al2023@latest")
		return false
	}

	name, err := ParseFamily(string(m.Family))
	if err != nil {
		m.Errorf(atFamily, finding.FamilyInvalid, "%v", err).Hint("name the family of the node's image")
		return false
	}

	m.Family = name
	return true
}

func (m *merger) readVersion() {
	version := m.Cluster.KubernetesVersion
	if version == "" {
		return
	}

	minor, isValid := kubelet.Minor(version)
	m.plan.Minor = minor

	f := m.plan.Family
	switch {
	case !isValid:
		m.Errorf(atVersion, finding.ClusterInvalid, "%q is not a Kubernetes version", finding.Short(version)).Hint(`write it as "1.33"`)
	case minor < f.FirstMinor:
		m.Errorf(atVersion, finding.FamilyUnsupported, "%s needs Kubernetes 1.%d or later", f, f.FirstMinor).
			Hint("use an earlier release of the family")
	case f.EndsBefore(minor):
		f.WarnOfEnd(m.Report, atVersion)
	}
}

func (m *merger) refuseWhatTheFamilyLacks() {
	f := m.plan.Family

	store := string(withoutHole(m.InstanceStore))
	if store != "" && !slices.Contains(f.InstanceStores, store) {
		m.unsupported(atInstanceStore, "instanceStore: "+store).Hint("remove it, and set the disks up in your own user data")
	}

	if len(m.BootstrapArgs) > 0 && !f.BootstrapArgs {
		m.unsupported(finding.Item("bootstrapArgs", 0), "bootstrapArgs").
			Hint("it has no bootstrap script: use the kubelet settings, or write its own configuration in userData")
	}

	if len(m.PostBootstrap) > 0 && !f.PostBootstrap {
		m.unsupported(finding.Item("postBootstrap", 0), "postBootstrap").Hint("do the work in a DaemonSet, or in your own user data")
	}
}

func chooseTarget(r *finding.Report, target Target) Target {
	return choose(r, "target", target, SelfManaged, Karpenter, EKSManaged, EKSFragment)
}

// choose matches a value in any case. Empty, or invalid, means the first option. A value with a hole is kept.
func choose[T ~string](r *finding.Report, setting string, value T, options ...T) T {
	if value == "" {
		return options[0]
	}

	for _, option := range options {
		if strings.EqualFold(string(value), string(option)) {
			return option
		}
	}

	at := finding.Setting(setting)
	if r.Unchecked(at, string(value)) {
		return value
	}

	names := lo.FilterMap(options, func(option T, _ int) (string, bool) { return string(option), option != "" })
	r.Errorf(at, finding.ValueInvalid, "unknown %s %q", setting, finding.Short(string(value))).
		Hint("use one of %s", strings.Join(names, ", "))
	return options[0]
}
