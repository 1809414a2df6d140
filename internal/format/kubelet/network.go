package kubelet

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/unknown"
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

// networkValue applies the rules for what kubelet serves, and what it connects to.
func (c checker) networkValue(setting *Setting) {
	value := setting.Value.Text
	scheme, _, hasScheme := strings.Cut(value, "://")
	switch setting.Field {
	case ClusterDNS:
		for _, address := range knownItems(setting) {
			if !isAddress(address) {
				c.report.Errorf(setting.At, diag.ClusterInvalid, "the DNS address %q is not an IP address", diag.Short(address)).
					Hint("give the address of the kube-dns Service, such as 10.100.0.10")
			}
		}
	case "address", "healthzBindAddress":
		c.want(setting, isAddress(value) || value == "" || (setting.Field != "address" && !c.isFlag(setting)), "an IP address")
	case "contentType":
		c.want(setting, value == "" || strings.HasPrefix(value, "application/"), "application/json or application/vnd.kubernetes.protobuf")
	case "containerRuntimeEndpoint", "imageServiceEndpoint":
		c.want(setting, !hasScheme || scheme == "unix" || c.OS == windows, "a socket, as in unix:///run/containerd/containerd.sock")
	case "tracing.endpoint":
		c.want(setting, !hasScheme ||
			slices.Contains([]string{"dns", "unix", "unix-abstract"}, scheme), "a gRPC address such as localhost:4317")
		c.failIn(func(minor int) bool { return value == "" && minor < 31 }, setting, "%s cannot be empty", setting.Field).Hint("remove it")
	case "tlsCipherSuites":
		c.cipherSuites(setting)
	}
}

func (c checker) cipherSuites(setting *Setting) {
	known := lo.Map(strings.Fields(cipherSuites), func(name string, _ int) string { return "TLS_" + name })
	suites := setting.Value.Strings()
	for _, name := range lo.Without(knownItems(setting), known...) {
		c.fail(setting, "there is no cipher suite %q", diag.Short(name)).Hint("%s", diag.Suggest(name, known, "kubelet --help lists them"))
	}
	forHTTP2 := []string{"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"}
	minimum := c.text("tlsMinVersion", "")
	if len(suites) > 0 && lo.Every(known, suites) && !lo.Some(suites, forHTTP2) && minimum != "VersionTLS13" && !unknown.In(minimum) {
		c.fail(setting, "HTTP/2 needs a cipher suite that the list lacks").Hint("add %s", forHTTP2[0])
	}
}

// ports reports two servers on one port. The one for health checks does not stop kubelet if it comes second.
func (c checker) ports() {
	main, readOnly, health := c.known("port"), c.known("readOnlyPort"), c.known("healthzPort")
	if main == nil && readOnly == nil && health == nil {
		return
	}
	mainPort, readOnlyPort, healthPort := c.text("port", "10250"), c.text("readOnlyPort", "0"), c.text("healthzPort", "10248")
	if readOnly != nil && readOnlyPort != "0" && readOnlyPort == mainPort {
		c.fail(readOnly, "port and readOnlyPort are both %s", mainPort).Hint("change one of the two")
	}
	if healthPort != "0" && !unknown.In(healthPort) && (healthPort == mainPort || healthPort == readOnlyPort) {
		c.mayFail(cmp.Or(health, main, readOnly), "healthzPort is %s too, and kubelet stops if that server gets the port first",
			healthPort).
			Hint("change one of the two")
	}
}
