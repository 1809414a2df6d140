//go:build linux

package boot

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/udgen/udgen/internal/format/kubelet"
)

// nodeSetup is what a lab tells a new node.
type nodeSetup struct {
	labSetup
	Request
	BootID string
	// IsReboot says that the disk is as an earlier boot left it.
	IsReboot bool
}

// image holds the units and configuration that EKS's image has, and stand-ins for the programs that need AWS.
//
//go:embed image
var image embed.FS

// nodeRoot is the node's disk. The lab mounts it, so that it outlives a boot.
const nodeRoot = labFolder + "/root"

// unitFolder gets a new tmpfs at each boot, which hides Debian's units.
const unitFolder = "/usr/lib/systemd/"

// From 1.35 on kubelet exits on the host's cgroup v1, where the real image has v2. So a script passes the flag that prevents it,
// which no edit of the unit or of the configuration can lose.
const (
	wrappedKubelet = "/usr/libexec/kubelet"
	kubeletWrapper = "#!/bin/sh\nexec " + wrappedKubelet + ` --fail-cgroupv1=false "$@"` + "\n"
)

// runNode builds the node's file system, leaves the host's, and becomes systemd.
func runNode() error {
	// The cgroup namespace and the capabilities belong to this thread.
	runtime.LockOSThread()
	var n nodeSetup
	if err := json.NewDecoder(os.Stdin).Decode(&n); err != nil {
		return err
	}
	for _, step := range []func() error{
		n.Cgroups.enter, func() error { return unix.Unshare(unix.CLONE_NEWCGROUP) },
		n.mountPrograms, n.writeImage, n.mountKernel, mountDevices, leaveHost,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if n.Probes != nil {
		return runProbes(n.Probes)
	}
	return unix.Exec("/usr/lib/systemd/systemd", []string{"systemd"}, []string{"container=udgen"})
}

// mounter keeps the first error, and does nothing after it.
type mounter struct{ err error }

func (m *mounter) do(step func() error) {
	if m.err == nil {
		m.err = step()
	}
}

// mount mounts a file system on a folder of the node, which it makes.
func (m *mounter) mount(kind, target string, flags uintptr, options string) {
	m.do(func() error { return os.MkdirAll(nodeRoot+target, 0o755) })
	m.do(func() error {
		return os.NewSyscallError("mount "+target, unix.Mount(kind, nodeRoot+target, kind, flags, options))
	})
}

// bind puts a file of the host in the node, read-only.
func (m *mounter) bind(source, target string) {
	if _, err := os.Lstat(nodeRoot + target); err != nil {
		m.do(func() error { return os.WriteFile(nodeRoot+target, nil, 0o755) })
	}
	m.do(func() error {
		return os.NewSyscallError("bind "+target, unix.Mount(source, nodeRoot+target, "", unix.MS_BIND, ""))
	})
	m.readOnly(target)
}

func (m *mounter) readOnly(target string) {
	m.do(func() error {
		return unix.Mount("", nodeRoot+target, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, "")
	})
}

func (m *mounter) link(destination, name string) {
	_ = os.Remove(nodeRoot + name) // an earlier boot may have made it
	m.do(func() error { return os.Symlink(destination, nodeRoot+name) })
}

func (m *mounter) folders(names string) {
	for name := range strings.FieldsSeq(names) {
		m.do(func() error { return os.MkdirAll(nodeRoot+name, 0o755) })
	}
}

func (n nodeSetup) mountPrograms() error {
	var m mounter
	m.do(func() error { return unix.Mount(nodeRoot, nodeRoot, "", unix.MS_BIND, "") }) // pivot_root takes only a mount of the node's own
	m.folders("/.overlay/upper /.overlay/work /etc/systemd/system /run /tmp /root /home /mnt /opt/cni/bin /var/lib /var/tmp /var/log/boot")

	debian := tool("debian", "root", "usr")
	layers := fmt.Sprintf("lowerdir=%s:/usr,upperdir=%s/.overlay/upper,workdir=%[2]s/.overlay/work", debian, nodeRoot)
	m.mount("overlay", "/usr", 0, layers)
	for _, name := range []string{"/bin", "/sbin", "/lib", "/lib64"} {
		m.link("usr"+name, name)
	}
	m.link("/run", "/var/run")

	for _, hidden := range []string{"system", "system-generators", "system-environment-generators", "system.conf.d"} {
		m.mount("tmpfs", unitFolder+hidden, 0, "")
	}

	if n.Minor < kubelet.RefusesCgroupV1From {
		m.bind(kubeletPath(n.Minor), "/usr/bin/kubelet")
	} else {
		m.bind(kubeletPath(n.Minor), wrappedKubelet)
	}
	m.bind(tool("nodeadm", "bin", "nodeadm"), "/usr/bin/nodeadm")
	if n.Containerd == 2 {
		m.bind(tool("containerd-2", "bin", "containerd"), "/usr/bin/containerd")
	}

	m.do(func() error { return unix.Mount(logFolder, nodeRoot+"/var/log/boot", "", unix.MS_BIND, "") })
	m.folders("/etc/alternatives")
	m.link("/usr/bin/mawk", "/etc/alternatives/awk")
	return m.err
}

func (n nodeSetup) writeImage() error {
	files := map[string]string{
		"var/lib/cloud/seed/nocloud/user-data":           string(n.UserData),
		"var/lib/cloud/seed/nocloud/meta-data":           "instance-id: " + instanceID + "\n",
		"var/lib/kubelet/pki/kubelet-server-current.pem": string(n.Credentials.Certificate) + string(n.Credentials.Key),
		"etc/eks/kubelet-version.txt":                    fmt.Sprintf("v1.%d.0\n", n.Minor),
		"etc/eks/containerd-version.txt":                 fmt.Sprintf("%d.0.0\n", n.Containerd),
	}
	for _, target := range strings.Fields("sysinit basic shutdown slices local-fs network network-online") {
		files["usr/lib/systemd/system/"+target+".target"] = "[Unit]\n"
	}
	if n.Minor >= kubelet.RefusesCgroupV1From {
		files["usr/bin/kubelet"] = kubeletWrapper
	}
	if n.SkipCloudInit {
		files["etc/cloud/cloud-init.disabled"] = ""
	}

	err := fs.WalkDir(image, "image", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := image.ReadFile(name)
		files[strings.TrimPrefix(name, "image/")] = string(content)
		return err
	})

	if n.IsReboot {
		maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasPrefix("/"+name, unitFolder) })
	}
	for name := range files {
		_ = os.Remove(filepath.Join(nodeRoot, name)) // the host's may be a link, which a write would follow
	}
	return errors.Join(err, writeFiles(nodeRoot, files))
}

