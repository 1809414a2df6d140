package instances_test

import (
	"fmt"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

// onImage is a NodeGroup with its image on line 4.
func onImage(family, ami, version string) string {
	return fmt.Sprintf("apiVersion: udgen/v1\nkind: NodeGroup\nfamily: %s\nlaunch: {ami: %s}\ncluster: {kubernetesVersion: %q}\n",
		family, ami, version)
}

const mismatch, doubted = "error image-mismatch:4", "warning image-mismatch:4"

func TestAliases(t *testing.T) {
	bottlerocket := func(release, version string) string {
		return onImage("Bottlerocket", `"bottlerocket@`+release+`"`, version)
	}
	al2023 := func(release, version string) string { return onImage("AL2023", "al2023@"+release, version) }

	expect.Rules(t, expect.Validate, []expect.Rule[string]{
		{Name: "too early", Wrong: bottlerocket("v1.46.0", "1.34"), Want: mismatch, Says: "v1.47", Right: bottlerocket("v1.47.0", "1.34")},
		{Name: "too late", Wrong: al2023("v20260403", "1.29"), Want: mismatch, Says: "v20260318", Right: al2023("v20260318", "1.29")},
		{Name: "not confirmed", Wrong: al2023("v20260724", "1.30"), Want: doubted, Right: al2023("v20260724", "1.31")},
		{Name: "an unknown release", Wrong: bottlerocket("v1.42.0", "1.34"), Want: mismatch, Right: bottlerocket("v1.42.${N}", "1.34")},
		{Name: "an unknown version", Wrong: al2023("v20250620", "1.34"), Want: mismatch, Right: al2023("v20250620", "${VERSION}")},
		{Name: "no version", Wrong: al2023("v20250620", "1.34"), Want: mismatch, Right: al2023("v20250620", "")},
	})
}

func TestUserDataIsWrittenForAReleaseWithNoBuild(t *testing.T) {
	result, err := expect.Group(t, onImage("Bottlerocket", "bottlerocket@v1.42.0", "1.34")).Render()
	if err != nil || result.Text == "" {
		t.Errorf("render gives %q and %v", result.Text, err)
	}
}

func TestNamesAndPaths(t *testing.T) {
	const name, folder = "amazon-eks-node-al2023-x86_64-standard-", "/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/"
	const early, first = name + "1.34-v20250904", name + "1.34-v20250915"
	al2023 := func(ami string) string { return onImage("AL2023", ami, "1.34") }
	al2 := func(ami string) string { return onImage("AL2", ami, "") }
	bottlerocket := func(release string) string {
		return onImage("Bottlerocket", "/aws/service/bottlerocket/aws-k8s-1.34/x86_64/"+release+"/image_id", "1.34")
	}

	expect.Rules(t, expect.Validate, []expect.Rule[string]{
		{Name: "a name", Wrong: al2023(early), Want: mismatch, Says: "v20250915", Right: al2023(first)},
		{Name: "the name's own version counts", Wrong: al2023(early), Want: mismatch, Right: al2023(name + "1.33-v20250904")},
		{Name: "a path", Wrong: bottlerocket("1.46.0"), Want: mismatch, Says: "v1.47", Right: bottlerocket("1.47.0")},
		{
			Name: "two versions in a path", Wrong: al2023(folder + name + "1.33-v20250915/image_id"), Want: mismatch, Says: "both places",
			Right: al2023(folder + first + "/image_id"),
		},
		{
			Name: "another owner", Wrong: al2023("[{name: " + early + ", owner: self}]"), Want: doubted, Says: "unless you build",
			Right: al2023("[{name: " + first + ", owner: self}]"),
		},
		{
			Name: "one of two terms", Wrong: al2023("[{name: " + early + "}, {id: ami-0123456789abcdef0}]"), Want: doubted,
			Right: al2023("[{name: " + first + "}, {id: ami-0123456789abcdef0}]"),
		},
		{
			Name: "AL2's path", Wrong: al2("/aws/service/eks/optimized-ami/1.33/amazon-linux-2/recommended/image_id"),
			Want: "error family-unsupported:4", Right: al2("/aws/service/eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id"),
		},
		{
			Name: "AL2's name, which a build of one's own has too", Wrong: al2("amazon-eks-node-1.33-v*"),
			Want: "warning family-unsupported:4", Right: al2("amazon-eks-node-1.32-v*"),
		},
		{
			Name: "AL2's name at Amazon", Wrong: al2("[{name: amazon-eks-node-1.33-v*, owner: amazon}]"),
			Want: "error family-unsupported:4", Right: al2("[{name: amazon-eks-node-1.32-v*, owner: amazon}]"),
		},
		{
			Name: "an AL2 image of one's own", Wrong: onImage("AL2", "ami-0123456789abcdef0", "1.33"),
			Want: "warning family-unsupported:5", Right: onImage("AL2", "ami-0123456789abcdef0", "1.32"),
		},
	})
}
