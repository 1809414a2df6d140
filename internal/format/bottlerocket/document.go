package bottlerocket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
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

const (
	keyLabels    = "node-labels"
	keyTaints    = "node-taints"
	keyCommands  = "bootstrap-commands"
	storageEntry = "000-mount-instance-storage"
)

// Is reports whether body is meant as Bottlerocket's TOML.
func Is(body string) bool {
	if strings.HasPrefix(body, "#!") {
		return false
	}
	first := strings.TrimLeft(text.FirstCode(body), "[ \t\"'")
	rest, found := strings.CutPrefix(first, "settings")
	return found && strings.ContainsAny(rest[:min(len(rest), 2)], ".]=\"'")
}

// Document is one TOML document, with its labels and taints taken out.
type Document struct {
	Root    *tree.Node
	At      diag.Place
	Kubelet kubelet.Set
	Labels  []kubelet.Label
	Taints  []kubelet.Taint
}

// Kubernetes returns the table settings.kubernetes, or nil.
func (d *Document) Kubernetes() *tree.Node { return d.Root.Get("settings", "kubernetes") }

// Read parses and checks a document; nil means that it is of no use. The
// values that replaced will overwrite never reach the node, and are not checked.
func Read(r *diag.Report, at diag.Place, body string, replaced kubelet.Set, release Release) *Document {
	root := tree.ParseTOML(r, at, body)
	if root == nil {
		return nil
	}
	if !root.Get("settings").Is(tree.Map) {
		r.Errorf(at, diag.FormatWrong, "Bottlerocket reads one TOML document with a settings table, and this has none").
			Hint("start the names of its tables with settings., as in [settings.kubernetes]")
		return nil
	}
	for _, entry := range root.Children {
		if entry.Key != "settings" {
			r.Warnf(entry.In(at), diag.BottlerocketUnknown, "Bottlerocket ignores %s, which is outside the settings table",
				tree.TOMLKey(entry.Key)).
				Hint("did you mean settings.%s?", tree.TOMLKey(entry.Key))
		}
	}
	d := &Document{Root: root, At: at}
	table := d.Kubernetes()
	d.Kubelet = readKubelet(at, table)
	for _, own := range d.Kubelet {
		switch m, _ := mappingFor(own.Field); {
		case replaced.Find(own.Key) == nil:
		case own.Entry == "":
			table.Delete(m.key)
		default:
			table.Delete(m.key, own.Entry)
		}
	}
	place := func(n *tree.Node) diag.Place { return n.In(at) }
	release.checker(r, place).Check("settings", root.Get("settings"), settingsShape())
	release.CheckKeys(r, root, place)
	for _, label := range table.Get(keyLabels).Entries() {
		if label.IsScalar() {
			d.Labels = append(d.Labels, kubelet.Label{Key: label.Key, Value: label.Text, At: label.In(at)})
		}
	}
	d.readTaints(r, table.Get(keyTaints))
	table.Delete(keyLabels)
	table.Delete(keyTaints)
	return d
}

func (release Release) checker(r *diag.Report, place func(*tree.Node) diag.Place) *tree.Checker {
	checker := &tree.Checker{
		Report: r, Place: place, Invalid: diag.BottlerocketInvalid, Unknown: diag.BottlerocketUnknown,
		UnknownEffect: "udgen keeps it, but Bottlerocket does not boot with a key that its release lacks",
	}
	if release != 0 && release <= lastListed {
		checker.UnknownIsFatal, checker.UnknownEffect = true, fmt.Sprintf("Bottlerocket 1.%d does not boot with it", release)
	}
	return checker
}

func (d *Document) readTaints(r *diag.Report, table *tree.Node) {
	for _, entry := range table.Entries() {
		for _, item := range entry.Strings() {
			value, effect, found := strings.Cut(item, ":")
			if !found {
				r.Errorf(entry.In(d.At), diag.TaintInvalid, `Bottlerocket refuses the taint %s = %q: it must be "value:Effect"`, entry.Key,
					diag.Short(item)).
					Hint(`with no value the colon stays: ":NoSchedule"`)
				continue
			}
			d.Taints = append(d.Taints, kubelet.Taint{Key: entry.Key, Value: value, Effect: effect, At: entry.In(d.At)})
		}
	}
}

