package amifamily_test

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/userdata"
)

// ask is a query in short. The family is AL2023 and the version 1.32 unless it says otherwise.
type ask struct {
	family   userdata.Family
	selector string
	version  string
	types    string
}

// infoOf makes up an instance type from its name.
func infoOf(name string) types.InstanceTypeInfo {
	info := types.InstanceTypeInfo{InstanceType: types.InstanceType(name)}
	if strings.Contains(name, "g.") || strings.HasPrefix(name, "a1.") {
		info.ProcessorInfo = &types.ProcessorInfo{SupportedArchitectures: []types.ArchitectureType{types.ArchitectureTypeArm64}}
	}
	if strings.HasPrefix(name, "g") {
		info.GpuInfo = &types.GpuInfo{}
	}
	return info
}

func (a ask) query() amifamily.Query {
	query := amifamily.Query{Family: cmp.Or(a.family, userdata.AL2023), KubernetesVersion: cmp.Or(a.version, "1.32")}
	if a.selector != "" {
		query.Selectors = []amifamily.Selector{amifamily.ParseSelector(a.selector)}
	}

	query.InstanceTypes = func() (infos []types.InstanceTypeInfo, _ error) {
		for name := range strings.FieldsSeq(a.types) {
			infos = append(infos, infoOf(name))
		}
		return infos, nil
	}
	return query
}

func refusalOf(err error) userdata.Findings {
	refusal, _ := errors.AsType[userdata.Findings](err)
	return refusal
}

func TestImageRules(t *testing.T) {
	const mismatch, tolerated, noMatch = "error image-mismatch", "warning image-mismatch", "error launch-no-match"
	const x86, search = "ami-a2023", "amazon-eks-node-al2023-*"

	server, client := start(t)
	server.Parameters["/name"] = "golden"
	server.Parameters["/id"] = x86
	server.Images = append(server.Images,
		fakeaws.Image{ID: "ami-old", Deprecated: "2020-01-01"},
		fakeaws.Image{ID: "ami-own"},
		fakeaws.Image{ID: "ami-32", Architecture: "i386"})

	check := func(a ask) userdata.Findings {
		image, err := amifamily.Resolve(t.Context(), client, ssm.NewFromConfig(server.Config()), a.query())
		if err != nil && refusalOf(err) == nil {
			t.Error(err)
		}
		return append(image.Findings, refusalOf(err)...)
	}

	expect.Rules(t, check, []expect.Rule[ask]{
		{Name: "no default", Wrong: ask{family: userdata.Custom}, Want: "error launch-incomplete", Says: "--ami"},
		{Name: "no version", Wrong: ask{version: "new"}, Want: "error launch-incomplete", Right: ask{version: "new", selector: x86}},
		{Name: "a bad alias", Wrong: ask{selector: "al2023"}, Want: "error launch-invalid", Right: ask{selector: "al2023@latest"}},
		{
			Name: "AL2's end", Wrong: ask{family: userdata.AL2, version: "1.33"}, Want: "error launch-invalid",
			Right: ask{family: userdata.AL2},
		},
		{Name: "no parameter", Wrong: ask{selector: "/none"}, Want: noMatch, Says: "no SSM parameter", Right: ask{selector: "/id"}},
		{
			Name: "a release with no build", Wrong: ask{selector: "al2023@v20241213"}, Want: noMatch,
			Says: "the first release with one is v20241225", Right: ask{selector: "al2023@latest"},
		},
		{Name: "no ID in it", Wrong: ask{selector: "/name"}, Want: noMatch, Says: "no image ID", Right: ask{selector: "/id"}},
		{Name: "no image", Wrong: ask{selector: "ami-0"}, Want: noMatch, Says: "no available image", Right: ask{selector: x86}},
		{Name: "deprecated", Wrong: ask{selector: "ami-old"}, Want: "warning image-deprecated", Right: ask{selector: "ami-own"}},

		{
			Name: "two processors", Wrong: ask{types: "m5.large m7g.large"}, Want: mismatch, Says: "different",
			Right: ask{types: "m5.large c5.large"},
		},
		{
			Name: "some GPUs", Wrong: ask{types: "m5.large g5.xlarge"}, Want: mismatch, Says: "x86_64 nvidia",
			Right: ask{types: "m5.large g5.xlarge", selector: "ami-own"},
		},
		{Name: "the first Graviton", Wrong: ask{types: "a1.large"}, Want: mismatch, Says: "does not run", Right: ask{types: "m6g.large"}},
		{
			Name: "Windows on ARM", Wrong: ask{family: userdata.Windows2022, types: "m7g.large"}, Want: mismatch, Says: "EKS has no",
			Right: ask{family: userdata.Windows2022, types: "g5.xlarge"},
		},

		{Name: "another family", Wrong: ask{selector: "ami-b0"}, Want: mismatch, Right: ask{selector: "ami-b0", family: userdata.Custom}},
		{
			Name: "another processor", Wrong: ask{selector: x86, types: "m7g.large"}, Want: mismatch, Says: "not arm64",
			Right: ask{selector: x86},
		},
		{Name: "32 bits", Wrong: ask{selector: "ami-32"}, Want: mismatch, Says: "i386", Right: ask{selector: "ami-a2023a"}},
		{Name: "a newer kubelet", Wrong: ask{selector: x86, version: "1.31"}, Want: mismatch, Says: "not 1.31", Right: ask{selector: x86}},
		{
			Name: "three behind", Wrong: ask{selector: x86, version: "1.35"}, Want: tolerated,
			Right: ask{selector: "ami-own", version: "1.35"},
		},
		{Name: "four behind", Wrong: ask{selector: x86, version: "1.36"}, Want: mismatch, Says: "not 1.36", Right: ask{selector: x86}},
		{Name: "one behind in a search", Wrong: ask{selector: search, version: "1.33"}, Want: mismatch, Right: ask{selector: search}},
		{
			Name: "no driver", Wrong: ask{selector: x86, types: "g5.xlarge"}, Want: tolerated, Says: "need nvidia",
			Right: ask{selector: "ami-a2023d", types: "g5.xlarge"},
		},
	})
}

