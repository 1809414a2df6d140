package amifamily_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/userdata"
)

func start(t *testing.T) (*fakeaws.Server, *ec2.Client) {
	server := fakeaws.Start()
	t.Cleanup(server.Close)
	return server, ec2.NewFromConfig(server.Config())
}

func resolve(t *testing.T, server *fakeaws.Server, family userdata.Family, selector string, instanceTypes ...string) (amifamily.Image,
	error) {
	client := ec2.NewFromConfig(server.Config())
	return amifamily.Resolve(t.Context(), client, ssm.NewFromConfig(server.Config()), amifamily.Query{
		Family: family, Selectors: []amifamily.Selector{amifamily.ParseSelector(selector)}, KubernetesVersion: "1.32",
		InstanceTypes: func() ([]types.InstanceTypeInfo, error) {
			return amifamily.DescribeTypes(t.Context(), client, instanceTypes)
		},
	})
}

func TestAliasParameters(t *testing.T) {
	const eks = "/aws/service/eks/optimized-ami/1.32/"
	for _, c := range [][3]string{
		{"al2@latest", "m5.large", eks + "amazon-linux-2/recommended"},
		{"al2@v20250101", "m7g.large", eks + "amazon-linux-2-arm64/amazon-eks-arm64-node-1.32-v20250101"},
		{"al2@v20250101", "inf2.xlarge", eks + "amazon-linux-2-gpu/amazon-eks-gpu-node-1.32-v20250101"},
		{"al2023@latest", "m7g.large", eks + "amazon-linux-2023/arm64/standard/recommended"},
		{"al2023@latest", "inf2.xlarge", eks + "amazon-linux-2023/x86_64/neuron/recommended"},
		{"al2023@v20250101", "g5.xlarge", eks + "amazon-linux-2023/x86_64/nvidia/amazon-eks-node-al2023-x86_64-nvidia-1.32-v20250101"},
		{"bottlerocket@v1.46.0", "g5.xlarge", "/aws/service/bottlerocket/aws-k8s-1.32-nvidia/x86_64/1.46.0"},
		{"bottlerocket@latest", "inf2.xlarge", "/aws/service/bottlerocket/aws-k8s-1.32/x86_64/latest"},
		{"windows2019@latest", "m5.large", "/aws/service/ami-windows-latest/Windows_Server-2019-English-Core-EKS_Optimized-1.32"},
	} {
		server, _ := start(t)
		server.Images, server.Parameters = []fakeaws.Image{{ID: "ami-1", Architecture: "x86_64"}},
			map[string]string{c[2] + "/image_id": "ami-1"}
		if c[1] == "m7g.large" {
			server.Images[0].Architecture = "arm64"
		}
		if image, err := resolve(t, server, userdata.Custom, c[0], c[1]); image.ID != "ami-1" {
			t.Errorf("%s for %s: %v", c[0], c[1], err)
		}
	}
}

func TestChoiceAmongImages(t *testing.T) {
	const name = "amazon-eks-node-al2023-"
	server, _ := start(t)
	server.Paged = true
	// The misfits are all newer than the images that fit, which stand in order of preference.
	server.Images = []fakeaws.Image{
		{ID: "ami-f1", Name: name + "x86_64-standard-1.32-v9", Created: "2025-09-01", Owner: "stranger"},
		{ID: "ami-f2", Name: name + "arm64-standard-1.32-v9", Created: "2025-09-01", Architecture: "arm64"},
		{ID: "ami-f3", Name: name + "x86_64-nvidia-1.32-v9", Created: "2025-09-01"},
		{ID: "ami-f4", Name: name + "x86_64-standard-1.33-v9", Created: "2025-09-01"},
		{ID: "ami-4", Name: name + "x86_64-standard-1.32-v8", Created: "2025-08-01", Deprecated: "2025-08-02"},
		{ID: "ami-3", Name: name + "x86_64-standard-1.32-v7", Created: "2025-05-01"},
		{ID: "ami-2", Name: name + "x86_64-standard-1.32-v1", Created: "2025-06-01"},
		{ID: "ami-1", Name: name + "x86_64-standard-1.32-v2", Created: "2025-06-01"},
	}
	for _, want := range []string{"ami-1", "ami-2", "ami-3", "ami-4"} {
		image, err := resolve(t, server, userdata.AL2023, name+"*", "m5.large")
		if image.ID != want || strings.Contains(image.Findings.Error(), "image-deprecated") != (want == "ami-4") {
			t.Fatalf("want %s, got %+v, %v", want, image, err)
		}
		server.Images = server.Images[:len(server.Images)-1]
	}
	if image, err := resolve(t, server, userdata.AL2023, name+"*", "m5.large"); err == nil {
		t.Errorf("chose %s, which does not fit", image.Name)
	}
}

func TestMaxPods(t *testing.T) {
	_, client := start(t)
	for names, want := range map[string][3]int{
		"t3.medium": {17, 110, 12}, "m5.large": {29, 110, 20}, "m5.4xlarge": {110, 110, 110}, "m5.24xlarge": {250, 250, 250},
		"p5.48xlarge": {100, 250, 51}, "m5.24xlarge t3.medium": {17, 110, 12},
	} {
		infos, err := amifamily.DescribeTypes(t.Context(), client, strings.Fields(names))
		if err != nil {
			t.Fatal(err)
		}
		for i, cni := range []amifamily.CNI{amifamily.CNIDefault, amifamily.CNIPrefixDelegation, amifamily.CNICustomNetworking} {
			if pods, err := amifamily.MaxPods(userdata.AL2023, cni, infos); pods != want[i] {
				t.Errorf("%s with %s: %d pods, want %d (%v)", names, cni, pods, want[i], err)
			}
		}
	}
}
