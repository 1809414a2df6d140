package containerd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// checkLeftBehind warns of settings in the old plugin, which are not migrated once a new one is named.
func (c checker) checkLeftBehind() {
	if !c.mayHave(containerd2) {
		return
	}

	for _, name := range c.names("plugins", oldCRI) {
		staysInOldPlugin := strings.Contains(name, "stream") || name == "disable_tcp_service"
		if staysInOldPlugin || text.HasHole(name) {
			continue
		}

		c.report.Warnf(c.find("plugins", oldCRI, name).at, finding.ContainerdUnknown,
			"containerd ignores %s in the plugin %s, because the config also names a plugin of containerd 2", name, oldCRI).
			Hint("move it to %s or %s, or name neither of them, not even in a comment", imagesPlugin, runtimePlugin)
	}
}

func (c checker) checkVersion() {
	nodeadmVersion := "3"
	if c.images == oldCRI {
		nodeadmVersion = "2"
	}

	version := c.known("version")
	if version == nil || !version.Is(tree.Int) || version.Text == nodeadmVersion {
		return
	}

	switch version.Text {
	case "3":
		c.checkEarlyVersion3(version)
	case "1", "2":
		c.mayFail(version, "nodeadm's own settings are written for config version "+nodeadmVersion, "remove the line")
	default:
		c.mayFail(version, "containerd 1 and 2.1 do not know this version", "remove the line")
	}
}

// checkEarlyVersion3 is for version = 3 where no plugin of containerd 2 is named, so that nodeadm writes version 2.
func (c checker) checkEarlyVersion3(version *setting) {
	c.checkVersion3(version, "remove the line")

	if c.lacks("plugins", runtimePlugin) {
		c.report.Warnf(version.at, finding.ContainerdUnknown,
			"with version 3, containerd ignores nodeadm's own settings, which are written for config version 2").
			Hint("remove the line, or name the plugin %s", runtimePlugin)
	}
}

func (c checker) checkSocket() {
	address := c.knownString("grpc", "address")
	endpoint := cmp.Or(c.KubeletEndpoint, Socket)
	if address == nil || text.HasHole(endpoint) {
		return
	}
	if socketPath(address.Text) == socketPath(endpoint) {
		return
	}

	message := "containerd listens on this address, but kubelet connects to " + endpoint
	const hint = "remove the address, or set kubelet's containerRuntimeEndpoint to it"
	if c.Mentions(socketPath(endpoint)) > 0 { // a script may link the two
		c.mayFail(address, message, hint)
	} else {
		c.fail(address, message, hint)
	}
}

// socketPath spells an address in one way: /var/run is a link to /run.
func socketPath(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "unix://"), "/var")
}

// isFullName reports whether a plugin is named as in io.containerd.grpc.v1.cri.
func isFullName(plugin string) bool { return strings.Count(plugin, ".") >= 3 }

func (c checker) checkDisabledPlugins() {
	disabled := c.find("disabled_plugins")
	if disabled == nil {
		return
	}

	for _, name := range disabled.Strings() {
		if c.report.Unchecked(disabled.at, name) {
			continue
		}
		if slices.Contains(criPlugins, name) || !isFullName(name) {
			message := fmt.Sprintf("disabled_plugins cannot have %q: it takes only full plugin names, and kubelet needs CRI", name)
			c.fail(disabled, message, "remove it")
		}
	}
}

func (c checker) checkDurations() {
	for _, key := range []string{"stream_idle_timeout", "image_pull_progress_timeout", "drain_exec_sync_io_timeout"} {
		for _, plugin := range lo.Uniq([]string{oldCRI, c.images, c.runtime}) {
			timeout := c.knownString("plugins", plugin, key)
			if timeout == nil || timeout.Text == "" {
				continue
			}

			if _, err := time.ParseDuration(timeout.Text); err != nil {
				c.fail(timeout, key+" is not a duration", `write it as "5m0s"`)
			}
		}
	}
}

