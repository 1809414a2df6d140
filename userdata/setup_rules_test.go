package userdata_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func proxy(https string, noProxy ...string) change {
	return func(c *userdata.Config) { c.Proxy = userdata.Proxy{HTTPS: https, NoProxy: noProxy} }
}

func mirrors(registry string, urls ...string) change {
	return func(c *userdata.Config) { c.RegistryMirrors = map[string][]string{registry: urls} }
}

func fromMetadata(key, path string) change {
	return func(c *userdata.Config) { c.MetadataLabels = map[string]string{key: path} }
}

func trusted(content string) change {
	return func(c *userdata.Config) { c.TrustedCAs = sample.Documents(content) }
}

func TestSetupRules(t *testing.T) {
	const url = "http://a"
	plainProxy := func(http string) change {
		return func(c *userdata.Config) { c.Proxy = userdata.Proxy{HTTPS: url, HTTP: http} }
	}

	rules{
		{"proxy", on(windows, proxy(url)), on(windows, proxy(hole)), "proxy"},
		{"CAs", on(windows, trusted(sample.PEM)), trusted(sample.PEM), "trustedCAs"},
		{"mirrors", on(windows, mirrors("*", url)), mirrors("*", url), "registryMirrors"},
		{"metadata", on(userdata.Bottlerocket, fromMetadata("a", "ami-id")), on(windows, fromMetadata("a", "ami-id")), "metadataLabels"},
	}.give(t, "error family-unsupported")

	rules{
		{"no scheme", proxy("a:3128"), proxy("https://a:3128"), "does not start with"},
		{"scheme before a hole", proxy("socks://" + hole), proxy(hole + "://a"), "does not start with"},
		{"scheme of proxy.http", plainProxy("a"), plainProxy(url), "proxy.http"},
		{"character", proxy("http://a/$"), proxy("http://a_b"), "percent-encoded"},
		{"character beside a hole", proxy(hole + ";"), proxy(hole), "percent-encoded"},
		{"port 0", proxy("http://a:0"), proxy("http://a:1"), "valid host and port"},
		{"high port", proxy("http://a:65536"), proxy("http://a:" + hole), "valid host and port"},
		{"empty label", proxy("http://a..b"), proxy("http://a.b"), "valid host and port"},
		{"dash first", proxy("http://-a"), proxy("http://[fd00::1]:80"), "valid host and port"},
		{"zone", proxy("http://[fe80::1%25a]"), proxy("http://[fe80::1]"), "valid host and port"},
		{"path", proxy("http://a/b"), proxy("http://a/" + hole), "no path"},

		{"wildcard", proxy(url, "*.a"), proxy(url, ".a", "a:80", "fd00::1", "10.0.0.0/8"), "with no *"},
		{"list in an item", proxy(url, "a,"+hole), proxy(url, "10.0.0.0/"+hole), "noProxy[0]"},
		{"long prefix", proxy(url, "10.0.0.0/33"), proxy(url, "10.0.0.0/32"), "a CIDR"},

		{"registry with a path", mirrors("a/b", url), mirrors("a:5000", url), "name of a registry"},
		{"registry with a path and a hole", mirrors(hole+"/b", url), mirrors("a:"+hole, url), "name of a registry"},
		{"containerd's own folder", mirrors("_default", url), mirrors("*", url), "name of a registry"},
		{"mirror with no scheme", mirrors("a", "b"), mirrors("a", hole), "https://mirror.example"},
		{"mirror with a user", mirrors("a", "https://"+hole+"@b"), mirrors("a", "https://b/v2"), "credentials"},

		{"path from the top", fromMetadata("a", "latest/meta-data/ami-id"), fromMetadata("a", "placement/region"), "meta-data/"},
		{"path that climbs", fromMetadata("a", "../"+hole), fromMetadata("a", hole), "meta-data/"},
	}.give(t, "error value-invalid")

	rules{
		{"Docker Hub's index", mirrors("index.docker.io", url), mirrors("docker.io", url), "write docker.io"},
		{"Docker Hub's registry", mirrors("registry-1.docker.io", url), mirrors("docker.io", url), "write docker.io"},
	}.give(t, "warning value-invalid")

	rules{
		{"only noProxy", proxy("", "a"), proxy(url, "a"), "no https"},
		{"no mirror", mirrors("a"), mirrors("a", url), "a has no mirror"},
	}.give(t, "error field-missing")

	withDNS := on(userdata.AL2, proxy(url), dns("10.0.0.2"))
	rules{{"no CIDR", all(withDNS, cidr("")), all(withDNS, cidr(hole)), "not exempted"}}.give(t, "note cluster-incomplete")

	rules{
		{"tag", fromMetadata("a", "tags/instance/a"), fromMetadata("a", "placement/tags"), "InstanceMetadataTags"},
	}.give(t, "warning depends-on-node")
}

func TestCertificateRules(t *testing.T) {
	block := func(kind, body string) change {
		return trusted("# comment\n-----BEGIN " + kind + "-----\n" + body + "\n-----END " + kind + "-----\n")
	}

	rules{{"no certificate", trusted("corp.pem"), trusted(hole), "no certificate"}}.give(t, "error certificate-invalid:1")

	rules{
		{"cut short", trusted("\n" + sample.PEM[:200]), trusted("\n" + sample.PEM[:200] + hole), "END line"},
		{"key", block("PUBLIC KEY", "aGk="), trusted(sample.PEM), "a PUBLIC KEY"},
		{"no X.509", block("CERTIFICATE", "aGk="), block("CERTIFICATE", hole), "does not parse"},
	}.give(t, "error certificate-invalid:2")

	afterFirst := strings.Count(sample.PEM, "\n") + 1
	rules{
		{"second block", trusted(sample.PEM + sample.PEM[:200]), trusted(sample.PEM + sample.PEM), "cut short"},
	}.give(t, "error certificate-invalid:"+strconv.Itoa(afterFirst))
}
