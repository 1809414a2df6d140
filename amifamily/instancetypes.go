package amifamily

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/userdata"
)

var atInstanceTypes = diag.Setting("launch", "instanceTypes")

// DescribeTypes looks up instance types, and returns them in the order of names.
func DescribeTypes(ctx context.Context, client ec2.DescribeInstanceTypesAPIClient, names []string) ([]types.InstanceTypeInfo, error) {
	const hint, mostInOneCall = "check its spelling, and that the region offers it", 100
	var all []types.InstanceTypeInfo
	for chunk := range slices.Chunk(names, mostInOneCall) {
		input := &ec2.DescribeInstanceTypesInput{}
		for _, name := range chunk {
			input.InstanceTypes = append(input.InstanceTypes, types.InstanceType(name))
		}
		infos, err := awsapi.All(ctx, ec2.NewDescribeInstanceTypesPaginator(client, input),
			func(page *ec2.DescribeInstanceTypesOutput) []types.InstanceTypeInfo { return page.InstanceTypes })
		if strings.HasPrefix(awsapi.Code(err), "InvalidInstanceType") {
			return nil, findings.Refuse(atInstanceTypes, diag.LaunchNoMatch, hint, "%v", err)
		} else if err != nil {
			return nil, err
		}
		for _, name := range chunk {
			i := slices.IndexFunc(infos, func(info types.InstanceTypeInfo) bool { return string(info.InstanceType) == name })
			if i < 0 {
				return nil, findings.Refuse(atInstanceTypes, diag.LaunchNoMatch, hint, "EC2 does not know the instance type %q", name)
			}
			all = append(all, infos[i])
		}
	}
	return all, nil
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
		return 0, findings.Refuse(diag.Setting("kubelet", "maxPods"), diag.MaxPodsAuto, "name them with --instance-type, or give a number",
			"maxPods: auto needs instance types")
	}
	fewest := math.MaxInt
	for _, info := range infos {
		pods := podAddresses(family, cni, info)
		if pods <= 0 {
			return 0, findings.Refuse(atInstanceTypes, diag.MaxPodsAuto, "give maxPods as a number",
				"EC2 reports no addresses for pods on %s", info.InstanceType)
		}
		limit := 110
		if info.VCpuInfo != nil && aws.ToInt32(info.VCpuInfo.DefaultVCpus) > 30 {
			limit = 250
		}
		fewest = min(fewest, pods, limit)
	}
	return fewest, nil
}

func podAddresses(family userdata.Family, cni CNI, info types.InstanceTypeInfo) int {
	network := info.NetworkInfo
	if network == nil {
		return 0
	}
	// The top-level figure spans all cards, and the CNI uses only the default one.
	interfaces := int(aws.ToInt32(network.MaximumNetworkInterfaces))
	for _, card := range network.NetworkCards {
		if aws.ToInt32(card.NetworkCardIndex) == aws.ToInt32(network.DefaultNetworkCardIndex) {
			interfaces = int(aws.ToInt32(card.MaximumNetworkInterfaces))
		}
	}
	each := int(aws.ToInt32(network.Ipv4AddressesPerInterface)) - 1
	if cni == CNIPrefixDelegation && (info.Hypervisor == types.InstanceTypeHypervisorNitro || aws.ToBool(info.BareMetal)) {
		each *= 16
	}
	if family.IsWindows() {
		return each // its pods use the first interface only
	}
	if cni == CNICustomNetworking {
		interfaces--
	}
	const onHostNetwork = 2 // aws-node and kube-proxy
	return interfaces*each + onHostNetwork
}
