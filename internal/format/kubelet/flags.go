package kubelet

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// The flags that carry labels and taints.
const (
	LabelsFlag = "node-labels"
	TaintsFlag = "register-with-taints"
)

// Flag is one flag with its value. If its name is not known, Name is empty and Value is the whole word.
type Flag struct {
	Name, Value string
	Raw         string // as it was written
	At          finding.Place
}

// ParseFlags pairs flags with their values.
func ParseFlags(r *finding.Report, words []Word) []Flag {
	var flags []Flag
	for len(words) > 0 {
		flag, length, ok := parseFlag(r, words)
		if ok {
			flags = append(flags, flag)
		}
		words = words[length:]
	}
	return flags
}

// parseFlag reads the flag that the words start with. length is how many of them it takes: one or two.
func parseFlag(r *finding.Report, words []Word) (flag Flag, length int, ok bool) {
	word := words[0]
	name, value, hasValue := cutFlag(word.Text)
	valueMayFollow := len(words) > 1 && !strings.HasPrefix(words[1].Text, "--")

	if unknown.In(name) {
		flag = Flag{Value: word.Text, Raw: word.Raw, At: word.At}
		mayNeedValue := text.HasHole(name) && !hasValue
		if mayNeedValue && valueMayFollow && isPlainValue(words[1].Text) {
			flag.Raw += " " + words[1].Raw
			return flag, 2, true
		}
		return flag, 1, true
	}

	if !strings.HasPrefix(name, "--") || name == "--" {
		r.Errorf(word.At, finding.KubeletFlagInvalid, "kubelet refuses to start with the stray argument %q", finding.Short(word.Text)).
			Hint("write --flag=value, with double quotes around a value that has spaces; a boolean needs the =")
		return Flag{}, 1, false
	}

	flag = Flag{Name: strings.ReplaceAll(name[2:], "_", "-"), Value: value, Raw: word.Raw, At: word.At}
	switch {
	case hasValue:
	case isSwitch(flag.Name):
		flag.Value = "true"
	case valueMayFollow:
		flag.Value = words[1].Text
		flag.Raw += " " + words[1].Raw
		return flag, 2, true
	case flagType(flag.Name) != absent:
		r.Errorf(word.At, finding.KubeletFlagInvalid, "the kubelet flag --%s needs a value", flag.Name).Hint("write --%s=VALUE", flag.Name)
		return Flag{}, 1, false
	}
	return flag, 1, true
}

// isPlainValue reports whether a word is sure to be no flag.
func isPlainValue(word string) bool { return !strings.HasPrefix(word, "-v") && !unknown.In(word) }

// cutFlag cuts --name=value. It reads the one short flag, as in -v=2 or -v2, as --v.
func cutFlag(word string) (name, value string, hasValue bool) {
	name, value, hasValue = strings.Cut(word, "=")

	level, isShort := strings.CutPrefix(name, "-v")
	if isShort && trimDigits(level) == "" {
		return "--v", level + value, hasValue || level != ""
	}
	return name, value, hasValue
}

// isSwitch reports whether a flag is a boolean, which takes a value only after an equals sign.
func isSwitch(name string) bool {
	if field, isField := ForFlag(name); isField {
		return field.Type == Bool
	}
	return flagType(name) == "bool"
}

// flagType is the type of a flag's value in the first version that has it, or absent if none does.
func flagType(name string) string {
	for change := range strings.FieldsSeq(string(flagHistories.of(name))) {
		_, kind, _ := strings.Cut(change, "=")
		return kind
	}
	return absent
}
