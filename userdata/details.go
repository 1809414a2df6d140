package userdata

import (
	"bytes"
	"encoding/base64"
	"net/netip"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

const howToGiveCA = "give cluster.certificateAuthority.data from aws eks describe-cluster, whole"

// checkCluster reports the details that are there and invalid, and returns the service CIDR if that is valid.
// With trustCA, only the encoding of the CA is checked.
func checkCluster(r *finding.Report, c family.Cluster, trustCA bool) netip.Prefix {
	refuse := func(detail finding.Value, what string) *finding.Finding {
		return r.Errorf(detail.At, finding.ClusterInvalid, "%q is not %s", finding.Short(detail.Text), what)
	}

	if isPartlyKnown(c.Name) && !isClusterName(c.Name.Text) {
		refuse(c.Name, "the name of an EKS cluster").
			Hint("a name has up to 100 letters, digits, '-' and '_', and starts with a letter or digit")
	}

	if isPartlyKnown(c.Endpoint) && !isEndpoint(c.Endpoint.Text) {
		refuse(c.Endpoint, "the URL of an API server").Hint("give cluster.endpoint from aws eks describe-cluster, with its https://")
	}

	if isKnown(c.CA) && !isCA(c.CA.Text, trustCA) {
		refuse(c.CA, "a certificate in PEM, or the base64 of one").Hint(howToGiveCA)
	}

	network, isValid := parseServiceCIDR(c.CIDR.Text)
	if isKnown(c.CIDR) && !isValid {
		refuse(c.CIDR, "a service CIDR").Hint("give the network's first address and its prefix length, such as 10.100.0.0/16")
	}
	return network
}

// isKnown reports whether a detail is given, and all of it is known.
func isKnown(detail finding.Value) bool { return detail.Text != "" && !unknown.In(detail.Text) }

// isPartlyKnown is isKnown for the checks that can judge the text around a hole.
func isPartlyKnown(detail finding.Value) bool {
	return detail.Text != "" && !unknown.AtBoot(detail.Text)
}

func isClusterName(name string) bool {
	return leastSize(name) <= 100 && text.IsAlphanumeric(name[0]) && text.IsMadeOf(name, "-_")
}

// endpointPunctuation is all that may pass, since bootstrap.sh pastes the endpoint into a sed expression.
const endpointPunctuation = "-_./:[]"

func isEndpoint(endpoint string) bool {
	if text.HasHole(endpoint) {
		return mayStartWith(endpoint, "https://") && text.IsMadeOf(endpoint, endpointPunctuation)
	}

	rest, isHTTPS := strings.CutPrefix(endpoint, "https://")
	if !isHTTPS || !text.IsMadeOf(rest, endpointPunctuation) {
		return false
	}

	hostAndPort, _, _ := strings.Cut(rest, "/")
	host, port, hasPort := cutPort(hostAndPort)
	if _, err := strconv.ParseUint(port, 10, 16); hasPort && err != nil {
		return false
	}
	return host != ""
}

// cutPort takes no colon inside the brackets of an IPv6 address for the start of the port.
func cutPort(hostAndPort string) (host, port string, hasPort bool) {
	colon := strings.LastIndexByte(hostAndPort, ':')
	if colon <= strings.LastIndexByte(hostAndPort, ']') {
		return hostAndPort, "", false
	}
	return hostAndPort[:colon], hostAndPort[colon+1:], true
}

func isCA(encoded string, isTrusted bool) bool {
	pem, err := base64.StdEncoding.DecodeString(encoded)
	return err == nil && (isTrusted || isCertificate(pem))
}

// isCertificate looks only at the frame of a PEM block, and refuses a private key beside it.
func isCertificate(pem []byte) bool {
	_, body, begins := bytes.Cut(pem, []byte("-----BEGIN CERTIFICATE-----"))
	body, _, ends := bytes.Cut(body, []byte("-----END CERTIFICATE-----"))
	isFramed := begins && ends && bytes.HasSuffix(body, []byte("\n"))
	return isFramed && !bytes.Contains(pem, []byte(" KEY"))
}

// parseServiceCIDR takes only a network that has room for the DNS address, which is its tenth.
func parseServiceCIDR(cidr string) (netip.Prefix, bool) {
	network, err := netip.ParsePrefix(cidr)
	if err != nil || network.Addr().Is4In6() {
		return netip.Prefix{}, false
	}

	hostBits := network.Addr().BitLen() - network.Bits()
	if network != network.Masked() || hostBits < 4 {
		return netip.Prefix{}, false
	}
	return network, true
}
