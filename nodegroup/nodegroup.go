package nodegroup

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

const (
	apiVersion  = "udgen/v1"
	kind        = "NodeGroup"
	defaultName = "default"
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

// documentSource is one item of userData or postBootstrap.
type documentSource struct {
	textSource
	Required           bool `json:"required,omitempty"`
	BootstrapContainer bool `json:"bootstrapContainer,omitempty"`
	Template           bool `json:"template,omitempty"`
}

// isNodeGroup also claims what is only meant as one, so that its author hears what is wrong.
func isNodeGroup(o *object) bool {
	if o.apiVersion() != "" {
		return strings.HasPrefix(strings.ToLower(o.apiVersion()), "udgen")
	}
	return o.kind() == kind || (o.kind() == "" && o.root.Get("family") != nil)
}

func (l *loader) readNodeGroup(r *diag.Report, o *object) {
	at := o.at("apiVersion")
	if o.apiVersion() == apiVersion {
		at = o.at("kind")
	}
	if o.apiVersion() != apiVersion || o.kind() != kind {
		r.Errorf(at, diag.KindUnsupported, "udgen does not know the kind %q of %q", diag.Short(o.kind()), diag.Short(o.apiVersion())).
			Hint("write apiVersion: %s and kind: %s", apiVersion, kind)
		return
	}
	l.makers = append(l.makers, func() *Group { return l.nodeGroup(o.file, o.root) })
}

func (l *loader) nodeGroup(file *manifest.File, root *tree.Node) *Group {
	d := &decoder{file: file}
	stored := decodeInto[document](d, "", root)
	documents := func(key string, sources []documentSource) []userdata.Document {
		var all []userdata.Document
		for i, source := range sources {
			one := l.document(d, source.textSource, root.Get(key).Closest([]string{strconv.Itoa(i)}))
			if source.File == "" || one.Name != "" { // else its file could not be read
				one.Required, one.BootstrapContainer, one.Template = source.Required, source.BootstrapContainer, source.Template
			}
			all = append(all, one)
		}
		return all
	}
	g := &Group{Name: cmp.Or(stored.Name, defaultName), File: file.Name, Launch: stored.Launch, Config: userdata.Config{
		Family: stored.Family, Target: stored.Target, Cluster: stored.Cluster,
		Labels: stored.Labels, Taints: stored.Taints, StartupTaints: stored.StartupTaints, SyncTaints: stored.SyncTaints,
		Kubelet: stored.Kubelet, KubeletFlags: stored.KubeletFlags, BootstrapArgs: stored.BootstrapArgs,
		InstanceStore: stored.InstanceStore, Proxy: stored.Proxy, RegistryMirrors: stored.RegistryMirrors,
		MetadataLabels: stored.MetadataLabels,
		UserData:       documents("userData", stored.UserData), PostBootstrap: documents("postBootstrap", stored.PostBootstrap),
	}}
	for i, source := range stored.TrustedCAs {
		g.Config.TrustedCAs = append(g.Config.TrustedCAs, l.document(d, source, root.Get("trustedCAs").Closest([]string{strconv.Itoa(i)})))
	}
	g.from(file, root)
	g.read, g.atLaunch = file.Report(&d.Report), file.Report(&d.unexpanded)
	return g
}

func (l *loader) document(d *decoder, source textSource, node *tree.Node) userdata.Document {
	switch at := d.file.At(node); {
	case source.File != "" && source.Content != "":
		d.Errorf(at, diag.ValueInvalid, "an item has a file or a content, not both").Hint("make two items of it")
	case source.File != "":
		return l.readDocument(d, source.File, d.file.At(node.Get("file")))
	case node.IsScalar() && looksLikePath(source.Content):
		d.Errorf(at, diag.FormatAmbiguous, "%q looks like the name of a file, and would be taken for a script", source.Content).
			Hint("write {file: %s}", source.Content)
	case node.IsScalar():
		return embedded(d.file, node)
	}
	return embedded(d.file, node.Get("content"))
}

func looksLikePath(s string) bool {
	return !text.HasControl(s) && !slices.Contains([]byte(s), ' ') &&
		slices.Contains([]string{".sh", ".ps1", ".toml", ".yaml", ".yml", ".json", ".txt", ".mime", ".cfg"}, filepath.Ext(s))
}

// readDocument keeps a manifest, perhaps from a stranger's pull request, from
// copying any file of the machine into user data.
func (l *loader) readDocument(d *decoder, name string, at diag.Place) userdata.Document {
	path, allowed := l.system.Beside(d.file.Name, name, l.FilesRoot)
	if !allowed {
		d.Errorf(at, diag.FileOutsideRoot, "%s is outside both this file's folder and the working directory", name).
			Hint("allow its folder with --files-root")
		return userdata.Document{}
	}
	content, err := l.system.Read(path, packing.MaxUserData)
	if err != nil {
		d.Errorf(at, diag.FileUnreadable, "cannot read %s: %v", path, err).Hint("the path is relative to the folder of %s", d.file.Name)
		return userdata.Document{}
	}
	return userdata.Document{Name: path, Content: content}
}

var nodeGroupMarks = []manifest.Mark{{Text: "udgen", After: "apiVersion"}, {Text: kind, After: "kind", Weak: true}}
