package userdata

import (
	"bytes"
	"encoding/base64"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

const (
	placeholderName     = "placeholder"
	placeholderEndpoint = "https://placeholder.invalid"
	// placeholderCA is a PEM block around the word PLACEHOLDER.
	placeholderCA = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tClBMQUNFSE9MREVSCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K"
	howToGive     = "give the details in the cluster section or its flags (--cluster-endpoint, --cluster-ca, --service-cidr), " +
		"pass the output of aws eks describe-cluster with -f, or use --discover"
)

var (
	atName, atEndpoint = diag.Setting("cluster", "name"), diag.Setting("cluster", "endpoint")
	atCA, atCIDR       = diag.Setting("cluster", "certificateAuthority"), diag.Setting("cluster", "serviceCIDR")
)

func givenCluster(c Cluster) family.Cluster {
	return family.Cluster{
		Name:     diag.Value{Text: strings.TrimSpace(c.Name), At: atName},
		Endpoint: diag.Value{Text: strings.TrimSpace(c.Endpoint), At: atEndpoint},
		CA:       diag.Value{Text: family.NormalCA(c.CertificateAuthority), At: atCA},
		CIDR:     diag.Value{Text: strings.TrimSpace(c.ServiceCIDR), At: atCIDR},
	}
}

func (m *merger) checkVersion() {
	version := m.Cluster.KubernetesVersion
	if version == "" {
		return
	}
	at := diag.Setting("cluster", "kubernetesVersion")
	minor, ok := kubelet.Minor(version)
	m.plan.Minor = minor
	switch {
	case !ok:
		m.Errorf(at, diag.ClusterInvalid, "%q is not a Kubernetes version", diag.Short(version)).Hint(`write it as "1.33"`)
	case minor < m.plan.Family.FirstMinor:
		m.Errorf(at, diag.FamilyUnsupported, "%s needs Kubernetes 1.%d or later", m.Family, m.plan.Family.FirstMinor).
			Hint("use an earlier release of the family")
	case m.plan.Family.LastMinor > 0 && minor > m.plan.Family.LastMinor:
		m.Warnf(at, diag.FamilyUnsupported, "EKS has no %s images after Kubernetes 1.%d", m.Family, m.plan.Family.LastMinor).
			Hint("move on with udgen convert --to AL2023")
	}
}

func (m *merger) mergeCluster() {
	c := &m.plan.Cluster
	*c = givenCluster(m.Cluster)
	if m.Target == EKSFragment {
		checkCluster(&m.Report, c, m.Cluster.Discovered)
		*c = family.Cluster{Network: c.Network}
		return
	}
	for _, pair := range []struct {
		what  string
		given *diag.Value
		own   diag.Value
	}{
		{"the cluster's name", &c.Name, m.declared.Cluster.Name}, {"the cluster's endpoint", &c.Endpoint, m.declared.Cluster.Endpoint},
		{"the cluster's CA", &c.CA, m.declared.Cluster.CA}, {"the service CIDR", &c.CIDR, m.declared.Cluster.CIDR},
	} {
		if pair.given.Text == "" && pair.own.Text != "" {
			*pair.given = pair.own
		} else if pair.own.Text != "" {
			m.Overridden(pair.what, pair.own, *pair.given)
		}
	}
	checkCluster(&m.Report, c, m.Cluster.Discovered)
	if c.Network.Addr().Is6() && !m.plan.Family.IPv6 {
		m.unsupported(c.CIDR.At, "an IPv6 service CIDR").Hint("its nodes cannot join IPv6 clusters")
	}
	m.completeCluster()
}

// givenDNS is the DNS address that the user set, wherever they set it.
func (m *merger) givenDNS() (address netip.Addr, given bool) {
	for _, set := range []kubelet.Set{m.settings, m.flagged(), m.declared.Config} {
		if dns := set.Get(kubelet.ClusterDNS); dns != nil && len(dns.Value.Items()) > 0 {
			address, _ = netip.ParseAddr(dns.Value.Children[0].Text)
			return address, true
		}
	}
	return address, false
}

func (m *merger) completeCluster() {
	c := &m.plan.Cluster
	dns, hasDNS := m.givenDNS()
	if dns.Is6() && c.CIDR.Text == "" && !m.plan.Family.IPv6 {
		m.unsupported(diag.Setting("cluster", "dns"), "an IPv6 DNS address").Hint("its nodes cannot join IPv6 clusters")
	} else if dns.IsValid() && c.Network.IsValid() && dns.Is6() != c.Network.Addr().Is6() {
		m.Warnf(c.CIDR.At, diag.ClusterInvalid, "the DNS address %s and the service CIDR %s are of different IP families", dns, c.Network).
			Hint("correct one of the two")
	}
	if m.AllowPlaceholders && c.Endpoint.Text == "" && c.CA.Text == "" && c.CIDR.Text == "" && len(m.Cluster.DNS) == 0 {
		m.usePlaceholders(dns.Is6())
		return
	}
	var missing []string
	// An IPv6 address alone leaves a node on IPv4, unless it takes the IP family from the address.
	dnsSuffices := hasDNS && !m.plan.Family.NeedsCIDR && (!dns.Is6() || m.plan.Family.LacksCIDR || !m.plan.Family.IPv6)
	for _, need := range []struct {
		name string
		met  bool
	}{
		{"name", c.Name.Text != ""}, {"endpoint", c.Endpoint.Text != ""},
		{"certificateAuthority", c.CA.Text != ""}, {"serviceCIDR", c.CIDR.Text != "" || dnsSuffices},
	} {
		if !need.met {
			missing = append(missing, need.name)
		}
	}
	if m.plan.Family.LacksCIDR && slices.Equal(missing, []string{"serviceCIDR"}) {
		m.Warnf(diag.Setting("cluster"), diag.ClusterIncomplete,
			"the DNS address is left to the node, which asks EKS or guesses, and assumes IPv4").
			Hint("give cluster.serviceCIDR or cluster.dns")
	} else if len(missing) > 0 {
		m.Errorf(diag.Setting("cluster"), diag.ClusterIncomplete, "the node cannot join without the cluster's %s",
			strings.Join(missing, ", ")).Hint(howToGive)
	}
}

func (m *merger) usePlaceholders(ipv6 bool) {
	c := &m.plan.Cluster
	if c.Name.Text == "" {
		c.Name.Text = placeholderName
	}
	c.Endpoint.Text, c.CA.Text, c.CIDR.Text, m.placeholders = placeholderEndpoint, placeholderCA, "10.100.0.0/16", true
	if ipv6 && m.plan.Family.IPv6 {
		c.CIDR.Text = "fd00::/108"
	}
	c.Network = netip.MustParsePrefix(c.CIDR.Text)
	m.Warnf(diag.Setting("cluster"), diag.ClusterPlaceholder,
		"the cluster's details are placeholders, so a node with this user data cannot join").Hint(howToGive)
}

// checkCluster reports the details that are there and invalid.
func checkCluster(r *diag.Report, c *family.Cluster, trustCA bool) {
	invalid := func(d diag.Value, what, hint string, valid func(string) bool) {
		if d.Text != "" && !unknown.In(d.Text) && !valid(d.Text) {
			r.Errorf(d.At, diag.ClusterInvalid, "%q is not %s", diag.Short(d.Text), what).Hint("%s", hint)
		}
	}
	invalid(c.Name, "the name of an EKS cluster", "a name has up to 100 letters, digits, '-' and '_', and starts with a letter or digit",
		isClusterName)
	invalid(c.Endpoint, "the URL of an API server", "give cluster.endpoint from aws eks describe-cluster, with its https://", isEndpoint)
	invalid(c.CA, "a certificate in PEM, or the base64 of one",
		"give cluster.certificateAuthority.data from aws eks describe-cluster, whole", func(ca string) bool {
			pem, err := base64.StdEncoding.DecodeString(ca)
			return err == nil && (trustCA || isCertificate(pem))
		})
	invalid(c.CIDR, "a service CIDR", "give the network's first address and its prefix length, such as 10.100.0.0/16",
		func(cidr string) bool {
			network, err := netip.ParsePrefix(cidr)
			if err == nil && network == network.Masked() && network.Addr().BitLen()-network.Bits() >= 4 && !network.Addr().Is4In6() {
				c.Network = network
			}
			return c.Network.IsValid()
		})
}

func isClusterName(name string) bool {
	return len(name) <= 100 && name[0] != '-' && name[0] != '_' && text.IsMadeOf(name, "-_")
}

func isEndpoint(endpoint string) bool {
	rest, isHTTPS := strings.CutPrefix(endpoint, "https://")
	host, _, _ := strings.Cut(rest, "/")
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		if _, err := strconv.ParseUint(host[colon+1:], 10, 16); err != nil {
			return false
		}
		host = host[:colon]
	}
	// bootstrap.sh pastes it into a sed expression, so nothing unusual may pass.
	return isHTTPS && host != "" && text.IsMadeOf(rest, "-_./:[]")
}

func isCertificate(pem []byte) bool {
	_, body, begins := bytes.Cut(pem, []byte("-----BEGIN CERTIFICATE-----"))
	end := bytes.Index(body, []byte("-----END CERTIFICATE-----"))
	return begins && end > 0 && body[end-1] == '\n' && !bytes.Contains(pem, []byte(" KEY"))
}
