package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/bottlerocket"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// Inspect works out what a node would do with user data from any tool, by the
// node's own rules and without running any of it. It unwraps base64, gzip, and
// the JSON that the AWS CLI prints for an instance or a launch template.
//
// Faults in the user data are in Node.Findings, with lines counted in
// Node.Text. The error, also [Findings], is for data that cannot be unwrapped.
func Inspect(data string) (Node, error) {
	i := newInspector(&diag.Source{}, "", 0)
	readable := i.inspect(data, true)
	i.node.Findings = findingsOf(&i.Report)
	if !readable {
		return Node{Findings: i.node.Findings}, i.node.Findings.Err()
	}
	return i.node, nil
}

// inspector reads user data into the same state that Render merges.
type inspector struct {
	job
	node         Node
	at           diag.Place
	image        Family // empty unless it is known
	minor        int
	sawBootstrap bool
}

func newInspector(source *diag.Source, image Family, minor int) *inspector {
	if image == Custom {
		image = ""
	}
	return &inspector{at: diag.Start(source), image: image, minor: minor}
}

// inspect returns false if the data cannot be unwrapped. wrapped says that it
// may be as an API returns it, and not as the node gets it.
func (i *inspector) inspect(data string, wrapped bool) bool {
	content, layers, ok := i.unwrap(data, wrapped)
	if !ok {
		return false
	}
	i.node.Text, i.at.Source.Text = content, text.Decode(content)
	plain := i.at.Source.Text
	found := formatOf(plain)
	if found == formatUnmarked && strings.Contains(plain, "[settings") && !strings.Contains(plain, bootstrapScript) {
		found = formatTOML
	}
	i.use(Custom)
	switch {
	case !text.Check(&i.Report, i.at, plain):
		i.at.Source.Text = ""
	case found == formatTOML:
		i.readTOML(plain)
	case found == formatTagged || found == formatLaunchYAML:
		i.readWindows(plain, found)
	default:
		i.readCloudInit(plain, found)
	}
	i.checkReadable(content, found, layers)
	i.finish()
	return true
}

func (i *inspector) use(family Family) {
	i.Family, i.can = family, abilitiesOf(family)
	i.job.node = i.can.node
	i.job.node.Minor = i.minor
}

// checkReadable reports what keeps the image from reading the data at all.
func (i *inspector) checkReadable(content string, found format, layers layers) {
	reader := i.image
	if reader == "" {
		reader = i.Family
	}
	linux := found == formatMIME || found == formatCloudInit
	readable := reader == Custom || found == formatUnmarked && strings.TrimSpace(content) == "" ||
		(reader == Bottlerocket && found == formatTOML) || (reader == AL2 && linux && i.Family != AL2023) ||
		(reader == AL2023 && (linux || found == formatNodeConfig)) ||
		(reader.IsWindows() && (found == formatTagged || (found == formatLaunchYAML && reader != Windows2019)))
	switch {
	case !readable && reader == AL2 && i.Family == AL2023:
		wrongFormat(&i.Report, i.at, reader, formatNodeConfig)
	case !readable && found == formatUnmarked:
		wrongFormat(&i.Report, i.at, reader, "text with no marker")
	case !readable:
		wrongFormat(&i.Report, i.at, reader, found)
	case layers.gzip && reader.IsWindows():
		wrongFormat(&i.Report, i.at, reader, "gzip")
	case layers.base64 && found != formatNodeConfig:
		i.Warnf(i.at, diag.Encoding, "the user data was base64-encoded twice, and only nodeadm undoes the second layer").Hint("encode it once")
	case !strings.HasPrefix(content, i.at.Source.Text[:min(len(i.at.Source.Text), 1)]) && linux:
		i.Warnf(i.at, diag.Encoding, "the user data starts with a byte order mark, which hides its first line from cloud-init").Hint("save it as UTF-8 without one")
	}
	if i.node.Size > MaxSize {
		i.Errorf(i.at, diag.TooLarge, "the user data is %d bytes, and EC2 takes %d", i.node.Size, MaxSize).Hint("gzip it, or fetch large files at boot")
	}
	if strings.TrimSpace(content) == "" {
		i.Warnf(i.at, diag.BootstrapMissing, "the user data is empty").Hint("check the file or the command that it came from")
	} else if !i.sawBootstrap && !i.Failed() {
		i.Warnf(i.at, diag.BootstrapMissing, "nothing in this user data joins the node to a cluster").
			Hint("that is right for a fragment that EKS merges, or an image that bootstraps itself")
	}
}

func (i *inspector) readTOML(content string) {
	i.use(Bottlerocket)
	document := bottlerocket.Read(&i.Report, i.at, content, nil)
	if document == nil {
		return
	}
	i.declareTOML(document)
	i.taints = i.own.taints
	i.requireCluster(false)
	if document.Lift() {
		i.node.InstanceStore = RAID0
	}
	var rest strings.Builder
	if document.Root.TOML(&rest); rest.Len() > 0 {
		i.node.Rest = append(i.node.Rest, Part{ContentType: "application/toml", Content: rest.String()})
	}
}

