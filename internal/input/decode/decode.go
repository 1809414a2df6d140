// Package decode fills structs from the documents of a file.
package decode

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Decoder fills a struct from a tree by its json tags. Unlike a YAML library it keeps each scalar's text as typed, goes on
// after a fault, and remembers where each was.
type Decoder struct {
	File *manifest.File
	// AllowsVariables makes a variable in the place of a number, a boolean or a map a value that is not checked, and no error.
	AllowsVariables bool
	// IsKubernetes is for a CRD's kinds. An unknown field is then a warning, as the CRD may be newer than udgen.
	IsKubernetes bool
	// AlsoKnown are fields that another pass decodes, to be offered for a misspelt one.
	AlsoKnown []string

	wrongValues   []wrongValue
	unknownFields []unknownField
	// gaps are the variables that stand for a whole item of a list, and the lists that they are in.
	gaps []*tree.Node
}

// Ignored is the type of a field that udgen knows of and has no use for.
type Ignored any

// Into decodes a node. path names it in messages.
func Into[T any](d *Decoder, path string, n *tree.Node) T {
	var value T
	d.decode(path, n, reflect.ValueOf(&value).Elem())
	return value
}

// Known decodes the fields that T has, and passes over the others.
func Known[T any](d *Decoder, n *tree.Node) T {
	fields := Fields(reflect.TypeFor[T]())

	known := tree.NewMap()
	known.Children = lo.Filter(n.Entries(), func(entry *tree.Node, _ int) bool { return lo.HasKey(fields, entry.Key) })
	return Into[T](d, "", known)
}

func (d *Decoder) decode(path string, n *tree.Node, into reflect.Value) {
	if n.IsEmpty() || (n.IsScalar() && setShortForm(into, n.Text)) {
		return
	}

	switch into.Kind() {
	case reflect.Interface:
		into.Set(reflect.ValueOf(n.Value()))
	case reflect.Pointer:
		d.pointer(path, n, into)
	case reflect.Slice:
		d.list(path, n, into)
	case reflect.Map:
		d.mapping(path, n, into)
	case reflect.Struct:
		d.structure(path, n, into)
	default:
		d.scalar(path, n, into)
	}
}

// pointer stays nil for a variable, whose value must not be taken for zero.
func (d *Decoder) pointer(path string, n *tree.Node, into reflect.Value) {
	target := reflect.New(into.Type().Elem())
	faults := len(d.wrongValues)
	d.decode(path, n, target.Elem())

	isVariable := len(d.wrongValues) > faults && isTemplate(n)
	if !isVariable {
		into.Set(target)
	}
}

func (d *Decoder) list(path string, n *tree.Node, into reflect.Value) {
	items := n.Items()
	if n.Kind != tree.List { // one item may stand for the list
		items = []*tree.Node{n}
	}

	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(path+"["+strconv.Itoa(i)+"]", item, into.Index(i))

		if into.Index(i).IsZero() && manifest.HasVariable(item.Text) {
			d.gaps = append(d.gaps, item, n)
		}
	}
}

func (d *Decoder) mapping(path string, n *tree.Node, into reflect.Value) {
	if n.Kind != tree.Map {
		d.wrong(path, n, "a map")
		return
	}

	into.Set(reflect.MakeMapWithSize(into.Type(), len(n.Children)))
	for _, entry := range n.Children {
		value := reflect.New(into.Type().Elem()).Elem()
		d.decode(below(path, entry), entry, value)

		isWordForNull := entry.IsEmpty() && entry.Text != "~"
		if isWordForNull && value.Kind() == reflect.String { // a label may well be "null"
			value.SetString(entry.Text)
		}
		into.SetMapIndex(reflect.ValueOf(entry.Key), value)
	}
}

func (d *Decoder) structure(path string, n *tree.Node, into reflect.Value) {
	if n.Kind != tree.Map {
		d.wrong(path, n, "a map")
		return
	}

	fields := Fields(into.Type())
	for _, entry := range n.Children {
		index, isKnown := fields[entry.Key]
		holdsAnchors := path == "" && strings.HasPrefix(entry.Key, "x-")
		if isKnown {
			d.decode(below(path, entry), entry, into.FieldByIndex(index))
		} else if !holdsAnchors {
			d.unknownFields = append(d.unknownFields, unknownField{path: below(path, entry), entry: entry, parent: into.Type()})
		}
	}
}

func below(path string, entry *tree.Node) string { return strings.TrimPrefix(path+"."+entry.Key, ".") }

func (d *Decoder) scalar(path string, n *tree.Node, into reflect.Value) {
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
			d.wrong(path, n, aString)
		}

	default:
		if value, ok := n.Integer(); ok && !into.OverflowInt(value) {
			into.SetInt(value)
		} else {
			d.wrong(path, n, "an integer")
		}
	}
}
