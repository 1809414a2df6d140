package archive

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

var (
	proxyVariable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[^#\n]*\bhttps?_proxy["']?(=|: )["']?[\w$]`)
	})
	exemptions = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bno_proxy["']?\+?(=|:)(\\\n|>-?\n|[^\n])*`) })
)

// checkProxy warns of a proxy through which requests for the metadata service would go.
func checkProxy(r *diag.Report, parts []*Part) {
	mentioning := lo.Filter(parts, func(p *Part, _ int) bool {
		return strings.Contains(p.Body, "_proxy") || strings.Contains(p.Body, "_PROXY")
	})
	for _, p := range mentioning {
		// A variable may hold the address.
		if lo.SomeBy(exemptions().FindAllString(p.Body, -1), func(list string) bool {
			return strings.Contains(list, "169.254.") || strings.Contains(list, "$")
		}) {
			return
		}
	}
	for _, p := range mentioning {
		if found := proxyVariable().FindStringIndex(p.Body); found != nil {
			r.Warnf(p.BodyAt.At(text.Position(p.Body, found[0])), diag.ProxyExemption,
				"this sets a proxy, and no NO_PROXY exempts the metadata address, which a proxy cannot reach").
				Hint("add %s to NO_PROXY, or use the setting proxy", family.MetadataAddress)
			return
		}
	}
}

// checkHostsFile warns of a hosts.toml that containerd cannot read.
func checkHostsFile(r *diag.Report, file shell.File) {
	if path.Base(file.Path) != "hosts.toml" || unknown.In(file.Content) {
		return
	}
	var parsing diag.Report
	tree.ParseTOML(&parsing, file.At, file.Content)
	for _, f := range parsing.Findings {
		r.Warnf(f.Place, diag.ContainerdInvalid, "containerd cannot read this hosts.toml, and pulls without its mirrors: %s", f.Message).
			Hint("correct the TOML, or use the setting registryMirrors")
	}
}

// warnOfDocker is for AL2023, whose images do not have it.
func warnOfDocker(r *diag.Report, find func(needle string) (diag.Place, bool)) {
	for _, setting := range []string{"/etc/docker/daemon.json", "/etc/sysconfig/docker", "docker.service.d", "restart docker"} {
		if at, found := find(setting); found {
			r.Warnf(at, diag.AL2Path, "%s belongs to Docker, and the pods of AL2023 run on containerd", setting).
				Hint("use the settings registryMirrors and proxy, or containerd.config in a NodeConfig")
		}
	}
}
