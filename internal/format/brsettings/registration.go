package brsettings

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Keys of settings.kubernetes with which the node registers.
const (
	keyLabels = "node-labels"
	keyTaints = "node-taints"
)

func (d *Document) takeLabels() {
	table := d.Kubernetes().Get(keyLabels)
	if table.HasUnknownKind() {
		return
	}

	for _, label := range table.Entries() {
		if label.IsScalar() && !label.IsGap() {
			d.Labels = append(d.Labels, kubelet.Label{Key: label.Key, Value: label.Text, At: d.place(label)})
		}
	}
	d.keepOnlyGaps(keyLabels)
}

func (d *Document) takeTaints(r *finding.Report) {
	table := d.Kubernetes().Get(keyTaints)
	if table.HasUnknownKind() {
		return
	}

	for _, entry := range table.Entries() {
		if entry.IsGap() {
			continue
		}
		for _, written := range entry.Strings() {
			d.readTaint(r, entry, written)
		}
	}
	d.keepOnlyGaps(keyTaints)
}

func (d *Document) readTaint(r *finding.Report, entry *tree.Node, written string) {
	value, effect, hasColon := strings.Cut(written, ":")
	if !hasColon && text.HasHole(written) { // the colon may be in the hole
		value, effect, hasColon = "", written, true
	}
	if !hasColon {
		r.Errorf(d.place(entry), finding.TaintInvalid,
			`Bottlerocket refuses the taint %s = %q: it must be "value:Effect"`, entry.Key, finding.Short(written)).
			Hint(`with no value the colon stays: ":NoSchedule"`)
		return
	}

	d.Taints = append(d.Taints, kubelet.Taint{Key: entry.Key, Value: value, Effect: effect, At: d.place(entry)})
}

// SetRegistration writes labels and taints into a settings.kubernetes table.
func SetRegistration(table *tree.Node, labels []kubelet.Label, taints []kubelet.Taint) {
	for _, label := range labels {
		table.Table(keyLabels).Set(label.Key, tree.NewString(label.Value))
	}

	for _, taint := range taints {
		effects := table.Table(keyTaints).Get(taint.Key)
		if !effects.Is(tree.List) {
			effects = table.Table(keyTaints).Set(taint.Key, tree.NewList())
		}
		effects.Children = append(effects.Children, tree.NewString(taint.Value+":"+taint.Effect))
	}
}
