package cli

import (
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func clusterFlags() []groupFlag {
	type g = *nodegroup.Group
	return []groupFlag{
		{
			"cluster-name", "the cluster's `name`", false, replacing("cluster.name", func(g g, v []string) {
				g.Config.Cluster.Name = last(v)
			}),
		},
		{
			"cluster-endpoint", "the API server's `URL`", false, replacing("cluster.endpoint", func(g g, v []string) {
				g.Config.Cluster.Endpoint = last(v)
			}),
		},
		{"cluster-ca", "the cluster's `CA`, as base64 or PEM", false, replacing("cluster.certificateAuthority", setCA)},
		{"cluster-ca-file", "a `file` with the cluster's CA", false, readCAFile},
		{
			"service-cidr", "the cluster's service `CIDR`", false, replacing("cluster.serviceCIDR", func(g g, v []string) {
				g.Config.Cluster.ServiceCIDR = last(v)
			}),
		},
		{
			"cluster-dns", "the DNS `address`, if not the service CIDR's tenth (repeatable)", true,
			replacing("cluster.dns", func(g g, v []string) {
				g.Config.Cluster.DNS = v
			}),
		},
		{"kubernetes-version", "the Kubernetes `version`, such as 1.33", false,
			replacing("cluster.kubernetesVersion", func(g g, v []string) { g.Config.Cluster.KubernetesVersion = last(v) })},
	}
}

func userDataFlags() []groupFlag {
	type (
		g = *nodegroup.Group
		c = *userdata.Config
	)
	return []groupFlag{
		{"family", "the image's `family`: " + diag.Alternatives(family.Names()), false,
			replacing("family", func(g g, v []string) { g.Config.Family = userdata.Family(last(v)) })},
		{"target", "who will own the nodes, the `target`: " + diag.Alternatives(family.Targets), false,
			replacing("target", func(g g, v []string) { g.SetTarget(userdata.Target(last(v))) })},
		{
			"label", "a node label, as `key=value` (repeatable)", true, pairs("labels", diag.LabelInvalid, func(g g) *map[string]string {
				return &g.Config.Labels
			}),
		},
		{
			"taint", "a node taint, as `key=value:Effect` (repeatable)", true,
			adding("taints", func(c c) *[]userdata.Taint { return &c.Taints }, asTaint),
		},
		{"startup-taint", "a `taint` that an agent removes once it is ready (repeatable)", true,
			adding("startupTaints", func(c c) *[]userdata.Taint { return &c.StartupTaints }, asTaint)},
		{"kubelet", "a KubeletConfiguration field, as `FIELD=VALUE`: kubeReserved.cpu=100m (repeatable)", false, readKubelet},
		{"max-pods", "kubelet's maxPods: a `number`, or auto to ask EC2", false, readMaxPods},
		{
			"kubelet-flag", "a `flag` for kubelet's command line (repeatable)", false,
			adding("kubeletFlags", func(c c) *[]string { return &c.KubeletFlags }, asText),
		},
		{"bootstrap-arg", "one more `argument` for the AL2 or Windows bootstrap script (repeatable)", false,
			adding("bootstrapArgs", func(c c) *[]string { return &c.BootstrapArgs }, asText)},
		{"instance-store", "the `layout` of the local disks: " + diag.Alternatives(family.InstanceStores), false,
			replacing("instanceStore", func(g g, v []string) { g.Config.InstanceStore = userdata.InstanceStore(last(v)) })},
		{
			"user-data", "a `file` of your own user data (repeatable)", false,
			adding("userData", func(c c) *[]userdata.Document { return &c.UserData }, asDocument),
		},
		{"post-bootstrap", "a script `file` to run once after the bootstrap (repeatable)", false,
			adding("postBootstrap", func(c c) *[]userdata.Document { return &c.PostBootstrap }, asDocument)},
	}
}

func setupFlags() []groupFlag {
	type g = *nodegroup.Group
	return []groupFlag{
		{"proxy", "the `URL` of an HTTP proxy", false,
			replacing("proxy.https", func(g g, v []string) { g.Config.Proxy.HTTPS, g.Config.Proxy.HTTP = last(v), "" })},
		{"no-proxy", "a `host`, domain or CIDR to reach without the proxy (repeatable)", true,
			adding("proxy.noProxy", func(c *userdata.Config) *[]string { return &c.Proxy.NoProxy }, asText)},
		{"trusted-ca", "a `file` of certificates for the node to trust (repeatable)", false,
			adding("trustedCAs", func(c *userdata.Config) *[]userdata.Document { return &c.TrustedCAs }, asDocument)},
		{"registry-mirror", "a mirror, as `REGISTRY=URL` (repeatable)", false, readMirrors},
		{"metadata-label", "a label that the node reads from the metadata service, as `KEY=PATH` (repeatable)", true,
			pairs("metadataLabels", diag.LabelInvalid, func(g g) *map[string]string { return &g.Config.MetadataLabels })},
	}
}

func launchFlags() []groupFlag {
	type g = *nodegroup.Group
	return []groupFlag{
		{"ami", "the `image`: an alias (al2023@latest), an ID, an SSM parameter or a name (repeatable)", false,
			replacing("launch.ami", func(g g, v []string) {
				g.Launch.AMI = nil
				for _, value := range v {
					g.Launch.AMI = append(g.Launch.AMI, launchspec.ParseImageSelector(value))
				}
			})},
		{"instance-type", "an instance `type` (repeatable); the types decide the architecture", true,
			replacing("launch.instanceTypes", func(g g, v []string) { g.Launch.InstanceTypes, g.Launch.Architecture = v, "" })},
		{"cni", "the CNI `mode` for --max-pods auto: default, prefix-delegation or custom-networking", false,
			replacing("launch.cni", func(g g, v []string) { g.Launch.CNI = launchspec.CNI(last(v)) })},
		{"capacity-type", "the `market`: on-demand or spot", false, replacing("launch.capacityType", func(g g, v []string) {
			g.Launch.CapacityType, g.Launch.FallbackOnDemand = launchspec.CapacityType(last(v)), false
		})},
		{"subnet", "a `subnet`: an ID, or tags as key=value,... (repeatable); the subnets decide the zones", false,
			replacing("launch.subnets", func(g g, v []string) {
				g.Launch.Subnets, g.Launch.Zones, g.Launch.ExcludedZones = selectors(v), nil, nil
			})},
		{"security-group", "a security `group`: an ID, a name, or tags as key=value,... (repeatable)", false,
			replacing("launch.securityGroups", func(g g, v []string) { g.Launch.SecurityGroups = selectors(v) })},
		{"instance-profile", "the nodes' instance `profile`", false,
			replacing("launch.instanceProfile", func(g g, v []string) { g.Launch.InstanceProfile, g.Launch.Role = last(v), "" })},
		{"role", "the nodes' IAM `role`, whose instance profile is used", false,
			replacing("launch.role", func(g g, v []string) { g.Launch.InstanceProfile, g.Launch.Role = "", last(v) })},
		{"key-name", "an EC2 `key` pair", false, replacing("launch.keyName", func(g g, v []string) { g.Launch.KeyName = last(v) })},
		{
			"tag", "an EC2 tag, as `key=value` (repeatable)", false, pairs("launch.tags", diag.LaunchInvalid, func(g g) *map[string]string {
				return &g.Launch.Tags
			}),
		},
	}
}
