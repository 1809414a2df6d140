package nodegroup

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// decoder fills a struct from a tree by its json tags. Unlike a YAML library it
// keeps each scalar's text as typed, goes on after an error, and places each error.
type decoder struct {
	file *manifest.File
	diag.Report
	// foreign is set for Karpenter's kinds, which may have fields newer than udgen.
	foreign bool
	// alsoKnown are fields that another pass decodes, to be offered for a misspelt one.
	alsoKnown []string
	// unexpanded are typed values that hold a ${VAR}; skipped are the fields that were skipped.
	unexpanded diag.Report
	skipped    []*tree.Node
}

// fromText reads the types that may be written as one string.
func fromText(target reflect.Type, s string) (value any, ok bool) {
	switch target {
	case reflect.TypeFor[userdata.Taint]():
		// Render says what is wrong with it, so the list keeps its indexes.
		taint := kubelet.CutTaint(s)
		return userdata.Taint{Key: taint.Key, Value: taint.Value, Effect: userdata.Effect(taint.Effect)}, true
	case reflect.TypeFor[launchspec.ImageSelector]():
		return launchspec.ParseImageSelector(s), true
	case reflect.TypeFor[launchspec.Selector]():
		return launchspec.ParseSelector(s), true
	case reflect.TypeFor[documentSource]():
		return documentSource{textSource: textSource{Content: s}}, true
	case reflect.TypeFor[textSource]():
		return textSource{Content: s}, true
	case reflect.TypeFor[userdata.Proxy]():
		return userdata.Proxy{HTTPS: s}, true
	}
	return nil, false
}

func (d *decoder) decode(path string, n *tree.Node, into reflect.Value) {
	if n.IsEmpty() {
		return
	}
	if value, ok := fromText(into.Type(), n.Text); ok && n.IsScalar() {
		into.Set(reflect.ValueOf(value))
		return
	}
	switch into.Kind() {
	case reflect.Interface:
		into.Set(reflect.ValueOf(n.Value()))
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(path, n, into.Elem())
	case reflect.Slice:
		items := n.Items()
		if n.Kind != tree.List { // one item may stand for the list
			items = []*tree.Node{n}
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode(path+"["+strconv.Itoa(i)+"]", item, into.Index(i))
		}
	case reflect.Map, reflect.Struct:
		d.entries(path, n, into)
	default:
		d.scalar(path, n, into)
	}
}

func (d *decoder) wrong(path string, n *tree.Node, want string) {
	report := &d.Report
	if diag.TemplateTool(n.Text) != "" && (d.foreign || strings.HasPrefix(path, "launch.")) && !strings.Contains(path, "kubelet") &&
		!strings.Contains(path, "template.") {
		report = &d.unexpanded
	}
	found := n.Kind.String()
	if n.IsScalar() {
		found = strconv.Quote(diag.Short(n.Text))
	}
	finding := report.Errorf(d.file.At(n), diag.ValueInvalid, "%s must be %s, not %s", path, want, found)
	finding.Hint("write %s", want)
	if n.Kind == tree.Map && want == "a string" {
		finding.Hint(`quote a value that holds ": "`)
	}
}

func (d *decoder) scalar(path string, n *tree.Node, into reflect.Value) {
	switch into.Kind() {
	case reflect.Bool:
		value, ok := tree.ParseBool(n.String())
		into.SetBool(value)
		if !ok {
			d.wrong(path, n, "true or false")
		}
	case reflect.String:
		into.SetString(n.String())
		if !n.IsScalar() {
			d.wrong(path, n, "a string")
		}
	default:
		if value, ok := n.Integer(); ok && !into.OverflowInt(value) {
			into.SetInt(value)
		} else {
			d.wrong(path, n, "an integer")
		}
	}
}

func (d *decoder) entries(path string, n *tree.Node, into reflect.Value) {
	if n.Kind != tree.Map {
		d.wrong(path, n, "a map")
		return
	}
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMapWithSize(into.Type(), len(n.Children)))
	}
	for _, entry := range n.Children {
		below := strings.TrimPrefix(path+"."+entry.Key, ".")
		if into.Kind() == reflect.Map {
			value := reflect.New(into.Type().Elem()).Elem()
			d.decode(below, entry, value)
			if entry.IsEmpty() && value.Kind() == reflect.String && entry.Text != "~" {
				value.SetString(entry.Text) // a label may well be "null"
			}
			into.SetMapIndex(reflect.ValueOf(entry.Key), value)
		} else if index, known := fieldsOf(into.Type())[entry.Key]; known {
			d.decode(below, entry, into.FieldByIndex(index))
		} else if path != "" || !strings.HasPrefix(entry.Key, "x-") { // x- keys hold anchors
			d.unknownField(below, entry, into.Type())
		}
	}
}

func (d *decoder) unknownField(path string, entry *tree.Node, parent reflect.Type) {
	severity := diag.Error
	if d.foreign {
		severity, d.skipped = diag.Warning, append(d.skipped, entry)
	}
	known := append(slices.Sorted(maps.Keys(fieldsOf(parent))), d.alsoKnown...)
	d.Add(severity, d.file.At(entry), diag.FieldUnknown, "unknown field %s", diag.Short(path)).
		Hint("%s", diag.Suggest(entry.Key, known, "the fields here are "+strings.Join(known, ", ")))
}

var fieldCache sync.Map // reflect.Type -> map[string][]int

// fieldsOf indexes a struct's fields by their JSON names.
func fieldsOf(t reflect.Type) map[string][]int {
	if cached, ok := fieldCache.Load(t); ok {
		fields, _ := cached.(map[string][]int)
		return fields
	}
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Index
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// ignored stands for a field that udgen knows of and has no use for.
type ignored any

func decodeInto[T any](d *decoder, path string, n *tree.Node) T {
	var value T
	d.decode(path, n, reflect.ValueOf(&value).Elem())
	return value
}
