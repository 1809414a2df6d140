package userdata

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/archive"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// Inspect works out what a node would do with user data from any tool, by the
// node's own rules and without running any of it. It unwraps base64, gzip, and
// the JSON that the AWS CLI prints for an instance or a launch template.
//
// Errors in the user data are in Node.Findings, with lines counted in
// Node.Text. The error, which wraps [Findings], is for data that cannot be unwrapped.
func Inspect(data string) (Node, error) { return InspectOn(data, Host{}) }

// Host is what is known of the node that will get some user data. Any field may be empty.
type Host struct {
	Family Family
	// Target decides whether the data must bootstrap the node, or must leave that to EKS.
	Target                          Target
	KubernetesVersion, ImageRelease string
}

// InspectOn is [Inspect] for a node of which more is known. What that node cannot use is an error.
func InspectOn(data string, host Host) (Node, error) {
	minor, _ := kubelet.Minor(host.KubernetesVersion)
	i := newInspector(&diag.Source{}, family.Node{Family: family.Of(host.Family), Minor: minor, Release: host.ImageRelease})
	readable := i.inspect(data, true)
	if readable && host.Target != "" {
		i.checkTarget(choose(&i.Report, "target", host.Target, SelfManaged, Karpenter, EKSManaged, EKSFragment))
	}
	secret.HideInErrors(&i.Report, []secret.Value{{Text: i.source.Text}})
	i.node.Findings = findingsOf(&i.Report)
	if !readable {
		return Node{Findings: i.node.Findings}, i.node.Findings.Err()
	}
	return i.node, nil
}

// inspector applies to any family's user data the rules that all of them share.
type inspector struct {
	diag.Report
	source family.Source
	found  *family.Inspection
	// effective is the configuration that kubelet ends up with, less the image's defaults.
	effective kubelet.Set
	node      Node
}

func newInspector(source *diag.Source, image family.Node) *inspector {
	return &inspector{
		source: family.Source{At: diag.Start(source), Image: image.Family, Minor: image.Minor, Release: image.Release},
		found:  &family.Inspection{Family: family.Of(Custom)},
	}
}

// inspect returns false if the data cannot be unwrapped. wrapped says that it
// may be as an API returns it, and not as the node gets it.
func (i *inspector) inspect(data string, wrapped bool) bool {
	content, layers, ok := i.unwrap(data, wrapped)
	if !ok {
		return false
	}
	plain := text.Decode(content)
	i.node.Text, i.source.Text, i.source.Kind = content, plain, family.KindOf(plain)
	if i.source.Kind == family.KindUnmarked && strings.Contains(plain, "[settings") && !strings.Contains(plain, archive.BootstrapScript) {
		i.source.Kind = family.KindTOML
	}
	if text.Check(&i.Report, i.source.At, plain) {
		i.source.At.Source.Text = plain
		codec, _ := lo.Find(codecs, func(codec namedCodec) bool { return codec.Recognizes(i.source) })
		i.found = codec.Inspect(&i.Report, i.source)
		secret.Warn(&i.Report, i.source.At, secret.Value{Text: plain})
	}
	i.checkReadable(content, layers)
	i.finish()
	return true
}

// checkReadable reports what keeps the image from reading the data at all.
func (i *inspector) checkReadable(content string, layers layers) {
	reader, found := i.source.Image, i.source.Kind
	if !reader.IsGenerated() {
		reader = i.found.Family
	}
	linux := found == family.KindMIME || found == family.KindCloudInit
	readable := reader.PassesThrough() || strings.TrimSpace(content) == "" || slices.Contains(reader.Reads, found)
	switch {
	case linux && reader.HasBootstrapScript && i.found.Family.HasNodeadm:
		reader.DoesNotRead(&i.Report, i.source.At, family.KindNodeConfig)
	case !readable && found == family.KindUnmarked:
		reader.DoesNotRead(&i.Report, i.source.At, "text with no marker")
	case !readable:
		reader.DoesNotRead(&i.Report, i.source.At, found)
	case layers.gzip && !reader.Gzip && reader.IsGenerated():
		reader.DoesNotRead(&i.Report, i.source.At, "gzip")
	case layers.base64 && found != family.KindNodeConfig:
		i.Warnf(i.source.At, diag.Encoding, "the user data was base64-encoded twice, and only nodeadm undoes the second layer").
			Hint("encode it once")
	case !strings.HasPrefix(content, i.source.At.Source.Text[:min(len(i.source.At.Source.Text), 1)]) && linux:
		i.Warnf(i.source.At, diag.Encoding, "the user data starts with a byte order mark, which hides its first line from cloud-init").
			Hint("save it as UTF-8 without one")
	}
	if i.node.Size > MaxSize {
		i.Errorf(i.source.At, diag.TooLarge, "the user data is %d bytes, and EC2 takes %d", i.node.Size, MaxSize).
			Hint("gzip it, or fetch large files at boot")
	}
	if strings.TrimSpace(content) == "" {
		i.Warnf(i.source.At, diag.BootstrapMissing, "the user data is empty").Hint("check the file or the command that it came from")
	} else if !i.found.Bootstraps && !i.Failed() {
		i.Warnf(i.source.At, diag.BootstrapMissing, "nothing in this user data joins the node to a cluster").
			Hint("that is right for a fragment that EKS merges, or an image that bootstraps itself")
	}
}

