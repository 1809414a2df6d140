package userdata

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/unknown"
)

// Unknown stands, in the values of a [Node], for what is known only at boot.
const Unknown = unknown.Marker

// Node is what a node would make of some user data. It holds what the user
// data sets, not the image's defaults.
type Node struct {
	// Family is Custom if nothing shows which it is. User data does not tell the
	// releases of Windows apart, so all are Windows2022.
	Family Family `json:"family"`
	// Cluster.DNS also stands for kubelet's clusterDNS.
	Cluster Cluster           `json:"cluster"`
	Labels  map[string]string `json:"labels"`
	Taints  []Taint           `json:"taints"`
	// Kubelet is the effective configuration, whether set by file, flag or setting.
	Kubelet Kubelet `json:"kubelet"`
	// KubeletFlags are the flags that set no configuration field.
	KubeletFlags []string `json:"kubeletFlags,omitempty"`
	// BootstrapArgs are the bootstrap script's arguments that no other field holds.
	BootstrapArgs []string      `json:"bootstrapArgs,omitempty"`
	InstanceStore InstanceStore `json:"instanceStore,omitempty"`
	// These are read only from udgen's own output. NoProxy is the whole list, and each CA is one certificate in PEM.
	Proxy           Proxy               `json:"proxy,omitzero"`
	TrustedCAs      []string            `json:"trustedCAs,omitempty"`
	RegistryMirrors map[string][]string `json:"registryMirrors,omitempty"`
	MetadataLabels  map[string]string   `json:"metadataLabels,omitempty"`
	// Scripts are in running order.
	Scripts []Script `json:"scripts"`
	// Rest is the configuration that no other field holds: cloud-config, what is
	// left of the NodeConfigs or the TOML, and EC2Launch's other tags.
	Rest []Part `json:"rest,omitempty"`
	// Unknown names the values that hold [Unknown].
	Unknown []string `json:"unknown,omitempty"`
	// Placeholders says that the cluster's details are those that udgen makes up.
	Placeholders bool `json:"placeholders,omitempty"`
	// Text is the plain user data, and Size what counts against [MaxSize].
	Text     string   `json:"-"`
	Size     int      `json:"size"`
	Findings Findings `json:"findings"`
}

// Stage says when a script runs.
type Stage string

// A script is in the stage Bootstrap if it calls the bootstrap.
const (
	BeforeBootstrap Stage = family.BeforeBootstrap
	Bootstrap       Stage = family.Bootstrap
	AfterBootstrap  Stage = family.AfterBootstrap
)

// Script is code that a node runs.
type Script struct {
	Name  string `json:"name"`
	Stage Stage  `json:"stage"`
	// Type is the media type of the part that it comes from, or "powershell" or "batch".
	Type    string `json:"type"`
	Content string `json:"content"`
	// Line is where it starts in Node.Text.
	Line int `json:"line"`
	// Required and BootstrapContainer are as in [Document].
	Required           bool `json:"required,omitempty"`
	BootstrapContainer bool `json:"bootstrapContainer,omitempty"`
}

// Stale reports where the node's idea of the cluster differs from actual.
// Details that either side lacks are not compared.
func (n Node) Stale(actual Cluster) Findings {
	var r diag.Report
	n.compare(&r, actual, diag.Error)
	return findingsOf(&r)
}

func (n Node) compare(r *diag.Report, actual Cluster, severity diag.Severity) {
	const remedy = "render the user data again with the cluster's present details"
	want := givenCluster(actual)
	differs := func(has, wanted string) bool {
		return has != "" && wanted != "" && has != wanted && !unknown.In(has)
	}
	endpoint := func(s string) string { return strings.ToLower(strings.TrimSuffix(s, "/")) }
	certificate := func(s string) string {
		if pem, ok := packing.FromBase64(s); ok {
			return strings.Join(strings.Fields(pem), "")
		}
		return s
	}
	network, err := netip.ParsePrefix(want.CIDR.Text)
	if err == nil {
		want.CIDR.Text = network.String()
	}
	for _, pair := range []struct {
		what, has string
		wanted    diag.Value
		differs   bool
	}{
		{"name", n.Cluster.Name, want.Name, differs(n.Cluster.Name, want.Name.Text)},
		{"endpoint", n.Cluster.Endpoint, want.Endpoint, differs(endpoint(n.Cluster.Endpoint), endpoint(want.Endpoint.Text))},
		{"service CIDR", n.Cluster.ServiceCIDR, want.CIDR, differs(n.Cluster.ServiceCIDR, want.CIDR.Text)},
	} {
		if pair.differs {
			r.Add(severity, pair.wanted.At, diag.ClusterStale, "the user data has the %s %q, but the cluster's is %q", pair.what, pair.has,
				pair.wanted.Text).Hint(remedy)
		}
	}
	if differs(certificate(n.Cluster.CertificateAuthority), certificate(want.CA.Text)) {
		r.Add(severity, want.CA.At, diag.ClusterStale, "the user data has another CA than the cluster").Hint(remedy)
	}
	if err != nil || n.Cluster.ServiceCIDR != "" || len(n.Cluster.DNS) == 0 {
		return
	}
	// A node-local cache has a link-local address, or one that the user names.
	dns, err := netip.ParseAddr(n.Cluster.DNS[0])
	if err == nil && !network.Contains(dns) && !dns.IsLinkLocalUnicast() && !slices.Contains(actual.DNS, n.Cluster.DNS[0]) {
		r.Add(severity, want.CIDR.At, diag.ClusterStale,
			"the user data has the DNS address %s, which is outside the cluster's service CIDR %s", dns, network).Hint(remedy)
	}
}
