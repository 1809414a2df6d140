package bottlerocket

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/tree"
)

// ownName is that of udgen's bundle of certificates, and of its bootstrap container.
const ownName = "udgen"

// A user may write a proxy and mirrors just as udgen does, so a comment says which are udgen's.
const (
	proxyComment   = "# udgen: proxy\n"
	mirrorsComment = "# udgen: registryMirrors "
)

var (
	proxyPath   = []string{"settings", "network", "https-proxy"}
	noProxyPath = []string{"settings", "network", "no-proxy"}
	bundlePath  = []string{"settings", "pki", ownName}
	mirrorsPath = []string{"settings", "container-registry", "mirrors"}
)

// writeSetup writes the proxy, CA and mirror settings. It returns the comments that go before the document.
func (e *encoder) writeSetup(r *finding.Report, setup family.Setup) (comments string) {
	if setup.Proxy.HTTPS != "" {
		e.writeProxy(r, setup.Proxy)
		comments = proxyComment
	}

	if len(setup.CAs) > 0 {
		e.overlay(r, "trustedCAs", documentWith(bundlePath, bundleOf(setup.CAs)))
	}

	for _, mirror := range setup.Mirrors {
		e.addMirror(r, mirror)
		comments += mirrorsComment + mirror.Registry + "\n"
	}
	return comments
}

func (e *encoder) writeProxy(r *finding.Report, proxy family.Proxy) {
	at := finding.Setting("proxy", "http")
	if proxy.HTTP != proxy.HTTPS && !r.Unchecked(at, proxy.HTTP, proxy.HTTPS) {
		family.Of(family.Bottlerocket).Unsupported(r, at, "proxy.http").Hint("remove it: only HTTPS has a proxy")
	}

	e.overlay(r, "proxy", documentWith(proxyPath, tree.NewString(proxy.HTTPS)))

	exempt := lo.Union(proxy.NoProxy, e.root.Get(noProxyPath...).Strings())
	e.root.Overlay(documentWith(noProxyPath, tree.NewStrings(exempt...)), nil)
}

func bundleOf(certificates []string) *tree.Node {
	joined := strings.Join(certificates, "")

	bundle := tree.NewMap()
	bundle.Set("data", tree.NewString(base64.StdEncoding.EncodeToString([]byte(joined))))
	bundle.Set("trusted", tree.NewBool(true))
	return bundle
}

func (e *encoder) addMirror(r *finding.Report, mirror family.Mirror) {
	at := finding.Setting("registryMirrors", mirror.Registry)
	if strings.Contains(mirror.Registry, ".dkr.ecr.") {
		family.Of(family.Bottlerocket).Unsupported(r, at, "a mirror of private ECR").Hint("remove it")
	}

	mirrors := e.mirrors()
	if mirrors.Get(mirror.Registry) != nil || indexOfMirror(mirrors, mirror.Registry) >= 0 {
		r.Errorf(at, finding.BottlerocketInvalid, "both registryMirrors and the user data set mirrors for %s", mirror.Registry).
			Hint("keep one of the two lists")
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

// mirrors returns the list or the table that further mirrors go into.
func (e *encoder) mirrors() *tree.Node {
	table := e.root.Table("settings", "container-registry")
	mirrors := table.Get("mirrors")

	switch {
	case mirrors == nil:
		return table.Set("mirrors", tree.NewList())
	case mirrors.HasUnknownKind():
		return table.Table("mirrors")
	}
	return mirrors
}

func indexOfMirror(mirrors *tree.Node, registry string) int {
	return slices.IndexFunc(mirrors.Items(), func(item *tree.Node) bool { return item.Get("registry").String() == registry })
}

// takeSetup is the reverse of writeSetup.
func takeSetup(root *tree.Node, source string) (setup family.Setup) {
	if strings.HasPrefix(source, proxyComment) {
		setup.Proxy = takeProxy(root)
	}
	setup.CAs = takeCAs(root)

	for line := range strings.Lines(source) {
		registry, isOurs := strings.CutPrefix(strings.TrimSpace(line), mirrorsComment)
		if !isOurs {
			continue
		}

		if urls, found := takeMirror(root, registry); found {
			setup.Mirrors = append(setup.Mirrors, family.Mirror{Registry: registry, URLs: urls})
		}
	}
	return setup
}

func takeProxy(root *tree.Node) family.Proxy {
	address := root.Get(proxyPath...).String()
	exempt := root.Get(noProxyPath...).Strings()

	root.Delete(proxyPath...)
	root.Delete(noProxyPath...)
	return family.Proxy{HTTPS: address, HTTP: address, NoProxy: exempt}
}

// takeCAs takes only a bundle that udgen would write.
func takeCAs(root *tree.Node) []string {
	bundle := root.Get(bundlePath...)
	joined, _ := packing.FromBase64(bundle.Get("data").String())
	certificates := family.SplitCAs(joined)
	if bundleOf(certificates).Inline() != bundle.Inline() {
		return nil
	}

	root.Delete(bundlePath...)
	return certificates
}

// takeMirror leaves an item to which somebody has added keys.
func takeMirror(root *tree.Node, registry string) (urls []string, found bool) {
	const keysThatUdgenWrites = 2

	mirrors := root.Get(mirrorsPath...)
	urls = mirrors.Get(registry).Strings()
	i := indexOfMirror(mirrors, registry)

	switch {
	case urls != nil: // the older form
		mirrors.Delete(registry)
	case i >= 0 && len(mirrors.Children[i].Children) == keysThatUdgenWrites:
		urls = mirrors.Children[i].Get("endpoint").Strings()
		mirrors.Children = slices.Delete(mirrors.Children, i, i+1)
	default:
		return nil, false
	}

	if len(mirrors.Children) == 0 {
		root.Delete(mirrorsPath...)
	}
	return urls, true
}
