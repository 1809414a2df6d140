package group_test

import (
	"testing"

	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/testing/expect"
)

func nodeGroupOn(version, fields string) string {
	return "apiVersion: udgen/v1\nkind: NodeGroup\nfamily: AL2023\ncluster: {kubernetesVersion: '" + version + "'}\n" + fields
}

func TestVersionsBeyondTheTables(t *testing.T) {
	expect.Rules(t, expect.Validate, []expect.Rule[string]{
		{Wrong: nodeGroupOn("1.38", ""), Want: "warning version-unknown:4", Says: "by 1.38", Right: nodeGroupOn("1.37", "")},
		{Wrong: nodeGroupOn("1.28", ""), Want: "note version-unknown:4", Says: "from 1.29 on", Right: nodeGroupOn("1.29", "")},
	})
}

func TestFlagsAreCheckedAgainstTheImagesKubelet(t *testing.T) {
	withImage := func(version string) string {
		return nodeGroupOn("1.37", "kubeletFlags: [--containerd=a]\nlaunch: {ami: amazon-eks-node-al2023-x86_64-standard-"+version+"-*}")
	}

	expect.Rules(t, expect.Validate, []expect.Rule[string]{
		{Wrong: withImage("1.37"), Want: "error kubelet-removed:5", Right: nodeGroupOn("1.37", "")},
		{Wrong: withImage("1.36"), Want: "warning kubelet-removed:5", Right: nodeGroupOn("1.37", "")},
	})
}

func TestRaisingANameLeavesItsRelease(t *testing.T) {
	raised := group.Upgrade(35).RaiseName("bottlerocket-aws-k8s-1.33-x86_64-v1.33.0-*", "1.33")
	expect.Equal(t, "name", "bottlerocket-aws-k8s-1.35-x86_64-v1.33.0-*", raised)
}
