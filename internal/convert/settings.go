package convert

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/unknown"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// known reports a value that is known only at boot.
func (c *converter) known(what, value string) bool {
	if unknown.In(value) {
		line, call := 0, ""
		if i := slices.IndexFunc(c.Node.Scripts, func(s userdata.Script) bool { return s.Stage == userdata.Bootstrap }); i >= 0 &&
			len(c.comments) == 0 {
			line, call = c.Node.Scripts[i].Line, "from this script:\n"+c.Node.Scripts[i].Content
		}
		c.notPortable(line, what, "it is known only at boot", value+"\n"+call)
	}
	return !unknown.In(value)
}

func (c *converter) liftSettings() {
	node, config := c.Node, &c.out.Config
	config.Labels, config.Kubelet = map[string]string{}, userdata.Kubelet{}
	c.liftCluster()
	config.SyncTaints = node.Labels[karpenter.DoNotSyncLabel] == ""
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		if value := node.Labels[key]; (key != karpenter.DoNotSyncLabel || value != "true") && c.known("the label "+key, key+"="+value) {
			config.Labels[key] = value
		}
	}
	for _, taint := range node.Taints {
		if taint.Key == karpenter.UnregisteredTaint {
			config.Target = userdata.Karpenter
		} else if c.known("the taint "+taint.Key, taint.String()) {
			config.Taints = append(config.Taints, taint)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(node.Kubelet)) {
		if c.known("the kubelet field "+field, fmt.Sprint(node.Kubelet[field])) {
			config.Kubelet[field] = node.Kubelet[field]
		}
	}
	config.KubeletFlags = slices.DeleteFunc(slices.Clone(node.KubeletFlags), func(flag string) bool {
		return !c.known("a kubelet flag", flag)
	})
	if c.known("the instance store", string(node.InstanceStore)) {
		config.InstanceStore = node.InstanceStore
	}
	c.liftSetup()
	c.liftArguments()
	if node.Cluster.Name == "" && family.Of(node.Family).IsGenerated() &&
		!slices.ContainsFunc(node.Scripts, func(s userdata.Script) bool { return s.Stage == userdata.Bootstrap }) {
		config.Target, config.SyncTaints = userdata.EKSFragment, false
	}
}

func (c *converter) liftCluster() {
	cluster := c.Node.Cluster
	if network, err := netip.ParsePrefix(cluster.ServiceCIDR); err == nil &&
		slices.Equal(cluster.DNS, []string{kubelet.DefaultDNS(network)}) {
		cluster.DNS = nil
	}
	if !c.known("the DNS address", strings.Join(cluster.DNS, ",")) {
		cluster.DNS = nil
	}
	if c.Node.Placeholders {
		// Under cluster, a DNS address would count as a detail, and rule placeholders out.
		if cluster.DNS != nil {
			c.out.Config.Kubelet[kubelet.ClusterDNS] = cluster.DNS
		}
		cluster = (userdata.Cluster{Name: cluster.Name})
		if cluster.Name == "placeholder" {
			cluster.Name = ""
		}
	}
	for _, detail := range []struct {
		what  string
		value *string
	}{
		{"the cluster's name", &cluster.Name}, {"the cluster's endpoint", &cluster.Endpoint},
		{"the cluster's CA", &cluster.CertificateAuthority}, {"the service CIDR", &cluster.ServiceCIDR},
	} {
		if !c.known(detail.what, *detail.value) {
			*detail.value = ""
		}
	}
	c.out.Config.Cluster = cluster.Fill(c.Cluster)
}

func (c *converter) liftSetup() {
	node, config := c.Node, &c.out.Config
	config.RegistryMirrors, config.MetadataLabels = maps.Clone(node.RegistryMirrors), node.MetadataLabels
	config.TrustedCAs = lo.Map(node.TrustedCAs, func(certificate string, _ int) userdata.Document {
		return userdata.Document{Content: certificate}
	})
	config.Proxy = userdata.Proxy{
		HTTPS: node.Proxy.HTTPS, HTTP: lo.Ternary(node.Proxy.HTTP == node.Proxy.HTTPS, "", node.Proxy.HTTP),
		NoProxy: lo.Without(node.Proxy.NoProxy, family.Exemptions(cmp.Or(node.Cluster.ServiceCIDR, c.Cluster.ServiceCIDR))...),
	}
	if c.Group != nil && node.Placeholders && c.Cluster.ServiceCIDR == "" && family.Of(node.Family).LacksCIDR && node.Proxy.HTTPS != "" {
		// The placeholder's CIDR follows the other exemptions, and nothing else in this user data shows it.
		config.Proxy.NoProxy = lo.Union(c.Group.Config.Proxy.NoProxy, config.Proxy.NoProxy[1:])
	}
}

