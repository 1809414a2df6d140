//go:build linux

package boot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/testing/sweep"
	"github.com/udgen/udgen/userdata"
)

const (
	containerdFile = "/etc/containerd/config.toml"
	oldCRIPlugin   = "[plugins.'io.containerd.grpc.v1.cri']\n"
	runtimePlugin  = "[plugins.'io.containerd.cri.v1.runtime']\n"
)

// At boot.Release, the image for Kubernetes 1.33 has containerd 1, and that for 1.34 has containerd 2.
var (
	withContainerd1 = boot.Image{Minor: 33, Containerd: 1}
	withContainerd2 = boot.Image{Minor: 34, Containerd: 2}
)

func containerdNodeConfig(toml string) string {
	return sample.NodeConfig + "spec:\n  containerd:\n    config: |\n      " + strings.ReplaceAll(toml, "\n", "\n      ") + "\n"
}

func bootDocument(t *testing.T, image boot.Image, document string) (boot.Result, userdata.Findings) {
	t.Helper()
	data, findings := boot.UserData(on(image.Minor, userdata.Config{UserData: sample.Documents(document)}))
	isScript := strings.HasPrefix(document, "#!")
	return run(t, boot.Request{Image: image, UserData: data, SkipCloudInit: !isScript, Files: []string{containerdFile}}), findings
}

func TestEachContainerdGetsAnErrorExactlyIfTheNodeStaysOut(t *testing.T) {
	for name, document := range map[string]string{
		"systemd_cgroup":     containerdNodeConfig(oldCRIPlugin + "systemd_cgroup = true"),
		"a wrong type of it": containerdNodeConfig(oldCRIPlugin + "systemd_cgroup = 'yes'"),
		"no_pivot":           containerdNodeConfig(oldCRIPlugin + "containerd.no_pivot = true"),
		"runtime_root":       containerdNodeConfig(oldCRIPlugin + "containerd.runtimes.runc.runtime_root = '/own'"),
		"a tls table":        containerdNodeConfig(oldCRIPlugin + "registry.configs.a.tls.insecure_skip_verify = true"),
		"a comment":          containerdNodeConfig("# io.containerd.cri.v1.images\n" + oldCRIPlugin),
		"bin_dirs":           containerdNodeConfig(runtimePlugin + "cni.bin_dirs = ['/opt/own']"),
		"bin_dirs alone":     containerdNodeConfig(runtimePlugin + "cni = {bin_dir = '', bin_dirs = ['/opt/cni/bin', '/opt/own']}"),
		"added mirrors": "#!/bin/bash\n" +
			written(">> "+containerdFile, "[plugins.'io.containerd.grpc.v1.cri'.registry.mirrors.a]\nendpoint = ['https://a.example']"),
	} {
		for _, image := range []boot.Image{withContainerd1, withContainerd2} {
			t.Run(fmt.Sprint(name, "/containerd ", image.Containerd), func(t *testing.T) {
				t.Parallel()
				node, findings := bootDocument(t, image, document)
				agree(t, findings, node, sweep.Exception{})
			})
		}
	}
}

// The snapshotter aufs keeps a node out wherever containerd 2 reads it, which shows the tables that it ignores.
func TestWhereContainerd2ReadsTheOldPlugin(t *testing.T) {
	const aufs = "containerd.snapshotter = 'aufs'\ncontainerd.runtimes.runc.runtime_type = 'io.containerd.runc.v2'"
	whole := func(toml string) string { return "#!/bin/bash\n" + written("> "+containerdFile, toml) }

	for name, c := range map[string]struct {
		document  string
		isIgnored bool
	}{
		"a NodeConfig":     {document: containerdNodeConfig(oldCRIPlugin + aufs)},
		"config version 2": {document: whole("version = 2\n" + oldCRIPlugin + aufs)},
		"config version 1": {document: whole("[plugins.cri]\n" + aufs), isIgnored: true},
		"no version":       {document: whole(oldCRIPlugin + aufs), isIgnored: true},
		"after a comment":  {document: containerdNodeConfig("# io.containerd.cri.v1.images\n" + oldCRIPlugin + aufs), isIgnored: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node, findings := bootDocument(t, withContainerd2, c.document)
			agree(t, findings, node, sweep.Exception{})

			expect.Equal(t, "joined", c.isIgnored, node.Joined)
			expect.Equal(t, "a warning that it is ignored", c.isIgnored, slices.ContainsFunc(findings, isIgnoredByContainerd))
		})
	}
}

func isIgnoredByContainerd(f userdata.Finding) bool { return f.Code == finding.ContainerdUnknown }

func TestContainerd2DropsTheKeysThatItRemoved(t *testing.T) {
	keys := []string{"disable_cgroup", "default_runtime]", "untrusted_workload_runtime"}
	document := containerdNodeConfig(oldCRIPlugin + `disable_cgroup = true
containerd.default_runtime.runtime_type = 'io.containerd.runc.v2'
containerd.untrusted_workload_runtime.runtime_type = 'io.containerd.runc.v2'`)

	for image, lost := range map[boot.Image]int{withContainerd1: 0, withContainerd2: len(keys)} {
		node, findings := bootDocument(t, image, document)
		agree(t, findings, node, sweep.Exception{})

		dropped := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.Contains(node.Files[containerdFile], key) })
		expect.Equal(t, "keys that are dropped", lost, len(dropped))
		expect.Equal(t, "warnings", lost, lo.CountBy(findings, isIgnoredByContainerd))
	}
}
