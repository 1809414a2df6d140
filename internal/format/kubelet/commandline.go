package kubelet

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// CommandLine is what a list of flags means to kubelet.
type CommandLine struct {
	Settings Set
	Labels   []Label
	// Taints has one list for each --register-with-taints. Kubelet keeps the last.
	Taints [][]Taint
	Other  []Flag // flags that set no field
}

// ReadFlags applies flags in order: maps and lists add up, scalars keep the last.
func ReadFlags(r *finding.Report, flags []Flag) CommandLine {
	var line CommandLine
	// Flags are text: they cannot hold what only the group's own setting can, such as maxPods: auto.
	reader := flagReader{Decoder: Decoder{Report: r, At: finding.Place{Source: new(finding.Source)}}}

	for _, flag := range flags {
		field, isField := ForFlag(flag.Name)
		switch {
		case flag.Name == LabelsFlag:
			line.Labels = append(line.Labels, readLabels(flag)...)
		case flag.Name == TaintsFlag:
			line.Taints = append(line.Taints, readTaints(flag))
		case isField:
			reader.read(field, flag)
		default:
			line.Other = append(line.Other, flag)
		}

		if flag.Name == "" && text.HasHole(flag.Value) {
			reader.settings = append(reader.settings, unnamedSetting(flag.Value, flag.At))
		}
	}

	line.Settings = setOf(reader.settings)
	return line
}

func readLabels(flag Flag) []Label {
	var labels []Label
	for _, pair := range splitList(flag.Value) {
		key, value, _ := strings.Cut(pair, "=")
		labels = append(labels, Label{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value), At: flag.At})
	}
	return labels
}

func readTaints(flag Flag) []Taint {
	if flag.Value == "" {
		return nil
	}

	var taints []Taint
	for item := range strings.SplitSeq(flag.Value, ",") {
		taint := CutTaint(item)
		taint.At = flag.At
		if taint.Effect == "" && unknown.AtBoot(item) {
			taint.Effect = unknown.Marker
		}
		taints = append(taints, taint)
	}
	return taints
}

// flagReader gathers the settings of one command line.
type flagReader struct {
	Decoder
	settings []Setting
	// latest is the value so far of each key, which a later flag may add to.
	latest map[Key]*tree.Node
}

func (f *flagReader) read(field *Field, flag Flag) {
	earlier := f.latest[Key{Field: field.Name}]
	switch {
	case field.Type.IsMap():
		for _, pair := range splitList(flag.Value) {
			f.readEntry(field, flag, pair)
		}
	case field.Type == Strings && earlier != nil:
		if earlier.Is(tree.List) { // or else it is known only at boot, and stays so
			appendItems(earlier, flag.Value)
		}
	case field.Type == Objects && !unknown.AtBoot(flag.Value):
		f.put(field, "", readReservedMemory(flag.Value, earlier), flag.At)
	case field.Type == Bool && !mayBeBool(flag.Value):
		f.Report.Errorf(flag.At, finding.KubeletFlagInvalid, "--%s takes true or false, not %q", flag.Name, finding.Short(flag.Value)).
			Hint("write true or false")
	default:
		f.put(field, "", tree.NewString(flag.Value), flag.At)
	}
}

// readEntry reads one pair of a flag for a map.
func (f *flagReader) readEntry(field *Field, flag Flag, pair string) {
	key, value, isPair := strings.Cut(pair, field.separator())
	switch {
	case isPair:
	case unknown.AtBoot(pair):
		value = unknown.Marker
	case text.HasHole(pair):
		value = pair
	default:
		f.refusePair(flag, pair).Hint("write each entry as key%svalue", field.separator())
		return
	}

	value = strings.TrimSpace(value)
	if field.Type == BoolMap && !mayBeBool(value) {
		f.refusePair(flag, pair).Hint("write true or false")
		return
	}

	if earlier := f.latest[Key{Field: field.Name, Entry: key}]; earlier.Is(tree.List) {
		appendItems(earlier, value)
		return
	}
	f.put(field, strings.TrimSpace(key), tree.NewString(value), flag.At)
}

func (f *flagReader) refusePair(flag Flag, pair string) *finding.Finding {
	return f.Report.Errorf(flag.At, finding.KubeletFlagInvalid, "kubelet cannot read %q in --%s", finding.Short(pair), flag.Name)
}

func (f *flagReader) put(field *Field, entry string, written *tree.Node, at finding.Place) {
	value := f.typedValue(field, entry, written, at)
	if value == nil {
		return
	}

	key := Key{Field: field.Name, Entry: entry}
	f.settings = append(f.settings, Setting{Key: key, Value: value, At: at, Of: field})

	if f.latest == nil {
		f.latest = map[Key]*tree.Node{}
	}
	f.latest[key] = value
}

// mayBeBool is true for a boolean as a flag spells it, which is stricter than YAML, and for a value that is not known.
func mayBeBool(value string) bool {
	_, err := strconv.ParseBool(value)
	return err == nil || unknown.In(value)
}

func appendItems(list *tree.Node, items string) {
	list.Children = append(list.Children, tree.NewStrings(splitList(items)...).Children...)
}

// readReservedMemory adds 0:memory=1Gi,hugepages-1Gi=2Gi;1:memory=2Gi to an earlier list.
// A value that it cannot read comes back as a string, which the field's type then refuses.
func readReservedMemory(value string, earlier *tree.Node) *tree.Node {
	list := tree.NewList(earlier.Items()...)
	for reservation := range strings.SplitSeq(value, ";") {
		number, limits, _ := strings.Cut(reservation, ":")
		if text.HasHole(number) {
			list.Children = append(list.Children, tree.NewString(reservation))
			continue
		}

		numaNode, err := strconv.ParseInt(number, 10, 32)
		if err != nil {
			return tree.NewString(text.WithoutHoles(value))
		}

		item := tree.NewMap()
		item.Set("numaNode", tree.NewInt(numaNode))
		for _, limit := range splitList(limits) {
			resource, quantity, _ := strings.Cut(limit, "=")
			item.Table("limits").Set(resource, tree.NewString(quantity))
		}
		list.Children = append(list.Children, item)
	}
	return list
}

// separator comes between the key and the value in the flag for a map.
func (f *Field) separator() string {
	switch {
	case f.Name == "evictionHard" || f.Name == "evictionSoft":
		return "<"
	case f.Type == StringsMap:
		return ":"
	default:
		return "="
	}
}
