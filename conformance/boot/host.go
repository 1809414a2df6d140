//go:build linux

package boot

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// checkHost says why nodes cannot be booted here, if they cannot.
func checkHost() error {
	if os.Geteuid() != 0 {
		return errors.New("booting a node needs root, to make namespaces and cgroups")
	}

	release, _ := os.ReadFile("/etc/os-release")
	isDebian12 := strings.Contains(string(release), "VERSION_CODENAME=bookworm")
	if !isDebian12 || runtime.GOARCH != "amd64" {
		return errors.New("booting a node needs Debian 12 on amd64, as the node's programs use the host's /usr")
	}

	var cgroupFS unix.Statfs_t
	if err := unix.Statfs(cgroupRoot, &cgroupFS); err != nil || cgroupFS.Type != unix.TMPFS_MAGIC {
		return errors.New("booting a node needs cgroup v1 or hybrid: the sandbox was not written for cgroup v2 alone")
	}

	swaps, _ := os.ReadFile("/proc/swaps")
	if hasSwap := strings.Count(string(swaps), "\n") > 1; hasSwap { // the first line is a heading
		return errors.New("booting a node needs a host without swap, with which kubelet does not start")
	}

	needed := []string{
		tool("bin", "etcd"), tool("bin", "kube-apiserver"), tool("nodeadm", "bin", "nodeadm"),
		tool("containerd-2", "bin", "containerd"), tool("debian", "root", "usr", "lib", "systemd", "systemd"),
	}
	for _, minor := range Minors {
		needed = append(needed, kubeletPath(minor))
	}

	for _, path := range needed {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("%w: run make boot, which installs the node's programs", err)
		}
	}
	return nil
}
