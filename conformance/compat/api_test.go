package compat

import (
	"go/constant"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func publicPackages(t *testing.T, c checkout) map[string]*types.Package {
	loaded, err := packages.Load(&packages.Config{Dir: c.path(), Mode: packages.NeedName | packages.NeedTypes}, "./...")
	check(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatalf("%s does not compile", c)
	}
	public := map[string]*types.Package{}
	for _, one := range loaded {
		if one.Name != "main" && !strings.Contains(one.PkgPath, "/internal/") && !strings.Contains(one.PkgPath, "/examples/") {
			public[one.PkgPath] = one.Types
		}
	}
	return public
}

// homes maps the full name of each alias to that of the type behind it.
type homes map[string]string

func homesOf(public map[string]*types.Package) homes {
	all := homes{}
	for path, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			if alias, ok := pkg.Scope().Lookup(name).Type().(*types.Alias); ok {
				all[path+"."+name] = types.Unalias(alias).String()
			}
		}
	}
	return all
}

var (
	typeName   = regexp.MustCompile(`[\w./-]+`)
	typeChange = regexp.MustCompile(`: changed from (.+) to (.+)$`)
)

// explain reports whether a message is only about a type that has moved and left
// an alias behind, which apidiff takes for a new type.
func (h homes) explain(path, message string) bool {
	resolve := func(spelled string) string {
		return typeName.ReplaceAllStringFunc(spelled, func(name string) string {
			for _, full := range []string{name, path + "." + name} {
				if home, moved := h[full]; moved {
					return home
				}
			}
			return name
		})
	}
	change := typeChange.FindStringSubmatch(message)
	return change != nil && resolve(change[1]) == resolve(change[2])
}

// alone puts a type's fields and methods into a package of their own, so that
// apidiff compares them wherever the type lives.
func alone(path string, object types.Object) *types.Package {
	pkg := types.NewPackage(path, "alone")
	named, _ := types.Unalias(object.Type()).(*types.Named)
	name := types.NewTypeName(0, pkg, object.Name(), nil)
	types.NewNamed(name, named.Underlying(), slices.Collect(named.Methods()))
	pkg.Scope().Insert(name)
	return pkg
}

// unseen lists what is part of the API and that apidiff does not compare for
// every type: the values of constants, and the JSON names of fields.
func unseen(pkg *types.Package) (facts []string) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		if value, ok := object.(*types.Const); ok && value.Val().Kind() == constant.String {
			facts = append(facts, name+" = "+value.Val().ExactString())
		}
		fields, _ := object.Type().Underlying().(*types.Struct)
		for i := 0; fields != nil && i < fields.NumFields(); i++ {
			if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); key != "" {
				facts = append(facts, name+"."+fields.Field(i).Name()+" as "+key)
			}
		}
	}
	return facts
}

func TestGoAPI(t *testing.T) { eachRelease(t, checkGoAPI) }

func checkGoAPI(t *testing.T, r release) {
	before, now := publicPackages(t, r.own()), publicPackages(t, r.current())
	moved := homesOf(now)

	var factsBefore, factsNow []string
	for path, old := range before {
		if now[path] == nil {
			t.Errorf("the package %s is gone", path)
			continue
		}
		changes := apidiff.Changes(old, now[path]).Changes
		for _, name := range old.Scope().Names() {
			if object := old.Scope().Lookup(name); object.Exported() && moved[path+"."+name] != "" {
				changes = append(changes, apidiff.Changes(alone(path, object), alone(path, now[path].Scope().Lookup(name))).Changes...)
			}
		}
		for _, change := range changes {
			if !change.Compatible && !moved.explain(path, change.Message) {
				t.Errorf("%s: %s", path, change.Message)
			}
		}
		factsBefore, factsNow = append(factsBefore, unseen(old)...), append(factsNow, unseen(now[path])...)
	}
	wantKept(t, "constants and JSON names", 100, factsBefore, factsNow)
}
