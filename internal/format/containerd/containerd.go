// Package containerd checks the containerd configuration of NodeConfigs, as nodeadm
// lays it over its own.
package containerd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// The CRI plugin of the schema 2, and the two that the schema 3 makes of it.
const (
	oldCRI        = "io.containerd.grpc.v1.cri"
	imagesPlugin  = "io.containerd.cri.v1.images"
	runtimePlugin = "io.containerd.cri.v1.runtime"
)

// Socket is where nodeadm has containerd listen, and kubelet look.
const Socket = "/run/containerd/containerd.sock"

// onlyVersion2From is the first Kubernetes version whose images have never had containerd 1.
const onlyVersion2From = 34

// Document is one NodeConfig's containerd.config.
type Document struct {
	Root *tree.Node
	At   diag.Place
}

// Node is what the rules need to know beside the documents.
type Node struct {
	Minor int // of Kubernetes; 0 if it is not known
	// KubeletEndpoint is kubelet's containerRuntimeEndpoint, if it is set.
	KubeletEndpoint string
	// Mentions counts how often the user's own data names a file, which it may then bring.
	Mentions func(path string) int
}

// Check reports what would keep containerd, or its CRI plugin, from starting.
func (n Node) Check(r *diag.Report, documents []Document) {
	if len(documents) == 0 {
		return
	}
	for _, document := range documents {
		checkKeys(r, document)
	}
	c := checker{Node: n, report: r, documents: documents, images: oldCRI, runtime: oldCRI}
	if newer := cmp.Or(c.find("plugins", imagesPlugin), c.find("plugins", runtimePlugin)); newer != nil {
		c.images, c.runtime = imagesPlugin, runtimePlugin
		c.failOn1(newer, "nodeadm refuses the plugins of containerd 2", "use the plugin "+oldCRI+", which both versions read")
		c.checkLeftBehind()
	}
	c.checkVersion()
	c.checkSocket()
	c.checkPlugins()
	c.checkRegistry()
	c.checkRuntimes()
}

type checker struct {
	Node
	report    *diag.Report
	documents []Document
	// images and runtime name the plugins of the schema that nodeadm chooses.
	images, runtime string
}

// setting is a value and its place.
type setting struct {
	*tree.Node
	at diag.Place
}

// find returns the last document's value, as that wins.
func (c checker) find(path ...string) *setting {
	for _, document := range slices.Backward(c.documents) {
		if node := document.Root.Get(path...); node != nil {
			return &setting{node, node.In(document.At)}
		}
	}
	return nil
}

// names lists the keys of a table, across the documents.
func (c checker) names(path ...string) (names []string) {
	for _, document := range c.documents {
		for _, entry := range document.Root.Get(path...).Entries() {
			names = append(names, entry.Key)
		}
	}
	return lo.Uniq(names)
}

func (c checker) fail(s *setting, message, hint string) {
	c.report.Errorf(s.at, diag.ContainerdInvalid, "the node would not join: %s", message).Hint("%s", hint)
}

func (c checker) mayFail(s *setting, message, hint string) {
	c.report.Warnf(s.at, diag.DependsOnNode, "the node may not join: %s", message).Hint("%s", hint)
}

func (c checker) failOn1(s *setting, message, hint string) {
	if c.Minor < onlyVersion2From {
		c.mayFail(s, "on an image with containerd 1, "+message, hint)
	}
}

// checkLeftBehind warns of settings in the old plugin, which are not migrated once a new one is named.
func (c checker) checkLeftBehind() {
	for _, name := range c.names("plugins", oldCRI) {
		if !strings.Contains(name, "stream") && name != "disable_tcp_service" {
			c.report.Warnf(c.find("plugins", oldCRI, name).at, diag.ContainerdUnknown,
				"beside the plugins of containerd 2, %s of %s is ignored", name, oldCRI).
				Hint("move it to %s or %s", imagesPlugin, runtimePlugin)
		}
	}
}

func (c checker) checkVersion() {
	version, wanted := c.find("version"), lo.Ternary(c.images == oldCRI, "2", "3")
	switch {
	case version == nil || !version.Is(tree.Int) || version.Text == wanted:
	case version.Text == "3":
		c.failOn1(version, "version 3 cannot be read", "remove the line")
		c.report.Warnf(version.at, diag.ContainerdUnknown,
			"with version 3, containerd ignores nodeadm's own settings, which are in the schema 2").
			Hint("remove the line, or name the plugin %s", runtimePlugin)
	case version.Text == "1" || version.Text == "2":
		c.mayFail(version, "nodeadm's own settings are in the schema "+wanted, "remove the line")
	default:
		c.mayFail(version, "containerd 1 and 2.1 do not know this version", "remove the line")
	}
}

