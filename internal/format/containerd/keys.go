package containerd

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/tree"
)

//go:embed data/keys.txt
var keysFile string

// knownKinds has the type of each key, as tree.Kind words it.
var knownKinds = sync.OnceValue(func() map[string]string {
	kinds := map[string]string{
		// Only containerd 1.7 has this.
		"cri.containerd.runtimes.*.sandbox_mode": "a string",
		// containerd 2.2 added this.
		"grpc.tcp_tls_common_name": "a string",
		// These have no default to print.
		"proxy_plugins":     "a map",
		"stream_processors": "a map",
	}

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

// Keys walks the general settings and those of CRI, under names that are the same for both config versions.
func Keys(root *tree.Node) iter.Seq2[string, *tree.Node] {
	return func(yield func(string, *tree.Node) bool) {
		for _, entry := range root.Entries() {
			if entry.Key != "plugins" && !walk(entry.Key, entry, yield) {
				return
			}
		}

		for _, plugin := range criPlugins {
			if table := root.Get("plugins", plugin); table != nil && !walk("cri", table, yield) {
				return
			}
		}
	}
}

// walk yields a node and all below it. It returns false if yield has asked it to stop.
func walk(key string, node *tree.Node, yield func(string, *tree.Node) bool) bool {
	if !yield(key, node) {
		return false
	}
	if slices.Contains(freeForm, key) {
		return true
	}

	for _, entry := range node.Entries() {
		name := entry.Key
		if key == "cri.containerd.runtimes" {
			name = "*"
		}
		if !walk(key+"."+name, entry, yield) {
			return false
		}
	}
	return true
}

func (n Node) checkKeys(r *finding.Report, document Document) {
	for key, node := range Keys(document.Root) {
		if node.IsGap() {
			continue
		}

		at := node.In(document.At)
		switch kind, isKnown := knownKinds()[key]; {
		case !isKnown:
			checkUnknownKey(r, at, node, key)
		case !slices.Contains(removedKeys, key) || n.major() == containerd1:
			checkKind(r, at, node, kind)
		case n.mayHave(containerd1):
			checkKind(disk.WithoutErrors(r), at, node, kind)
		}
	}

	plugins := document.Root.Get("plugins")
	r.Unchecked(plugins.In(document.At), plugins.String())
	for _, plugin := range plugins.Entries() {
		n.checkPluginName(r, plugin.In(document.At), plugin.Key)
	}
}

func checkKind(r *finding.Report, at finding.Place, node *tree.Node, kind string) {
	if node.HasUnknownKind() {
		r.Unchecked(at, node.Text)
		return
	}

	if kind != node.Kind.String() {
		r.Errorf(at, finding.ContainerdInvalid, "containerd would not start: %s must be %s, not %s", node.Key, kind, node.Kind).
			Hint("write %s", kind)
	}
}

// checkUnknownKey warns only of the outermost key that is unknown.
func checkUnknownKey(r *finding.Report, at finding.Place, node *tree.Node, key string) {
	prefix := strings.TrimSuffix(key, node.Key)
	_, isParentKnown := knownKinds()[strings.TrimSuffix(prefix, ".")]
	isOutermost := prefix == "" || isParentKnown
	if !isOutermost || slices.Contains(freeForm, key) || r.Unchecked(at, node.Key) {
		return
	}

	var siblings []string
	for other := range knownKinds() {
		if name, isSibling := strings.CutPrefix(other, prefix); isSibling {
			siblings = append(siblings, name)
		}
	}

	r.Warnf(at, finding.ContainerdUnknown, "unknown key %s: containerd ignores what it does not know", finding.Short(node.Key)).
		Hint("%s", finding.Suggest(node.Key, siblings, "check its name, and the table that it is in"))
}

func (n Node) checkPluginName(r *finding.Report, at finding.Place, name string) {
	if r.Unchecked(at, name) || isFullName(name) {
		return
	}

	const hint = "write it whole and in quotes, as in [plugins.%q]"
	if n.major() == containerd1 && !n.IsEdited {
		r.Errorf(at, finding.ContainerdInvalid, "containerd would not start: %q is not the full name of a plugin", finding.Short(name)).
			Hint(hint, oldCRI)
		return
	}

	r.Warnf(at, finding.ContainerdUnknown,
		"%q is not the full name of a plugin: containerd 2 ignores it, and containerd 1 does not start", finding.Short(name)).
		Hint(hint, oldCRI)
}