// sysctls are what kubelet wants to find under protectKernelDefaults, and what
// programs read. The node gets them as plain files, so it cannot change the host's.
func sysctls(bootID string) map[string]string {
	values := map[string]string{
		"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
		"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000", "kernel/random/boot_id": bootID + "\n",
	}
	for name := range strings.FieldsSeq(`kernel/pid_max kernel/threads-max kernel/cap_last_cap kernel/osrelease
		fs/nr_open fs/file-max net/core/somaxconn`) {
		values[name] = readText("/proc/sys/" + name)
	}
	return values
}

func (n nodeSetup) mountKernel() error {
	var m mounter
	m.mount("proc", "/proc", 0, "")
	m.mount("tmpfs", "/proc/sys", 0, "")
	m.do(func() error { return writeFiles(nodeRoot+"/proc/sys", sysctls(n.BootID)) })
	if _, err := os.Stat("/proc/sysrq-trigger"); err == nil {
		m.bind("/dev/null", "/proc/sysrq-trigger")
	}

	m.mount("sysfs", "/sys", unix.MS_RDONLY, "")
	// A program that saw a cloud's name in these would ask the real metadata address.
	for _, folder := range []string{"/sys/class/dmi", "/sys/devices/virtual/dmi", "/sys/hypervisor", "/sys/firmware"} {
		if _, err := os.Stat(nodeRoot + folder); err == nil {
			m.mount("tmpfs", folder, unix.MS_RDONLY, "")
		}
	}

	m.mount("tmpfs", cgroupRoot, 0, "mode=755")
	for _, h := range n.Cgroups.Hierarchies {
		switch {
		case h.Controllers == "":
			m.mount("cgroup2", h.Mount, 0, "")
		case strings.HasPrefix(h.Controllers, "name="):
			m.mount("cgroup", h.Mount, 0, "none,"+h.Controllers)
		default:
			m.mount("cgroup", h.Mount, 0, h.Controllers)
		}

		if controllers := strings.Split(h.Controllers, ","); len(controllers) > 1 {
			for _, controller := range controllers {
				m.link(h.Controllers, cgroupRoot+"/"+controller)
			}
		}
	}
	m.readOnly(cgroupRoot) // or systemd would mount controllers that the host has not
	return m.err
}

func mountDevices() error {
	var m mounter
	m.mount("tmpfs", "/dev", 0, "mode=755")
	for name, minor := range map[string]uint32{"null": 3, "zero": 5, "random": 8, "urandom": 9, "kmsg": 3, "console": 3} {
		m.do(func() error { return unix.Mknod(nodeRoot+"/dev/"+name, unix.S_IFCHR|0o666, int(unix.Mkdev(1, minor))) })
	}
	m.link("/var/log/boot/syslog", "/dev/log")
	m.mount("tmpfs", "/run", 0, "mode=755")
	return m.err
}

func leaveHost() error {
	var m mounter
	m.do(func() error { return os.Chdir(nodeRoot) })
	m.do(func() error { return unix.PivotRoot(".", ".") })
	m.do(func() error { return unix.Unmount(".", unix.MNT_DETACH) })
	m.do(func() error { return os.Chdir("/") })
	m.do(func() error { return unix.Sethostname([]byte(privateDNSName)) })
	for _, capability := range []uintptr{
		unix.CAP_SYS_MODULE, unix.CAP_SYS_TIME, unix.CAP_SYS_BOOT, unix.CAP_SYS_RAWIO, unix.CAP_SYSLOG, unix.CAP_AUDIT_CONTROL,
	} {
		m.do(func() error { return unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) })
	}
	return m.err
}

func runProbes(probes []Probe) error {
	var outputs []string
	for _, probe := range probes {
		output, err := runProbe(probe)
		if err != nil {
			return err
		}
		outputs = append(outputs, output)
	}
	return json.NewEncoder(os.Stdout).Encode(outputs)
}

func runProbe(probe Probe) (string, error) {
	args := probe.Args
	if probe.Config != "" {
		args = append([]string{"--config=/run/probe.json"}, args...)
		if err := os.WriteFile("/run/probe.json", []byte(probe.Config), 0o600); err != nil {
			return "", err
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), joinLimit)
	defer cancel()

	program := "/usr/bin/" + cmp.Or(probe.Program, "kubelet")
	output, _ := exec.CommandContext(ctx, program, args...).CombinedOutput() // most probes are meant to fail
	if ctx.Err() != nil {
		return "", fmt.Errorf("the probe %v did not end", args)
	}
	return string(output), nil
}
