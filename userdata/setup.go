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

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// mergeSetup checks the settings that are not kubelet's, and puts them in the plan.
func (m *merger) mergeSetup() {
	f := m.plan.Family
	isSupported := func(setting string, isSet, isAble bool) bool {
		if isSet && !isAble {
			m.unsupported(diag.Setting(setting), setting).Hint("remove it, and do it in your own user data or in the image")
		}
		return isSet && isAble
	}
	if isSupported("proxy", m.Proxy.HTTPS+m.Proxy.HTTP != "" || len(m.Proxy.NoProxy) > 0, f.NetworkSetup) {
		m.mergeProxy()
	}
	if isSupported("trustedCAs", len(m.TrustedCAs) > 0, f.NetworkSetup) {
		m.mergeCAs()
	}
	if isSupported("registryMirrors", len(m.RegistryMirrors) > 0, f.NetworkSetup) {
		m.mergeMirrors()
	}
	if isSupported("metadataLabels", len(m.MetadataLabels) > 0, f.MetadataLabels) {
		m.mergeMetadataLabels()
	}
}

// checkURL takes only the characters that mean nothing to a shell, sed, systemd or TOML.
func (m *merger) checkURL(at diag.Place, address, example string) *url.URL {
	parsed, err := url.Parse(address)
	shown := diag.Short(secret.Hide(secret.Address(address)))

	switch {
	case !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://"):
		m.Errorf(at, diag.ValueInvalid, "%q does not start with http:// or https://", shown).Hint("write it as %s", example)
	case !text.IsMadeOf(address, "-._~%:@/[]"):
		m.Errorf(at, diag.ValueInvalid, "the URL %q holds a character that udgen does not pass on", shown).
			Hint("use letters, digits and -._~:@/[], and write any other as %%XX")
	case err != nil || !isHost(parsed.Host):
		m.Errorf(at, diag.ValueInvalid, "%q is not a URL with a valid host and port", shown).
			Hint("write it as %s, and a special character of a password as %%XX", example)
	default:
		return parsed
	}
	return nil
}

// isHost takes a name or an address, with a port or without.
func isHost(host string) bool {
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		if port, err := strconv.ParseUint(host[colon+1:], 10, 16); err != nil || port == 0 {
			return false
		}
		host = host[:colon]
	}
	if inner, isBracketed := strings.CutPrefix(host, "["); isBracketed {
		address, err := netip.ParseAddr(strings.TrimSuffix(inner, "]"))
		return err == nil && address.Zone() == "" && strings.HasSuffix(inner, "]")
	}
	return lo.EveryBy(strings.Split(host, "."), func(name string) bool { return text.IsMadeOf(name, "-_") && name[0] != '-' })
}

func (m *merger) mergeProxy() {
	const example = "http://proxy.example:3128"
	given, at := m.Proxy, diag.Setting("proxy")
	if given.HTTPS == "" {
		m.Errorf(at, diag.FieldMissing, "the proxy has no https").Hint("set proxy.https or --proxy, as in %s", example)
		return
	}
	for _, field := range [][2]string{{"https", given.HTTPS}, {"http", given.HTTP}} {
		if field[1] == "" {
			continue
		}
		if parsed := m.checkURL(at.Child(field[0]), field[1], example); parsed != nil && strings.Trim(parsed.Path, "/") != "" {
			m.Errorf(at.Child(field[0]), diag.ValueInvalid, "a proxy's URL has no path").Hint("write it as %s", example)
		}
		m.warnOfSecrets(at.Child(field[0]), secret.Address(field[1]))
	}
	for i, host := range given.NoProxy {
		_, notNetwork := netip.ParsePrefix(host)
		_, notAddress := netip.ParseAddr(host)
		isName := isHost(strings.TrimPrefix(host, "."))
		if !text.IsMadeOf(host, "-_.:/[]") || (!isName && notNetwork != nil && notAddress != nil) {
			m.Errorf(at.Child("noProxy").Child(strconv.Itoa(i)), diag.ValueInvalid, "%q is not a host, a domain or a CIDR",
				diag.Short(host)).
				Hint("give one to an item, and write a domain as .example.com, with no *")
		}
	}
	cidr := ""
	if network := m.plan.Cluster.Network; network.IsValid() {
		cidr = network.String()
	} else {
		m.Notef(at, diag.ClusterIncomplete, "the service CIDR is not known, so it is not exempted from the proxy").
			Hint("give cluster.serviceCIDR, or add it to noProxy")
	}
	m.plan.Setup.Proxy = family.Proxy{
		HTTPS: given.HTTPS, HTTP: cmp.Or(given.HTTP, given.HTTPS), NoProxy: lo.Union(family.Exemptions(cidr), given.NoProxy),
	}
}

