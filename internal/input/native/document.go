// Package native reads and writes the NodeGroup, which is udgen's own kind of input.
package native

import (
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

const (
	apiVersion = "udgen/v1"
	kind       = "NodeGroup"
)

// document is a NodeGroup as it is stored. Users keep these files, so a field
// is never renamed or removed.
type document struct {
	APIVersion      string                 `json:"apiVersion"`
	Kind            string                 `json:"kind"`
	Name            string                 `json:"name,omitempty"`
	Family          userdata.Family        `json:"family,omitempty"`
	Target          userdata.Target        `json:"target,omitempty"`
	Cluster         userdata.Cluster       `json:"cluster,omitzero"`
	Labels          map[string]string      `json:"labels,omitempty"`
	Taints          []userdata.Taint       `json:"taints,omitempty"`
	StartupTaints   []userdata.Taint       `json:"startupTaints,omitempty"`
	SyncTaints      bool                   `json:"syncTaints,omitempty"`
	Kubelet         userdata.Kubelet       `json:"kubelet,omitempty"`
	KubeletFlags    []string               `json:"kubeletFlags,omitempty"`
	BootstrapArgs   []string               `json:"bootstrapArgs,omitempty"`
	InstanceStore   userdata.InstanceStore `json:"instanceStore,omitempty"`
	UserData        []documentSource       `json:"userData,omitempty"`
	PostBootstrap   []documentSource       `json:"postBootstrap,omitempty"`
	Proxy           userdata.Proxy         `json:"proxy,omitzero"`
	TrustedCAs      []textSource           `json:"trustedCAs,omitempty"`
	RegistryMirrors map[string][]string    `json:"registryMirrors,omitempty"`
	MetadataLabels  map[string]string      `json:"metadataLabels,omitempty"`
	Launch          launchspec.Spec        `json:"launch,omitzero"`
}

// textSource is a text, or the file that holds it.
type textSource struct {
	File    string `json:"file,omitempty"`
	Content string `json:"content,omitempty"`
}

// SetShortForm takes a bare string for the content.
func (s *textSource) SetShortForm(content string) { s.Content = content }

// documentSource is one item of userData or postBootstrap.
type documentSource struct {
	textSource
	Required           bool `json:"required,omitempty"`
	BootstrapContainer bool `json:"bootstrapContainer,omitempty"`
	Template           bool `json:"template,omitempty"`
}