func (c *converter) liftArguments() {
	config, arguments := &c.out.Config, c.Node.BootstrapArgs
	sameScript := family.Of(config.Family).Codec == family.Of(c.Node.Family).Codec
	for len(arguments) > 0 {
		length := 1
		if len(arguments) > 1 && strings.HasPrefix(arguments[0], "-") &&
			(!strings.HasPrefix(arguments[1], "-") || strings.HasSuffix(arguments[0], "Args")) {
			length = 2
		}
		option := strings.Join(arguments[:length], " ")
		switch {
		case !c.known("an argument of the bootstrap", option):
		case sameScript:
			config.BootstrapArgs = append(config.BootstrapArgs, arguments[:length]...)
		case option == "--use-max-pods false":
			config.Kubelet[kubelet.MaxPods] = 110 // kubelet's own default, which this left in force
		case option == "--container-runtime containerd" || option == "--use-max-pods true" || arguments[0] == "--aws-api-retry-attempts":
			c.Notef(c.at(0), diag.ConvertMoved, "moved: %s needs no setting on %s", option, config.Family)
		default:
			c.notPortable(0, "an argument of the bootstrap", string(config.Family)+" has no such option", option)
		}
		arguments = arguments[length:]
	}
}

// restoreGroup puts back what rendering a group leaves out or runs together.
func (c *converter) restoreGroup(from userdata.Family) {
	if c.Group == nil {
		return
	}
	given, config := c.Group.Config, &c.out.Config
	config.Target, config.SyncTaints, config.StartupTaints = given.Target, given.SyncTaints, given.StartupTaints
	maps.Copy(config.Labels, given.Labels)
	isIn := func(list []userdata.Taint, taint userdata.Taint) bool {
		return slices.ContainsFunc(list, func(other userdata.Taint) bool { return other.String() == taint.String() })
	}
	config.Taints = slices.DeleteFunc(config.Taints, func(taint userdata.Taint) bool { return isIn(given.StartupTaints, taint) })
	for _, taint := range given.Taints {
		if !isIn(config.Taints, taint) {
			config.Taints = append(config.Taints, taint)
		}
	}
	for field, value := range given.Kubelet {
		if _, lifted := config.Kubelet[field]; !lifted && field != kubelet.ClusterDNS && field != kubelet.RegisterWithTaints {
			config.Kubelet[field] = value
		}
	}
	// Where the user data has no service CIDR, the address that udgen derived looks like one that was given.
	namesDNS := slices.ContainsFunc(given.UserData, func(d userdata.Document) bool { return strings.Contains(d.Content, "cluster-dns") })
	if family.Of(from).LacksCIDR && !namesDNS && len(given.Cluster.DNS) == 0 && given.Kubelet[kubelet.ClusterDNS] == nil {
		config.Cluster.DNS = nil
		delete(config.Kubelet, kubelet.ClusterDNS)
	}
	c.out.Launch = c.Group.Launch
	if from != config.Family {
		c.moveImage(from)
	}
}

func (c *converter) moveImage(from userdata.Family) {
	launch, to := &c.out.Launch, c.out.Config.Family
	switch {
	case launchspec.FamilyOf(launch.AMI) != "":
		launch.AMI = []launchspec.ImageSelector{{Alias: launchspec.Alias{Family: to, Version: launchspec.Latest}.String()}}
		c.Notef(c.at(0), diag.ConvertMoved, "moved: the image is now %s", launch.AMI[0].Alias).Hint("pin a release for production")
	case len(launch.AMI) > 0 && !family.Of(from).PassesThrough():
		c.notPortable(0, "launch.ami", "it selects an image for "+string(from), asYAML(launch.AMI))
		launch.AMI = nil
	}
	if len(launch.BlockDeviceMappings) > 0 && !slices.Equal(launchspec.DefaultDisks(from), launchspec.DefaultDisks(to)) {
		c.Warnf(c.at(0), diag.ConvertKept, "kept: blockDeviceMappings, but %s uses other devices", to).
			Hint("its default disks are %s", strings.Join(lo.Map(launchspec.DefaultDisks(to), func(disk launchspec.Disk, _ int) string {
				return fmt.Sprintf("{deviceName: %s, ebs: {volumeSize: %dGi}}", disk.Device, disk.GiB)
			}), " and "))
	}
}

func asYAML[T any](value T) string {
	node, _ := tree.FromValue(value) // it was read from text
	return strings.Join(block(node, 0), "\n")
}