func (c checker) checkSnapshotter() {
	path := []string{"plugins", imagesPlugin, "snapshotter"}
	if c.images == oldCRI {
		path = []string{"plugins", oldCRI, "containerd", "snapshotter"}
	}

	snapshotter := c.known(path...)
	if snapshotter == nil {
		return
	}

	// containerd 2 migrates the old plugin's snapshotter only beside a table of runtimes, which nodeadm's template has.
	reachesCRI := c.images == imagesPlugin || !c.isWholeFile || c.find("plugins", oldCRI, "containerd", "runtimes") != nil
	if c.major() == containerd2 && c.isBuiltInAufs(snapshotter) && reachesCRI {
		c.failOn(containerd2, snapshotter, "the snapshotter aufs is removed, so CRI does not load", "use overlayfs")
		return
	}

	isBuiltIn := snapshotter.Text == "overlayfs" || snapshotter.Text == "native"
	if !isBuiltIn && c.lacks("proxy_plugins", snapshotter.Text) {
		message := fmt.Sprintf("CRI does not load unless the image has the snapshotter %q", snapshotter.Text)
		c.mayFail(snapshotter, message, "use overlayfs, or define it in proxy_plugins")
	}
}

func (c checker) checkRegistry() {
	if c.mayClearConfigPath() {
		return
	}

	const hint = `write a hosts.toml under /etc/containerd/certs.d, or set config_path = "" in the registry table`
	if mirrors := c.find("plugins", c.images, "registry", "mirrors"); mirrors != nil && hasSureChild(mirrors.Node) {
		c.fail(mirrors, "the CRI plugin does not load with both registry.mirrors and config_path, which nodeadm sets", hint)
	}

	for _, host := range c.names("plugins", oldCRI, "registry", "configs") {
		switch tls := c.find("plugins", oldCRI, "registry", "configs", host, "tls"); {
		case tls == nil:
		case c.major() == containerd1:
			c.failOn(containerd1, tls, "CRI does not load with both a registry's tls table and config_path, which nodeadm sets", hint)
		default:
			c.report.Warnf(tls.at, finding.DependsOnNode,
				"containerd 2 ignores a registry's tls table, and with containerd 1 the node would not join").Hint(hint)
		}
	}
}

// mayClearConfigPath reports whether the user takes back nodeadm's config_path, or a hole may.
func (c checker) mayClearConfigPath() bool {
	path := []string{"plugins", c.images, "registry", "config_path"}
	configPath := c.find(path...)
	if configPath == nil {
		return !c.lacks(path...)
	}

	mayBeEmpty := text.IsOnlyHoles(configPath.Text)
	if mayBeEmpty {
		c.report.Unchecked(configPath.at, configPath.Text)
	}
	return mayBeEmpty || configPath.Text == ""
}

// hasSureChild does not count a gap, which may be empty.
func hasSureChild(table *tree.Node) bool { return !lo.EveryBy(table.Children, (*tree.Node).IsGap) }

func (c checker) checkDefaultRuntime() {
	name := c.knownString("plugins", c.runtime, "containerd", "default_runtime_name")
	if name == nil || name.Text == "runc" {
		return
	}
	if !c.lacks("plugins", c.runtime, "containerd", "runtimes", name.Text) {
		return
	}

	if name.Text == "nvidia" {
		c.mayFail(name, "nodeadm defines the runtime nvidia only on NVIDIA images, and makes it the default there", "remove the line")
		return
	}
	c.fail(name, fmt.Sprintf("the default runtime %q is not defined", name.Text), "add a table for it under containerd.runtimes")
}

// checkCNIFolders is for nodeadm's template of config version 3, which sets bin_dir.
func (c checker) checkCNIFolders() {
	folders := c.find(c.inRuntimePlugin("cni", "bin_dirs")...)
	if folders == nil || c.report.Unchecked(folders.at, folders.Strings()...) {
		return
	}

	binDir := c.inRuntimePlugin("cni", "bin_dir")
	keepsBinDir := c.lacks(binDir...) || c.given("cni", "bin_dir") != nil
	isDefault := len(folders.Items()) == 0 || slices.Equal(folders.Strings(), []string{"/opt/cni/bin"})
	if keepsBinDir && !isDefault && c.mayHave(containerd2) {
		c.fail(folders, "CRI does not load with both bin_dirs and bin_dir, which nodeadm sets", `set bin_dir = "" in the same table`)
	}
}

func (c checker) checkBaseSpecs() {
	const nodeadmSpec = "/etc/containerd/base-runtime-spec.json"

	for _, name := range c.names("plugins", c.runtime, "containerd", "runtimes") {
		spec := c.known("plugins", c.runtime, "containerd", "runtimes", name, "base_runtime_spec")
		if spec == nil || spec.Text == "" || spec.Text == nodeadmSpec {
			continue
		}

		isNamedElsewhere := c.Mentions(spec.Text) > 1 // this setting is one mention
		if !isNamedElsewhere {
			message := "CRI does not load unless the image has the file " + spec.Text
			c.mayFail(spec, message, "write it in your user data, or use baseRuntimeSpec")
		}
	}
}