func TestWithNothingAskedTheUsualImageIsChosen(t *testing.T) {
	server, _ := start(t)
	for i := range server.Images {
		if server.Images[i].ID != "ami-a2023" {
			server.Images[i].Created = "2025-12-01"
		}
	}

	image, _ := resolve(t, server, userdata.AL2023, "amazon-eks-node-al2023-*")
	expect.Equal(t, "image", "ami-a2023", image.ID)
}

// knowsNothing answers with no instance type and no error.
type knowsNothing struct{}

func (knowsNothing) DescribeInstanceTypes(context.Context, *ec2.DescribeInstanceTypesInput, ...func(*ec2.Options)) (
	*ec2.DescribeInstanceTypesOutput, error,
) {
	return &ec2.DescribeInstanceTypesOutput{}, nil
}

func TestUnknownInstanceTypes(t *testing.T) {
	_, refuses := start(t)
	for _, client := range []ec2.DescribeInstanceTypesAPIClient{refuses, knowsNothing{}} {
		_, err := amifamily.DescribeTypes(t.Context(), client, []string{"m5.lagre"})
		expect.Findings(t, refusalOf(err), []string{"error launch-no-match"}, "m5.lagre")
	}
}

func TestMaxPodsAtItsEdges(t *testing.T) {
	sized := func(cpus, addresses int32) []types.InstanceTypeInfo {
		return []types.InstanceTypeInfo{{
			VCpuInfo:    &types.VCpuInfo{DefaultVCpus: &cpus},
			NetworkInfo: &types.NetworkInfo{MaximumNetworkInterfaces: new(int32(8)), Ipv4AddressesPerInterface: &addresses},
		}}
	}
	pods := func(family userdata.Family, cni amifamily.CNI, infos []types.InstanceTypeInfo) int {
		count, _ := amifamily.MaxPods(family, cni, infos)
		return count
	}

	expect.Equal(t, "30 vCPUs", 110, pods(userdata.AL2023, "", sized(30, 30)))
	expect.Equal(t, "31 vCPUs", 234, pods(userdata.AL2023, "", sized(31, 30)))
	expect.Equal(t, "prefixes without Nitro", 234, pods(userdata.AL2023, amifamily.CNIPrefixDelegation, sized(31, 30)))
	expect.Equal(t, "Windows", 29, pods(userdata.Windows2022, "", sized(31, 30)))

	check := func(infos []types.InstanceTypeInfo) userdata.Findings {
		_, err := amifamily.MaxPods(userdata.Windows2022, "", infos)
		return refusalOf(err)
	}
	expect.Rules(t, check, []expect.Rule[[]types.InstanceTypeInfo]{
		{Name: "no types", Want: "error max-pods-auto", Says: "needs instance types", Right: sized(2, 2)},
		{Name: "no addresses", Wrong: sized(2, 1), Want: "error max-pods-auto", Says: "no addresses", Right: sized(2, 2)},
	})
}

func TestHostOf(t *testing.T) {
	for name, want := range map[string]userdata.Host{
		"amazon-eks-gpu-node-1.30-v20250620": {
			Family: userdata.AL2, KubernetesVersion: "1.30", ImageRelease: "v20250620",
		},
		"bottlerocket-aws-k8s-1.32-x86_64-v1.46.0-0a1b2c3d": {
			Family: userdata.Bottlerocket, KubernetesVersion: "1.32", ImageRelease: "v1.46.0",
		},
		"Windows_Server-2019-English-Full-EKS_Optimized-1.31-2025.06.13": {
			Family: userdata.Windows2019, KubernetesVersion: "1.31",
		},
		"our-amazon-eks-node-1.30": {},
	} {
		expect.Equal(t, name, want, amifamily.HostOf(name))
	}
}
