package eksctl_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

func TestUbuntuOnCgroupV1(t *testing.T) {
	const grubLine = "echo GRUB_CMDLINE_LINUX=systemd.unified_cgroup_hierarchy=0 >> /etc/default/grub"
	group := func(fields ...string) string {
		config := selfManaged(append([]string{"amiFamily: Ubuntu2404", "preBootstrapCommands: [" + grubLine + "]"}, fields...)...)
		return strings.Replace(config, "1.32", "1.35", 1)
	}
	withFlag := func(flag string) string {
		call := `  /etc/eks/bootstrap.sh prod --kubelet-extra-args "${KUBELET_EXTRA_ARGS} ` + flag + `"`
		return group("overrideBootstrapCommand: |", "  "+sourceHelper, call)
	}

	expect.Rules(t, expect.Validate, []rule{
		row(group(), "warning kubelet-invalid:7", "cgroup v1", group("kubeletExtraConfig: {failCgroupV1: false}")),
		row(withFlag("--v=2"), "warning kubelet-invalid:7", "failCgroupV1", withFlag("--fail-cgroupv1=false")),
	})
}
