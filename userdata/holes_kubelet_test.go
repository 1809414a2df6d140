package userdata_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// Each config sets the high threshold below the default of the low one, which a hole may set.
func TestAHoleMayBeAKubeletFieldOfAnyLayer(t *testing.T) {
	const (
		nodeConfig = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n" +
			"spec:\n  kubelet:\n    config:\n      imageGCHighThresholdPercent: 75\n"
		settings = "[settings.kubernetes]\nimage-gc-high-threshold-percent = 75\n"
	)
	in := func(content string) []userdata.Document { return []userdata.Document{{Content: content}} }
	unnamed := userdata.Kubelet{hole: 70}

	for name, config := range map[string]userdata.Config{
		"a key of a NodeConfig": {Family: userdata.AL2023, UserData: in(nodeConfig + "      " + hole + ": 70\n")},
		"a gap in a NodeConfig": {Family: userdata.AL2023, UserData: in(nodeConfig + "      " + hole + "\n")},
		"a key of TOML":         {Family: userdata.Bottlerocket, UserData: in(settings + hole + " = 70\n")},
		"a gap in TOML":         {Family: userdata.Bottlerocket, UserData: in(settings + hole + "\n")},
		"a setting and a flag":  {Family: userdata.AL2, Kubelet: unnamed, KubeletFlags: []string{"--image-gc-high-threshold=75"}},
		"a setting and a file":  {Family: userdata.AL2023, Kubelet: unnamed, UserData: in(nodeConfig)},
	} {
		t.Run(name, func(t *testing.T) {
			config.Cluster = sample.Cluster()
			expect.Findings(t, userdata.Validate(config), nil)
		})
	}
}
