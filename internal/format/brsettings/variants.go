package brsettings

import (
	"cmp"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

// limitedKey is a key below settings that every image takes, and that only those for some versions of Kubernetes act on.
type limitedKey struct {
	// key may end in an item of a list.
	key string
	// firstMinor and lastMinor are those versions. A lastMinor of 0 is no bound.
	firstMinor, lastMinor int
}

// limitedKeys is from the release notes and the templates of kubelet's configuration in bottlerocket-core-kit, up to lastListed.
// It leaves out the keys whose field is as new in kubelet, as kubelet's rules warn of those.
var limitedKeys = []limitedKey{
	{key: cpuOptions + ".strict-cpu-reservation", firstMinor: 32},
	{key: cpuOptions + ".distribute-cpus-across-numa", firstMinor: 33},
	{key: cpuOptions + ".prefer-align-cpus-by-uncorecache", firstMinor: 34},
	{key: "kubernetes.topology-manager-policy-options.prefer-closest-numa-nodes", firstMinor: 32, lastMinor: 35},
	{key: "kubernetes.topology-manager-policy-options.max-allowable-numa-nodes", firstMinor: 35, lastMinor: 35},
	{key: "kubernetes.memory-reservation-policy", firstMinor: 37},
	{key: "kubernetes.memory-throttling-factor", firstMinor: 37},
	{key: "kubelet-dra-drivers.nvidia.enabled", firstMinor: 34},
	{key: "kernel.drivers.nvidia.branch", firstMinor: 37},
}

// isIgnoredOn is false for a minor version of 0, which is not known.
func (k limitedKey) isIgnoredOn(minor int) bool {
	isTooLate := k.lastMinor != 0 && minor > k.lastMinor
	return minor != 0 && (minor < k.firstMinor || isTooLate)
}

func (k limitedKey) warn(r *finding.Report, at finding.Place, minor int) {
	if minor < k.firstMinor {
		r.Warnf(at, finding.BottlerocketIgnored, "Bottlerocket ignores settings.%s before Kubernetes 1.%d", k.key, k.firstMinor).
			Hint("remove it, or upgrade Kubernetes")
		return
	}

	r.Warnf(at, finding.BottlerocketIgnored, "Bottlerocket ignores settings.%s after Kubernetes 1.%d, at least up to its release 1.%d",
		k.key, k.lastMinor, lastListed).
		Hint("check on a node that kubelet gets it, or remove it")
}

// checkVersion warns of the keys that the image for a minor version of Kubernetes ignores. To turn something off loses nothing.
func (d *Document) checkVersion(r *finding.Report, minor int) {
	for _, limited := range limitedKeys {
		value := find(d.Root.Get("settings"), strings.Split(limited.key, "."))
		if value != nil && limited.isIgnoredOn(minor) && value.Text != "false" {
			limited.warn(r, d.place(value), minor)
		}
	}
}

// CheckPassedOn warns of a kubelet setting that Bottlerocket supports, but not on a minor version of Kubernetes.
func CheckPassedOn(r *finding.Report, setting *kubelet.Setting, minor int) {
	key := "kubernetes." + mappingFor(setting.Field).key
	if setting.Entry != "" {
		key += "." + setting.Entry
	}

	for _, limited := range limitedKeys {
		if limited.key == key && limited.isIgnoredOn(minor) && setting.Value.Text != "false" {
			limited.warn(r, setting.At, minor)
		}
	}
}

// isPassedOn reports whether kubelet gets all of an entry of settings.kubernetes.
func isPassedOn(entry *tree.Node, minor int) bool {
	for _, limited := range limitedKeys {
		path := strings.Split(limited.key, ".")
		isInEntry := path[0] == "kubernetes" && path[1] == entry.Key && find(entry, path[2:]) != nil
		if isInEntry && limited.isIgnoredOn(minor) {
			return false
		}
	}
	return true
}

// find follows a path of keys, the last of which may be an item of a list.
func find(n *tree.Node, path []string) *tree.Node {
	for _, key := range path {
		item, _ := lo.Find(n.Items(), func(item *tree.Node) bool { return item.Text == key })
		n = cmp.Or(n.Get(key), item)
	}
	return n
}
