package userdata

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/unknown"
)

// describeNode applies kubelet's rules to what the family's codec has read, and fills in the Node.
func (i *inspector) describeNode() {
	image := i.source.Node(i.found.Family)
	line := kubelet.ReadFlags(i.Report, i.found.Flags)
	outcomes := i.checkKubelet(image, line)
	i.checkOtherCalls(image)

	i.node.Family = Family(i.found.Family.Name)
	i.describeLabels(image.Kubelet(), line)
	i.describeTaints(line)
	i.describeCluster()
	i.describeKubelet(line)
	i.describeBootstrapOptions()
	i.describeSetup()
	i.describeScripts()
	if len(outcomes) > 0 {
		i.describeEdits(outcomes)
	}

	if len(i.node.Unknown) > 0 {
		i.Notef(i.source.At, finding.KnownAtBoot, "known only at boot: %s", finding.Short(strings.Join(i.node.Unknown, ", "))).
			Hint("they are shown as %s, and not checked", Unknown)
	}
}

// noteIfUnknown notes the holes in a value at its place, or else lists it if it is known only at boot.
func (i *inspector) noteIfUnknown(at finding.Place, what, value string) {
	i.Unchecked(at, value)
	i.listIfKnownAtBoot(what, value)
}

// checkKubelet returns nil unless scripts edit kubelet's files.
func (i *inspector) checkKubelet(image family.Node, line kubelet.CommandLine) []editedKubelet {
	image.Kubelet().CheckFlags(i.Report, i.found.Flags)

	i.effective = kubelet.Effective(i.found.Config, line.Settings)
	for _, setting := range i.found.Config {
		if i.isHiddenByFlag(setting) {
			i.Warnf(setting.At, finding.SettingHidden, "the flag --%s hides this %s", setting.Of.Flag, setting.Key).
				Hint("set it in one place")
		}
	}

	noteHolesInSettings(i.Report, i.effective)
	image.HasUnknownFields = i.found.HasUnknownFields
	image.CgroupSwitch = i.found.CgroupSwitch

	input := kubeletInput{node: image, config: i.found.Config, flagged: line.Settings, taints: i.found.Taints}
	if taints, hasFlag := lo.Last(line.Taints); hasFlag {
		input.taints = taints
		input.taintsAsFlag = true
	}
	if network, err := netip.ParsePrefix(i.found.Cluster.CIDR.Text); err == nil {
		input.derivedDNS = kubelet.DefaultDNS(network)
	}

	return input.check(i.Report, i.found.Edits)
}

// checkOtherCalls checks the calls of the bootstrap that the Node does not show. They may never run, so they get no errors.
func (i *inspector) checkOtherCalls(image family.Node) {
	for _, flags := range i.found.OtherCalls {
		kubeletInput{node: image}.checkEdited(disk.WithoutErrors(i.Report), family.Edits{Flags: flags})
	}
}

func (i *inspector) isHiddenByFlag(setting *kubelet.Setting) bool {
	if setting.Value.IsEmpty() {
		return false
	}

	if effective := i.effective.Find(setting.Key); effective != nil {
		return !mayEqual(effective.Value.Inline(), setting.Value.Inline())
	}

	mayRepeatIt := func(other *kubelet.Setting) bool {
		return other.Field == setting.Field && hasHole(other.Entry, setting.Entry)
	}
	return !slices.ContainsFunc(i.effective, mayRepeatIt)
}

func (i *inspector) describeLabels(rules kubelet.Node, line kubelet.CommandLine) {
	i.node.Labels = map[string]string{}
	for _, label := range slices.Concat(i.found.Labels, line.Labels) {
		rules.CheckLabel(i.Report, label)
		if earlier, isSet := i.node.Labels[label.Key]; isSet && !mayEqual(earlier, label.Value) {
			i.Warnf(label.At, finding.LabelConflict, "this replaces the value %q of the label %s", earlier, label.Key).
				Hint("remove one of the two")
		}

		i.node.Labels[label.Key] = label.Value
		i.noteIfUnknown(label.At, "the label "+label.Key, label.Key+label.Value)
	}
}

func (i *inspector) describeTaints(line kubelet.CommandLine) {
	for _, list := range line.Taints {
		i.found.ReplaceTaints(i.Report, list, "--register-with-taints hides registerWithTaints and any earlier such flag")
	}

	seen := map[taintID]bool{}
	for _, taint := range i.found.Taints {
		isValid := taint.Check(i.Report)
		isRepeated := seen[idOf(taint)] && !unknown.In(taint.String())
		if isValid && isRepeated {
			i.Errorf(taint.At, finding.TaintConflict, "the node cannot register with the taint %s:%s twice", taint.Key, taint.Effect).
				Hint("remove one of the two")
		}
		seen[idOf(taint)] = true

		i.node.Taints = append(i.node.Taints, publicTaint(taint))
		i.noteIfUnknown(taint.At, "the taint "+taint.Key, taint.String())
	}
}

