package kubelet

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/unknown"
)

// Decoder reads a KubeletConfiguration document.
type Decoder struct {
	Report *diag.Report
	At     diag.Place
	// Strict is for a document that reaches kubelet as it is. Otherwise udgen
	// writes the value anew, and 58 is as good as "58".
	Strict bool
}

// Decode returns the fields of config, each checked for its type.
func (d Decoder) Decode(config *tree.Node) Set {
	return setOf(d.decode(nil, "", config, d.At))
}

func (d Decoder) place(parent diag.Place, node *tree.Node) diag.Place {
	if d.At.Source != nil {
		return node.In(d.At)
	}
	return parent.Child(node.Key)
}

func (d Decoder) decode(settings []Setting, prefix string, parent *tree.Node, parentAt diag.Place) []Setting {
	add := func(field *Field, entry string, value *tree.Node, at diag.Place) {
		value = d.checked(field, entry, value, at)
		if value != nil {
			settings = append(settings, Setting{Key{field.Name, entry}, value, at, field})
		}
	}
	for _, node := range parent.Entries() {
		name, at := prefix+node.Key, d.place(parentAt, node)
		field, known := Lookup(name)
		isParent := !known && index().parents[name]
		switch {
		case name == "kind" || name == "apiVersion":
			d.checkHeader(node, at)
		case node.IsEmpty():
			if d.Strict {
				settings = append(settings, Setting{Key{Field: name}, node, at, field}) // a null takes back an earlier value
			}
		case (isParent || field.Type.IsMap()) && node.Kind != tree.Map:
			d.Report.Errorf(at, diag.KubeletInvalid, "the kubelet field %s must be a map, not %s", name, node.Kind).
				Hint("write it as key: value pairs, or as --kubelet %s.KEY=VALUE", name)
		case isParent:
			settings = d.decode(settings, name+".", node, at)
		case field.Type.IsMap():
			for _, entry := range node.Children {
				add(field, entry.Key, entry, d.place(at, entry))
			}
		case known && (!d.Strict || !strings.Contains(node.Key, ".")):
			add(field, "", node, at)
		default:
			d.Report.Warnf(at, diag.KubeletUnknown, "unknown kubelet field %s: kubelet ignores what it does not know", diag.Short(name)).
				Hint("%s", diag.Suggest(name, fieldNames(), "check it against the KubeletConfiguration reference"))
			if !known {
				settings = append(settings, Setting{Key{Field: name}, node, at, field})
			}
		}
	}
	return settings
}

// checked returns a value with its field's type, or reports it and returns nil.
func (d Decoder) checked(field *Field, entry string, node *tree.Node, at diag.Place) *tree.Node {
	key := Key{field.Name, entry}
	if field.Type.IsMap() && entry == "" {
		d.Report.Errorf(at, diag.KubeletInvalid, "the kubelet field %s has an empty key", field.Name).Hint("name the entry or remove it")
		return nil
	}
	if (d.Strict && node.IsEmpty()) || unknown.In(node.Text) {
		return node
	}
	value, want := d.convert(field, node)
	switch {
	case value == nil && field.Name == MaxPods && node.Text == "auto" && d.At.Source == nil:
		d.Report.Errorf(at, diag.MaxPodsAuto, "maxPods: auto needs the instance types' limits from EC2").
			Hint("pass --discover and name the instance types, or give a number")
	case value == nil:
		d.Report.Errorf(at, diag.KubeletInvalid, "the kubelet field %s must be %s, not %q", key, want, diag.Short(node.Inline())).
			Hint("write %s", want)
	case d.Strict && value.Kind != node.Kind && (value.Kind != tree.Float || node.Kind != tree.Int) && !takesNumberToo(field):
		d.Report.Errorf(at, diag.KubeletInvalid, "the kubelet field %s must be %s, not %s: kubelet would not start", key, value.Kind,
			node.Kind).
			Hint("quote strings, leave numbers and booleans unquoted, and write a list in [ ]")
	default:
		return value
	}
	return nil
}

func takesNumberToo(field *Field) bool { return strings.HasSuffix(field.Name, ".infoBufferSize") }