func (c checker) checkSocket() {
	address := c.find("grpc", "address")
	if address == nil || !address.Is(tree.String) {
		return
	}
	same := func(path string) string { return strings.TrimPrefix(strings.TrimPrefix(path, "unix://"), "/var") }
	endpoint := cmp.Or(c.KubeletEndpoint, Socket)
	if same(address.Text) == same(endpoint) {
		return
	}
	report := lo.Ternary(c.Mentions(same(endpoint)) > 0, c.mayFail, c.fail)
	report(address, "containerd listens here, and kubelet looks at "+endpoint,
		"remove the address, or set kubelet's containerRuntimeEndpoint to it")
}

func (c checker) checkPlugins() {
	if disabled := c.find("disabled_plugins"); disabled != nil {
		for _, name := range disabled.Strings() {
			if name == oldCRI || name == imagesPlugin || name == runtimePlugin || strings.Count(name, ".") < 3 {
				c.fail(disabled, fmt.Sprintf("kubelet needs CRI, and containerd takes only the full names of other plugins, not %q", name),
					"remove it")
			}
		}
	}
	for _, key := range []string{"stream_idle_timeout", "image_pull_progress_timeout", "drain_exec_sync_io_timeout"} {
		for _, plugin := range lo.Uniq([]string{oldCRI, c.images, c.runtime}) {
			if s := c.find("plugins", plugin, key); s != nil && s.Is(tree.String) && s.Text != "" {
				if _, err := time.ParseDuration(s.Text); err != nil {
					c.fail(s, key+" is not a duration", `write it as "5m0s"`)
				}
			}
		}
	}
	snapshotter := c.find("plugins", c.images, "snapshotter")
	if c.images == oldCRI {
		snapshotter = c.find("plugins", oldCRI, "containerd", "snapshotter")
	}
	if snapshotter != nil && !slices.Contains([]string{"overlayfs", "native"}, snapshotter.Text) &&
		c.find("proxy_plugins", snapshotter.Text) == nil {
		c.mayFail(snapshotter, fmt.Sprintf("CRI does not load unless the image has the snapshotter %q", snapshotter.Text),
			"use overlayfs, or define it in proxy_plugins")
	}
}

func (c checker) checkRegistry() {
	const hint = `write a hosts.toml under /etc/containerd/certs.d, or set config_path = "" in the registry table`
	if path := c.find("plugins", c.images, "registry", "config_path"); path != nil && path.Text == "" {
		return
	}
	if mirrors := c.find("plugins", c.images, "registry", "mirrors"); mirrors != nil && len(mirrors.Children) > 0 {
		c.fail(mirrors, "CRI does not load with registry.mirrors beside the config_path that nodeadm sets", hint)
	}
	for _, host := range c.names("plugins", oldCRI, "registry", "configs") {
		if tls := c.find("plugins", oldCRI, "registry", "configs", host, "tls"); tls != nil {
			c.report.Warnf(tls.at, diag.DependsOnNode,
				"containerd 2 ignores a registry's tls table, and with containerd 1 the node would not join").Hint(hint)
		}
	}
}

func (c checker) checkRuntimes() {
	runtimes := []string{"plugins", c.runtime, "containerd", "runtimes"}
	switch name := c.find("plugins", c.runtime, "containerd", "default_runtime_name"); {
	case name == nil || !name.Is(tree.String) || name.Text == "runc" || slices.Contains(c.names(runtimes...), name.Text):
	case name.Text == "nvidia":
		c.mayFail(name, "nodeadm defines the runtime nvidia only on NVIDIA images, and makes it the default there", "remove the line")
	default:
		c.fail(name, fmt.Sprintf("the default runtime %q is not defined", name.Text), "add a table for it under containerd.runtimes")
	}
	for _, name := range c.names(runtimes...) {
		if spec := c.find(append(runtimes, name, "base_runtime_spec")...); spec != nil && spec.Text != "" &&
			spec.Text != "/etc/containerd/base-runtime-spec.json" && c.Mentions(spec.Text) < 2 {
			c.mayFail(spec, "CRI does not load unless the image has the file "+spec.Text,
				"write it in your user data, or use baseRuntimeSpec")
		}
	}
	if old := c.find("plugins", oldCRI, "systemd_cgroup"); old != nil && old.Text == "true" {
		c.failOn1(old, "CRI does not load with systemd_cgroup", "remove it: nodeadm sets SystemdCgroup for runc")
	}
}
