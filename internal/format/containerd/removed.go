package containerd

import (
	"fmt"
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// These rules are for what containerd 2 removed. Source: its RELEASES.md, and boots with 1.6 and 2.1.

const (
	linuxRuntime = "io.containerd.runtime.v1.linux"
	runcV1       = "io.containerd.runc.v1"
	runcV2       = "io.containerd.runc.v2"
	aufs         = "aufs"
)

// removedKeys are those with a type in data/keys.txt that only containerd 1 looks at.
var removedKeys = []string{
	"cri.systemd_cgroup", "cri.disable_cgroup", "cri.containerd.no_pivot",
	"cri.containerd.default_runtime", "cri.containerd.untrusted_workload_runtime",
	"cri.containerd.runtimes.*.runtime_engine", "cri.containerd.runtimes.*.runtime_root",
}

func (c checker) checkRemoved() {
	c.checkRemovedKey(c.given("disable_cgroup"), "remove it")
	c.checkRemovedTable("default_runtime", "define the runtime under containerd.runtimes, and name it in default_runtime_name")
	c.checkRemovedTable("untrusted_workload_runtime", "define it as containerd.runtimes.untrusted")

	defaultType := c.defaultRuntimeTypePath()
	c.checkLinuxRuntimeKey(c.given("systemd_cgroup"), defaultType, "remove it: runc has the option SystemdCgroup, which nodeadm sets")
	c.checkLinuxRuntimeKey(c.given("containerd", "no_pivot"), defaultType, "set NoPivotRoot in the runtime's options")

	for _, name := range c.names(c.inRuntimePlugin("containerd", "runtimes")...) {
		given := func(keys ...string) *setting {
			return c.given(slices.Concat([]string{"containerd", "runtimes", name}, keys)...)
		}
		ownType := c.inRuntimePlugin("containerd", "runtimes", name, "runtime_type")

		c.checkLinuxRuntimeKey(given("runtime_engine"), ownType, "set BinaryName in the runtime's options")
		c.checkLinuxRuntimeKey(given("runtime_root"), ownType, "set Root in the runtime's options")
		c.checkRemovedKey(given("options", "CriuPath"), "remove it, and put criu on containerd's PATH")

		if given("runtime_path") == nil { // or else the user brings the shim
			c.checkRuntimeType(name, c.known(ownType...))
		}
		if snapshotter := given("snapshotter"); snapshotter != nil && c.isBuiltInAufs(snapshotter) {
			c.reportBrokenRuntime(name, snapshotter, "the snapshotter aufs is removed", "use overlayfs")
		}
	}
}

func (c checker) inRuntimePlugin(keys ...string) []string {
	return slices.Concat([]string{"plugins", c.runtime}, keys)
}

// given finds a value in the runtime plugin, unless it is empty or false: containerd 1 prints each key so in its default configuration.
func (c checker) given(keys ...string) *setting {
	found := c.known(c.inRuntimePlugin(keys...)...)
	if found == nil || found.Value() == "" || found.Value() == false {
		return nil
	}
	return found
}

func (c checker) checkRemovedKey(key *setting, hint string) {
	if key != nil {
		c.ignoredOn(containerd2, key, key.Key, hint)
	}
}

// checkRemovedTable is for one that defines a runtime, which counts only if it has a type.
func (c checker) checkRemovedTable(name, hint string) {
	if runtimeType := c.given("containerd", name, "runtime_type"); runtimeType != nil {
		c.ignoredOn(containerd2, runtimeType, name, hint)
	}
}

// checkLinuxRuntimeKey is for a key that containerd 1 refuses unless the runtime has the type linuxRuntime.
func (c checker) checkLinuxRuntimeKey(key *setting, typePath []string, hint string) {
	if key == nil {
		return
	}

	if c.mayHave(containerd1) && c.hasOtherType(typePath) {
		message := fmt.Sprintf("CRI does not load with %s, which is only for the runtime type %s", key.Key, linuxRuntime)
		c.failOn(containerd1, key, message, hint)
		return
	}
	c.checkRemovedKey(key, hint)
}

// hasOtherType reports whether a runtime is sure not to have the type linuxRuntime. The path is nil if the runtime is not known.
func (c checker) hasOtherType(typePath []string) bool {
	if typePath == nil {
		return false
	}
	if runtimeType := c.known(typePath...); runtimeType != nil {
		return runtimeType.Text != linuxRuntime
	}
	return c.lacks(typePath...)
}

// defaultRuntimeTypePath leads to the type of containerd 1's default runtime. It is nil if that runtime is not known.
func (c checker) defaultRuntimeTypePath() []string {
	if c.given("containerd", "default_runtime", "runtime_type") != nil {
		return c.inRuntimePlugin("containerd", "default_runtime", "runtime_type")
	}
	if name := c.defaultRuntimeName(); name != "" {
		return c.inRuntimePlugin("containerd", "runtimes", name, "runtime_type")
	}
	return nil
}

// defaultRuntimeName is "" if it is not known.
func (c checker) defaultRuntimeName() string {
	path := c.inRuntimePlugin("containerd", "default_runtime_name")
	if name := c.knownString(path...); name != nil {
		return name.Text
	}

	mayBeNVIDIAImage := c.find(c.inRuntimePlugin("containerd", "runtimes", "nvidia")...) != nil // there it is the default
	if !c.lacks(path...) || mayBeNVIDIAImage {
		return ""
	}
	return "runc"
}

func (c checker) checkRuntimeType(name string, runtimeType *setting) {
	if runtimeType == nil || !runtimeType.Is(tree.String) {
		return
	}

	// containerd looks for a program that is named after the type, and a script may install that.
	lacksShim := runtimeType.Text == runcV1 && c.Mentions("containerd-shim-runc-v1") == 0
	if lacksShim || runtimeType.Text == linuxRuntime {
		c.reportBrokenRuntime(name, runtimeType, "the runtime type "+runtimeType.Text+" is removed", "use "+runcV2)
	}
}

func (c checker) isBuiltInAufs(snapshotter *setting) bool {
	return snapshotter.Text == aufs && c.lacks("proxy_plugins", aufs)
}

// reportBrokenRuntime is for what containerd 2 notices only when it starts a pod, so that the node registers.
func (c checker) reportBrokenRuntime(name string, cause *setting, message, hint string) {
	if !c.mayHave(containerd2) {
		return
	}

	severity, effect := finding.Warning, fmt.Sprintf("no pod can start with the runtime %q", finding.Short(name))
	if name == c.defaultRuntimeName() && c.major() == containerd2 && !c.IsEdited {
		severity, effect = finding.Error, "no pod would start"
	}
	c.report.Add(severity, cause.at, finding.ContainerdInvalid, "%s%s, so %s", c.scope(containerd2), message, effect).Hint("%s", hint)
}
