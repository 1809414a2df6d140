package brsettings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// Release is the minor number of a Bottlerocket release: 50 for v1.50.0. It is 0 unless an alias or a managed group pins one.
type Release int

// lastListed is the last release of which settingsShape is known to have every key.
const lastListed Release = 66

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

// isBefore is false for a release that is not pinned, which is the latest.
func (release Release) isBefore(other Release) bool { return release.isPinned() && release < other }

// isListed reports whether udgen knows every key of the release.
func (release Release) isListed() bool { return release.isBefore(lastListed + 1) }

// addition is some keys below settings, or some of their values, with the first release that has them.
type addition struct {
	release Release
	keys    []string
	// value, if it is set, picks the new ones among a key's value or items.
	value         func(*tree.Node) bool
	isUnconfirmed bool
}

// added lists what each release added. A * is any name.
// It is complete from 1.15 on; older releases have no images for Kubernetes 1.28 or later.
var added = []addition{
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
	{release: 42, keys: []string{"kubernetes.memory-swap-behavior"}},
	{release: 44, keys: []string{"container-runtime-plugins", "container-runtime.snapshotter"}},
	{release: 46, keys: []string{"kubernetes.static-pods-enabled"}},
	{release: 47, keys: []string{
		"bootstrap-containers.*.command",
		"host-containers.*.command",
		"container-runtime.concurrent-download-chunk-size",
		"container-runtime.concurrent-layer-fetch-buffer",
	}},
	{release: 50, keys: []string{"kubernetes.kube-reserved.pid", "kubernetes.system-reserved.pid"}},
	{release: 51, keys: []string{
		"kubernetes.image-minimum-gc-age",
		"kubernetes.image-maximum-gc-age",
		"kubernetes.ids-per-pod",
		"kubernetes.max-parallel-image-pulls",
	}},
	{release: 54, keys: []string{"kubelet-device-plugins.nvidia.mps"}},
	{release: 60, keys: []string{"container-runtime.max-concurrent-unpacks", "kubernetes.topology-manager-policy-options"}},
	{release: 63, keys: []string{"image-verifier-plugins", "kubelet-device-plugins.nvidia.enabled"}},
	{release: 64, keys: []string{"kubernetes.container-runtime-endpoint", "kernel.hugepages"}},
	{release: 66, keys: []string{
		"kubernetes.memory-reservation-policy",
		"kubernetes.memory-throttling-factor",
		"kernel.drivers",
		"kubelet-dra-drivers",
	}},

	// These were proposed or came after lastListed. No release before the one given has them, and it is not known which does.
	{release: 64, isUnconfirmed: true, keys: []string{"measurement"}},
	{release: lastListed + 1, isUnconfirmed: true, keys: []string{
		"container-runtime.cgroup-writable",
		"kernel.zram",
		"kubelet-dra-drivers.net",
		"kubelet-dra-drivers-net",
		"kubernetes.fail-cgroup-v1",
		"kubernetes.kube-reserved-memory-min",
		"kubernetes.merge-default-eviction-settings",
		"ntp.logging",
	}},

	// These are values of keys that came earlier.
	{release: 51, keys: []string{cpuOptions}, value: isOneOf(laterCPUOptions...)},
	{release: 54, keys: []string{"kubelet-device-plugins.nvidia.device-sharing-strategy"}, value: isOneOf("mps")},
	{release: lastListed + 1, isUnconfirmed: true, keys: []string{cpuOptions}, value: isUnlistedCPUOption},
	{release: lastListed + 1, isUnconfirmed: true, keys: []string{"ntp.time-servers"}, value: isTable},
}

const cpuOptions = "kubernetes.cpu-manager-policy-options"

var laterCPUOptions = []string{"strict-cpu-reservation", "distribute-cpus-across-numa", "prefer-align-cpus-by-uncorecache"}

func isOneOf(values ...string) func(*tree.Node) bool {
	return func(n *tree.Node) bool { return slices.Contains(values, n.Text) }
}

func isUnlistedCPUOption(n *tree.Node) bool {
	isListed := n.Text == "full-pcpus-only" || slices.Contains(laterCPUOptions, n.Text)
	return n.Is(tree.String) && !n.HasHole() && !isListed
}

func isTable(n *tree.Node) bool { return n.Is(tree.Map) }

// CheckKeys reports the keys and values under root that are newer than the release, or may be.
func (release Release) CheckKeys(r *finding.Report, root *tree.Node, place func(*tree.Node) finding.Place) {
	release.checker(r, place).checkAge(root.Get("settings"))
}

func (c checker) checkAge(settings *tree.Node) {
	for _, row := range added {
		if !c.release.isBefore(row.release) && !row.isUnconfirmed {
			continue
		}

		for _, key := range row.keys {
			for _, node := range matches(settings, key) {
				c.checkAddition(row, key, node)
			}
		}
	}
}

func (c checker) checkAddition(row addition, key string, node *tree.Node) {
	if row.value == nil {
		c.reportAddition(row, node, "settings."+key)
		return
	}

	values := node.Items()
	if !node.Is(tree.List) {
		values = []*tree.Node{node}
	}

	for _, value := range values {
		if row.value(value) {
			c.reportAddition(row, value, fmt.Sprintf("%q in settings.%s", finding.Short(value.Inline()), key))
		}
	}
}

func (c checker) reportAddition(row addition, node *tree.Node, what string) {
	if c.release.isBefore(row.release) {
		c.report.Errorf(c.place(node), finding.BottlerocketInvalid,
			"%s %s %s, which no release before 1.%d has", c.release.name(), c.refuses, what, row.release).
			Hint("pin a later release, or remove it")
		return
	}

	c.report.Warnf(c.place(node), finding.DependsOnNode,
		"udgen does not know which releases have %s; any other %s it", what, c.refuses).
		Hint("look it up in the settings reference of the release that you run")
}

// name is for messages.
func (release Release) name() string {
	if !release.isPinned() {
		return "Bottlerocket"
	}
	return fmt.Sprintf("Bottlerocket 1.%d", release)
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
