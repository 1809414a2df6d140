package imagename_test

import (
	"fmt"
	"testing"

	"github.com/udgen/udgen/internal/catalog/imagename"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestParse(t *testing.T) {
	const eks, ubuntu = "/aws/service/eks/optimized-ami/", "/aws/service/canonical/ubuntu/eks/22.04/"

	for name, want := range map[string]string{
		"amazon-eks-node-al2023-x86_64-nvidia-560-1.31-v20241011":  "AL2023 amd64 31",
		"amazon-eks-node-al2023-arm64-standard-*":                  "AL2023 arm64 0",
		"amazon-eks-node-al2023-*-standard-1.33-v*":                "AL2023  33",
		"amazon-eks-node-al2023-x86_64-standard-1.3*":              "AL2023 amd64 0",
		"amazon-eks-node-1.29-v*":                                  "AL2 amd64 29",
		"amazon-eks-gpu-node-*":                                    "AL2 amd64 0",
		"amazon-eks-arm64-node-1.30-*":                             "AL2 arm64 30",
		"bottlerocket-aws-k8s-1.33-nvidia-aarch64-v1.42.0-5ed1578": "Bottlerocket arm64 33",
		"bottlerocket-aws-k8s-*-x86_64-v1.50.0-*":                  "Bottlerocket amd64 0",
		"Windows_Server-2022-English-Core-EKS_Optimized-1.32-*":    "Windows2022 amd64 32",
		"Windows_Server-*-English-Core-EKS_Optimized-1.32-*":       " amd64 32",
		"ubuntu-eks/k8s_1.31/images/*-amd64-server-*":              " amd64 31",

		eks + "1.33/amazon-linux-2023/arm64/standard/recommended/image_id": "AL2023 arm64 33",
		eks + "1.30/amazon-linux-2/recommended/image_id":                   "AL2 amd64 30",
		eks + "1.30/amazon-linux-2-arm64/recommended/image_id":             "AL2 arm64 30",
		ubuntu + "1.31/stable/current/arm64/hvm/ebs-gp2/ami-id":            " arm64 31",
		"/aws/service/bottlerocket/aws-k8s-1.34/x86_64/1.50.0/image_id":    "Bottlerocket amd64 34",

		"amazon-eks-node-*":             "  0",
		"our-amazon-eks-node-1.29-v1":   "  0",
		"platform-node-arm64-1.33-2026": "  0",
	} {
		image := imagename.Parse(name)
		minor, isKnown := image.Minor()
		if !isKnown {
			minor = 0
		}
		expect.Equal(t, name, want, fmt.Sprintf("%s %s %d", image.Family, image.Arch, minor))
	}
}

func TestRelease(t *testing.T) {
	const al2023 = "amazon-eks-node-al2023-x86_64-"

	for name, want := range map[string]string{
		al2023 + "nvidia-560-1.31-v20241011":     "v20241011",
		al2023 + "*-1.31-v20241011*":             "v20241011",
		al2023 + "standard-1.31-v202410*":        "",
		al2023 + "standard-1.31-v20241011-ours":  "",
		al2023 + "hardened-1.31-v20241011":       "",
		"amazon-eks-gpu-node-1.30-v20240514":     "v20240514",
		"bottlerocket-aws-k8s-1.33-*-v1.42.0-*":  "v1.42.0",
		"bottlerocket-aws-k8s-1.33-x86_64-v1.4*": "",
		"our-x86_64-v1.42.0":                     "",

		"bottlerocket-aws-k8s-1.33-nvidia-aarch64-v1.42.0-5ed15786":             "v1.42.0",
		"/aws/service/bottlerocket/aws-k8s-1.34/arm64/1.50.0-80378023/image_id": "v1.50.0",
		"/aws/service/bottlerocket/aws-k8s-1.34/arm64/latest/image_id":          "",

		"/aws/service/eks/optimized-ami/1.30/amazon-linux-2/amazon-eks-node-1.30-v20240514/image_id": "v20240514",
	} {
		expect.Equal(t, name, want, imagename.Parse(name).Release)
	}
}
