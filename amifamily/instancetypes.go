package amifamily

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

var atInstanceTypes = finding.Setting("launch", "instanceTypes")

// DescribeTypes looks up instance types, and returns them in the order of names.
func DescribeTypes(ctx context.Context, client ec2.DescribeInstanceTypesAPIClient, names []string) ([]types.InstanceTypeInfo, error) {
	const mostInOneCall = 100
	var all []types.InstanceTypeInfo
	for chunk := range slices.Chunk(names, mostInOneCall) {
		infos, err := describeInOneCall(ctx, client, chunk)
		if err != nil {
			return nil, err
		}
		all = append(all, infos...)
	}
	return all, nil
}

func describeInOneCall(ctx context.Context, client ec2.DescribeInstanceTypesAPIClient, names []string) ([]types.InstanceTypeInfo, error) {
	const hint = "check its spelling, and that the region offers it"
	wanted := lo.Map(names, func(name string, _ int) types.InstanceType { return types.InstanceType(name) })

	pager := ec2.NewDescribeInstanceTypesPaginator(client, &ec2.DescribeInstanceTypesInput{InstanceTypes: wanted})
	found, err := awsapi.All(ctx, pager, func(page *ec2.DescribeInstanceTypesOutput) []types.InstanceTypeInfo { return page.InstanceTypes })
	if strings.HasPrefix(awsapi.Code(err), "InvalidInstanceType") {
		return nil, present.Refuse(atInstanceTypes, finding.LaunchNoMatch, hint, "%v", err)
	}
	if err != nil {
		return nil, err
	}

	var ordered []types.InstanceTypeInfo
	for _, name := range wanted {
		info, isFound := lo.Find(found, func(info types.InstanceTypeInfo) bool { return info.InstanceType == name })
		if !isFound {
			return nil, present.Refuse(atInstanceTypes, finding.LaunchNoMatch, hint, "EC2 does not know the instance type %q", name)
		}
		ordered = append(ordered, info)
	}
	return ordered, nil
}

// ArchitectureOf is the architecture whose images an instance type runs.
func ArchitectureOf(info types.InstanceTypeInfo) Architecture {
	if info.ProcessorInfo != nil && slices.Contains(info.ProcessorInfo.SupportedArchitectures, types.ArchitectureTypeArm64) {
		return ARM64
	}
	return X8664
}

func variantOf(family userdata.Family, info types.InstanceTypeInfo) variant {
	v := standard
	if info.NeuronInfo != nil || info.InferenceAcceleratorInfo != nil {
		v = neuron
	} else if info.GpuInfo != nil {
		v = nvidia
	}

	if shared, ok := imagesOf[family].sharing[v]; ok {
		return shared
	}
	return v
}

// MaxPods is the number of pods that every one of the instance types can hold,
// capped at 110, or 250 above 30 vCPUs, as AWS's calculator does.
func MaxPods(family userdata.Family, cni CNI, infos []types.InstanceTypeInfo) (int, error) {
	if len(infos) == 0 {
		return 0, present.Refuse(finding.Setting("kubelet", "maxPods"), finding.MaxPodsAuto,
			"name them with --instance-type, or give a number", "maxPods: auto needs instance types")
	}

	fewest := math.MaxInt
	for _, info := range infos {
		pods := podAddresses(family, cni, info)
		if pods <= 0 {
			return 0, present.Refuse(atInstanceTypes, finding.MaxPodsAuto, "give maxPods as a number",
				"EC2 reports no addresses for pods on %s", info.InstanceType)
		}
		fewest = min(fewest, pods, podCap(info))
	}
	return fewest, nil
}

func podCap(info types.InstanceTypeInfo) int {
	if aws.ToInt32(lo.FromPtr(info.VCpuInfo).DefaultVCpus) > 30 {
		return 250
	}
	return 110
}

func podAddresses(family userdata.Family, cni CNI, info types.InstanceTypeInfo) int {
	network := info.NetworkInfo
	if network == nil {
		return 0
	}

	const addressesInPrefix = 16
	perInterface := int(aws.ToInt32(network.Ipv4AddressesPerInterface)) - 1 // the first is the interface's own
	takesPrefixes := info.Hypervisor == types.InstanceTypeHypervisorNitro || aws.ToBool(info.BareMetal)
	if cni == CNIPrefixDelegation && takesPrefixes {
		perInterface *= addressesInPrefix
	}
	if family.IsWindows() {
		return perInterface // its pods use the first interface only
	}

	interfaces := interfacesOfDefaultCard(network)
	if cni == CNICustomNetworking {
		interfaces-- // pods do not use the primary one
	}

	const onHostNetwork = 2 // aws-node and kube-proxy
	return interfaces*perInterface + onHostNetwork
}

// interfacesOfDefaultCard are those that the CNI uses. The top-level figure spans all cards.
func interfacesOfDefaultCard(network *types.NetworkInfo) int {
	for _, card := range network.NetworkCards {
		if aws.ToInt32(card.NetworkCardIndex) == aws.ToInt32(network.DefaultNetworkCardIndex) {
			return int(aws.ToInt32(card.MaximumNetworkInterfaces))
		}
	}
	return int(aws.ToInt32(network.MaximumNetworkInterfaces))
}