// finish applies kubelet's rules to what the family's reader declared.
func (i *inspector) finish() {
	line := kubelet.ReadFlags(&i.Report, i.found.Flags)
	node := i.source.Node(i.found.Family)
	node.Kubelet().CheckFlags(&i.Report, i.found.Flags)
	effective := kubelet.Effective(i.found.Config, line.Settings)
	for _, setting := range i.found.Config {
		if now := effective.Find(setting.Key); !setting.Value.IsEmpty() && (now == nil || now.Value.Inline() != setting.Value.Inline()) {
			i.Warnf(setting.At, diag.SettingHidden, "the flag --%s hides this %s", setting.Of.Flag, setting.Key).Hint("set it in one place")
		}
	}
	i.effective = effective
	checkEffective(&i.Report, node, effective, line.Settings)
	i.finishRegistration(node.Kubelet(), line)
	i.finishCluster()

	n := &i.node
	n.Family, n.Kubelet = Family(i.found.Family.Name), Kubelet{}
	n.BootstrapArgs, n.InstanceStore = i.found.BootstrapArgs, InstanceStore(i.found.InstanceStore.Text)
	n.takeSetup(i.found.Setup)
	for _, script := range i.found.Scripts {
		n.Scripts = append(n.Scripts, Script{
			script.Name, Stage(script.Stage), script.Type, script.Content, script.Line, script.Required, script.InContainer,
		})
	}
	for _, rest := range i.found.Rest {
		n.Rest = append(n.Rest, Part{ContentType: rest.ContentType, Content: rest.Content})
	}
	config := effective.Tree()
	n.Cluster.DNS = config.Get(kubelet.ClusterDNS).Strings()
	if network := i.found.Cluster.Network; n.Cluster.DNS == nil && network.IsValid() && i.found.Family.DerivesDNS {
		n.Cluster.DNS = []string{kubelet.DerivedDNS(i.found.Cluster.CIDR.Text)}
	}
	config.Delete(kubelet.ClusterDNS)
	for _, entry := range config.Children {
		n.Kubelet[entry.Key] = entry.Value()
		i.noteUnknown("the kubelet field "+entry.Key, entry.Inline())
	}
	for _, flag := range line.Other {
		n.KubeletFlags = append(n.KubeletFlags, flag.Raw)
		i.noteUnknown("the kubelet flag "+flag.Raw, flag.Raw)
	}
	i.noteUnknown("the DNS address", strings.Join(n.Cluster.DNS, ","))
	i.noteUnknown("the instance store", string(n.InstanceStore))
	i.noteUnknown("an argument of the bootstrap", strings.Join(n.BootstrapArgs, " "))
	if len(n.Unknown) > 0 {
		i.Notef(i.source.At, diag.KnownAtBoot, "known only at boot: %s", diag.Short(strings.Join(n.Unknown, ", "))).
			Hint("they are shown as %s, and not checked", Unknown)
	}
}

func (i *inspector) noteUnknown(what, value string) {
	if unknown.In(value) {
		i.node.Unknown = append(i.node.Unknown, what)
	}
}

func (i *inspector) finishRegistration(node kubelet.Node, line kubelet.CommandLine) {
	i.node.Labels = map[string]string{}
	for _, label := range slices.Concat(i.found.Labels, line.Labels) {
		node.CheckLabel(&i.Report, label)
		if earlier, set := i.node.Labels[label.Key]; set && earlier != label.Value {
			i.Warnf(label.At, diag.LabelConflict, "this replaces the value %q of the label %s", earlier, label.Key).
				Hint("remove one of the two")
		}
		i.node.Labels[label.Key] = label.Value
		i.noteUnknown("the label "+label.Key, label.Key+label.Value)
	}
	for _, list := range line.Taints {
		i.found.ReplaceTaints(&i.Report, list, "--register-with-taints hides registerWithTaints and any earlier such flag")
	}
	seen := map[[2]string]bool{}
	for _, taint := range i.found.Taints {
		if identity := [2]string{taint.Key, taint.Effect}; taint.Check(&i.Report) && seen[identity] && !unknown.In(taint.String()) {
			i.Errorf(taint.At, diag.TaintConflict, "the node cannot register with the taint %s:%s twice", taint.Key, taint.Effect).
				Hint("remove one of the two")
		}
		seen[[2]string{taint.Key, taint.Effect}] = true
		i.node.Taints = append(i.node.Taints, publicTaint(taint))
		i.noteUnknown("the taint "+taint.Key, taint.String())
	}
}

func (i *inspector) finishCluster() {
	own := &i.found.Cluster
	checkCluster(&i.Report, own, true)
	if pem, ok := packing.FromBase64(own.CA.Text); ok && !isCertificate([]byte(pem)) {
		i.Warnf(own.CA.At, diag.ClusterInvalid, "the cluster's CA holds no PEM certificate").
			Hint("give cluster.certificateAuthority.data from aws eks describe-cluster, whole")
	}
	c := &i.node.Cluster
	c.Name, c.Endpoint, c.CertificateAuthority, c.ServiceCIDR = own.Name.Text, own.Endpoint.Text, own.CA.Text, own.CIDR.Text
	i.noteUnknown("the cluster's name", c.Name)
	i.noteUnknown("the cluster's endpoint", c.Endpoint)
	i.noteUnknown("the cluster's CA", c.CertificateAuthority)
	i.noteUnknown("the service CIDR", c.ServiceCIDR)
	i.node.Placeholders = c.Endpoint == placeholderEndpoint
	if i.node.Placeholders {
		i.Notef(own.Endpoint.At, diag.ClusterPlaceholder,
			"the cluster's details are placeholders, so a node with this user data cannot join").Hint(howToGive)
	}
}
