package load

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
)

// ConfigMaps are those from which Flux takes variables and values.
type ConfigMaps struct {
	// Built are those that an overlay has yielded.
	Built []*manifest.Document
	// IsPatched, if it is set, reports whether some overlay changes the one of a name. That then counts only as it is built.
	IsPatched func(name string) bool

	written func() []*manifest.Document
}

// Find returns the one of a name that is nearest to the document which uses it. It is nil if there is none, or several are as near.
func (c *ConfigMaps) Find(name string, user *manifest.Document) *manifest.Document {
	candidates := slices.Clone(c.Built)
	if c.IsPatched == nil || !c.IsPatched(name) {
		candidates = append(candidates, c.written()...)
	}

	candidates = slices.DeleteFunc(candidates, func(d *manifest.Document) bool {
		return d.Name() != name || areInOtherNamespaces(d, user) || areInOtherClusters(d.File, user.File)
	})
	if nearest := Nearest(candidates, user.File); len(nearest) == 1 {
		return nearest[0]
	}
	return nil
}

func (run *Run) findConfigMaps() []*manifest.Document {
	found := slices.DeleteFunc(slices.Clone(run.listed), manifest.Entry.IsNamed) // a pipe can be read only once
	read, _ := manifest.ReadEntries(run.System, found, manifest.Options{
		Marks: []manifest.Mark{{Text: "ConfigMap", After: "kind", Weak: true}},
		Wants: func(_ *manifest.File, root *tree.Node) bool { return root.Get("kind").String() == "ConfigMap" },
	})

	var all []*manifest.Document
	for _, file := range read {
		all = append(all, file.AllDocuments()...)
	}
	return all
}

func areInOtherNamespaces(a, b *manifest.Document) bool {
	first, second := a.Root.Get("metadata", "namespace").String(), b.Root.Get("metadata", "namespace").String()
	return first != "" && second != "" && first != second
}

var nameOfEnvironment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[-_])(prod|production|prd|stage|staging|stg|dev|development|qa|uat|test)([-_\d]|$)`)
})

// IsNameOfEnvironment reports whether a folder is called as environments usually are.
func IsNameOfEnvironment(name string) bool { return nameOfEnvironment().MatchString(name) }

// areInOtherClusters goes by the two folders at which the paths part.
func areInOtherClusters(a, b *manifest.File) bool {
	first, second := stepsOf(a), stepsOf(b)
	shared := sharedSteps(first, second)
	if shared == len(first) || shared == len(second) || filepath.Ext(first[shared])+filepath.Ext(second[shared]) != "" {
		return false
	}

	areClusters := shared > 0 && first[shared-1] == "clusters" && !slices.Contains([]string{"base", "common", "shared"}, first[shared])
	return areClusters || (IsNameOfEnvironment(first[shared]) && IsNameOfEnvironment(second[shared]))
}

// Nearest keeps the documents whose environment, or else whose file, shares the longest path with that of a file.
func Nearest(documents []*manifest.Document, file *manifest.File) []*manifest.Document {
	own := stepsOf(file)

	var nearest []*manifest.Document
	longest := 0
	for _, d := range documents {
		shared := sharedSteps(own, stepsOf(d.File))
		if shared > longest {
			nearest, longest = nil, shared
		}
		if shared == longest {
			nearest = append(nearest, d)
		}
	}
	return nearest
}

func stepsOf(file *manifest.File) []string {
	return strings.FieldsFunc(cmp.Or(file.Environment.Scope, file.Name), func(c rune) bool { return c == '#' || c == filepath.Separator })
}

func sharedSteps(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}
