// Package argocd reads what the kinds for charts and for overlays both need of an Application.
package argocd

import (
	"cmp"
	"strings"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Mark is in each file with an Application. It starts with a rare letter, which makes the search fast.
var Mark = manifest.Mark{Text: "j.io/", After: "argopro", Weak: true}

// IsApplication is also true for an ApplicationSet.
func IsApplication(d *manifest.Document) bool {
	return strings.HasPrefix(d.APIVersion(), "argoproj.io/") && (d.Kind() == "Application" || IsSet(d))
}

// IsSet reports whether an Application is only the template of several.
func IsSet(d *manifest.Document) bool { return d.Kind() == "ApplicationSet" }

// Spec is that of the Application, or of the set's template.
func Spec(d *manifest.Document) *tree.Node {
	return cmp.Or(d.Root.Get("spec", "template", "spec"), d.Root.Get("spec"))
}

// Sources follows Argo CD, which ignores source if there are sources.
func Sources(d *manifest.Document) []*tree.Node {
	if sources := Spec(d).Get("sources").Items(); len(sources) > 0 {
		return sources
	}
	return []*tree.Node{Spec(d).Get("source")}
}
