package kubelet

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/unknown"
)

// The flags that carry labels and taints.
const (
	LabelsFlag = "node-labels"
	TaintsFlag = "register-with-taints"
)

// Flag is one flag with its value. Name is empty if it is known only at boot.
type Flag struct {
	Name, Value string
	Raw         string // as it was written
	At          diag.Place
}

// ParseFlags pairs flags with their values.
func ParseFlags(r *diag.Report, words []Word) []Flag {
	var flags []Flag
	for i := 0; i < len(words); i++ {
		word := words[i]
		name, value, hasValue := strings.Cut(word.Text, "=")
		if level, short := strings.CutPrefix(name, "-v"); short && trimDigits(level) == "" {
			name, value, hasValue = "--v", level+value, hasValue || level != ""
		}
		if unknown.In(name) {
			flags = append(flags, Flag{Value: word.Text, Raw: word.Raw, At: word.At})
			continue
		}
		if !strings.HasPrefix(name, "--") || name == "--" {
			r.Errorf(word.At, diag.KubeletFlagInvalid, "kubelet refuses to start with the stray argument %q", diag.Short(word.Text)).
				Hint("write --flag=value, with double quotes around a value that has spaces; a boolean needs the =")
			continue
		}
		flag := Flag{strings.ReplaceAll(name[2:], "_", "-"), value, word.Raw, word.At}
		field, isField := ForFlag(flag.Name)
		isSwitch := (isField && field.Type == Bool) || (!isField && flagType(flag.Name) == "bool")
		switch {
		case hasValue:
		case isSwitch:
			flag.Value = "true"
		case i+1 < len(words) && !strings.HasPrefix(words[i+1].Text, "--"):
			i++
			flag.Value, flag.Raw = words[i].Text, flag.Raw+" "+words[i].Raw
		case flagType(flag.Name) != absent:
			r.Errorf(word.At, diag.KubeletFlagInvalid, "the kubelet flag --%s needs a value", flag.Name).Hint("write --%s=VALUE", flag.Name)
			continue
		}
		flags = append(flags, flag)
	}
	return flags
}

// CommandLine is what a list of flags means to kubelet.
type CommandLine struct {
	Settings Set
	Labels   []Label
	// Taints has one list for each --register-with-taints. Kubelet keeps the last.
	Taints [][]Taint
	Other  []Flag // flags that set no field
}

// ReadFlags applies flags in order: maps and lists add up, scalars keep the last.
func ReadFlags(r *diag.Report, flags []Flag) CommandLine {
	var line CommandLine
	read := flagReader{Decoder: Decoder{Report: r, At: diag.Place{Source: new(diag.Source)}}}
	for _, flag := range flags {
		switch field, isField := ForFlag(flag.Name); {
		case flag.Name == LabelsFlag:
			for _, pair := range splitList(flag.Value) {
				key, value, _ := strings.Cut(pair, "=")
				line.Labels = append(line.Labels, Label{strings.TrimSpace(key), strings.TrimSpace(value), flag.At})
			}
		case flag.Name == TaintsFlag:
			line.Taints = append(line.Taints, readTaints(flag))
		case isField:
			read.flag(field, flag)
		default:
			line.Other = append(line.Other, flag)
		}
	}
	line.Settings = setOf(read.settings)
	return line
}

func readTaints(flag Flag) []Taint {
	if flag.Value == "" {
		return nil
	}
	var taints []Taint
	for item := range strings.SplitSeq(flag.Value, ",") {
		taint := CutTaint(item)
		if taint.Effect == "" && unknown.In(item) {
			taint.Effect = unknown.Marker
		}
		taint.At = flag.At
		taints = append(taints, taint)
	}
	return taints
}

type flagReader struct {
	Decoder
	settings []Setting
	latest   map[Key]*tree.Node
}

func (f *flagReader) put(field *Field, entry string, value *tree.Node, at diag.Place) {
	if f.latest == nil {
		f.latest = map[Key]*tree.Node{}
	}
	if key, value := (Key{field.Name, entry}), f.checked(field, entry, value, at); value != nil {
		f.settings, f.latest[key] = append(f.settings, Setting{key, value, at, field}), value
	}
}

func (f *flagReader) flag(field *Field, flag Flag) {
	r, value := f.Report, tree.NewString(flag.Value)
	switch earlier := f.latest[Key{Field: field.Name}]; {
	case field.Type.IsMap():
		for _, pair := range splitList(flag.Value) {
			key, entry, found := strings.Cut(pair, field.separator())
			if !found && unknown.In(pair) {
				entry = unknown.Marker
			} else if !found {
				r.Errorf(flag.At, diag.KubeletFlagInvalid, "kubelet cannot read %q in --%s", diag.Short(pair), flag.Name).
					Hint("write each entry as key%svalue", field.separator())
				continue
			}
			if _, err := strconv.ParseBool(strings.TrimSpace(entry)); err != nil && field.Type == BoolMap && !unknown.In(entry) {
				r.Errorf(flag.At, diag.KubeletFlagInvalid, "kubelet cannot read %q in --%s", diag.Short(pair), flag.Name).
					Hint("write true or false")
				continue
			}
			if before := f.latest[Key{field.Name, key}]; before.Is(tree.List) {
				before.Children = append(before.Children, tree.NewStrings(splitList(entry)...).Children...)
				continue
			}
			f.put(field, strings.TrimSpace(key), tree.NewString(strings.TrimSpace(entry)), flag.At)
		}
		return
	case field.Type == Strings && earlier.Is(tree.List):
		earlier.Children = append(earlier.Children, tree.NewStrings(splitList(flag.Value)...).Children...)
		return
	case field.Type == Strings && earlier != nil: // it is known only at boot
		return
	case field.Type == Objects && !unknown.In(flag.Value):
		value = readReservedMemory(flag.Value, earlier)
	case field.Type == Bool && !unknown.In(flag.Value):
		if _, err := strconv.ParseBool(flag.Value); err != nil {
			r.Errorf(flag.At, diag.KubeletFlagInvalid, "--%s takes true or false, not %q", flag.Name, diag.Short(flag.Value)).
				Hint("write true or false")
			return
		}
	}
	f.put(field, "", value, flag.At)
}

// readReservedMemory reads 0:memory=1Gi,hugepages-1Gi=2Gi;1:memory=2Gi.
func readReservedMemory(value string, earlier *tree.Node) *tree.Node {
	list := tree.NewList(earlier.Items()...)
	for reservation := range strings.SplitSeq(value, ";") {
		number, limits, _ := strings.Cut(reservation, ":")
		numaNode, err := strconv.ParseInt(number, 10, 32)
		if err != nil {
			return tree.NewString(value)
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

func (f *Field) separator() string {
	switch {
	case f.Name == "evictionHard" || f.Name == "evictionSoft":
		return "<"
	case f.Type == StringsMap:
		return ":"
	}
	return "="
}
