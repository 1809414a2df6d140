package containerd

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

//go:embed data/keys.txt
var keysFile string

// knownKinds has the type of each key, as tree.Kind words it.
var knownKinds = sync.OnceValue(func() map[string]string {
	// Only containerd 1.7 has the first, and the others have no default to print.
	kinds := map[string]string{"cri.containerd.runtimes.*.sandbox_mode": "a string", "proxy_plugins": "a map", "stream_processors": "a map"}
	for line := range strings.Lines(keysFile) {
		if key, kind, _ := strings.Cut(strings.TrimSpace(line), " "); key != "#" {
			kinds[key] = kind
		}
	}
	return kinds
})

// freeForm are the tables whose keys are the user's to choose, or that belong to a plugin other than CRI.
var freeForm = strings.Fields(`proxy_plugins stream_processors timeouts cri.pinned_images cri.registry.auths cri.registry.configs
	cri.registry.headers cri.registry.mirrors cri.runtime_platforms cri.containerd.runtimes.*.options
	cri.containerd.default_runtime cri.containerd.untrusted_workload_runtime`)

// Keys walks the general settings and those of CRI, under names that are the same for both schemas.
func Keys(root *tree.Node) iter.Seq2[string, *tree.Node] {
	return func(yield func(string, *tree.Node) bool) {
		for _, entry := range root.Entries() {
			if entry.Key != "plugins" && !walk(entry.Key, entry, yield) {
				return
			}
		}
		for _, plugin := range []string{oldCRI, imagesPlugin, runtimePlugin} {
			if table := root.Get("plugins", plugin); table != nil && !walk("cri", table, yield) {
				return
			}
		}
	}
}

func walk(key string, node *tree.Node, yield func(string, *tree.Node) bool) bool {
	if !yield(key, node) {
		return false
	}
	if slices.Contains(freeForm, key) {
		return true
	}
	for _, entry := range node.Entries() {
		if !walk(key+"."+lo.Ternary(key == "cri.containerd.runtimes", "*", entry.Key), entry, yield) {
			return false
		}
	}
	return true
}

func checkKeys(r *diag.Report, document Document) {
	for key, node := range Keys(document.Root) {
		parent, _ := strings.CutSuffix(key, "."+node.Key)
		_, hasParent := knownKinds()[parent]
		switch kind, known := knownKinds()[key]; {
		case known && kind != node.Kind.String():
			r.Errorf(node.In(document.At), diag.ContainerdInvalid, "containerd would not start: %s must be %s, not %s", node.Key, kind,
				node.Kind).
				Hint("write %s", kind)
		case !known && (hasParent || parent == key) && !slices.Contains(freeForm, key):
			siblings := lo.FilterMap(lo.Keys(knownKinds()), func(other string, _ int) (string, bool) {
				return strings.CutPrefix(other, strings.TrimSuffix(key, node.Key))
			})
			r.Warnf(node.In(document.At), diag.ContainerdUnknown, "unknown key %s: containerd ignores what it does not know",
				diag.Short(node.Key)).
				Hint("%s", diag.Suggest(node.Key, siblings, "check its name, and the table that it is in"))
		}
	}
	for _, plugin := range document.Root.Get("plugins").Entries() {
		if strings.Count(plugin.Key, ".") < 3 {
			r.Warnf(plugin.In(document.At), diag.ContainerdUnknown,
				"%q is not the full name of a plugin: containerd 2 ignores it, and containerd 1 does not start", diag.Short(plugin.Key)).
				Hint("write it whole and in quotes, as in [plugins.%q]", oldCRI)
		}
	}
}
