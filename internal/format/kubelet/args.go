package kubelet

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// LabelsArgument is --node-labels for labels that are valid and sorted.
func LabelsArgument(labels []Label) string {
	pairs := lo.Map(labels, func(label Label, _ int) string { return label.Key + "=" + label.Value })
	return "--" + LabelsFlag + `="` + strings.Join(pairs, ",") + `"`
}

// TaintsArgument is --register-with-taints for valid taints.
func TaintsArgument(taints []Taint) string {
	items := lo.Map(taints, func(taint Taint, _ int) string { return taint.String() })
	return "--" + TaintsFlag + `="` + strings.Join(items, ",") + `"`
}

// Arguments writes a flag for each field, all of which must have one. A value
// that would not arrive as it was given is reported.
func (q Quoting) Arguments(r *diag.Report, settings Set) []string {
	var arguments []string
	for len(settings) > 0 {
		field, length := settings[0].Of, 1
		// The flag for the CPU manager's options takes a single pair each time.
		for length < len(settings) && settings[length].Field == field.Name && field.Name != "cpuManagerPolicyOptions" {
			length++
		}
		var values []string
		for _, setting := range settings[:length] {
			values = append(values, q.flagValue(r, setting))
		}
		value := strings.Join(values, ",")
		if field.Type.IsCollection() || strings.Contains(value, " ") {
			value = `"` + value + `"`
		}
		arguments = append(arguments, "--"+field.Flag+"="+value)
		settings = settings[length:]
	}
	return arguments
}

func (q Quoting) flagValue(r *diag.Report, setting *Setting) string {
	if setting.Of.Type == Duration && setting.Value.Kind == tree.Int {
		return durationOf(setting.Value).String()
	}
	if setting.Value.Kind != tree.List {
		return q.flagItem(r, setting, setting.Value.Text)
	}
	var items []string
	if setting.Of.Type == Objects {
		for _, item := range setting.Value.Items() {
			items = append(items, q.flagItem(r, setting, formatReservation(item)))
		}
		return strings.Join(items, ";")
	}
	for _, item := range setting.Value.Items() {
		items = append(items, q.flagItem(r, setting, item.Text))
	}
	return strings.Join(items, ",")
}

func (q Quoting) flagItem(r *diag.Report, setting *Setting, item string) string {
	field := setting.Of
	if field.Type.IsMap() {
		item = setting.Entry + field.separator() + item
	}
	obstacle := q.Obstacle(item)
	switch {
	case strings.Contains(item, `"`) || (q == Systemd && strings.Contains(item, "'")):
		obstacle = "the node would remove the quote"
	case field.Type.IsCollection() && field.Type != Objects && strings.Contains(item, ","):
		obstacle = "kubelet would split it at the comma"
	case strings.Contains(setting.Entry, field.separator()):
		obstacle = "kubelet would split its key at the " + field.separator()
	}
	if obstacle != "" {
		r.Errorf(setting.At, diag.KubeletFlagInvalid, "cannot pass %q in --%s: %s", diag.Short(item), field.Flag, obstacle).
			Hint("remove that character")
	}
	return item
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
