package brsettings

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Keys of settings.kubernetes that hold the cluster's details.
const (
	KeyName        = "cluster-name"
	KeyEndpoint    = "api-server"
	KeyCertificate = "cluster-certificate"
)

const keyCommands = "bootstrap-commands"

// Is reports whether body is meant as Bottlerocket's TOML.
func Is(body string) bool {
	if strings.HasPrefix(body, "#!") {
		return false
	}

	first := strings.TrimLeft(firstKnownLine(body), "[ \t\"'")
	rest, found := strings.CutPrefix(first, "settings")
	return found && strings.ContainsAny(rest[:min(len(rest), 2)], ".]=\"'")
}

// firstKnownLine is the first that is not blank, a comment or a gap.
func firstKnownLine(body string) string {
	for line := range strings.Lines(body) {
		code, _, _ := strings.Cut(line, "#")
		if code = strings.TrimSpace(code); code != "" && !text.IsOnlyHoles(code) {
			return code
		}
	}
	return ""
}

// Document is one TOML document, with its labels and taints taken out.
type Document struct {
	Root    *tree.Node
	At      finding.Place
	Kubelet kubelet.Set
	Labels  []kubelet.Label
	Taints  []kubelet.Taint
	// hasGap says that a hole on a line of its own stands for unknown settings.
	hasGap bool
}

// Unknown is a document that may hold any setting.
func Unknown() *Document { return &Document{Root: tree.NewMap(), hasGap: true} }

// Kubernetes returns the table settings.kubernetes, or nil.
func (d *Document) Kubernetes() *tree.Node { return d.Root.Get("settings", "kubernetes") }

// Destination is the node that a document is for, and what happens to the document on its way there.
type Destination struct {
	Release Release
	// Minor is the version of Kubernetes, or 0 if that is not known.
	Minor int
	// Replaced overwrites the document's own values, which then never reach the node and are not checked.
	Replaced kubelet.Set
	// ViaKarpenter says that Karpenter decodes the document, and writes it again.
	ViaKarpenter bool
}

// Read parses and checks a document; nil means that it is of no use.
func Read(r *finding.Report, at finding.Place, body string, to Destination) *Document {
	root := tree.ParseTOML(r, at, body)
	if root == nil {
		return nil
	}

	d := &Document{Root: root, At: at}
	if text.HasHole(body) {
		d.hasGap = len(root.Gaps()) > 0
		root.ReportGaps(r, at)
	}
	if !d.checkTopLevel(r) {
		return nil
	}

	d.Kubelet = readKubelet(at, d.Kubernetes(), to.Minor)
	for _, setting := range d.Kubelet {
		if to.Replaced.Find(setting.Key) != nil {
			d.deleteKubelet(setting)
		}
	}

	c := to.Release.checker(r, d.place)
	c.viaKarpenter = to.ViaKarpenter
	c.checkSettings(root.Get("settings"))
	d.checkVersion(r, to.Minor)
	d.checkLabelNames(r)

	d.takeLabels()
	d.takeTaints(r)
	return d
}

func (d *Document) place(n *tree.Node) finding.Place { return n.In(d.At) }

// checkTopLevel reports whether the document has, or may have, a settings table.
func (d *Document) checkTopLevel(r *finding.Report) bool {
	settings := d.Root.Get("settings")
	mayComeFromHole := settings == nil && d.Root.MayHaveMore()
	if !settings.AsMap().Is(tree.Map) && !mayComeFromHole {
		r.Errorf(d.At, finding.FormatWrong, "Bottlerocket reads one TOML document with a settings table, and this has none").
			Hint("start the names of its tables with settings., as in [settings.kubernetes]")
		return false
	}

	for _, entry := range d.Root.Children {
		if entry == settings || r.Unchecked(d.place(entry), entry.Key) {
			continue
		}

		key := tree.TOMLKey(entry.Key)
		r.Warnf(d.place(entry), finding.BottlerocketUnknown, "Bottlerocket ignores %s, which is outside the settings table", key).
			Hint("did you mean settings.%s?", key)
	}
	return true
}

// deleteKubelet takes a setting out of the table that it was read from.
func (d *Document) deleteKubelet(setting *kubelet.Setting) {
	key := mappingFor(setting.Field).key
	if setting.Entry == "" {
		d.Kubernetes().Delete(key)
	} else {
		d.Kubernetes().Delete(key, setting.Entry)
	}
}

// MayHoldCluster reports whether a hole may bring cluster details that the document does not show.
func (d *Document) MayHoldCluster() bool {
	if d.Root.Closest([]string{"settings", "kubernetes"}).MayHaveMore() {
		return true
	}

	// A gap anywhere may open the table, unless it has been opened before, which TOML allows once.
	wasOpened := slices.ContainsFunc(d.Kubernetes().Entries(), (*tree.Node).IsScalar)
	return d.hasGap && !wasOpened
}

// HasUnknownFields reports whether a hole may set kubelet fields that Kubelet lacks.
func (d *Document) HasUnknownFields() bool { return d.hasGap || d.MayHoldCluster() }

// Lift removes from the document all that udgen has settings for, and reports
// whether that included the instance store.
func (d *Document) Lift() (instanceStore bool) {
	for _, key := range []string{KeyName, KeyEndpoint, KeyCertificate} {
		d.Root.Delete("settings", "kubernetes", key)
	}
	for _, setting := range d.Kubelet {
		d.keepOnlyGaps(mappingFor(setting.Field).key)
	}
	instanceStore = d.liftInstanceStore()

	for _, path := range [][]string{{"settings", "kubernetes"}, {"settings"}} {
		table := d.Root.Get(path...)
		if len(table.Entries()) == 0 && !table.HasHole() {
			d.Root.Delete(path...)
		}
	}
	return instanceStore
}

// keepOnlyGaps empties a key of settings.kubernetes that has been read into settings, which have no room for gaps.
func (d *Document) keepOnlyGaps(key string) {
	value := d.Kubernetes().Get(key)
	if value == nil {
		return
	}

	if _, gaps := value.Split((*tree.Node).IsGap); gaps != nil {
		d.Kubernetes().Set(key, gaps)
	} else {
		d.Kubernetes().Delete(key)
	}
}
