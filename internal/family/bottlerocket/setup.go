package bottlerocket

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/packing"
)

// ownName is that of udgen's bundle of certificates, and of its bootstrap container.
const ownName = "udgen"

// A user may write a proxy and mirrors just as udgen does, so a comment says which are udgen's.
const (
	proxyComment   = "# udgen: proxy\n"
	mirrorsComment = "# udgen: registryMirrors "
)

// overlay lays what a setting gives over the user's TOML.
func (e *encoder) overlay(r *diag.Report, setting string, top *tree.Node) {
	e.root.Overlay(top, func(path []string, lost, kept *tree.Node) {
		r.Overridden(strings.Join(path, "."),
			diag.Value{Text: lost.Inline(), At: diag.Setting("userData")}, diag.Value{Text: kept.Inline(), At: diag.Setting(setting)})
	})
}

// writeSetup returns the comments that go before the document.
func (e *encoder) writeSetup(r *diag.Report, setup family.Setup) (comments string) {
	if proxy := setup.Proxy; proxy.HTTPS != "" {
		if proxy.HTTP != proxy.HTTPS {
			family.Of(family.Bottlerocket).Unsupported(r, diag.Setting("proxy", "http"), "proxy.http").
				Hint("remove it: only HTTPS has a proxy")
		}
		top := tree.NewMap()
		top.Table("settings", "network").Set("https-proxy", tree.NewString(proxy.HTTPS))
		e.overlay(r, "proxy", top)
		network := e.root.Table("settings", "network")
		network.Set("no-proxy", tree.NewStrings(lo.Union(proxy.NoProxy, network.Get("no-proxy").Strings())...))
		comments = proxyComment
	}
	if len(setup.CAs) > 0 {
		top := tree.NewMap()
		top.Table("settings", "pki").Set(ownName, bundleOf(setup.CAs))
		e.overlay(r, "trustedCAs", top)
	}
	for _, mirror := range setup.Mirrors {
		e.addMirror(r, mirror)
		comments += mirrorsComment + mirror.Registry + "\n"
	}
	return comments
}

func bundleOf(certificates []string) *tree.Node {
	bundle := tree.NewMap()
	bundle.Set("data", tree.NewString(base64.StdEncoding.EncodeToString([]byte(strings.Join(certificates, "")))))
	bundle.Set("trusted", tree.NewBool(true))
	return bundle
}

func (e *encoder) addMirror(r *diag.Report, mirror family.Mirror) {
	at, table := diag.Setting("registryMirrors", mirror.Registry), e.root.Table("settings", "container-registry")
	if strings.Contains(mirror.Registry, ".dkr.ecr.") {
		family.Of(family.Bottlerocket).Unsupported(r, at, "a mirror of private ECR").Hint("remove it")
	}
	mirrors := table.Get("mirrors")
	if mirrors == nil {
		mirrors = table.Set("mirrors", tree.NewList())
	}
	if mirrors.Get(mirror.Registry) != nil || indexOf(mirrors, mirror.Registry) >= 0 {
		r.Errorf(at, diag.BottlerocketInvalid, "the user data has mirrors for %s too", mirror.Registry).Hint("keep one of the two lists")
	}
	if mirrors.Is(tree.Map) { // the older form
		mirrors.Set(mirror.Registry, tree.NewStrings(mirror.URLs...))
		return
	}
	item := tree.NewMap()
	item.Set("registry", tree.NewString(mirror.Registry))
	item.Set("endpoint", tree.NewStrings(mirror.URLs...))
	mirrors.Children = append(mirrors.Children, item)
}

func indexOf(mirrors *tree.Node, registry string) int {
	return slices.IndexFunc(mirrors.Items(), func(item *tree.Node) bool { return item.Get("registry").String() == registry })
}

// takeSetup is the reverse of writeSetup.
func takeSetup(root *tree.Node, source string) (setup family.Setup) {
	if network := root.Get("settings", "network"); strings.HasPrefix(source, proxyComment) {
		address := network.Get("https-proxy").String()
		setup.Proxy = family.Proxy{HTTPS: address, HTTP: address, NoProxy: network.Get("no-proxy").Strings()}
		root.Delete("settings", "network", "https-proxy")
		root.Delete("settings", "network", "no-proxy")
	}
	bundle := root.Get("settings", "pki", ownName)
	if joined, _ := packing.FromBase64(bundle.Get("data").String()); bundleOf(family.SplitCAs(joined)).Inline() == bundle.Inline() {
		setup.CAs = family.SplitCAs(joined)
		root.Delete("settings", "pki", ownName)
	}
	mirrors := root.Get("settings", "container-registry", "mirrors")
	for line := range strings.Lines(source) {
		registry, isOurs := strings.CutPrefix(strings.TrimSpace(line), mirrorsComment)
		if !isOurs {
			continue
		}
		urls := mirrors.Get(registry).Strings()
		switch i := indexOf(mirrors, registry); {
		case urls != nil:
			mirrors.Delete(registry)
		case i >= 0 && len(mirrors.Children[i].Children) == 2:
			urls, mirrors.Children = mirrors.Children[i].Get("endpoint").Strings(),
				slices.Concat(mirrors.Children[:i], mirrors.Children[i+1:])
		default:
			continue
		}
		setup.Mirrors = append(setup.Mirrors, family.Mirror{Registry: registry, URLs: urls})
		if len(mirrors.Children) == 0 {
			root.Delete("settings", "container-registry", "mirrors")
		}
	}
	return setup
}
