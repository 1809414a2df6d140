package userdata_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

var hole = text.Hole("${X}")

// unchecked lists the places of the notes about holes.
func unchecked(findings userdata.Findings) []string {
	var places []string
	for _, f := range findings {
		if f.Code == "value-unchecked" {
			places = append(places, strings.TrimSuffix(fmt.Sprintf("%s:%d", strings.Join(f.Path, "."), f.Line), ":0"))
		}
	}
	return places
}

func TestInspectReadsHolesBack(t *testing.T) {
	for _, name := range sample.Families {
		t.Run(string(name), func(t *testing.T) {
			config := withSetup(userdata.Config{Family: name})
			config.Cluster = userdata.Cluster{Name: hole, Endpoint: hole, CertificateAuthority: hole, ServiceCIDR: hole}
			config.Labels = map[string]string{"team": hole, hole: "ml"}
			config.Taints = []userdata.Taint{{Key: "gpu", Value: hole, Effect: userdata.Effect(hole)}}
			config.Kubelet = userdata.Kubelet{"clusterDomain": hole}
			if config.Proxy.HTTPS != "" {
				config.Proxy.HTTPS = hole
				config.RegistryMirrors = map[string][]string{hole: {hole}}
			}
			if config.MetadataLabels != nil {
				config.MetadataLabels = map[string]string{"example.com/" + hole: hole}
			}

			result := expect.Rendered(t, config)
			node := expect.Inspected(t, result.Text)
			expect.Findings(t, node.Findings, nil)

			if name == userdata.Bottlerocket {
				config.Cluster.ServiceCIDR = "" // it has no such setting
			}
			config.Labels["karpenter.sh/do-not-sync-taints"] = "true"
			expect.Equal(t, "cluster", config.Cluster, node.Cluster)
			expect.Equal(t, "labels", config.Labels, node.Labels)
			expect.Equal(t, "taints", config.Taints, node.Taints)
			expect.Equal(t, "kubelet", config.Kubelet, node.Kubelet)
			expect.Equal(t, "proxy", config.Proxy.HTTPS, node.Proxy.HTTPS)
			expect.Equal(t, "mirrors", config.RegistryMirrors, node.RegistryMirrors)
			expect.Equal(t, "metadata labels", config.MetadataLabels, node.MetadataLabels)
			expect.Equal(t, "values known at boot", nil, node.Unknown)
		})
	}
}

func TestAHoleInAChoiceHidesOnlyWhatDependsOnIt(t *testing.T) {
	anyFamily := func(changes ...change) change { return on(userdata.Family(hole), changes...) }
	anyTarget, anyVersion := target(userdata.Target(hole)), version(hole)
	gate := func(name string) change { return fields(userdata.Kubelet{"featureGates": map[string]bool{name: true}}) }

	rules{
		{"family", anyFamily(label("a b", "c")), anyFamily(label("kubernetes.io/os", "windows")), "a b"},
		{"target", all(anyTarget, label("a b", "c")), all(anyTarget, label("node-role.kubernetes.io/a", "b")), "a b"},
	}.give(t, "error label-invalid")

	rules{
		{"family", anyFamily(clusterCA(""), data(bash)), anyFamily(noCluster, data(joins)), "certificateAuthority"},
	}.give(t, "error cluster-incomplete")

	rules{
		{"field that one family lacks", anyFamily(fields(userdata.Kubelet{"podsPerCore": -1})),
			anyFamily(data(bash + "if\n")), "podsPerCore"},
	}.give(t, "error kubelet-invalid")

	rules{
		{"version", all(anyVersion, gate("KubeletPsi")), all(anyVersion, gate("KubeletPSI")), "KubeletPsi"},
	}.give(t, "warning kubelet-unknown")

	rules{{"family", anyFamily(), nil, "the user data is not checked"}}.give(t, "note value-unchecked")
}

func TestAHoleIsNotedAtItsSetting(t *testing.T) {
	for place, c := range map[string]change{
		"family":                    on(userdata.Family(hole)),
		"target":                    target(userdata.Target(hole)),
		"instanceStore":             store(userdata.InstanceStore(hole)),
		"cluster.kubernetesVersion": version(hole),
		"cluster.serviceCIDR":       cidr(hole),
		"cluster.dns":               dns(hole),
		"labels.a":                  label("a", hole),
		"taints.0":                  func(c *userdata.Config) { c.Taints = []userdata.Taint{{Key: hole}} },
		"taints.1":                  taints("a:NoSchedule", "b="+hole),
		"kubelet.maxPods":           fields(userdata.Kubelet{"maxPods": hole}),
		"kubeletFlags.1":            flags("--v=1", "--max-pods="+hole),
		"proxy.noProxy.0":           proxy("http://a", hole),
		"registryMirrors.a.0":       mirrors("a", hole),
		"trustedCAs.0:1":            trusted(hole),
		"userData.1:1":              data(bash, hole),
		"userData.0:3":              data(spec("{kubelet: {flags: [--node-labels=a=" + hole + "]}}")),
	} {
		findings := validate(c)
		expect.Findings(t, findings, nil)
		expect.Equal(t, "places", []string{place}, unchecked(findings))
	}
}
