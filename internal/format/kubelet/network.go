package kubelet

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
)

// cipherSuites are those that kubelet --help lists, without TLS_.
const cipherSuites = `AES_128_GCM_SHA256 AES_256_GCM_SHA384 CHACHA20_POLY1305_SHA256
	ECDHE_ECDSA_WITH_AES_128_CBC_SHA ECDHE_ECDSA_WITH_AES_128_CBC_SHA256 ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
	ECDHE_ECDSA_WITH_AES_256_CBC_SHA ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 ECDHE_ECDSA_WITH_CHACHA20_POLY1305
	ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256 ECDHE_ECDSA_WITH_RC4_128_SHA ECDHE_RSA_WITH_3DES_EDE_CBC_SHA
	ECDHE_RSA_WITH_AES_128_CBC_SHA ECDHE_RSA_WITH_AES_128_CBC_SHA256 ECDHE_RSA_WITH_AES_128_GCM_SHA256
	ECDHE_RSA_WITH_AES_256_CBC_SHA ECDHE_RSA_WITH_AES_256_GCM_SHA384 ECDHE_RSA_WITH_CHACHA20_POLY1305
	ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256 ECDHE_RSA_WITH_RC4_128_SHA RSA_WITH_3DES_EDE_CBC_SHA RSA_WITH_AES_128_CBC_SHA
	RSA_WITH_AES_128_CBC_SHA256 RSA_WITH_AES_128_GCM_SHA256 RSA_WITH_AES_256_CBC_SHA RSA_WITH_AES_256_GCM_SHA384 RSA_WITH_RC4_128_SHA`

func isAddress(s string) bool {
	parsed, err := netip.ParseAddr(s)
	return err == nil && parsed.Zone() == ""
}

// emptyTracingEndpointFrom is the first version that takes an empty tracing.endpoint.
const emptyTracingEndpointFrom = 31

// checkNetworkValue applies the rules for what kubelet serves, and what it connects to.
func (c checker) checkNetworkValue(setting *Setting) {
	value := setting.Value.Text
	switch setting.Field {
	case ClusterDNS:
		c.checkClusterDNS(setting)

	case "address", "healthzBindAddress":
		// Kubelet checks healthzBindAddress only when it parses the flag.
		isValidated := setting.Field == "address" || c.isFlag(setting)
		if isValidated && value != "" {
			c.require(setting, isAddress(value), "an IP address")
		}

	case "contentType":
		isMediaType := strings.HasPrefix(value, "application/")
		c.require(setting, value == "" || isMediaType, "application/json or application/vnd.kubernetes.protobuf")

	case "containerRuntimeEndpoint", "imageServiceEndpoint":
		c.require(setting, c.OS == windows || hasNoSchemeBut(value, "unix"), "a socket, as in unix:///run/containerd/containerd.sock")

	case "tracing.endpoint":
		c.require(setting, hasNoSchemeBut(value, "dns", "unix", "unix-abstract"), "a gRPC address such as localhost:4317")
		fails := func(minor int) bool { return value == "" && minor < emptyTracingEndpointFrom }
		c.failIn(fails, setting, "%s cannot be empty", setting.Field).Hint("remove it")

	case "tlsCipherSuites":
		c.checkCipherSuites(setting)
	case "tlsCurvePreferences":
		c.checkCurves(setting)
	}
}

// hasNoSchemeBut reports whether an endpoint has one of the schemes, or none.
func hasNoSchemeBut(endpoint string, schemes ...string) bool {
	scheme, _, hasScheme := strings.Cut(endpoint, "://")
	return !hasScheme || slices.Contains(schemes, scheme)
}

func (c checker) checkClusterDNS(setting *Setting) {
	for _, address := range knownItems(setting) {
		if !isAddress(address) {
			c.report.Errorf(setting.At, finding.ClusterInvalid, "the DNS address %q is not an IP address", finding.Short(address)).
				Hint("give the address of the kube-dns Service, such as 10.100.0.10")
		}
	}
}

func (c checker) checkCipherSuites(setting *Setting) {
	valid := lo.Map(strings.Fields(cipherSuites), func(name string, _ int) string { return "TLS_" + name })
	for _, name := range lo.Without(knownItems(setting), valid...) {
		c.failAsUnlisted(everyVersion, setting, "there is no cipher suite %q", finding.Short(name)).
			Hint("%s", finding.Suggest(name, valid, "kubelet --help lists them"))
	}

	// A suite that is misspelt or not known may be the one for HTTP/2.
	suites := setting.Value.Strings()
	if len(suites) == 0 || !lo.Every(valid, suites) {
		return
	}

	minimum := c.text("tlsMinVersion", "")
	mayBeTLS13 := minimum == "VersionTLS13" || unknown.In(minimum) // which does not use the list
	forHTTP2 := []string{"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"}
	if !mayBeTLS13 && !lo.Some(suites, forHTTP2) {
		c.fail(setting, "tlsCipherSuites lacks a cipher suite that HTTP/2 needs").Hint("add %s", forHTTP2[0])
	}
}

// curves are the values of CurveID in crypto/tls of Go 1.26, with which kubelet 1.36 and 1.37 are built.
var curves = []string{"23", "24", "25", "29", "4587", "4588", "4589"}

func (c checker) checkCurves(setting *Setting) {
	given := knownItems(setting)
	for _, id := range lo.Without(given, curves...) {
		c.failAsUnlisted(everyVersion, setting, "there is no TLS curve with the number %s", finding.Short(id)).
			Hint("use %s", finding.Alternatives(curves))
	}

	if len(lo.FindDuplicates(given)) > 0 {
		c.fail(setting, "%s has a duplicate item", setting.Field).Hint("list each item once")
	}
}

// checkPorts reports two servers on one port. Kubelet carries on if the server that loses the port is the health server.
func (c checker) checkPorts() {
	readOnly := c.known("readOnlyPort")
	blamed := cmp.Or(c.known("healthzPort"), c.known("port"), readOnly)
	if blamed == nil {
		return
	}

	mainPort := c.text("port", "10250")
	readOnlyPort := c.text("readOnlyPort", "0")
	healthPort := c.text("healthzPort", "10248")

	if isSamePort(readOnlyPort, mainPort) {
		c.fail(readOnly, "port and readOnlyPort are both %s", mainPort).Hint("change one of the two")
	}

	other, otherPort := "port", mainPort
	if healthPort != mainPort {
		other, otherPort = "readOnlyPort", readOnlyPort
	}
	if isSamePort(healthPort, otherPort) {
		c.mayFail(blamed,
			"healthzPort and %s are both %s, and kubelet stops if its health server gets the port first", other, healthPort).
			Hint("change one of the two")
	}
}

// isSamePort is false for the port 0, which turns a server off, and for one that is not known.
func isSamePort(a, b string) bool {
	isInUse := a != "0" && !unknown.In(a)
	return isInUse && a == b
}