func (i *inspector) describeCluster() {
	i.found.Cluster.Network = checkCluster(i.Report, i.found.Cluster, true)
	c := i.found.Cluster

	pem, isBase64 := packing.FromBase64(withoutHole(c.CA.Text))
	if isBase64 && !isCertificate([]byte(pem)) {
		i.Warnf(c.CA.At, finding.ClusterInvalid, "the cluster's CA holds no PEM certificate").Hint(howToGiveCA)
	}

	i.node.Cluster = Cluster{Name: c.Name.Text, Endpoint: c.Endpoint.Text, CertificateAuthority: c.CA.Text, ServiceCIDR: c.CIDR.Text}
	i.noteIfUnknown(c.Name.At, "the cluster's name", c.Name.Text)
	i.noteIfUnknown(c.Endpoint.At, "the cluster's endpoint", c.Endpoint.Text)
	i.noteIfUnknown(c.CA.At, "the cluster's CA", c.CA.Text)
	i.noteIfUnknown(c.CIDR.At, "the service CIDR", c.CIDR.Text)

	if c.Endpoint.Text == placeholderEndpoint {
		i.node.Placeholders = true
		i.Notef(c.Endpoint.At, finding.ClusterPlaceholder, placeholdersMessage).Hint(howToGiveDetails)
	}
}

func (i *inspector) describeKubelet(line kubelet.CommandLine) {
	i.describeFields()
	for _, flag := range line.Other {
		i.node.KubeletFlags = append(i.node.KubeletFlags, flag.Raw)
		i.noteIfUnknown(flag.At, "the kubelet flag "+flag.Raw, flag.Raw)
	}
}

func (i *inspector) describeFields() {
	config := i.effective.Tree()
	dns := config.Get(kubelet.ClusterDNS).Strings()
	config.Delete(kubelet.ClusterDNS)

	i.node.Kubelet = Kubelet{}
	for _, field := range config.Children {
		i.node.Kubelet[field.Key] = field.Value()
		i.listIfKnownAtBoot("the kubelet field "+field.Key, field.Inline())
	}

	canDeriveDNS := i.found.Family.DerivesDNS && i.found.Cluster.Network.IsValid()
	if dns == nil && canDeriveDNS {
		dns = []string{kubelet.DerivedDNS(i.found.Cluster.CIDR.Text)}
	}
	i.node.Cluster.DNS = dns
	i.listIfKnownAtBoot("the DNS address", strings.Join(dns, ","))
}

// listIfKnownAtBoot is noteIfUnknown for a value whose holes need no note, or have one already.
func (i *inspector) listIfKnownAtBoot(what, value string) {
	if unknown.AtBoot(withoutHole(value)) {
		i.node.Unknown = append(i.node.Unknown, what)
	}
}

func (i *inspector) describeBootstrapOptions() {
	store := i.found.InstanceStore
	i.node.InstanceStore = InstanceStore(store.Text)
	i.noteIfUnknown(store.At, "the instance store", store.Text)

	i.node.BootstrapArgs = i.found.BootstrapArgs
	i.listIfKnownAtBoot("an argument of the bootstrap", strings.Join(i.found.BootstrapArgs, " "))
}

func (i *inspector) describeSetup() {
	setup := i.found.Setup
	i.node.Proxy = Proxy(setup.Proxy)
	i.node.TrustedCAs = setup.CAs

	if len(setup.Mirrors) > 0 {
		i.node.RegistryMirrors = lo.SliceToMap(setup.Mirrors, func(m family.Mirror) (string, []string) { return m.Registry, m.URLs })
	}
	if len(setup.MetadataLabels) > 0 {
		i.node.MetadataLabels = lo.SliceToMap(setup.MetadataLabels, func(l family.MetadataLabel) (string, string) { return l.Key, l.Path })
	}
}

func (i *inspector) describeScripts() {
	for _, script := range i.found.Scripts {
		i.node.Scripts = append(i.node.Scripts, Script{
			Name:               script.Name,
			Stage:              Stage(script.Stage),
			Type:               script.Type,
			Content:            script.Content,
			Line:               script.Line,
			Required:           script.Required,
			BootstrapContainer: script.InContainer,
		})
	}

	for _, rest := range i.found.Rest {
		i.node.Rest = append(i.node.Rest, Part{ContentType: rest.ContentType, Content: rest.Content})
	}
}