func (m *merger) mergeMirrors() {
	for _, registry := range slices.Sorted(maps.Keys(m.RegistryMirrors)) {
		at, urls := diag.Setting("registryMirrors", registry), m.RegistryMirrors[registry]
		switch {
		case registry != family.AnyRegistry && (!isHost(registry) || registry[0] == '[' || registry[0] == '_'):
			m.Errorf(at, diag.ValueInvalid, "%q is not the name of a registry", diag.Short(registry)).
				Hint(`write the host as image names have it, such as docker.io or registry.example:5000, or "*" for all`)
		case len(urls) == 0:
			m.Errorf(at, diag.FieldMissing, "%s has no mirror", registry).Hint("give a URL, or remove it")
		case registry == "index.docker.io" || registry == "registry-1.docker.io":
			m.Warnf(at, diag.ValueInvalid, "the names of Docker Hub's images start with docker.io, so these mirrors do not serve them").
				Hint("write docker.io")
		}
		for i, address := range urls {
			place := at.Child(strconv.Itoa(i))
			if parsed := m.checkURL(place, address, "https://mirror.example"); parsed != nil && parsed.User != nil {
				m.Errorf(place, diag.ValueInvalid, "containerd does not take a mirror's credentials from its URL").
					Hint("remove them, and give them in containerd's or Bottlerocket's own settings")
			}
		}
		m.plan.Setup.Mirrors = append(m.plan.Setup.Mirrors, family.Mirror{Registry: registry, URLs: lo.Uniq(urls)})
	}
}

func (m *merger) mergeMetadataLabels() {
	for _, key := range slices.Sorted(maps.Keys(m.MetadataLabels)) {
		at, path := diag.Setting("metadataLabels", key), m.MetadataLabels[key]
		if unknown.In(key) || !m.plan.Kubelet().CheckLabel(&m.Report, kubelet.Label{Key: key, At: at}) {
			m.refuseUnknownIn(at, key)
			continue
		}
		names := strings.Split(path, "/")
		isName := func(name string) bool { return text.IsMadeOf(name, "-_.:") && strings.Trim(name, ".") != "" }
		switch fixed, isSet := slices.BinarySearchFunc(m.plan.Labels, kubelet.Label{Key: key}, byKey); {
		case isSet:
			m.Errorf(at, diag.LabelConflict, "the label %q also has a fixed value", key).See(m.plan.Labels[fixed].At, "that value").
				Hint("remove one of the two")
		case !lo.EveryBy(names, isName) || slices.Contains([]string{"latest", "meta-data", "dynamic", "user-data"}, names[0]):
			m.Errorf(at, diag.ValueInvalid, "%q is not a path below the metadata service's meta-data/", diag.Short(path)).
				Hint("write it as instance-life-cycle or placement/availability-zone-id")
		case names[0] == "tags":
			m.Warnf(at, diag.DependsOnNode, "the metadata service has tags only if the launch template turns that on, and udgen's do not").
				Hint("give the value in labels, or turn InstanceMetadataTags on in a template of your own")
		}
		m.plan.Setup.MetadataLabels = append(m.plan.Setup.MetadataLabels, family.MetadataLabel{Key: key, Path: path})
	}
}

// checkDocumentOptions refuses an option on a document that it cannot apply to.
func (m *merger) checkDocumentOptions() {
	m.checkOptionsIn("userData", m.UserData)
	m.checkOptionsIn("postBootstrap", m.PostBootstrap)
	m.checkOptionsIn("trustedCAs", m.TrustedCAs)
}

func (m *merger) checkOptionsIn(list string, documents []Document) {
	f := m.plan.Family
	for i, d := range documents {
		check := func(option string, isSet, isAble bool, hint string) {
			if !isSet {
				return
			}
			switch at := diag.Item(list, i).Child(option); {
			case list != "userData":
				m.Errorf(at, diag.ValueInvalid, "%s is for userData, and not for %s", option, list).Hint("remove it, or move the item")
			case !isAble:
				m.unsupported(at, option).Hint("%s", hint)
			case strings.TrimSpace(text.Decode(d.Content)) == "":
				m.Errorf(at, diag.ValueInvalid, "this item is %s, but empty", option).Hint("check that its file was written")
			}
		}
		check("required", d.Required, f.IsGenerated(), "make the script stop before its own call of the bootstrap")
		check("bootstrapContainer", d.BootstrapContainer, f.BootstrapContainers, "remove it: the script then runs on the host")
		check("template", d.Template, f.PassesThrough(), "remove it: udgen writes the bootstrap of this family")
	}
}

func (n *Node) takeSetup(setup family.Setup) {
	n.Proxy, n.TrustedCAs = Proxy(setup.Proxy), setup.CAs
	if len(setup.Mirrors) > 0 {
		n.RegistryMirrors = lo.SliceToMap(setup.Mirrors, func(m family.Mirror) (string, []string) { return m.Registry, m.URLs })
	}
	if len(setup.MetadataLabels) > 0 {
		n.MetadataLabels = lo.SliceToMap(setup.MetadataLabels, func(l family.MetadataLabel) (string, string) { return l.Key, l.Path })
	}
}