// convert gives a value its field's type, or returns nil and what was wanted.
func (d Decoder) convert(field *Field, node *tree.Node) (*tree.Node, string) {
	if field.Type == Strings || field.Type == StringsMap || field.Type == Objects {
		return d.convertList(field, node)
	}
	switch value := node.String(); field.Type {
	case Bool, BoolMap:
		if parsed, ok := tree.ParseBool(value); ok {
			return tree.NewBool(parsed), ""
		}
		if parsed, err := strconv.ParseBool(value); err == nil {
			return tree.NewBool(parsed), ""
		}
		return nil, "true or false"
	case Int32, Int64:
		parsed, ok := node.Integer()
		if node.Kind == tree.Float {
			if whole, err := strconv.ParseFloat(value, 64); !ok && err == nil && whole == math.Trunc(whole) && math.Abs(whole) < 1<<53 {
				parsed, ok, node.Kind = int64(whole), true, tree.Int
			}
		}
		switch {
		case !ok || (field.Type == Int32 && int64(int32(parsed)) != parsed):
			return nil, "an integer"
		case node.Kind == tree.Int && value[0] != '0' && trimDigits(value) == "":
			return node, ""
		}
		return tree.NewInt(parsed), ""
	case Float:
		if parsed, err := strconv.ParseFloat(value, 64); err == nil && !math.IsNaN(parsed) && !math.IsInf(parsed, 0) {
			return &tree.Node{Kind: tree.Float, Text: strconv.FormatFloat(parsed, 'f', -1, 64)}, ""
		}
		return nil, "a number"
	}
	return convertString(field, node)
}

func convertString(field *Field, node *tree.Node) (*tree.Node, string) {
	if !node.IsScalar() {
		return nil, "a string"
	}
	isGracePeriod := field.Name == "evictionSoftGracePeriod"
	if field.Name == "logging.flushFrequency" && node.Kind == tree.Int {
		return node, "" // nanoseconds
	}
	if field.Type == Duration || isGracePeriod {
		parsed, err := time.ParseDuration(node.Text)
		if err != nil {
			return nil, "a duration such as 90s or 2h"
		}
		if isGracePeriod {
			return tree.NewString(parsed.String()), "" // as Karpenter spells it
		}
	}
	if node.Kind == tree.String {
		return node, ""
	}
	return tree.NewString(node.Text), ""
}

func (d Decoder) convertList(field *Field, node *tree.Node) (*tree.Node, string) {
	if field.Type == Objects {
		if node.Kind != tree.List || slices.ContainsFunc(node.Children, func(item *tree.Node) bool { return item.Kind != tree.Map }) {
			return nil, "a list of maps"
		}
		return node, ""
	}
	if node.IsScalar() {
		return tree.NewStrings(splitList(node.Text)...), ""
	}
	notString := func(item *tree.Node) bool { return !item.IsScalar() || (d.Strict && item.Kind != tree.String) }
	if node.Kind != tree.List || slices.ContainsFunc(node.Children, notString) {
		return nil, "a list of strings"
	}
	return tree.NewStrings(node.Strings()...), ""
}

func splitList(s string) []string {
	var items []string
	for item := range strings.SplitSeq(s, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// TakeTaints removes registerWithTaints from the set and returns it.
func (d Decoder) TakeTaints(set *Set) (taints []Taint, found bool) {
	setting := set.Get(RegisterWithTaints)
	if setting == nil {
		return nil, false
	}
	*set = set.Without(func(s *Setting) bool { return s == setting })
	for i, item := range setting.Value.Items() {
		at := setting.At.Child(strconv.Itoa(i))
		if d.At.Source != nil {
			at = item.In(d.At)
		}
		for _, entry := range item.Entries() {
			switch known := []string{"key", "value", "effect"}; {
			case entry.IsEmpty():
			case entry.Key == "timeAdded":
				d.Report.Errorf(at, diag.TaintInvalid, "kubelet refuses a taint with timeAdded").Hint("remove the field")
			case !slices.Contains(known, entry.Key):
				d.Report.Warnf(at, diag.KubeletUnknown, "unknown field %s in a taint: kubelet ignores it", entry.Key).
					Hint("%s", diag.Suggest(entry.Key, known, "a taint has a key, a value and an effect"))
			case !entry.IsScalar() || (d.Strict && entry.Kind != tree.String):
				d.Report.Errorf(d.place(at, entry), diag.TaintInvalid, "a taint's %s must be a string, not %s: kubelet would not start",
					entry.Key, entry.Kind).
					Hint("quote it: %q", diag.Short(entry.Inline()))
			}
		}
		taints = append(taints, Taint{item.Get("key").String(), item.Get("value").String(), item.Get("effect").String(), at})
	}
	return taints, true
}

func (d Decoder) checkHeader(node *tree.Node, at diag.Place) {
	wanted := lo.Ternary(node.Key == "kind", "KubeletConfiguration", "kubelet.config.k8s.io/v1beta1")
	if d.Strict && node.Text != wanted {
		d.Report.Errorf(at, diag.KubeletInvalid, "kubelet would not start: the %s of its configuration must be %s", node.Key, wanted).
			Hint("remove the line: nodeadm fills it in")
	}
}
