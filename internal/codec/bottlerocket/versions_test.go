package bottlerocket_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/catalog/release"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/brsettings"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

// onVersion is a complete configuration for a minor version of Kubernetes.
func onVersion(minor int, c config) config {
	c = complete(c)
	c.Cluster.KubernetesVersion = fmt.Sprintf("1.%d", minor)
	return c
}

func renderAsItIs(c config) userdata.Findings {
	result, _ := userdata.Render(c)
	return result.Findings
}

func withTopologyOption(name, value string) config {
	options := map[string]string{name: value}
	return config{Kubelet: userdata.Kubelet{"topologyManagerPolicy": "best-effort", "topologyManagerPolicyOptions": options}}
}

const (
	topology = "[settings.kubernetes]\ntopology-manager-policy = 'best-effort'\ntopology-manager-policy-options."
	cpu      = "[settings.kubernetes]\ncpu-manager-policy = 'static'\ncpu-manager-policy-options = "
)

func TestKeysThatSomeVersionsIgnore(t *testing.T) {
	var rules []expect.Rule[config]
	for _, row := range []struct {
		toml              string
		ignoredOn, usedOn int
	}{
		{cpu + "['full-pcpus-only', 'strict-cpu-reservation']", 31, 32},
		{cpu + "['distribute-cpus-across-numa']", 32, 33},
		{cpu + "['prefer-align-cpus-by-uncorecache']", 33, 34},
		{topology + "prefer-closest-numa-nodes = true", 31, 32},
		{topology + "prefer-closest-numa-nodes = true", 36, 35},
		{topology + "max-allowable-numa-nodes = 16", 34, 35},
		{topology + "max-allowable-numa-nodes = 16", 30, 35},
		{"[settings]\n\nkubernetes.memory-reservation-policy = 'TieredReservation'", 36, 37},
		{"[settings]\n\nkubernetes.memory-throttling-factor = 0.8", 36, 37},
		{"[settings]\n\nkubelet-dra-drivers.nvidia.enabled = true", 33, 34},
		{"[settings]\n\nkernel.drivers.nvidia.branch = 'pb'", 36, 37},
	} {
		c := data(row.toml)
		rules = append(rules, expect.Rule[config]{
			Name: row.toml, Wrong: onVersion(row.ignoredOn, c), Want: "warning bottlerocket-ignored:3", Right: onVersion(row.usedOn, c),
		})
	}

	expect.Rules(t, renderAsItIs, append(rules, expect.Rule[config]{
		Name: "as a kubelet setting", Want: "warning bottlerocket-ignored", Says: "before Kubernetes 1.32",
		Wrong: onVersion(31, withTopologyOption("prefer-closest-numa-nodes", "true")),
		Right: onVersion(31, withTopologyOption("prefer-closest-numa-nodes", "false")),
	}))
}

func TestRecentKeysReachKubeletsRules(t *testing.T) {
	const nvidia = "[settings.kubelet-device-plugins.nvidia]\n"
	endpoint := func(socket string) config {
		return data("settings.kubernetes.container-runtime-endpoint = 'unix://" + socket + "'")
	}
	pinned := func(name string) config {
		return config{Kubelet: userdata.Kubelet{"memoryThrottlingFactor": 0.8}, ImageRelease: name}
	}

	expect.Rules(t, renderAsItIs, []expect.Rule[config]{
		{
			Name: "too few NUMA nodes", Want: "error kubelet-invalid:3", Says: "at least 8",
			Wrong: onVersion(35, data(topology+"max-allowable-numa-nodes = 7")),
			Right: onVersion(35, data(topology+"max-allowable-numa-nodes = 0x8")),
		},
		{
			Name: "an option of the wrong type", Want: "error bottlerocket-invalid:3",
			Wrong: onVersion(35, data(topology+"max-allowable-numa-nodes = 'many'")),
			Right: onVersion(35, data(topology+"max-allowable-numa-nodes = $N")),
		},
		{
			Name: "a factor is reported once", Want: "error bottlerocket-invalid:1",
			Wrong: onVersion(37, data("settings.kubernetes.memory-throttling-factor = 0")),
			Right: onVersion(37, data("settings.kubernetes.memory-throttling-factor = 1")),
		},
		{
			Name: "a socket that nothing makes", Want: "warning depends-on-node:1",
			Wrong: onVersion(34, endpoint("/run/other.sock")), Right: onVersion(34, endpoint("/run/containerd/containerd.sock")),
		},
		{
			Name: "a field that is newer than the release", Want: "error bottlerocket-invalid", Says: "before 1.66",
			Wrong: onVersion(37, pinned("v1.65.0")), Right: onVersion(37, pinned("v1.66.0")),
		},
		{
			Name: "MPS beside MIG", Want: "warning bottlerocket-ignored:2", Says: "no GPU",
			Wrong: onVersion(34, data(nvidia+"device-sharing-strategy = 'mps'", nvidia+"device-partitioning-strategy = 'mig'")),
			Right: onVersion(34, data(nvidia+"device-sharing-strategy = 'mps'", nvidia+"device-partitioning-strategy = 'none'")),
		},
	})
}

func TestTopologyOptionsGetTheirTypes(t *testing.T) {
	for option, value := range map[string]string{"prefer-closest-numa-nodes": "true", "max-allowable-numa-nodes": "16"} {
		rendered := expect.Rendered(t, onVersion(35, withTopologyOption(option, value)))
		if want := option + " = " + value + "\n"; !strings.Contains(rendered.Text, want) {
			t.Errorf("want %q in:\n%s", want, rendered.Text)
		}

		read := expect.Inspected(t, rendered.Data).Kubelet["topologyManagerPolicyOptions"]
		expect.Equal(t, option, fmt.Sprint(map[string]string{option: value}), fmt.Sprint(read))
	}

	for option, value := range map[string]string{"prefer-closest-numa-nodes": "16", "max-allowable-numa-nodes": "true", "other": "true"} {
		c := withTopologyOption(option, value)
		delete(c.Kubelet, "topologyManagerPolicy") // with which kubelet would refuse the option too
		found, said := expect.Brief(renderAsItIs(onVersion(35, c)))
		if !strings.Contains(fmt.Sprint(found), "error family-unsupported") {
			t.Errorf("%s: %s gives:\n%s", option, value, said)
		}
	}
}

// udgen version prints one release of Bottlerocket, so the two tables must agree.
func TestTheKeysAreKnownAsFarAsTheBuilds(t *testing.T) {
	unknownKeyOn := func(minor brsettings.Release) string {
		c := data("settings.kubernetes.brand-new = 1")
		c.ImageRelease = fmt.Sprintf("v1.%d.0", minor)
		found, _ := expect.Brief(render(c))
		return strings.Join(found, ", ")
	}

	newest := brsettings.ParseRelease(release.Newest(family.Bottlerocket) + ".0")
	expect.Equal(t, "on the newest", "error bottlerocket-unknown:1", unknownKeyOn(newest))
	expect.Equal(t, "on the next", "warning bottlerocket-unknown:1", unknownKeyOn(newest+1))
}
