package convert

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/userdata"
)

// checkKnown reports a value that is known only at boot, and is false for it. A hole is carried over like any other text.
func (c *converter) checkKnown(what, value string) bool {
	if !unknown.AtBoot(value) {
		return true
	}

	line, content := 0, value+"\n"
	if script, found := c.bootstrapScript(); found && len(c.comments) == 0 { // once is enough
		line = script.Line
		content += "from this script:\n" + script.Content
	}
	c.notPortable(line, what, "it is known only at boot", content)
	return false
}

func (c *converter) bootstrapScript() (script userdata.Script, found bool) {
	return lo.Find(c.Node.Scripts, func(s userdata.Script) bool { return s.Stage == userdata.Bootstrap })
}

// liftSettings makes settings of what the user data tells the bootstrap.
func (c *converter) liftSettings() {
	config := &c.out.Config
	config.Labels = map[string]string{}
	config.Kubelet = userdata.Kubelet{}

	c.liftCluster()
	c.liftLabels()
	c.liftTaints()
	c.liftKubelet()
	if c.checkKnown("the instance store", string(c.Node.InstanceStore)) {
		config.InstanceStore = c.Node.InstanceStore
	}
	c.liftSetup()
	c.liftArguments()

	_, callsBootstrap := c.bootstrapScript()
	joinsByItself := callsBootstrap || c.Node.Cluster.Name != ""
	if !joinsByItself && family.Of(c.Node.Family).IsGenerated() {
		config.Target = userdata.EKSFragment
		config.SyncTaints = false
	}
}

func (c *converter) liftLabels() {
	labels := c.Node.Labels
	c.out.Config.SyncTaints = labels[wellknown.DoNotSyncLabel] == ""

	for _, key := range slices.Sorted(maps.Keys(labels)) {
		isFromSyncTaints := key == wellknown.DoNotSyncLabel && labels[key] == "true"
		if !isFromSyncTaints && c.checkKnown("the label "+key, key+"="+labels[key]) {
			c.out.Config.Labels[key] = labels[key]
		}
	}
}

func (c *converter) liftTaints() {
	config := &c.out.Config
	for _, taint := range c.Node.Taints {
		if taint.Key == wellknown.UnregisteredTaint {
			config.Target = userdata.Karpenter
		} else if c.checkKnown("the taint "+taint.Key, taint.String()) {
			config.Taints = append(config.Taints, taint)
		}
	}
}

func (c *converter) liftKubelet() {
	config := &c.out.Config
	for _, field := range slices.Sorted(maps.Keys(c.Node.Kubelet)) {
		value := c.Node.Kubelet[field]
		if c.checkKnown("the kubelet field "+field, fmt.Sprint(value)) {
			config.Kubelet[field] = value
		}
	}

	for _, flag := range c.Node.KubeletFlags {
		if c.checkKnown("a kubelet flag", flag) {
			config.KubeletFlags = append(config.KubeletFlags, flag)
		}
	}
}

func (c *converter) liftCluster() {
	cluster := c.Node.Cluster
	if hasDefaultDNS(cluster) || !c.checkKnown("the DNS address", strings.Join(cluster.DNS, ",")) {
		cluster.DNS = nil
	}

	if c.Node.Placeholders {
		// Under cluster, a DNS address would count as a detail, and rule placeholders out.
		if cluster.DNS != nil {
			c.out.Config.Kubelet[kubelet.ClusterDNS] = cluster.DNS
		}

		cluster = userdata.Cluster{Name: cluster.Name}
		if cluster.Name == "placeholder" {
			cluster.Name = ""
		}
	}

	c.clearIfUnknown("the cluster's name", &cluster.Name)
	c.clearIfUnknown("the cluster's endpoint", &cluster.Endpoint)
	c.clearIfUnknown("the cluster's CA", &cluster.CertificateAuthority)
	c.clearIfUnknown("the service CIDR", &cluster.ServiceCIDR)
	c.out.Config.Cluster = cluster.Fill(c.Cluster)
}

func (c *converter) clearIfUnknown(what string, value *string) {
	if !c.checkKnown(what, *value) {
		*value = ""
	}
}

func hasDefaultDNS(cluster userdata.Cluster) bool {
	network, err := netip.ParsePrefix(cluster.ServiceCIDR)
	return err == nil && slices.Equal(cluster.DNS, []string{kubelet.DefaultDNS(network)})
}

// liftSetup is for the proxy, CA, mirror and metadata label settings.
func (c *converter) liftSetup() {
	config := &c.out.Config
	config.Proxy = c.givenProxy()
	config.RegistryMirrors = maps.Clone(c.Node.RegistryMirrors)
	config.MetadataLabels = c.Node.MetadataLabels

	for _, certificate := range c.Node.TrustedCAs {
		config.TrustedCAs = append(config.TrustedCAs, userdata.Document{Content: certificate})
	}
}

// givenProxy is the node's proxy, less what Render adds by itself.
func (c *converter) givenProxy() userdata.Proxy {
	node := c.Node
	added := family.Exemptions(cmp.Or(node.Cluster.ServiceCIDR, c.Cluster.ServiceCIDR))
	proxy := userdata.Proxy{HTTPS: node.Proxy.HTTPS, NoProxy: lo.Without(node.Proxy.NoProxy, added...)}
	if node.Proxy.HTTP != node.Proxy.HTTPS {
		proxy.HTTP = node.Proxy.HTTP
	}

	// The placeholder's CIDR follows the other exemptions, and nothing else in this user data shows it.
	hasPlaceholderCIDR := c.Group != nil && node.Placeholders && c.Cluster.ServiceCIDR == ""
	if hasPlaceholderCIDR && family.Of(node.Family).LacksCIDR && proxy.HTTPS != "" {
		proxy.NoProxy = lo.Union(c.Group.Config.Proxy.NoProxy, lo.Drop(proxy.NoProxy, 1))
	}
	return proxy
}

func (c *converter) liftArguments() {
	for rest := c.Node.BootstrapArgs; len(rest) > 0; {
		option := firstOption(rest)
		rest = rest[len(option):]
		c.liftOption(option)
	}
}

// firstOption is the first argument, and the second if that is its value.
func firstOption(arguments []string) []string {
	if len(arguments) == 1 || !strings.HasPrefix(arguments[0], "-") {
		return arguments[:1]
	}

	takesFlags := strings.HasSuffix(arguments[0], "Args")
	if takesFlags || !strings.HasPrefix(arguments[1], "-") {
		return arguments[:2]
	}
	return arguments[:1]
}

func (c *converter) liftOption(option []string) {
	const what = "an argument of the bootstrap"
	written := strings.Join(option, " ")
	if !c.checkKnown(what, written) {
		return
	}

	config := &c.out.Config
	hasSameBootstrap := c.toFamily().Codec == family.Of(c.Node.Family).Codec
	isDefault := written == "--container-runtime containerd" || written == "--use-max-pods true"

	switch {
	case hasSameBootstrap:
		config.BootstrapArgs = append(config.BootstrapArgs, option...)
	case written == "--use-max-pods false":
		config.Kubelet[kubelet.MaxPods] = 110 // kubelet's own default, which this left in force
	case isDefault || option[0] == "--aws-api-retry-attempts":
		c.Notef(c.at(0), finding.ConvertMoved, "moved: %s needs no setting on %s", written, config.Family)
	default:
		c.notPortable(0, what, string(config.Family)+" has no such option", written)
	}
}
