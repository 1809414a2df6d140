package kubelet

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// FormatLabels writes --node-labels for labels that are valid and sorted.
func FormatLabels(labels []Label) string {
	var b strings.Builder
	b.Grow(48 * (len(labels) + 1))
	b.WriteString("--" + LabelsFlag + `="`)
	for i, label := range labels {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(label.Key)
		b.WriteByte('=')
		b.WriteString(label.Value)
	}
	b.WriteByte('"')
	return b.String()
}

// FormatTaints writes --register-with-taints for valid taints.
func FormatTaints(taints []Taint) string {
	items := make([]string, len(taints))
	for i, taint := range taints {
		items[i] = taint.String()
	}
	return "--" + TaintsFlag + `="` + strings.Join(items, ",") + `"`
}

// Format writes sorted settings as flags. Each field must have a flag. A value
// that would not arrive as it was given is reported.
func (q Quoting) Format(r *diag.Report, settings []*Setting) []string {
	flags := make([]string, 0, len(settings))
	var items []string
	for i, setting := range settings {
		field, _ := Lookup(setting.Field)
		items = q.appendItems(r, items, field, setting)
		// This one flag takes a single pair each time.
		if i+1 < len(settings) && settings[i+1].Field == field.Name && field.Name != "cpuManagerPolicyOptions" {
			continue
		}
		separator := ","
		if field.Type == Objects {
			separator = ";"
		}
		value := strings.Join(items, separator)
		if field.Type >= Strings || strings.Contains(value, " ") {
			flags = append(flags, "--"+field.Flag+`="`+value+`"`)
		} else {
			flags = append(flags, "--"+field.Flag+"="+value)
		}
		items = items[:0]
	}
	return flags
}

func (q Quoting) appendItems(r *diag.Report, items []string, field Field, setting *Setting) []string {
	add := func(item string, splits bool) {
		fault := q.Fault(item)
		switch {
		case strings.Contains(item, `"`) || (q == Systemd && strings.Contains(item, "'")):
			fault = "the node would remove the quote"
		case splits && strings.Contains(item, ","):
			fault = "kubelet would split it at the comma"
		case strings.Contains(setting.Entry, field.separator()):
			fault = "kubelet would split its key at the " + field.separator()
		}
		if fault != "" {
			r.Errorf(setting.At, diag.KubeletFlagInvalid, "cannot pass %q in --%s: %s", text.Short(item), field.Flag, fault).Hint("remove that character")
		}
		items = append(items, item)
	}
	prefix := ""
	if field.Type.IsMap() {
		prefix = setting.Entry + field.separator()
	}
	if setting.Value.Kind != tree.List {
		add(prefix+setting.Value.Text, field.Type.IsMap())
	}
	for _, item := range setting.Value.Items() {
		if field.Type == Objects {
			add(formatReservation(item), false)
		} else {
			add(prefix+item.Text, true)
		}
	}
	return items
}

func formatReservation(item *tree.Node) string {
	var limits []string
	for _, limit := range item.Get("limits").Entries() {
		limits = append(limits, limit.Key+"="+limit.String())
	}
	slices.Sort(limits)
	numaNode, _ := item.Get("numaNode").Integer()
	return tree.NewInt(numaNode).Text + ":" + strings.Join(limits, ",")
}
