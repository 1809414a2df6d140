//go:build linux

package generate

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/operator/options"
	karpenter "github.com/aws/karpenter-provider-aws/pkg/providers/instancetype"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/instancetype"
)

// DescribedTypes is moto's copy of what EC2 answers to DescribeInstanceTypes, less the Macs, which Karpenter leaves out.
func DescribedTypes() (described map[string]ec2types.InstanceTypeInfo, motoVersion string, err error) {
	output, err := exec.Command("moto-python", "-c", "import moto; print(moto.__version__, moto.__path__[0])").Output()
	if err != nil {
		return nil, "", fmt.Errorf("finding moto: %w", err)
	}
	motoVersion, folder, _ := strings.Cut(strings.TrimSpace(string(output)), " ")

	file, err := os.Open(filepath.Join(folder, "ec2/resources/instance_types.json.gz"))
	if err != nil {
		return nil, "", err
	}
	defer file.Close()

	unpacked, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(&described)
	}

	maps.DeleteFunc(described, func(name string, _ ec2types.InstanceTypeInfo) bool { return isMac(name) })
	return described, motoVersion, err
}

func isMac(name string) bool { return strings.HasPrefix(name, "mac") }

// InstanceTypes has Karpenter label each type that moto describes. Of the newer ones, Karpenter's own tables have the network.
func InstanceTypes() (Table, error) {
	described, motoVersion, err := DescribedTypes()
	if err != nil {
		return Table{}, err
	}

	rows := map[string]row{}
	for name, limits := range karpenter.Limits {
		if !isMac(name) {
			rows[name] = rowOfLimits(name, limits)
		}
	}
	for name, info := range described {
		rows[name] = rowOfDescription(info)
	}

	var b strings.Builder
	fmt.Fprintf(&b, "# Written by make generate from moto %s and Karpenter %s. Do not edit.\n", motoVersion, ImportedKarpenter)
	fmt.Fprintf(&b, "# %s\n", strings.ReplaceAll(strings.Join(instancetype.Stored, " "), instancetype.LabelPrefix, ""))
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		cells := lo.Map(
			instancetype.Stored,
			func(column string, _ int) string { return cmp.Or(rows[name][column], instancetype.Undescribed) },
		)
		fmt.Fprintln(&b, strings.Join(cells, " "))
	}
	return Table{"internal/catalog/instancetype/data/types.txt", b.String()}, nil
}

// row has a cell for each column that is known.
type row map[string]string

func rowOfDescription(info ec2types.InstanceTypeInfo) row {
	ctx := options.ToContext(context.Background(), &options.Options{})
	class := &awsv1.EC2NodeClass{Spec: awsv1.EC2NodeClassSpec{AMIFamily: &awsv1.AMIFamilyAL2023}}
	resolved := karpenter.NewDefaultResolver("").Resolve(ctx, info, nil, class)

	canNest := slices.Contains(info.ProcessorInfo.SupportedFeatures, ec2types.SupportedAdditionalProcessorFeatureNestedVirtualization)
	cells := row{
		instancetype.Pods:                 strconv.FormatInt(resolved.Capacity.Pods().Value(), 10),
		instancetype.NetworkCards:         strconv.Itoa(len(info.NetworkInfo.NetworkCards)),
		instancetype.EFAs:                 strconv.Itoa(int(aws.ToInt32(lo.FromPtr(info.NetworkInfo.EfaInfo).MaximumEfaInterfaces))),
		instancetype.NestedVirtualization: strconv.FormatBool(canNest),
		instancetype.NitroEnclaves:        strconv.FormatBool(info.NitroEnclavesSupport == ec2types.NitroEnclavesSupportSupported),
	}

	for _, label := range instancetype.Labels() {
		values := resolved.Requirements.Get(label).Values()
		slices.Sort(values)

		cells[label] = cmp.Or(strings.Join(values, ","), instancetype.Empty)
		if len(values) == 0 {
			cells[label] = instancetype.Absent
		}
	}
	return cells
}

func rowOfLimits(name string, limits *karpenter.VPCLimits) row {
	const onHostNetwork = 2
	interfaces := int(limits.NetworkCards[limits.DefaultNetworkCardIndex].MaximumNetworkInterfaces)

	cells := row{
		instancetype.NameLabel:             name,
		instancetype.ArchLabel:             instancetype.ParseName(name).Arch(),
		instancetype.HypervisorLabel:       cmp.Or(limits.Hypervisor, instancetype.Empty),
		instancetype.NetworkBandwidthLabel: instancetype.Absent,
		instancetype.Pods:                  strconv.Itoa(interfaces*(limits.IPv4PerInterface-1) + onHostNetwork),
		instancetype.NetworkCards:          strconv.Itoa(len(limits.NetworkCards)),
	}
	if bandwidth, isKnown := karpenter.InstanceTypeBandwidthMegabits[name]; isKnown {
		cells[instancetype.NetworkBandwidthLabel] = strconv.FormatInt(bandwidth, 10)
	}
	return cells
}