// SetRegistration writes labels and taints into a settings.kubernetes table.
func SetRegistration(table *tree.Node, labels []kubelet.Label, taints []kubelet.Taint) {
	for _, label := range labels {
		table.Table(keyLabels).Set(label.Key, tree.NewString(label.Value))
	}
	for _, taint := range taints {
		effects := table.Table(keyTaints).Get(taint.Key)
		if effects == nil {
			effects = table.Table(keyTaints).Set(taint.Key, tree.NewList())
		}
		effects.Children = append(effects.Children, tree.NewString(taint.Value+":"+taint.Effect))
	}
}

// InstanceStore is the document that puts pod storage on a RAID 0 of the
// instance's disks. It names the directories, as releases before 1.46 require.
func InstanceStore() *tree.Node {
	root := tree.NewMap()
	entry := root.Table("settings", keyCommands, storageEntry)
	entry.Set("commands", tree.NewList(
		tree.NewStrings("apiclient", "ephemeral-storage", "init"),
		tree.NewStrings("apiclient", "ephemeral-storage", "bind", "--dirs", "/var/lib/containerd", "/var/lib/kubelet", "/var/log/pods"),
	))
	entry.Set("mode", tree.NewString("always"))
	entry.Set("essential", tree.NewBool(true))
	return root
}

// Lift removes from the document all that udgen has settings for, and reports
// whether that included the instance store.
func (d *Document) Lift() (instanceStore bool) {
	for _, key := range []string{KeyName, KeyEndpoint, KeyCertificate, keyLabels} {
		d.Root.Delete("settings", "kubernetes", key)
	}
	for _, setting := range d.Kubelet {
		m, _ := mappingFor(setting.Field)
		d.Root.Delete("settings", "kubernetes", m.key)
	}
	path := []string{"settings", keyCommands, storageEntry}
	found, ours := d.Root.Get(path...).Inline(), InstanceStore().Get(path...).Inline()
	if found == ours || found == strings.Replace(ours, ", --dirs, /var/lib/containerd, /var/lib/kubelet, /var/log/pods", "", 1) {
		d.Root.Delete(path...)
		instanceStore = true
	}
	for _, empty := range [][]string{{"settings", "kubernetes"}, {"settings"}} {
		if len(d.Root.Get(empty...).Entries()) == 0 {
			d.Root.Delete(empty...)
		}
	}
	return instanceStore
}

// CheckMergeable reports the TOML that EKS cannot merge with its own.
func (d *Document) CheckMergeable(r *diag.Report) { d.mergeable(r, d.Root) }

func (d *Document) mergeable(r *diag.Report, n *tree.Node) {
	obstacle := ""
	switch {
	case strings.ContainsAny(n.Key, `"'`):
		obstacle = "a quote inside a key"
	case n.Kind == tree.String && strings.Contains(n.Text, `"`) && (strings.Contains(n.Text, "'") || text.HasControl(n.Text)):
		obstacle = "an escaped quote inside a value"
	case n.Kind == tree.Map && n.Key != "" && !text.IsMadeOf(n.Key, "-_"):
		obstacle = "a table with a quoted name"
	case slices.ContainsFunc(n.Items(), func(item *tree.Node) bool { return item.Kind != n.Children[0].Kind }):
		obstacle = "an array of mixed types"
	}
	if obstacle != "" {
		r.Errorf(n.In(d.At), diag.TargetUnsupported, "EKS cannot merge TOML with %s", obstacle).
			Hint("rewrite it, or use the target eks-managed")
	}
	for _, child := range n.Children {
		d.mergeable(r, child)
	}
}
