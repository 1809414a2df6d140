package kubelet

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// Args builds kubelet's command line for a node's way of quoting.
type Args struct {
	Quoting Quoting
	line    strings.Builder
	starts  []int
}

// Grow makes room for about that many labels, taints and settings.
func (a *Args) Grow(items int) {
	a.line.Grow(30 * (items + 1))
	a.starts = make([]int, 0, 8)
}

func (a *Args) write(pieces ...string) {
	for _, piece := range pieces {
		a.line.WriteString(piece)
	}
}

// Add starts an argument with some text.
func (a *Args) Add(pieces ...string) {
	if len(a.starts) > 0 {
		a.line.WriteByte(' ')
	}
	a.starts = append(a.starts, a.line.Len())
	a.write(pieces...)
}

// String is the whole line.
func (a *Args) String() string { return a.line.String() }

// List is the arguments one by one.
func (a *Args) List() []string {
	list, line := make([]string, len(a.starts)), a.String()
	for i, start := range slices.Backward(a.starts) {
		list[i], line = line[start:], line[:max(start-1, 0)]
	}
	return list
}

// Labels adds --node-labels for labels that are valid and sorted.
func (a *Args) Labels(labels []Label) {
	for i, label := range labels {
		if i == 0 {
			a.Add("--" + LabelsFlag + `="`)
		}
		a.line.WriteString(label.Key)
		a.line.WriteByte('=')
		a.line.WriteString(label.Value)
		a.line.WriteByte(closing(i, len(labels)))
	}
}

// Taints adds --register-with-taints for valid taints.
func (a *Args) Taints(taints []Taint) {
	for i, taint := range taints {
		if i == 0 {
			a.Add("--" + TaintsFlag + `="`)
		}
		a.line.WriteString(taint.String())
		a.line.WriteByte(closing(i, len(taints)))
	}
}

// closing is what follows an item of a quoted list.
func closing(i, items int) byte {
	if i == items-1 {
		return '"'
	}
	return ','
}

// Settings adds a flag for each field, all of which must have one. A value that
// would not arrive as it was given is reported.
func (a *Args) Settings(r *diag.Report, settings Set) {
	// This one flag takes a single pair each time.
	joins := func(i int) bool {
		return i > 0 && i < len(settings) && settings[i-1].Field == settings[i].Field && settings[i].Field != "cpuManagerPolicyOptions"
	}
	for i, setting := range settings {
		quote := ""
		if setting.Of.Type >= Strings || strings.Contains(setting.Value.Text, " ") {
			quote = `"`
		}
		if joins(i) {
			a.write(",")
		} else {
			a.Add("--", setting.Of.Flag, "=", quote)
		}
		if a.value(r, setting); !joins(i + 1) {
			a.write(quote)
		}
	}
}

func (a *Args) value(r *diag.Report, setting *Setting) {
	if setting.Value.Kind != tree.List {
		a.item(r, setting, setting.Value.Text, setting.Of.Type.IsMap())
	}
	for i, item := range setting.Value.Items() {
		separator, value := ",", item.Text
		if setting.Of.Type == Objects {
			separator, value = ";", formatReservation(item)
		}
		if i > 0 {
			a.write(separator)
		}
		a.item(r, setting, value, separator == ",")
	}
}

func (a *Args) item(r *diag.Report, setting *Setting, value string, splits bool) {
	start, field := a.line.Len(), setting.Of
	if field.Type.IsMap() {
		a.write(setting.Entry, field.separator())
	}
	a.write(value)
	item := a.String()[start:]
	if isPlain(item) && !strings.Contains(setting.Entry, field.separator()) {
		return
	}
	fault := a.Quoting.Fault(item)
	switch {
	case strings.Contains(item, `"`) || (a.Quoting == Systemd && strings.Contains(item, "'")):
		fault = "the node would remove the quote"
	case splits && strings.Contains(item, ","):
		fault = "kubelet would split it at the comma"
	case strings.Contains(setting.Entry, field.separator()):
		fault = "kubelet would split its key at the " + field.separator()
	}
	if fault != "" {
		r.Errorf(setting.At, diag.KubeletFlagInvalid, "cannot pass %q in --%s: %s", text.Short(item), field.Flag, fault).Hint("remove that character")
	}
}

// isPlain reports whether s has none of the characters that some node's quoting minds.
func isPlain(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c < '-' && c != '%') || c == '\\' || c > '~' {
			return false
		}
	}
	return true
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
