package containerd_test

import (
	"fmt"
	"testing"

	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/testing/expect"
)

const (
	runcType = cri + "containerd.runtimes.runc.runtime_type = "
	runcV1   = "'io.containerd.runc.v1'"
	runcV2   = "'io.containerd.runc.v2'"
	linuxV1  = "'io.containerd.runtime.v1.linux'"

	noPodMayStart = "warning containerd-invalid:"
)

func TestWhichContainerdAnImageHas(t *testing.T) {
	var onVersion1 []string
	onVersion2, onEither := []string{invalid + "2"}, []string{noPodMayStart + "2"}

	for _, image := range []struct {
		minor   int
		release string
		want    []string
	}{
		{minor: 29, want: onVersion1},
		{minor: 29, release: "v20260318", want: onVersion1},
		{minor: 30, want: onEither},
		{minor: 30, release: "v20251208", want: onVersion1},
		{minor: 30, release: "v20251209", want: onVersion2},
		{minor: 31, release: "v20251107", want: onVersion1},
		{minor: 31, release: "v20251108", want: onVersion2},
		{minor: 32, release: "v20251022", want: onVersion1},
		{minor: 32, release: "v20251023", want: onVersion2},
		{minor: 33, release: "v20251015", want: onVersion1},
		{minor: 33, release: "v20251016", want: onVersion2},
		{minor: 33, release: withHoles("$A"), want: onEither},
		{minor: 33, want: onEither},
		{minor: 34, want: onVersion2},
		{want: onEither},
		{release: "v20250914", want: onVersion1},
		{release: "v20250915", want: onEither},
		{release: "v20260318", want: onEither},
		{release: "v20260319", want: onVersion2},
	} {
		t.Run(fmt.Sprint(image.minor, " ", image.release), func(t *testing.T) {
			expect.Findings(t, on(containerd.Node{Minor: image.minor, Release: image.release})(runcType+runcV1), image.want)
		})
	}
}

func TestWhatContainerd2Removed(t *testing.T) {
	const own = "containerd.runtimes.own."

	expect.Rules(t, on(containerd.Node{Minor: 34}), []expect.Rule[string]{
		rule(runcType+"@", runcV1, runcV2, invalid+"2", "no pod would start"),
		rule(runcType+"@", linuxV1, runcV2, invalid+"2", "io.containerd.runtime.v1.linux is removed"),
		rule(runcType+"@", "'$A'", runcV2, unchecked+"2", "${A}"),
		rule(runcType+runcV1+"\n@", "", "containerd.runtimes.runc.runtime_path = '/own'", invalid+"2", "use io.containerd.runc.v2"),
		rule(runcType+runcV1+" # @", "", "containerd-shim-runc-v1", invalid+"2", "is removed"),
		rule(runcType+"@ # dnf install containerd-1.7.27", runcV1, runcV2, noPodMayStart+"2", "on an image with containerd 2"),
		rule(runcType+"@\ncontainerd.runtimes.nvidia = {}", runcV1, runcV2, noPodMayStart+"2", `the runtime "runc"`),
		rule(runtime+own+"runtime_type = @", runcV1, runcV2, noPodMayStart+"2", `the runtime "own"`),
		rule(runtime+own+"runtime_type = @\ncontainerd.default_runtime_name = 'own'", runcV1, runcV2, invalid+"2", "no pod would"),
		rule(cri+own+"snapshotter = '@'", "aufs", "overlayfs", noPodMayStart+"2", "aufs is removed"),
		rule(cri+"containerd.snapshotter = 'aufs'\n@", "", "[proxy_plugins.aufs]", invalid+"2", "aufs is removed"),

		rule(cri+"systemd_cgroup = @", "true", "false", ignored+"2", "systemd_cgroup is ignored"),
		rule(cri+"systemd_cgroup = @", "'yes'", "''", ignored+"2", "SystemdCgroup"),
		rule(cri+"disable_cgroup = @", "true", "false", ignored+"2", "disable_cgroup is ignored"),
		rule(cri+"containerd.no_pivot = @", "true", "false", ignored+"2", "NoPivotRoot"),
		rule(cri+"containerd.default_runtime.runtime_type = @", runcV2, "''", ignored+"2", "default_runtime is ignored"),
		rule(cri+"containerd.untrusted_workload_runtime.runtime_type = @", runcV2, "''", ignored+"2", "runtimes.untrusted"),
		rule(cri+own+"runtime_engine = '@'", "/own", "", ignored+"2", "BinaryName"),
		rule(cri+own+"runtime_root = '@'", "/own", "", ignored+"2", "runtime_root is ignored"),
		rule(cri+own+"options.CriuPath = '@'", "/own", "", ignored+"2", "CriuPath is ignored"),
	})

	expect.Rules(t, on(containerd.Node{Minor: 34, IsEdited: true}), []expect.Rule[string]{
		rule(runcType+"@\ncontainerd.default_runtime_name = 'runc'", runcV1, runcV2, noPodMayStart+"2", "no pod can start"),
	})
}

func TestImagesWithContainerd1(t *testing.T) {
	expect.Rules(t, on(containerd.Node{Minor: 33, Release: "v20250807"}), []expect.Rule[string]{
		rule("@", images, cri, invalid+"1", "the image has containerd 1, where nodeadm refuses"),
		rule("version = @\n$A", "3", "2", invalid+"1", "version 3 cannot be read"),
		rule("[plugins.@]", "cri", "'io.containerd.nri.v1.nri'", invalid+"1", "not the full name"),
		rule(cri+"registry.configs.a.@ = {}", "tls", "auth", invalid+"2", "tls table"),
		rule(cri+"systemd_cgroup = @", "'yes'\ncontainerd.runtimes.runc.runtime_type = "+linuxV1, "false", invalid+"2", "a boolean"),
		rule(runcType+"@\nsystemd_cgroup = true", runcV1, linuxV1, invalid+"3", "CRI does not load with systemd_cgroup"),
		rule(cri+"containerd.no_pivot = true\n@", "", "containerd.default_runtime.runtime_type = "+linuxV1, invalid+"2", "no_pivot"),
		rule(runcType+"@\ncontainerd.runtimes.runc.runtime_engine = '/own'", runcV2, linuxV1, invalid+"3", "runtime_engine"),
		rule(runcType+"@\ncontainerd.runtimes.runc.runtime_root = '/own'", runcV2, "'$A'", invalid+"3", "runtime_root"),
	})

	expect.Rules(t, on(containerd.Node{Minor: 33, Release: "v20250806"}), []expect.Rule[string]{
		rule("@enable_cdi = true", runtime, cri, ignored+"1", "io.containerd.cri.v1.runtime is ignored"),
		rule("version = @\n$A", "3", "2", mayFail+"1", "version 3 cannot be read"),
	})
}
