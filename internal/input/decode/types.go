package decode

import (
	"reflect"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// ShortForm is a struct that may also be written as one string.
type ShortForm interface{ SetShortForm(s string) }

// HasShortForm reports whether a struct may be written as one string.
func HasShortForm(t reflect.Type) bool { return setShortForm(reflect.New(t).Elem(), "") }

func setShortForm(into reflect.Value, s string) (hasOne bool) {
	if into.Kind() != reflect.Struct {
		return false
	}

	switch target := into.Addr().Interface().(type) {
	case ShortForm:
		target.SetShortForm(s)
	case *userdata.Taint:
		*target = Taint(s)
	case *userdata.Proxy:
		*target = userdata.Proxy{HTTPS: s}
	case *launchspec.ImageSelector:
		*target = launchspec.ParseImageSelector(s)
	case *launchspec.Selector:
		*target = launchspec.ParseSelector(s)
	default:
		return false
	}
	return true
}

// Taint reads key=value:Effect. It leaves it to Render to say what is wrong, so that a list keeps its indexes.
func Taint(s string) userdata.Taint {
	// As a hole, a variable is not cut at the : or = of its default.
	taint := kubelet.CutTaint(manifest.WithHoles(s))
	decoded := userdata.Taint{Key: taint.Key, Value: taint.Value, Effect: userdata.Effect(taint.Effect)}

	// A hole that came with the text is no variable, and could not be made again.
	if text.HasHole(s) {
		return decoded
	}
	return text.WithHolesShown(decoded)
}

var fieldCache sync.Map // reflect.Type -> map[string][]int

// Fields indexes a struct's fields by their JSON names.
func Fields(t reflect.Type) map[string][]int {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string][]int)
	}

	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields[name] = field.Index
		}
	}

	fieldCache.Store(t, fields)
	return fields
}
