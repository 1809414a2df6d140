package bottlerocket

import (
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// Release is the minor number of a Bottlerocket release: 50 for v1.50.0. It is 0 unless an alias pins one.
type Release int

const (
	// lastListed is the last release of which settingsShape is known to have every key.
	lastListed Release = 57
	// lastDated is the last release of which it is known what it added.
	lastDated Release = 51
)

// ParseRelease reads a release such as v1.50.0.
func ParseRelease(name string) Release {
	if name == "" {
		return 0
	}
	minor, _ := strconv.Atoi(lo.NthOrEmpty(versionPattern().FindStringSubmatch(name), 1))
	return Release(minor)
}

// added lists the keys below settings that each release added. A * is any name.
// It is complete from 1.15 on; older releases have no images for Kubernetes 1.28 or later.
var added = []struct {
	release Release
	keys    string
}{
	{8, "boot autoscaling network.hosts kubernetes.pod-pids-limit kubernetes.provider-id"},
	{9, "kernel.modules kubernetes.image-gc-high-threshold-percent kubernetes.image-gc-low-threshold-percent"},
	{10, "dns container-runtime boot.reboot-to-reconcile kubernetes.log-level"},
	{11, "aws.config aws.credentials aws.profile kubernetes.credential-providers kubernetes.server-certificate kubernetes.server-key"},
	{12, "oci-defaults"},
	{13, "kubernetes.hostname-override"},
	{15, "kubernetes.seccomp-default"},
	{16, "kernel.modules.*.autoload"},
	{21, "kubernetes.reserved-cpus kubernetes.hostname-override-source"},
	{22, keyCommands},
	{23, "kubelet-device-plugins nvidia-container-runtime"},
	{25, "kubelet-device-plugins.nvidia.device-sharing-strategy kubelet-device-plugins.nvidia.time-slicing"},
	{30, "kubernetes.device-ownership-from-security-context"},
	{34, "kubelet-device-plugins.nvidia.device-partitioning-strategy kubelet-device-plugins.nvidia.mig"},
	{39, "kubernetes.container-log-max-workers kubernetes.container-log-monitor-interval kubernetes.single-process-oom-kill"},
	{41, "kubernetes.memory-swap-behavior"}, // at the earliest
	{44, "container-runtime-plugins container-runtime.snapshotter"},
	{45, "kubernetes.static-pods-enabled"}, // at the earliest
	{47, `bootstrap-containers.*.command host-containers.*.command container-runtime.concurrent-download-chunk-size
		container-runtime.concurrent-layer-fetch-buffer`},
	{50, "kubernetes.kube-reserved.pid kubernetes.system-reserved.pid"},
	{51, `image-verifier-plugins kubernetes.image-minimum-gc-age kubernetes.image-maximum-gc-age kubernetes.ids-per-pod
		kubernetes.max-parallel-image-pulls`},
	// These came in this release or in a later one.
	{lastDated + 1, `kubelet-device-plugins.nvidia.mps kubelet-device-plugins.nvidia.enabled kubelet-dra-drivers measurement
		kernel.hugepages container-runtime.max-concurrent-unpacks container-runtime.cgroup-writable kubernetes.container-runtime-endpoint
		kubernetes.topology-manager-policy-options kubernetes.memory-reservation-policy kubernetes.memory-throttling-factor`},
}

// CheckKeys reports the keys under root that are newer than the release.
func (release Release) CheckKeys(r *diag.Report, root *tree.Node, place func(*tree.Node) diag.Place) {
	for _, row := range added {
		if release == 0 || (row.release <= release && row.release <= lastDated) {
			continue
		}
		for key := range strings.FieldsSeq(row.keys) {
			for _, node := range matches(root.Get("settings"), key) {
				if release < row.release {
					r.Errorf(place(node), diag.BottlerocketInvalid,
						"Bottlerocket 1.%d does not boot with settings.%s, which no release before 1.%d has", release, key, row.release).
						Hint("pin a later release, or remove it")
				} else {
					r.Warnf(place(node), diag.DependsOnNode,
						"settings.%s came after Bottlerocket 1.%d, and udgen does not know whether 1.%d has it", key, lastDated, release).
						Hint("look it up in the settings reference of that release")
				}
			}
		}
	}
}

// matches finds the nodes at a dotted path, in which * is any key.
func matches(table *tree.Node, path string) []*tree.Node {
	key, rest, goesOn := strings.Cut(path, ".")
	found := lo.Filter(table.Entries(), func(entry *tree.Node, _ int) bool { return key == "*" || entry.Key == key })
	if !goesOn {
		return found
	}
	return lo.FlatMap(found, func(entry *tree.Node, _ int) []*tree.Node { return matches(entry, rest) })
}
