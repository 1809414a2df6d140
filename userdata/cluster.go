package userdata

import (
	"bytes"
	"encoding/base64"
	"net/netip"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// detail is a value and where it was set.
type detail struct {
	value string
	at    diag.Place
}

// take replaces d with a scalar from a document, unless that is empty.
func (d *detail) take(node *tree.Node, base diag.Place) {
	if node.String() != "" {
		*d = detail{node.Text, node.In(base)}
	}
}

// cluster is the details that reach the node.
type cluster struct {
	name, endpoint, ca, cidr detail
	network                  netip.Prefix // cidr, once it is known to be valid
	placeholders             bool
}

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

func givenCluster(c Cluster) cluster {
	return cluster{
		name: detail{strings.TrimSpace(c.Name), atName}, endpoint: detail{strings.TrimSpace(c.Endpoint), atEndpoint},
		ca: detail{normalCA(c.CertificateAuthority), atCA}, cidr: detail{strings.TrimSpace(c.ServiceCIDR), atCIDR},
	}
}

// normalCA turns PEM, or base64 wrapped over lines, into one line of base64.
func normalCA(ca string) string {
	if ca = text.Decode(ca); strings.Contains(ca, "-----") {
		var pem strings.Builder
		for line := range strings.Lines(ca) {
			pem.WriteString(text.EndLine(strings.TrimSpace(line)))
		}
		return base64.StdEncoding.EncodeToString([]byte(pem.String()))
	}
	if diag.TemplateTool(ca) == "" && (strings.Contains(ca, "\n") || strings.Contains(ca, " ") || strings.Contains(ca, "\t")) {
		return strings.Join(strings.Fields(ca), "")
	}
	return strings.TrimSpace(ca)
}

func (j *job) checkVersion() {
	version := j.Cluster.KubernetesVersion
	if version == "" {
		return
	}
	at := diag.Setting("cluster", "kubernetesVersion")
	minor, ok := kubelet.Minor(version)
	switch j.node.Minor = minor; {
	case !ok:
		j.Errorf(at, diag.ClusterInvalid, "%q is not a Kubernetes version", text.Short(version)).Hint(`write it as "1.33"`)
	case minor < j.can.firstMinor:
		j.Errorf(at, diag.FamilyUnsupported, "%s needs Kubernetes 1.%d or later", j.Family, j.can.firstMinor).Hint("use an earlier release of the family")
	case j.can.lastMinor > 0 && minor > j.can.lastMinor:
		j.Warnf(at, diag.FamilyUnsupported, "EKS has no %s images after Kubernetes 1.%d", j.Family, j.can.lastMinor).Hint("move on with udgen convert --to AL2023")
	}
}

func (j *job) mergeCluster() {
	c := &j.cluster
	if *c = givenCluster(j.Cluster); j.Target == EKSFragment {
		c.check(&j.Report, j.Cluster.Discovered)
		*c = cluster{network: c.network}
		return
	}
	for _, pair := range []struct {
		what  string
		given *detail
		own   detail
	}{
		{"the cluster's name", &c.name, j.own.name}, {"the cluster's endpoint", &c.endpoint, j.own.endpoint},
		{"the cluster's CA", &c.ca, j.own.ca}, {"the service CIDR", &c.cidr, j.own.cidr},
	} {
		if pair.given.value == "" && pair.own.value != "" {
			*pair.given = pair.own
		} else if pair.own.value != "" {
			j.overridden(pair.what, pair.own.value, pair.own.at, pair.given.value, pair.given.at)
		}
	}
	c.check(&j.Report, j.Cluster.Discovered)
	if c.network.Addr().Is6() && !j.can.ipv6 {
		j.unsupported(c.cidr.at, "an IPv6 service CIDR").Hint("its nodes cannot join IPv6 clusters")
	}
	j.completeCluster()
}

// givenDNS is the DNS address that the user set, wherever they set it.
func (j *job) givenDNS() (address netip.Addr, given bool) {
	for _, set := range []kubelet.Set{j.settings, j.flagged(), j.own.config} {
		if dns := set.Get(kubelet.ClusterDNS); dns != nil && len(dns.Value.Items()) > 0 {
			address, _ = netip.ParseAddr(dns.Value.Children[0].Text)
			return address, true
		}
	}
	return address, false
}

func (j *job) completeCluster() {
	c := &j.cluster
	dns, hasDNS := j.givenDNS()
	if dns.Is6() && c.cidr.value == "" && !j.can.ipv6 {
		j.unsupported(diag.Setting("cluster", "dns"), "an IPv6 DNS address").Hint("its nodes cannot join IPv6 clusters")
	} else if dns.IsValid() && c.network.IsValid() && dns.Is6() != c.network.Addr().Is6() {
		j.Warnf(c.cidr.at, diag.ClusterInvalid, "the DNS address %s and the service CIDR %s are of different IP families", dns, c.network).Hint("correct one of the two")
	}
	if j.AllowPlaceholders && c.endpoint.value == "" && c.ca.value == "" && c.cidr.value == "" && len(j.Cluster.DNS) == 0 {
		j.usePlaceholders(dns.Is6())
		return
	}
	var missing []string
	// Bottlerocket alone takes the IP family from the DNS address.
	dnsSuffices := hasDNS && !j.can.needsCIDR && (!dns.Is6() || j.can.route == bySettings || !j.can.ipv6)
	for _, need := range []struct {
		name string
		met  bool
	}{
		{"name", c.name.value != ""}, {"endpoint", c.endpoint.value != ""},
		{"certificateAuthority", c.ca.value != ""}, {"serviceCIDR", c.cidr.value != "" || dnsSuffices},
	} {
		if !need.met {
			missing = append(missing, need.name)
		}
	}
	if len(missing) > 0 {
		j.Errorf(diag.Setting("cluster"), diag.ClusterIncomplete, "the node cannot join without the cluster's %s", strings.Join(missing, ", ")).Hint(howToGive)
	}
}

func (j *job) usePlaceholders(ipv6 bool) {
	c := &j.cluster
	if c.name.value == "" {
		c.name.value = placeholderName
	}
	c.endpoint.value, c.ca.value, c.cidr.value, c.placeholders = placeholderEndpoint, placeholderCA, "10.100.0.0/16", true
	if ipv6 && j.can.ipv6 {
		c.cidr.value = "fd00::/108"
	}
	c.network = netip.MustParsePrefix(c.cidr.value)
	j.Warnf(diag.Setting("cluster"), diag.ClusterPlaceholder, "the cluster's details are placeholders, so a node with this user data cannot join").Hint(howToGive)
}

// check reports the details that are there and invalid.
func (c *cluster) check(r *diag.Report, trustCA bool) {
	invalid := func(d detail, what, hint string, valid func(string) bool) {
		if d.value != "" && !text.IsUnknown(d.value) && !valid(d.value) {
			r.Errorf(d.at, diag.ClusterInvalid, "%q is not %s", text.Short(d.value), what).Hint("%s", hint)
		}
	}
	invalid(c.name, "the name of an EKS cluster", "a name has up to 100 letters, digits, '-' and '_', and starts with a letter or digit", isClusterName)
	invalid(c.endpoint, "the URL of an API server", "give cluster.endpoint from aws eks describe-cluster, with its https://", isEndpoint)
	invalid(c.ca, "a certificate in PEM, or the base64 of one", "give cluster.certificateAuthority.data from aws eks describe-cluster, whole", func(ca string) bool {
		pem, err := base64.StdEncoding.AppendDecode(make([]byte, 0, 2048), []byte(ca))
		return err == nil && (trustCA || isCertificate(pem))
	})
	invalid(c.cidr, "a service CIDR", "give the network's first address and its prefix length, such as 10.100.0.0/16", func(cidr string) bool {
		network, err := netip.ParsePrefix(cidr)
		if err == nil && network == network.Masked() && network.Addr().BitLen()-network.Bits() >= 4 && !network.Addr().Is4In6() {
			c.network = network
		}
		return c.network.IsValid()
	})
}

func isClusterName(name string) bool {
	return len(name) <= 100 && name[0] != '-' && name[0] != '_' && tree.TOMLKey(name) == name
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
	return isHTTPS && host != "" && !strings.ContainsFunc(rest, func(c rune) bool {
		return (c|0x20 < 'a' || c|0x20 > 'z') && (c < '-' || c > ':') && c != '_' && c != '[' && c != ']' // - to : holds . / and the digits
	})
}

func isCertificate(pem []byte) bool {
	_, body, begins := bytes.Cut(pem, []byte("-----BEGIN CERTIFICATE-----"))
	end := bytes.Index(body, []byte("-----END CERTIFICATE-----"))
	return begins && end > 0 && body[end-1] == '\n' && !bytes.Contains(pem, []byte(" KEY"))
}
