// Package bottlerocket reads and writes Bottlerocket's user data: one TOML document.
package bottlerocket

import (
	"github.com/udgen/udgen/internal/family"
	settings "github.com/udgen/udgen/internal/format/brsettings"
	"github.com/udgen/udgen/internal/format/tree"
)

// Codec implements family.Codec.
type Codec struct{}

// NewEncoder implements family.Codec.
func (Codec) NewEncoder() family.Encoder { return &encoder{root: tree.NewMap()} }

// declare lays a document over what earlier ones have declared.
func declare(declared *family.Declared, d *settings.Document) {
	table := d.Kubernetes()
	family.Take(&declared.Cluster.Name, table.Get(settings.KeyName), d.At)
	family.Take(&declared.Cluster.Endpoint, table.Get(settings.KeyEndpoint), d.At)
	family.Take(&declared.Cluster.CA, table.Get(settings.KeyCertificate), d.At)

	declared.Labels = append(declared.Labels, d.Labels...)
	declared.Taints = append(declared.Taints, d.Taints...)
	declared.Config = declared.Config.With(d.Kubelet...)
	declared.HasUnknownFields = declared.HasUnknownFields || d.HasUnknownFields()
}
