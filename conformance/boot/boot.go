//go:build linux

// Package boot starts AL2023 nodes without AWS: user data goes through real
// systemd, cloud-init, nodeadm, containerd and kubelet to a real kube-apiserver.
//
// Three processes take part, all of them this program. The caller holds a Pool of
// labs. A lab has its own network, with only loopback, in which it runs etcd, the API
// server and the metadata service. It starts one node at a time, in further
// namespaces and in new cgroups. A lab cleans up and ends when its standard input
// closes, so nothing outlives the caller, however that ends.
package boot

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/udgen/udgen/userdata"
)

// Image says which programs a node has.
type Image struct {
	Minor      int // of kubelet
	Containerd int // its major version
}

// AllMinors are the versions of kubelet that can be booted. Those after 1.34 take minutes to build, so of them Minors, which are
// the ones that make boot installs, has only the newest.
var (
	AllMinors = []int{29, 30, 31, 32, 33, 34, 35, 36, 37}
	Minors    = []int{29, 30, 31, 32, 33, 34, 37}
)

// Release is that of the image whose nodeadm the nodes run. It has no maxPodsExpression, and reads no drop-ins.
const Release = "v20251001"

// Request is one boot.
type Request struct {
	Image
	UserData []byte
	// SkipCloudInit saves a second where the user data has only NodeConfigs.
	SkipCloudInit bool
	// Files are read from the node once it has settled.
	Files []string
	// WithMetrics also asks kubelet for its /metrics.
	WithMetrics bool
	// WaitForScripts lets the scripts end even when the node is sure not to join.
	WaitForScripts bool
	// Reboot restarts the node once it has joined. The result is that of the boot after.
	Reboot bool
	// Probes replace the boot: each is run alone, in the sandbox.
	Probes []Probe
}

// Probe is one start of a program, which must end by itself.
type Probe struct {
	Program string // empty means kubelet
	Args    []string
	// Config is a KubeletConfiguration, if it needs one.
	Config string
}

// Result is what became of a node.
type Result struct {
	// Joined says that the Node became Ready.
	Joined bool
	// Failure names the unit that kept it from joining, and Log is the end of that unit's output.
	Failure, Log string
	// TimedOut says that nothing failed, and no Node became Ready in time. A busy host can cause that.
	TimedOut bool
	// Reboots counts those that the request asked for, and those of the node's own scripts.
	Reboots int

	Labels map[string]string
	Taints []userdata.Taint
	// Pods is how many the Node takes.
	Pods string
	// Config is kubelet's /configz, unless the configuration turns that off.
	Config  map[string]any
	Metrics string

	// Scripts names what cloud-init ran, in order. Output is what those scripts,
	// and then the postBootstrap ones, wrote. Both cover all of the node's boots.
	Scripts []string
	Output  string
	Files   map[string]string

	// Requests are those that the mirror and the proxy got, in order.
	Requests []string
	// Probes holds the output of each probe.
	Probes []string
}

// reply is a lab's answer. An Error is the harness's own, and no verdict on the node.
type reply struct {
	Result Result
	Error  string
}

const stageVariable = "UDGEN_BOOT_STAGE"

// RunStage must be the first call of main or TestMain. In a lab or a node it does not return.
func RunStage() {
	stage := map[string]func() error{"lab": runLab, "node": runNode}[os.Getenv(stageVariable)]
	if stage == nil {
		return
	}
	if err := stage(); err != nil {
		fmt.Fprintln(os.Stderr, "boot:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// stageCommand starts this program again, in new namespaces.
func stageCommand(stage string, namespaces uintptr) *exec.Cmd {
	command := exec.Command("/proc/self/exe")
	command.Env = []string{stageVariable + "=" + stage, "UDGEN_TOOLS=" + tool()}
	// In a group of its own, it is spared the terminal's Ctrl-C, and can clean up.
	command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces, Setpgid: true}
	return command
}

// tool is a path below the folder that scripts/tools.sh fills.
func tool(path ...string) string {
	return filepath.Join(os.Getenv("UDGEN_TOOLS"), filepath.Join(path...))
}

func kubeletPath(minor int) string { return tool(fmt.Sprintf("kubelet-1.%d", minor), "bin", "kubelet") }
