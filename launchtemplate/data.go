package launchtemplate

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// optional is nil for an empty string, which EC2 would take for a value.
func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func (b *builder) input(rendered userdata.Result) *ec2.CreateLaunchTemplateInput {
	spec := b.Spec
	common, instance := b.tags()
	data := &types.RequestLaunchTemplateData{
		ImageId: optional(b.image.ID), UserData: optional(rendered.Base64), KeyName: optional(spec.KeyName),
		BlockDeviceMappings: b.disks(), MetadataOptions: b.metadataOptions(), IamInstanceProfile: b.instanceProfile(),
		Monitoring: &types.LaunchTemplatesMonitoringRequest{Enabled: &spec.DetailedMonitoring},
		// Tags for a spot request would make every on-demand launch fail.
		TagSpecifications: []types.LaunchTemplateTagSpecificationRequest{
			{ResourceType: types.ResourceTypeInstance, Tags: tagList(instance)},
			{ResourceType: types.ResourceTypeVolume, Tags: tagList(common)},
			{ResourceType: types.ResourceTypeNetworkInterface, Tags: tagList(common)},
		},
	}
	// EC2 takes the security groups in the interfaces or beside them, never both.
	data.NetworkInterfaces = b.interfaces()
	if data.NetworkInterfaces == nil {
		data.SecurityGroupIds = b.securityGroups
	}
	if len(b.instanceTypes) == 1 {
		data.InstanceType = types.InstanceType(b.instanceTypes[0])
	} else if len(b.instanceTypes) > 1 && b.launching == nil {
		b.Notef(at("instanceTypes"), diag.LaunchLeftOut, "a template holds one instance type, so it names none of these %d",
			len(b.instanceTypes)).
			Hint("udgen launch passes them to the fleet; a node group or Auto Scaling group takes its own list")
	}
	if group := spec.PlacementGroupSelector; group != (PlacementGroup{}) {
		data.Placement = &types.LaunchTemplatePlacementRequest{GroupId: optional(group.ID), GroupName: optional(group.Name)}
	}
	if nested := spec.CPUOptions.NestedVirtualization; nested != "" {
		data.CpuOptions = &types.LaunchTemplateCpuOptionsRequest{NestedVirtualization: types.NestedVirtualizationSpecification(nested)}
	}
	for _, reservation := range spec.CapacityReservationSelectorTerms {
		data.CapacityReservationSpecification = &types.LaunchTemplateCapacityReservationSpecificationRequest{
			CapacityReservationPreference: types.CapacityReservationPreferenceCapacityReservationsOnly,
			CapacityReservationTarget:     &types.CapacityReservationTarget{CapacityReservationId: &reservation.ID},
		}
	}
	return &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: aws.String(b.Name()), LaunchTemplateData: data,
		VersionDescription: aws.String(descriptionStart + digest(contentOf(data))),
		TagSpecifications:  []types.TagSpecification{{ResourceType: types.ResourceTypeLaunchTemplate, Tags: tagList(common)}},
	}
}

func (b *builder) instanceProfile() *types.LaunchTemplateIamInstanceProfileSpecificationRequest {
	switch given := b.Spec.InstanceProfile; {
	case b.profile != nil:
		return &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Name: b.profile.InstanceProfileName}
	case strings.HasPrefix(given, "arn:"):
		return &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: &given}
	case given != "":
		return &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Name: &given}
	}
	return nil
}

func (b *builder) metadataOptions() *types.LaunchTemplateInstanceMetadataOptionsRequest {
	given := b.Spec.MetadataOptions
	return &types.LaunchTemplateInstanceMetadataOptionsRequest{
		HttpEndpoint:            types.LaunchTemplateInstanceMetadataEndpointState(cmp.Or(given.HTTPEndpoint, "enabled")),
		HttpProtocolIpv6:        types.LaunchTemplateInstanceMetadataProtocolIpv6(cmp.Or(given.HTTPProtocolIPv6, "disabled")),
		HttpPutResponseHopLimit: cmp.Or(given.HTTPPutResponseHopLimit, aws.Int32(1)),
		HttpTokens:              types.LaunchTemplateHttpTokensState(cmp.Or(given.HTTPTokens, "required")),
		// An account's default may turn this on, and then a tag with a slash fails the launch.
		InstanceMetadataTags: types.LaunchTemplateInstanceMetadataTagsStateDisabled,
	}
}

func isIPv6(cluster userdata.Cluster) bool {
	if cluster.ServiceCIDR == "" && len(cluster.DNS) > 0 {
		return strings.Contains(cluster.DNS[0], ":")
	}
	network, _ := netip.ParsePrefix(cluster.ServiceCIDR)
	return network.Addr().Is6()
}

// interfaces is nil unless some setting needs them spelled out.
func (b *builder) interfaces() []types.LaunchTemplateInstanceNetworkInterfaceSpecificationRequest {
	spec, tracks := b.Spec, b.Spec.ConnectionTracking != ConnectionTracking{}
	wanted := spec.NetworkInterfaces
	if len(wanted) == 0 && (spec.AssociatePublicIPAddress != nil || spec.IPPrefixCount != nil || tracks || isIPv6(b.Config.Cluster)) {
		wanted = []NetworkInterface{{InterfaceType: launchspec.Interface}}
	}
	var all []types.LaunchTemplateInstanceNetworkInterfaceSpecificationRequest
	for _, given := range wanted {
		one := types.LaunchTemplateInstanceNetworkInterfaceSpecificationRequest{
			NetworkCardIndex: &given.NetworkCardIndex, DeviceIndex: &given.DeviceIndex, InterfaceType: optional(given.InterfaceType),
			Groups: b.securityGroups, DeleteOnTermination: aws.Bool(true),
		}
		if given == (NetworkInterface{InterfaceType: launchspec.Interface}) {
			one.AssociatePublicIpAddress = spec.AssociatePublicIPAddress
		}
		switch {
		case given.InterfaceType == launchspec.EFAOnly:
		case isIPv6(b.Config.Cluster):
			one.Ipv6AddressCount, one.PrimaryIpv6, one.Ipv6PrefixCount = aws.Int32(1), aws.Bool(true), spec.IPPrefixCount
		default:
			one.Ipv4PrefixCount = spec.IPPrefixCount
		}
		if timeouts := spec.ConnectionTracking; tracks && given.InterfaceType != launchspec.EFAOnly {
			one.ConnectionTrackingSpecification = &types.ConnectionTrackingSpecificationRequest{
				TcpEstablishedTimeout: timeouts.TCPEstablishedTimeout, UdpStreamTimeout: timeouts.UDPStreamTimeout,
				UdpTimeout: timeouts.UDPTimeout,
			}
		}
		all = append(all, one)
	}
	return all
}
