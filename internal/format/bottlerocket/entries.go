package bottlerocket

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// needs lists the keys that the tables at a path must have.
var needs = []struct {
	path, key string
	// effect is what happens without it. If it is empty, the node does not boot.
	effect, example string
}{
	{"kubernetes.credential-providers.*", "enabled", "", "true"},
	{"kubernetes.credential-providers.*", "image-patterns", "", `["*.dkr.ecr.*.amazonaws.com"]`},
	{"kubernetes.memory-manager-reserved-memory.*", "enabled", "", "true"},
	{"oci-defaults.resource-limits.*", "soft-limit", "", "65536"},
	{"oci-defaults.resource-limits.*", "hard-limit", "", "65536"},
	{"pki.*", "trusted", "its certificates are taken out of the trust store", "true"},
	{"bootstrap-containers.*", "mode", "it never runs", `"once"`},
	{keyCommands + ".*", "mode", "it never runs", `"once"`},
}

// defaultImageFrom is the first release that is known to have an image for a bootstrap container with no source.
const defaultImageFrom Release = 34

// CheckComplete reports the document's tables that lack a key in merged, which holds all the documents.
func (d *Document) CheckComplete(r *diag.Report, merged *tree.Node, release Release) {
	own := d.Root.Get("settings")
	for _, need := range needs {
		parent := strings.TrimSuffix(need.path, "*")
		for _, table := range matches(own, need.path) {
			if !table.Is(tree.Map) || merged.Get(strings.Split("settings."+parent+table.Key, ".")...).Get(need.key) != nil {
				continue
			}
			severity, code := diag.Warning, diag.BottlerocketIgnored
			if need.effect == "" {
				severity, code = diag.Error, diag.BottlerocketInvalid
			}
			r.Add(severity, table.In(d.At), code, "settings.%s%s has no %s, so %s", parent, tree.TOMLKey(table.Key), need.key,
				cmp.Or(need.effect, "Bottlerocket does not boot")).
				Hint("add %s = %s", need.key, need.example)
		}
	}
	d.checkRegistries(r, own.Get("container-registry"))
	for _, source := range slices.Concat(matches(own, "bootstrap-containers.*.source"), matches(own, "host-containers.*.source")) {
		if source.Is(tree.String) && !isFullImageName(source.Text) {
			r.Warnf(source.In(d.At), diag.BottlerocketIgnored, "Bottlerocket cannot pull %q: the name needs a host, and a tag or digest",
				diag.Short(source.Text)).
				Hint("write it as docker.io/acme/prep:1.0")
		}
	}
	for _, container := range matches(own, "bootstrap-containers.*") {
		if !release.HasDefaultContainer() && merged.Get("settings", "bootstrap-containers", container.Key, "source") == nil {
			r.Warnf(container.In(d.At), diag.BottlerocketIgnored, "before Bottlerocket 1.%d, a bootstrap container needs a source",
				defaultImageFrom).
				Hint("add one, or pin a later release")
		}
	}
}

// checkRegistries needs no merged document, as the items of an array are never merged.
func (d *Document) checkRegistries(r *diag.Report, registries *tree.Node) {
	for _, need := range []struct{ array, key, example string }{
		{"mirrors", "registry", `"docker.io"`}, {"mirrors", "endpoint", `["https://mirror.example"]`},
		{"credentials", "registry", `"docker.io"`},
	} {
		for _, item := range registries.Get(need.array).Items() {
			isMisspelt := item.Get(need.key+"s") != nil // which is reported already
			if item.Is(tree.Map) && item.Get(need.key) == nil && !isMisspelt {
				r.Warnf(item.In(d.At), diag.BottlerocketIgnored, "this item of container-registry.%s has no %s, so it cannot work",
					need.array, need.key).
					Hint("add %s = %s", need.key, need.example)
			}
		}
	}
}

func isFullImageName(name string) bool {
	host, _, hasPath := strings.Cut(name, "/")
	return hasPath && (host == "localhost" || strings.ContainsAny(host, ".:")) && strings.Contains(path.Base(name), ":")
}

// HasDefaultContainer reports whether a bootstrap container needs no source.
func (release Release) HasDefaultContainer() bool { return release == 0 || release >= defaultImageFrom }
