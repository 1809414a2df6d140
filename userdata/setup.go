package userdata

import (
	"cmp"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
)

// mergeSetup checks the settings that are not kubelet's, and puts them in the plan.
func (m *merger) mergeSetup() {
	f := m.plan.Family

	if m.hasProxy() && m.requireSupport("proxy", f.NetworkSetup) {
		m.mergeProxy()
	}
	if len(m.TrustedCAs) > 0 && m.requireSupport("trustedCAs", f.NetworkSetup) {
		m.mergeCAs()
	}
	if len(m.RegistryMirrors) > 0 && m.requireSupport("registryMirrors", f.NetworkSetup) {
		m.mergeMirrors()
	}
	if len(m.MetadataLabels) > 0 && m.requireSupport("metadataLabels", f.MetadataLabels) {
		m.mergeMetadataLabels()
	}
}

func (m *merger) requireSupport(setting string, isSupported bool) bool {
	if !isSupported {
		m.unsupported(finding.Setting(setting), setting).Hint("remove it, and do it in your own user data or in the image")
	}
	return isSupported
}

const exampleProxy = "http://proxy.example:3128"

// hasProxy is false for mere holes on a family that takes no proxy, as they may be empty.
func (m *merger) hasProxy() bool {
	urls := m.Proxy.HTTPS + m.Proxy.HTTP
	if !m.plan.Family.NetworkSetup {
		urls = text.WithoutHoles(urls)
	}
	return urls != "" || len(m.Proxy.NoProxy) > 0
}

func (m *merger) mergeProxy() {
	given, at := m.Proxy, finding.Setting("proxy")
	if given.HTTPS == "" {
		m.Errorf(at, finding.FieldMissing, "the proxy has no https URL").Hint("set proxy.https or --proxy, as in %s", exampleProxy)
		return
	}

	m.checkProxyURL(at.Child("https"), given.HTTPS)
	if given.HTTP != "" {
		m.checkProxyURL(at.Child("http"), given.HTTP)
	}

	for i, host := range given.NoProxy {
		if !isNoProxyEntry(host) {
			atHost := at.Child("noProxy").Child(strconv.Itoa(i))
			m.Errorf(atHost, finding.ValueInvalid, "%q is not a host, a domain or a CIDR", finding.Short(host)).
				Hint("give each its own list item, and write a domain as .example.com, with no *")
		}
	}

	cidr := m.plan.Cluster.ServiceCIDR()
	if cidr == "" {
		m.Notef(at, finding.ClusterIncomplete, "the service CIDR is not known, so it is not exempted from the proxy").
			Hint("give cluster.serviceCIDR, or add it to noProxy")
	}

	m.plan.Setup.Proxy = family.Proxy{
		HTTPS:   given.HTTPS,
		HTTP:    cmp.Or(given.HTTP, given.HTTPS),
		NoProxy: lo.Union(family.Exemptions(cidr), given.NoProxy),
	}
}

func (m *merger) checkProxyURL(at finding.Place, address string) {
	parsed := m.parseURL(at, address, exampleProxy)
	if parsed != nil && strings.Trim(text.WithoutHoles(parsed.Path), "/") != "" {
		m.Errorf(at, finding.ValueInvalid, "a proxy's URL must have no path").Hint("write it as %s", exampleProxy)
	}

	m.warnOfSecrets(at, secret.Address(address))
}

func isNoProxyEntry(entry string) bool {
	if !text.IsMadeOf(entry, "-_.:/[]") {
		return false
	}

	if _, err := netip.ParsePrefix(entry); err == nil {
		return true
	}
	if _, err := netip.ParseAddr(entry); err == nil {
		return true
	}
	return text.HasHole(entry) || isHost(strings.TrimPrefix(entry, "."))
}

func (m *merger) mergeMirrors() {
	for _, registry := range slices.Sorted(maps.Keys(m.RegistryMirrors)) {
		at := finding.Setting("registryMirrors", registry)
		urls := m.RegistryMirrors[registry]

		m.checkRegistry(at, registry, urls)
		for i, address := range urls {
			m.checkMirrorURL(at.Child(strconv.Itoa(i)), address)
		}

		m.plan.Setup.Mirrors = append(m.plan.Setup.Mirrors, family.Mirror{Registry: registry, URLs: lo.Uniq(urls)})
	}
}

func (m *merger) checkRegistry(at finding.Place, registry string, urls []string) {
	switch {
	case !isRegistry(registry):
		m.Errorf(at, finding.ValueInvalid, "%q is not the name of a registry", finding.Short(registry)).
			Hint(`write the host as image names have it, such as docker.io or registry.example:5000, or "*" for all`)
	case len(urls) == 0:
		m.Errorf(at, finding.FieldMissing, "%s has no mirror", registry).Hint("give a URL, or remove it")
	case registry == "index.docker.io" || registry == "registry-1.docker.io":
		m.Warnf(at, finding.ValueInvalid, "containerd knows Docker Hub as docker.io, so it does not use these mirrors for its images").
			Hint("write docker.io")
	}
}

func isRegistry(name string) bool {
	switch {
	case name == family.AnyRegistry:
		return true
	case text.HasHole(name):
		return text.IsMadeOf(name, "-_.:")
	default:
		return isHost(name) && text.IsAlphanumeric(name[0])
	}
}

func (m *merger) checkMirrorURL(at finding.Place, address string) {
	parsed := m.parseURL(at, address, "https://mirror.example")
	if parsed != nil && parsed.User != nil {
		m.Errorf(at, finding.ValueInvalid, "containerd does not take a mirror's credentials from its URL").
			Hint("remove them, and give them in containerd's or Bottlerocket's own settings")
	}
}

// parseURL takes only the characters that mean nothing to a shell, sed, systemd or TOML.
// It returns nil for a URL that it reports, and for one whose holes hide its parts.
func (m *merger) parseURL(at finding.Place, address, example string) *url.URL {
	shown := finding.Short(secret.Hide(secret.Address(address)))

	if !mayStartWith(address, "http://") && !mayStartWith(address, "https://") {
		m.Errorf(at, finding.ValueInvalid, "%q does not start with http:// or https://", shown).Hint("write it as %s", example)
		return nil
	}

	if !text.IsMadeOf(address, "-._~%:@/[]") {
		m.Errorf(at, finding.ValueInvalid, "the URL %q has a character that must be percent-encoded", shown).
			Hint("use letters, digits and -._~:@/[], and write any other as %%XX")
		return nil
	}

	parsed, err := url.Parse(address)
	if err == nil && isHost(parsed.Host) {
		return parsed
	}

	if !text.HasHole(address) {
		m.Errorf(at, finding.ValueInvalid, "%q is not a URL with a valid host and port", shown).
			Hint("write it as %s, and a special character of a password as %%XX", example)
	}
	return nil
}

// isHost takes a name or an address, with a port or without.
func isHost(hostAndPort string) bool {
	host, port, hasPort := cutPort(hostAndPort)
	if hasPort && !isPort(port) {
		return false
	}

	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		address, err := netip.ParseAddr(host[1 : len(host)-1])
		return err == nil && address.Zone() == ""
	}

	isLabel := func(label string) bool { return text.IsMadeOf(label, "-_") && label[0] != '-' }
	return lo.EveryBy(strings.Split(host, "."), isLabel)
}

func isPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return err == nil && number > 0
}
