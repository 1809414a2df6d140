package userdata

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

const howToRefresh = "render the user data again with the cluster's present details"

// Stale reports where the node's idea of the cluster differs from actual.
// Details that either side lacks are not compared.
func (n Node) Stale(actual Cluster) Findings {
	var r finding.Report
	compareClusters(&r, finding.Error, n.Cluster, actual)
	return findingsOf(&r)
}

// compareClusters reports where the details in some user data are not the actual ones.
func compareClusters(r *finding.Report, severity finding.Severity, written, actual Cluster) {
	want := givenCluster(actual)
	network, err := netip.ParsePrefix(want.CIDR.Text)
	if err == nil {
		want.CIDR.Text = network.String()
	}

	report := func(what, has string, wanted finding.Value) {
		r.Add(severity, wanted.At, finding.ClusterStale, "the user data has the %s %q, but the cluster's is %q", what, has, wanted.Text).
			Hint(howToRefresh)
	}
	if surelyDiffer(written.Name, want.Name.Text) {
		report("name", written.Name, want.Name)
	}
	if surelyDiffer(normalEndpoint(written.Endpoint), normalEndpoint(want.Endpoint.Text)) {
		report("endpoint", written.Endpoint, want.Endpoint)
	}
	if surelyDiffer(written.ServiceCIDR, want.CIDR.Text) {
		report("service CIDR", written.ServiceCIDR, want.CIDR)
	}

	hasCA := written.CertificateAuthority != ""
	if hasCA && surelyDiffer(normalCertificate(written.CertificateAuthority), normalCertificate(want.CA.Text)) {
		r.Add(severity, atCA, finding.ClusterStale, "the user data has another CA than the cluster").Hint(howToRefresh)
	}

	// Where the user data has no service CIDR, its DNS address shows which one it was written for.
	showsNetworkByDNS := written.ServiceCIDR == "" && len(written.DNS) > 0
	if showsNetworkByDNS && network.IsValid() {
		compareDNS(r, severity, written.DNS[0], network, actual.DNS)
	}
}

func compareDNS(r *finding.Report, severity finding.Severity, written string, network netip.Prefix, actual []string) {
	dns, err := netip.ParseAddr(written)
	if err != nil || network.Contains(dns) {
		return
	}

	// A node-local cache has a link-local address, or one that the user names.
	isNamed := slices.Contains(actual, written) || hasHole(actual...)
	if dns.IsLinkLocalUnicast() || isNamed {
		return
	}

	r.Add(severity, atCIDR, finding.ClusterStale, "the user data has the DNS address %s, which is outside the cluster's service CIDR %s",
		dns, network).Hint(howToRefresh)
}

func surelyDiffer(written, actual string) bool {
	areBothGiven := written != "" && actual != ""
	return areBothGiven && !unknown.AtBoot(written) && !mayEqual(written, actual)
}

func normalEndpoint(endpoint string) string {
	return strings.ToLower(strings.TrimSuffix(endpoint, "/"))
}

// normalCertificate makes the line ends of the PEM count for nothing.
func normalCertificate(encoded string) string {
	pem, isBase64 := packing.FromBase64(encoded)
	if !isBase64 || text.HasHole(encoded) {
		return encoded
	}
	return strings.Join(strings.Fields(pem), "")
}
