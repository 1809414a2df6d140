package userdata

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
)

const (
	placeholderName     = "placeholder"
	placeholderEndpoint = "https://placeholder.invalid"
	// placeholderCA is a PEM block around the word PLACEHOLDER.
	placeholderCA       = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tClBMQUNFSE9MREVSCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K"
	placeholderIPv4CIDR = "10.100.0.0/16"
	placeholderIPv6CIDR = "fd00::/108"

	placeholdersMessage = "the cluster's details are placeholders, so a node with this user data cannot join"
	howToGiveDetails    = "give the details in the cluster section or its flags (--cluster-endpoint, --cluster-ca, --service-cidr), " +
		"pass the output of aws eks describe-cluster with -f, or use --discover"
)

func givenCluster(c Cluster) family.Cluster {
	return family.Cluster{
		Name:     finding.Value{Text: strings.TrimSpace(c.Name), At: atName},
		Endpoint: finding.Value{Text: strings.TrimSpace(c.Endpoint), At: atEndpoint},
		CA:       finding.Value{Text: family.NormalCA(c.CertificateAuthority), At: atCA},
		CIDR:     finding.Value{Text: strings.TrimSpace(c.ServiceCIDR), At: atCIDR},
	}
}

// mergeCluster takes each detail from the settings, or else from the user's documents.
func (m *merger) mergeCluster() {
	c := givenCluster(m.Cluster)
	if m.Target == EKSFragment { // EKS writes the details
		m.plan.Cluster = family.Cluster{Network: checkCluster(m.Report, c, m.Cluster.Discovered)}
		return
	}

	declared := m.declared.Cluster
	c.Name = m.mergeDetail("the cluster's name", c.Name, declared.Name)
	c.Endpoint = m.mergeDetail("the cluster's endpoint", c.Endpoint, declared.Endpoint)
	c.CA = m.mergeDetail("the cluster's CA", c.CA, declared.CA)
	c.CIDR = m.mergeDetail("the service CIDR", c.CIDR, declared.CIDR)
	c.Network = checkCluster(m.Report, c, m.Cluster.Discovered)
	m.plan.Cluster = c

	dns, hasDNS := m.givenDNS()
	m.checkIPFamily(dns)

	if m.mayUsePlaceholders() {
		m.usePlaceholders(dns.Is6())
	} else if !m.holeMayGiveCluster() {
		m.requireDetails(hasDNS && m.dnsReplacesCIDR(dns))
	}
}

func (m *merger) mergeDetail(what string, given, declared finding.Value) finding.Value {
	if declared.Text == "" {
		return given
	}
	if given.Text == "" {
		return declared
	}

	m.Overridden(what, declared, given)
	return given
}

// givenDNS is the first DNS address that the user set, wherever they set it. It is not valid if it has a hole.
func (m *merger) givenDNS() (address netip.Addr, isGiven bool) {
	for _, set := range []kubelet.Set{m.settings, m.setByFlags(), m.declared.Config} {
		dns := set.Get(kubelet.ClusterDNS)
		if dns == nil {
			continue
		}

		if len(dns.Value.Items()) > 0 {
			address, _ = netip.ParseAddr(dns.Value.Children[0].Text) // kubelet's rules report a wrong one
			return address, true
		}
		if text.HasHole(dns.Value.Text) {
			return address, true
		}
	}

	holeMayGiveIt := slices.ContainsFunc(m.allFlags(), isUnknownFlag) || slices.ContainsFunc(m.settings, hasUnknownName)
	return address, holeMayGiveIt
}

func (m *merger) checkIPFamily(dns netip.Addr) {
	const noIPv6 = "its nodes cannot join IPv6 clusters"
	c := m.plan.Cluster
	isIPv6 := c.Network.Addr().Is6()

	if !m.plan.Family.IPv6 {
		if isIPv6 {
			m.unsupported(c.CIDR.At, "an IPv6 service CIDR").Hint(noIPv6)
		} else if dns.Is6() && c.CIDR.Text == "" {
			m.unsupported(atDNS, "an IPv6 DNS address").Hint(noIPv6)
		}
	}

	areBothKnown := dns.IsValid() && c.Network.IsValid()
	if areBothKnown && dns.Is6() != isIPv6 {
		m.Warnf(c.CIDR.At, finding.ClusterInvalid, "the DNS address %s and the service CIDR %s are of different IP families",
			dns, c.Network).Hint("correct one of the two")
	}
}

// dnsReplacesCIDR reports whether the node can join with a DNS address and no service CIDR.
func (m *merger) dnsReplacesCIDR(dns netip.Addr) bool {
	f := m.plan.Family
	if f.NeedsCIDR {
		return false
	}

	// An IPv6 address alone leaves a node on IPv4, unless it takes the IP family from the address.
	needsCIDRForIPv6 := f.IPv6 && !f.LacksCIDR
	return !dns.Is6() || !needsCIDRForIPv6
}

// holeMayGiveCluster reports whether the details seem left to a document that is a hole.
func (m *merger) holeMayGiveCluster() bool {
	documentsCanGiveIt := m.plan.Family.Route != family.ByFlags
	isLeftOut := m.plan.Cluster.Endpoint.Text == "" && m.plan.Cluster.CA.Text == ""
	return isLeftOut && documentsCanGiveIt && m.hasUnknownDocument()
}

func (m *merger) requireDetails(dnsIsEnough bool) {
	c := m.plan.Cluster
	var missing []string
	if c.Name.Text == "" {
		missing = append(missing, "name")
	}
	if c.Endpoint.Text == "" {
		missing = append(missing, "endpoint")
	}
	if c.CA.Text == "" {
		missing = append(missing, "certificateAuthority")
	}
	if c.CIDR.Text == "" && !dnsIsEnough {
		missing = append(missing, "serviceCIDR")
	}

	if m.plan.Family.LacksCIDR && slices.Equal(missing, []string{"serviceCIDR"}) {
		m.Warnf(atCluster, finding.ClusterIncomplete,
			"the cluster's DNS address is not set, so the node asks EKS or guesses, and assumes IPv4").
			Hint("give cluster.serviceCIDR or cluster.dns")
	} else if len(missing) > 0 {
		m.Errorf(atCluster, finding.ClusterIncomplete, "the node cannot join without the cluster's %s", strings.Join(missing, ", ")).
			Hint(howToGiveDetails)
	}
}

// mayUsePlaceholders is false once any detail but the name is given, as the user then means the user data to work.
func (m *merger) mayUsePlaceholders() bool {
	c := m.plan.Cluster
	hasDetail := cmp.Or(c.Endpoint.Text, c.CA.Text, c.CIDR.Text) != "" || len(m.Cluster.DNS) > 0
	return m.AllowPlaceholders && !hasDetail
}

func (m *merger) usePlaceholders(wantsIPv6 bool) {
	cidr := placeholderIPv4CIDR
	if wantsIPv6 && m.plan.Family.IPv6 {
		cidr = placeholderIPv6CIDR
	}

	c := &m.plan.Cluster
	c.Name.Text = cmp.Or(c.Name.Text, placeholderName)
	c.Endpoint.Text = placeholderEndpoint
	c.CA.Text = placeholderCA
	c.CIDR.Text = cidr
	c.Network = netip.MustParsePrefix(cidr)

	m.usesPlaceholders = true
	m.Warnf(atCluster, finding.ClusterPlaceholder, placeholdersMessage).Hint(howToGiveDetails)
}