// requireCluster reports details that are there only in part.
func (i *inspector) requireCluster(needsCIDR bool) {
	own := i.own.cluster
	i.sawBootstrap = own.name.value+own.endpoint.value+own.ca.value+own.cidr.value != ""
	var missing []string
	for name, value := range map[string]string{"name": own.name.value, "endpoint": own.endpoint.value, "CA": own.ca.value, "service CIDR": own.cidr.value} {
		if value == "" && (needsCIDR || name != "service CIDR") {
			missing = append(missing, name)
		}
	}
	if slices.Sort(missing); i.sawBootstrap && len(missing) > 0 {
		i.Errorf(i.at, diag.ClusterIncomplete, "the node cannot join without the cluster's %s", strings.Join(missing, ", ")).Hint("add it to the user data")
	}
}

// finish applies kubelet's rules to what the family's reader declared.
func (i *inspector) finish() {
	line := kubelet.ReadFlags(&i.Report, i.own.flags)
	i.job.node.CheckRemoved(&i.Report, i.own.flags)
	effective := kubelet.Effective(i.own.config, line.Settings)
	for _, setting := range i.own.config {
		if now := effective.Find(setting.Key); !setting.Value.IsEmpty() && (now == nil || now.Value.Inline() != setting.Value.Inline()) {
			i.Warnf(setting.At, diag.SettingHidden, "the flag --%s hides this %s", setting.Of.Flag, setting.Key).Hint("set it in one place")
		}
	}
	i.checkEffective(effective, line.Settings)
	i.finishRegistration(line)
	i.finishCluster()

	n := &i.node
	n.Family, n.Kubelet = i.Family, Kubelet{}
	config := effective.Tree()
	n.Cluster.DNS = config.Get(kubelet.ClusterDNS).Strings()
	if network := i.own.network; n.Cluster.DNS == nil && network.IsValid() && !i.Family.IsWindows() {
		n.Cluster.DNS = []string{kubelet.DefaultDNS(network)} // as bootstrap.sh and nodeadm derive it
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
		i.Notef(i.at, diag.KnownAtBoot, "known only at boot: %s", text.Short(strings.Join(n.Unknown, ", "))).Hint("they are shown as %s, and not checked", Unknown)
	}
}

func (i *inspector) noteUnknown(what, value string) {
	if text.IsUnknown(value) {
		i.node.Unknown = append(i.node.Unknown, what)
	}
}

func (i *inspector) finishRegistration(line kubelet.CommandLine) {
	i.node.Labels = map[string]string{}
	for _, label := range slices.Concat(i.own.labels, line.Labels) {
		label.Check(&i.Report)
		if earlier, set := i.node.Labels[label.Key]; set && earlier != label.Value {
			i.Warnf(label.At, diag.LabelConflict, "this replaces the value %q of the label %s", earlier, label.Key).Hint("remove one of the two")
		}
		i.node.Labels[label.Key] = label.Value
		i.noteUnknown("the label "+label.Key, label.Key+label.Value)
	}
	for _, list := range line.Taints {
		i.replaceTaints(list, "--register-with-taints hides registerWithTaints and any earlier such flag")
	}
	seen := map[[2]string]bool{}
	for _, taint := range i.taints {
		if identity := [2]string{taint.Key, taint.Effect}; taint.Check(&i.Report) && seen[identity] && !text.IsUnknown(taint.String()) {
			i.Errorf(taint.At, diag.TaintConflict, "the node cannot register with the taint %s:%s twice", taint.Key, taint.Effect).Hint("remove one of the two")
		}
		seen[[2]string{taint.Key, taint.Effect}] = true
		i.node.Taints = append(i.node.Taints, publicTaint(taint))
		i.noteUnknown("the taint "+taint.Key, taint.String())
	}
}

// replaceTaints takes a later list in place of the earlier, as the node does.
func (i *inspector) replaceTaints(list []kubelet.Taint, why string) {
	kept := map[string]bool{}
	for _, taint := range list {
		kept[taint.String()] = true
	}
	for _, taint := range i.taints {
		if !kept[taint.String()] {
			i.Warnf(taint.At, diag.SettingHidden, "the node does not get the taint %s: %s", taint, why).Hint("give all the taints in one list")
		}
	}
	i.taints = list
}

func (i *inspector) finishCluster() {
	own := &i.own.cluster
	own.check(&i.Report, true)
	if pem, ok := text.FromBase64(own.ca.value); ok && !isCertificate([]byte(pem)) {
		i.Warnf(own.ca.at, diag.ClusterInvalid, "the cluster's CA holds no PEM certificate").Hint("give cluster.certificateAuthority.data from aws eks describe-cluster, whole")
	}
	c := &i.node.Cluster
	c.Name, c.Endpoint, c.CertificateAuthority, c.ServiceCIDR = own.name.value, own.endpoint.value, own.ca.value, own.cidr.value
	i.noteUnknown("the cluster's name", c.Name)
	i.noteUnknown("the cluster's endpoint", c.Endpoint)
	i.noteUnknown("the cluster's CA", c.CertificateAuthority)
	i.noteUnknown("the service CIDR", c.ServiceCIDR)
	if i.node.Placeholders = c.Endpoint == placeholderEndpoint; i.node.Placeholders {
		i.Notef(own.endpoint.at, diag.ClusterPlaceholder, "the cluster's details are placeholders, so a node with this user data cannot join").Hint(howToGive)
	}
}
