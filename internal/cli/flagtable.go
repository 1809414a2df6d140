package cli

import (
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func clusterFlags() []groupFlag {
	return []groupFlag{
		{
			name:  "cluster-name",
			usage: "the cluster's `name`",
			read:  setting("cluster.name", func(g *nodegroup.Group) *string { return &g.Config.Cluster.Name }),
		},
		{
			name:  "cluster-endpoint",
			usage: "the API server's `URL`",
			read:  setting("cluster.endpoint", func(g *nodegroup.Group) *string { return &g.Config.Cluster.Endpoint }),
		},
		{
			name:  "cluster-ca",
			usage: "the cluster's `CA`, as base64 or PEM",
			read:  readCA,
		},
		{
			name:      "cluster-ca-file",
			usage:     "a `file` with the cluster's CA",
			namesFile: true,
			read:      readCAFile,
		},
		{
			name:  "service-cidr",
			usage: "the cluster's service `CIDR`",
			read:  setting("cluster.serviceCIDR", func(g *nodegroup.Group) *string { return &g.Config.Cluster.ServiceCIDR }),
		},
		{
			name:   "cluster-dns",
			usage:  "the DNS `address`, if not the service CIDR's tenth (repeatable)",
			splits: true,
			read: replacing("cluster.dns", func(g *nodegroup.Group, values []string) {
				g.Config.Cluster.DNS = values
			}),
		},
		{
			name:  "kubernetes-version",
			usage: "the Kubernetes `version`, such as 1.33",
			read:  setting("cluster.kubernetesVersion", func(g *nodegroup.Group) *string { return &g.Config.Cluster.KubernetesVersion }),
		},
	}
}

func userDataFlags() []groupFlag {
	return []groupFlag{
		{
			name:  "family",
			usage: "the image's `family`: " + finding.Alternatives(family.Names()),
			read:  setting("family", func(g *nodegroup.Group) *userdata.Family { return &g.Config.Family }),
		},
		{
			name:  "target",
			usage: "who will own the nodes, the `target`: " + finding.Alternatives(family.Targets),
			read: replacing("target", func(g *nodegroup.Group, values []string) {
				g.SetTarget(userdata.Target(last(values)))
			}),
		},
		{
			name:   "label",
			usage:  "a node label, as `key=value` (repeatable)",
			splits: true,
			read: pairs("labels", finding.LabelInvalid, func(g *nodegroup.Group) *map[string]string {
				return &g.Config.Labels
			}),
		},
		{
			name:   "taint",
			usage:  "a node taint, as `key=value:Effect` (repeatable)",
			splits: true,
			read:   adding("taints", asTaint, func(g *nodegroup.Group) *[]userdata.Taint { return &g.Config.Taints }),
		},
		{
			name:   "startup-taint",
			usage:  "a `taint` that an agent removes once it is ready (repeatable)",
			splits: true,
			read:   adding("startupTaints", asTaint, func(g *nodegroup.Group) *[]userdata.Taint { return &g.Config.StartupTaints }),
		},
		{
			name:  "kubelet",
			usage: "a KubeletConfiguration field, as `FIELD=VALUE`: kubeReserved.cpu=100m (repeatable)",
			read:  readKubelet,
		},
		{
			name:  "max-pods",
			usage: "kubelet's maxPods: a `number`, or auto to ask EC2",
			read:  readMaxPods,
		},
		{
			name:  "kubelet-flag",
			usage: "a `flag` for kubelet's command line (repeatable)",
			read:  adding("kubeletFlags", asText, func(g *nodegroup.Group) *[]string { return &g.Config.KubeletFlags }),
		},
		{
			name:  "bootstrap-arg",
			usage: "one more `argument` for the AL2 or Windows bootstrap script (repeatable)",
			read:  adding("bootstrapArgs", asText, func(g *nodegroup.Group) *[]string { return &g.Config.BootstrapArgs }),
		},
		{
			name:  "instance-store",
			usage: "the `layout` of the local disks: " + finding.Alternatives(family.InstanceStores),
			read:  setting("instanceStore", func(g *nodegroup.Group) *userdata.InstanceStore { return &g.Config.InstanceStore }),
		},
		{
			name:      "user-data",
			usage:     "a `file` of your own user data (repeatable)",
			namesFile: true,
			read:      adding("userData", asDocument, func(g *nodegroup.Group) *[]userdata.Document { return &g.Config.UserData }),
		},
		{
			name:      "post-bootstrap",
			usage:     "a script `file` to run once after the bootstrap (repeatable)",
			namesFile: true,
			read: adding("postBootstrap", asDocument, func(g *nodegroup.Group) *[]userdata.Document {
				return &g.Config.PostBootstrap
			}),
		},
	}
}

func setupFlags() []groupFlag {
	return []groupFlag{
		{
			name:  "proxy",
			usage: "the `URL` of an HTTP proxy",
			read: replacing("proxy.https", func(g *nodegroup.Group, values []string) {
				g.Config.Proxy.HTTPS = last(values)
				g.Config.Proxy.HTTP = ""
			}),
		},
		{
			name:   "no-proxy",
			usage:  "a `host`, domain or CIDR to reach without the proxy (repeatable)",
			splits: true,
			read:   adding("proxy.noProxy", asText, func(g *nodegroup.Group) *[]string { return &g.Config.Proxy.NoProxy }),
		},
		{
			name:      "trusted-ca",
			usage:     "a `file` of certificates for the node to trust (repeatable)",
			namesFile: true,
			read:      adding("trustedCAs", asDocument, func(g *nodegroup.Group) *[]userdata.Document { return &g.Config.TrustedCAs }),
		},
		{
			name:  "registry-mirror",
			usage: "a mirror, as `REGISTRY=URL` (repeatable)",
			read:  readMirrors,
		},
		{
			name:   "metadata-label",
			usage:  "a label that the node reads from the metadata service, as `KEY=PATH` (repeatable)",
			splits: true,
			read: pairs("metadataLabels", finding.LabelInvalid, func(g *nodegroup.Group) *map[string]string {
				return &g.Config.MetadataLabels
			}),
		},
	}
}

func launchFlags() []groupFlag {
	return []groupFlag{
		{
			name:  "ami",
			usage: "the `image`: an alias (al2023@latest), an ID, an SSM parameter or a name (repeatable)",
			read: replacing("launch.ami", func(g *nodegroup.Group, values []string) {
				g.Launch.AMI = nil
				for _, value := range values {
					g.Launch.AMI = append(g.Launch.AMI, launchspec.ParseImageSelector(value))
				}
			}),
		},
		{
			name:   "instance-type",
			usage:  "an instance `type` (repeatable); the types decide the architecture",
			splits: true,
			read: replacing("launch.instanceTypes", func(g *nodegroup.Group, values []string) {
				g.Launch.InstanceTypes = values
				g.Launch.Architecture = ""
			}),
		},
		{
			name:  "cni",
			usage: "the CNI `mode` for --max-pods auto: default, prefix-delegation or custom-networking",
			read:  setting("launch.cni", func(g *nodegroup.Group) *launchspec.CNI { return &g.Launch.CNI }),
		},
		{
			name:  "capacity-type",
			usage: "the `market`: on-demand or spot",
			read: replacing("launch.capacityType", func(g *nodegroup.Group, values []string) {
				g.Launch.CapacityType = launchspec.CapacityType(last(values))
				g.Launch.FallbackOnDemand = false
			}),
		},
		{
			name:  "subnet",
			usage: "a `subnet`: an ID, or tags as key=value,... (repeatable); the subnets decide the zones",
			read: replacing("launch.subnets", func(g *nodegroup.Group, values []string) {
				g.Launch.Subnets = selectors(values)
				g.Launch.Zones = nil
				g.Launch.ExcludedZones = nil
			}),
		},
		{
			name:  "security-group",
			usage: "a security `group`: an ID, a name, or tags as key=value,... (repeatable)",
			read: replacing("launch.securityGroups", func(g *nodegroup.Group, values []string) {
				g.Launch.SecurityGroups = selectors(values)
			}),
		},
		{
			name:  "instance-profile",
			usage: "the nodes' instance `profile`",
			read: replacing("launch.instanceProfile", func(g *nodegroup.Group, values []string) {
				g.Launch.InstanceProfile = last(values)
				g.Launch.Role = ""
			}),
		},
		{
			name:  "role",
			usage: "the nodes' IAM `role`, whose instance profile is used",
			read: replacing("launch.role", func(g *nodegroup.Group, values []string) {
				g.Launch.Role = last(values)
				g.Launch.InstanceProfile = ""
			}),
		},
		{
			name:  "key-name",
			usage: "an EC2 `key` pair",
			read:  setting("launch.keyName", func(g *nodegroup.Group) *string { return &g.Launch.KeyName }),
		},
		{
			name:  "tag",
			usage: "an EC2 tag, as `key=value` (repeatable)",
			read: pairs("launch.tags", finding.LaunchInvalid, func(g *nodegroup.Group) *map[string]string {
				return &g.Launch.Tags
			}),
		},
	}
}
