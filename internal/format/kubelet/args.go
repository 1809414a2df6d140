package kubelet

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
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
func (q Quoting) Arguments(r *finding.Report, settings Set) []string {
	var arguments []string
	for len(settings) > 0 {
		count := countInFirstFlag(settings)
		arguments = append(arguments, q.argument(r, settings[:count]))
		settings = settings[count:]
	}
	return arguments
}

// countInFirstFlag is how many of the settings go into one flag: the entries of a map do.
func countInFirstFlag(settings Set) int {
	field := settings[0].Field
	if field == "cpuManagerPolicyOptions" {
		return 1 // its flag takes a single pair each time
	}

	count := 1
	for count < len(settings) && settings[count].Field == field {
		count++
	}
	return count
}

// argument writes one flag, for settings of one field.
func (q Quoting) argument(r *finding.Report, settings Set) string {
	var values []string
	for _, setting := range settings {
		values = append(values, q.flagValue(r, setting))
	}

	field := settings[0].Of
	value := strings.Join(values, ",")
	if field.Type.IsCollection() || strings.Contains(value, " ") {
		value = `"` + value + `"`
	}
	return "--" + field.Flag + "=" + value
}

func (q Quoting) flagValue(r *finding.Report, setting *Setting) string {
	if setting.Of.Type == Duration && setting.Value.Kind == tree.Int {
		return durationOf(setting.Value).String()
	}
	if setting.Value.Kind != tree.List {
		return q.flagItem(r, setting, setting.Value.Text)
	}

	format := (*tree.Node).String
	separator := ","
	if setting.Of.Type == Objects {
		format = formatReservation
		separator = ";"
	}

	var items []string
	for _, item := range setting.Value.Items() {
		items = append(items, q.flagItem(r, setting, format(item)))
	}
	return strings.Join(items, separator)
}

// flagItem writes a value, an item of a list or an entry of a map.
func (q Quoting) flagItem(r *finding.Report, setting *Setting, item string) string {
	field := setting.Of
	if field.Type.IsMap() && !setting.isWholeMap() {
		item = setting.Entry + field.separator() + item
	}

	if obstacle := q.itemObstacle(setting, item); obstacle != "" {
		r.Errorf(setting.At, finding.KubeletFlagInvalid, "cannot pass %q in --%s: %s", finding.Short(item), field.Flag, obstacle).
			Hint("remove that character")
	}
	return item
}

// itemObstacle says why an item would not reach kubelet as it is, or is "".
func (q Quoting) itemObstacle(setting *Setting, item string) string {
	field := setting.Of
	losesQuote := strings.Contains(item, `"`) || (q == Systemd && strings.Contains(item, "'"))
	splitsAtCommas := field.Type.IsCollection() && field.Type != Objects

	switch {
	case losesQuote:
		return "the node would remove the quote"
	case splitsAtCommas && strings.Contains(item, ","):
		return "kubelet would split it at the comma"
	case strings.Contains(setting.Entry, field.separator()):
		return "kubelet would split its key at the " + field.separator()
	default:
		return q.Obstacle(item)
	}
}

// formatReservation writes an item of reservedMemory as 0:hugepages-1Gi=2Gi,memory=1Gi.
func formatReservation(item *tree.Node) string {
	if item.IsScalar() {
		return item.Text // only a hole gets this far
	}

	var limits []string
	for _, limit := range item.Get("limits").Entries() {
		limits = append(limits, limit.Key+"="+limit.String())
	}
	slices.Sort(limits)

	numaNode := item.Get("numaNode")
	if !text.HasHole(numaNode.String()) {
		number, _ := numaNode.Integer()
		numaNode = tree.NewInt(number)
	}
	return numaNode.Text + ":" + strings.Join(limits, ",")
}
