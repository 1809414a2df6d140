package brsettings

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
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
	if name == "" { // the usual case needs no pattern compiled
		return 0
	}

	match := versionPattern().FindStringSubmatch(name)
	if match == nil {
		return 0
	}

	minor, _ := strconv.Atoi(match[1])
	return Release(minor)
}

func (release Release) isPinned() bool { return release != 0 }

// added lists the keys below settings that each release added. A * is any name.
// It is complete from 1.15 on; older releases have no images for Kubernetes 1.28 or later.
var added = []struct {
	release Release
	keys    []string
}{
	{release: 8, keys: []string{
		"boot",
		"autoscaling",
		"network.hosts",
		"kubernetes.pod-pids-limit",
		"kubernetes.provider-id",
	}},
	{release: 9, keys: []string{
		"kernel.modules",
		"kubernetes.image-gc-high-threshold-percent",
		"kubernetes.image-gc-low-threshold-percent",
	}},
	{release: 10, keys: []string{"dns", "container-runtime", "boot.reboot-to-reconcile", "kubernetes.log-level"}},
	{release: 11, keys: []string{
		"aws.config",
		"aws.credentials",
		"aws.profile",
		"kubernetes.credential-providers",
		"kubernetes.server-certificate",
		"kubernetes.server-key",
	}},
	{release: 12, keys: []string{"oci-defaults"}},
	{release: 13, keys: []string{"kubernetes.hostname-override"}},
	{release: 15, keys: []string{"kubernetes.seccomp-default"}},
	{release: 16, keys: []string{"kernel.modules.*.autoload"}},
	{release: 21, keys: []string{"kubernetes.reserved-cpus", "kubernetes.hostname-override-source"}},
	{release: 22, keys: []string{keyCommands}},
	{release: 23, keys: []string{"kubelet-device-plugins", "nvidia-container-runtime"}},
	{release: 25, keys: []string{
		"kubelet-device-plugins.nvidia.device-sharing-strategy",
		"kubelet-device-plugins.nvidia.time-slicing",
	}},
	{release: 30, keys: []string{"kubernetes.device-ownership-from-security-context"}},
	{release: 34, keys: []string{
		"kubelet-device-plugins.nvidia.device-partitioning-strategy",
		"kubelet-device-plugins.nvidia.mig",
	}},
	{release: 39, keys: []string{
		"kubernetes.container-log-max-workers",
		"kubernetes.container-log-monitor-interval",
		"kubernetes.single-process-oom-kill",
	}},
	{release: 41, keys: []string{"kubernetes.memory-swap-behavior"}}, // at the earliest
	{release: 44, keys: []string{"container-runtime-plugins", "container-runtime.snapshotter"}},
	{release: 45, keys: []string{"kubernetes.static-pods-enabled"}}, // at the earliest
	{release: 47, keys: []string{
		"bootstrap-containers.*.command",
		"host-containers.*.command",
		"container-runtime.concurrent-download-chunk-size",
		"container-runtime.concurrent-layer-fetch-buffer",
	}},
	{release: 50, keys: []string{"kubernetes.kube-reserved.pid", "kubernetes.system-reserved.pid"}},
	{release: 51, keys: []string{
		"image-verifier-plugins",
		"kubernetes.image-minimum-gc-age",
		"kubernetes.image-maximum-gc-age",
		"kubernetes.ids-per-pod",
		"kubernetes.max-parallel-image-pulls",
	}},
	// These came in this release or in a later one.
	{release: lastDated + 1, keys: []string{
		"kubelet-device-plugins.nvidia.mps",
		"kubelet-device-plugins.nvidia.enabled",
		"kubelet-dra-drivers",
		"measurement",
		"kernel.hugepages",
		"container-runtime.max-concurrent-unpacks",
		"container-runtime.cgroup-writable",
		"kubernetes.container-runtime-endpoint",
		"kubernetes.topology-manager-policy-options",
		"kubernetes.memory-reservation-policy",
		"kubernetes.memory-throttling-factor",
	}},
}

// CheckKeys reports the keys under root that are newer than the release.
func (release Release) CheckKeys(r *finding.Report, root *tree.Node, place func(*tree.Node) finding.Place) {
	if !release.isPinned() {
		return
	}

	for _, row := range added {
		if row.release <= min(release, lastDated) {
			continue
		}

		for _, key := range row.keys {
			for _, node := range matches(root.Get("settings"), key) {
				release.reportNewKey(r, place(node), key, row.release)
			}
		}
	}
}

// reportNewKey is for a key that no release before first has.
func (release Release) reportNewKey(r *finding.Report, at finding.Place, key string, first Release) {
	if release < first {
		r.Errorf(at, finding.BottlerocketInvalid,
			"Bottlerocket 1.%d does not boot with settings.%s, which no release before 1.%d has", release, key, first).
			Hint("pin a later release, or remove it")
		return
	}

	r.Warnf(at, finding.DependsOnNode,
		"settings.%s came after Bottlerocket 1.%d, and udgen does not know whether 1.%d has it", key, lastDated, release).
		Hint("look it up in the settings reference of that release")
}

// matches finds the nodes at a dotted path, in which * is any key.
func matches(table *tree.Node, path string) []*tree.Node {
	key, rest, goesOn := strings.Cut(path, ".")

	var found []*tree.Node
	for _, entry := range table.Entries() {
		if key != "*" && entry.Key != key {
			continue
		}

		if goesOn {
			found = append(found, matches(entry, rest)...)
		} else {
			found = append(found, entry)
		}
	}
	return found
}
