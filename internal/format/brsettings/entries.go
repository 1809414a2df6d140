package brsettings

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// requirement is a key that each table below parent must have.
type requirement struct {
	parent, key, example string
	// effect is what happens without it. If it is empty, the node does not boot.
	effect string
}

var requirements = []requirement{
	{parent: "kubernetes.credential-providers", key: "enabled", example: "true"},
	{parent: "kubernetes.credential-providers", key: "image-patterns", example: `["*.dkr.ecr.*.amazonaws.com"]`},
	{parent: "kubernetes.memory-manager-reserved-memory", key: "enabled", example: "true"},
	{parent: "oci-defaults.resource-limits", key: "soft-limit", example: "65536"},
	{parent: "oci-defaults.resource-limits", key: "hard-limit", example: "65536"},
	{parent: "kernel.hugepages.static", key: "count", example: `"512"`},
	{parent: "pki", key: "trusted", example: "true", effect: "its certificates are taken out of the trust store"},
	{parent: "bootstrap-containers", key: "mode", example: `"once"`, effect: "it never runs"},
	{parent: keyCommands, key: "mode", example: `"once"`, effect: "it never runs"},
}

// defaultImageFrom is the first release that is known to have an image for a bootstrap container with no source.
const defaultImageFrom Release = 34

// HasDefaultContainer reports whether a bootstrap container needs no source.
func (release Release) HasDefaultContainer() bool {
	return !release.isBefore(defaultImageFrom)
}

// CheckComplete reports the tables that lack a key in merged, which holds all the documents.
func CheckComplete(r *finding.Report, documents []*Document, merged *tree.Node, release Release) {
	for _, d := range documents {
		whole := userData{merged: merged, others: lo.Without(documents, d)}

		d.checkRequired(r, whole)
		d.checkRegistries(r)
		d.checkImageNames(r)
		d.checkGPUSharing(r, merged)
		if !release.HasDefaultContainer() {
			d.checkSources(r, whole)
		}
	}
}

// userData is what can complete the tables of one document.
type userData struct {
	merged *tree.Node
	// others are the other documents. A hole in the same one cannot add to a table from outside it, as TOML opens each table once.
	others []*Document
}

// lacks reports whether a table has no such key, whatever the holes turn out to be.
func (u userData) lacks(table []string, key string) bool {
	mayAdd := func(other *Document) bool { return other.hasGap || other.Root.MayReach(table...) }
	return u.merged.Get(table...).Lacks(key) && !slices.ContainsFunc(u.others, mayAdd)
}

// lacking lists the document's tables below parent that lack a key.
func (d *Document) lacking(whole userData, parent, key string) []*tree.Node {
	parentPath := strings.Split("settings."+parent, ".")

	var tables []*tree.Node
	for _, table := range d.Root.Get(parentPath...).Entries() {
		if table.Is(tree.Map) && whole.lacks(append(parentPath, table.Key), key) {
			tables = append(tables, table)
		}
	}
	return tables
}

func (d *Document) checkRequired(r *finding.Report, whole userData) {
	for _, required := range requirements {
		severity, code, effect := finding.Warning, finding.BottlerocketIgnored, required.effect
		if effect == "" {
			severity, code, effect = finding.Error, finding.BottlerocketInvalid, "Bottlerocket does not boot"
		}

		for _, table := range d.lacking(whole, required.parent, required.key) {
			name := required.parent + "." + tree.TOMLKey(table.Key)
			r.Add(severity, d.place(table), code, "settings.%s has no %s, so %s", name, required.key, effect).
				Hint("add %s = %s", required.key, required.example)
		}
	}
}

func (d *Document) checkSources(r *finding.Report, whole userData) {
	for _, container := range d.lacking(whole, "bootstrap-containers", "source") {
		r.Warnf(d.place(container), finding.BottlerocketIgnored,
			"before Bottlerocket 1.%d, a bootstrap container needs a source", defaultImageFrom).
			Hint("add one, or pin a later release")
	}
}

func (d *Document) checkGPUSharing(r *finding.Report, merged *tree.Node) {
	plugin := []string{"settings", "kubelet-device-plugins", "nvidia"}
	own, whole := d.Root.Get(plugin...), merged.Get(plugin...)

	const sharing = "device-sharing-strategy"
	usesMPS := own.Get(sharing).String() == "mps" && whole.Get(sharing).String() == "mps"
	if usesMPS && whole.Get("device-partitioning-strategy").String() == "mig" {
		r.Warnf(d.place(own.Get(sharing)), finding.BottlerocketIgnored, "MPS does not work beside MIG, so the node offers no GPU").
			Hint("remove either device-sharing-strategy or device-partitioning-strategy")
	}
}

var registryRequirements = []requirement{
	{parent: "mirrors", key: "registry", example: `"docker.io"`},
	{parent: "mirrors", key: "endpoint", example: `["https://mirror.example"]`},
	{parent: "credentials", key: "registry", example: `"docker.io"`},
}

// checkRegistries needs no merged document, as the items of an array are never merged.
func (d *Document) checkRegistries(r *finding.Report) {
	for _, required := range registryRequirements {
		for _, item := range d.Root.Get("settings", "container-registry", required.parent).Items() {
			isMisspelt := item.Get(required.key+"s") != nil // which is reported already
			if !item.Is(tree.Map) || isMisspelt {
				continue
			}

			if item.Lacks(required.key) {
				r.Warnf(d.place(item), finding.BottlerocketIgnored,
					"this item of container-registry.%s has no %s, so it cannot work", required.parent, required.key).
					Hint("add %s = %s", required.key, required.example)
			}
		}
	}
}

func (d *Document) checkImageNames(r *finding.Report) {
	settings := d.Root.Get("settings")
	sources := slices.Concat(matches(settings, "bootstrap-containers.*.source"), matches(settings, "host-containers.*.source"))

	for _, source := range sources {
		isKnown := source.Is(tree.String) && !source.HasHole()
		if isKnown && !isFullImageName(source.Text) {
			r.Warnf(d.place(source), finding.BottlerocketIgnored,
				"Bottlerocket cannot pull %q: the name needs a host, and a tag or digest", finding.Short(source.Text)).
				Hint("write it as docker.io/acme/prep:1.0")
		}
	}
}

func isFullImageName(name string) bool {
	host, _, hasPath := strings.Cut(name, "/")
	hasHost := hasPath && (host == "localhost" || strings.ContainsAny(host, ".:"))
	hasTagOrDigest := strings.Contains(path.Base(name), ":")
	return hasHost && hasTagOrDigest
}
