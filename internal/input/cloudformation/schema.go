package cloudformation

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/attribute"
)

// property is one of a resource's schema. The names are those in AWS's resource schemas.
type property struct {
	name string
	kind attribute.Kind
	// fields are those of a map, or of each item of a list. With none, what is inside is not checked.
	fields []property
	// isClosed says that any other field is a mistake, and not one that AWS has added since.
	isClosed bool
}

// anyShape is the kind of a property that udgen does not read.
const anyShape = attribute.Null

func unread(names string) []property {
	var all []property
	for name := range strings.FieldsSeq(names) {
		all = append(all, property{name: name, kind: anyShape})
	}
	return all
}

func object(name string, fields []property) property {
	return property{name: name, kind: attribute.Map, fields: fields}
}

func closed(p property) property {
	p.isClosed = true
	return p
}

// ofInstances has what launch templates and launch configurations share, given the further fields of a disk and of the metadata.
func ofInstances(ofDisk, ofMetadata string) []property {
	ebs := object("Ebs", unread("DeleteOnTermination Encrypted Iops SnapshotId Throughput VolumeSize VolumeType "+ofDisk))

	return append(unread("EbsOptimized IamInstanceProfile KernelId KeyName RamDiskId SecurityGroups"),
		property{name: "UserData"}, property{name: "ImageId"}, property{name: "InstanceType"},
		property{name: "BlockDeviceMappings", kind: attribute.List, fields: append(unread("DeviceName NoDevice VirtualName"), ebs)},
		object("MetadataOptions", unread("HttpEndpoint HttpPutResponseHopLimit HttpTokens "+ofMetadata)),
	)
}

func ofTemplateData() []property {
	return slices.Concat(
		ofInstances("EbsCardIndex KmsKeyId VolumeInitializationRate", "HttpProtocolIpv6 InstanceMetadataTags"),
		unread(`CapacityReservationSpecification CpuOptions CreditSpecification DisableApiStop DisableApiTermination EnclaveOptions
			HibernationOptions InstanceInitiatedShutdownBehavior InstanceMarketOptions InstanceRequirements LicenseSpecifications
			MaintenanceOptions Monitoring NetworkInterfaces Placement PrivateDnsNameOptions SecurityGroupIds TagSpecifications`),
	)
}

func ofNodegroup() []property {
	return append(unread("DiskSize ForceUpdateEnabled NodeRepairConfig NodeRole NodegroupName ReleaseVersion Subnets Tags"),
		property{name: "AmiType"}, property{name: "CapacityType"}, property{name: "ClusterName"}, property{name: "Version"},
		property{name: "InstanceTypes", kind: attribute.List},
		property{name: "Taints", kind: attribute.List, fields: unread("Key Value Effect"), isClosed: true},
		object("Labels", nil),
		closed(object("LaunchTemplate", unread("Id Name Version"))),
		object("RemoteAccess", unread("Ec2SshKey SourceSecurityGroups")),
		object("ScalingConfig", unread("DesiredSize MaxSize MinSize")),
		object("UpdateConfig", unread("MaxUnavailable MaxUnavailablePercentage UpdateStrategy")),
	)
}

func ofAutoScalingGroup() []property {
	specification := unread("LaunchTemplateId LaunchTemplateName Version")
	mixed := object("LaunchTemplate", append(unread("Overrides"), closed(object("LaunchTemplateSpecification", specification))))

	return append(
		unread(`AutoScalingGroupName AvailabilityZoneDistribution AvailabilityZoneImpairmentPolicy AvailabilityZones CapacityRebalance
			CapacityReservationSpecification Context Cooldown DefaultInstanceWarmup DeletionProtection DesiredCapacity
			DesiredCapacityType HealthCheckGracePeriod HealthCheckType InstanceId InstanceLifecyclePolicy InstanceMaintenancePolicy
			LaunchConfigurationName LifecycleHookSpecificationList LoadBalancerNames MaxInstanceLifetime MaxSize MetricsCollection
			MinSize NewInstancesProtectedFromScaleIn NotificationConfiguration NotificationConfigurations PlacementGroup
			ServiceLinkedRoleARN SkipZonalShiftValidation Tags TargetGroupARNs TerminationPolicies TrafficSources VPCZoneIdentifier`),
		closed(object("LaunchTemplate", specification)),
		object("MixedInstancesPolicy", append(unread("InstancesDistribution"), mixed)),
	)
}

// propertiesOf is nil for a type whose properties are not checked.
func propertiesOf(resourceType string) []property {
	switch resourceType {
	case nodegroup:
		return ofNodegroup()
	case launchTemplate:
		return append(unread("LaunchTemplateName TagSpecifications VersionDescription"), object("LaunchTemplateData", ofTemplateData()))
	case launchConfiguration:
		return append(ofInstances("", ""), unread(`AssociatePublicIpAddress ClassicLinkVPCId ClassicLinkVPCSecurityGroups InstanceId
			InstanceMonitoring LaunchConfigurationName PlacementTenancy SpotPrice`)...)
	case autoScalingGroup:
		return ofAutoScalingGroup()
	case nestedStack:
		return append(unread("NotificationARNs Tags TemplateURL TimeoutInMinutes"), object("Parameters", nil))
	default:
		return nil
	}
}

// schemaOf is that of a whole resource: its attributes, one of which holds its properties.
func schemaOf(properties []property) property {
	attributes := unread("Type Condition CreationPolicy DeletionPolicy DependsOn Metadata UpdatePolicy UpdateReplacePolicy")
	return object("", append(attributes, object("Properties", properties)))
}

// holderOf finds the nearest property, from p down, that has a field.
func (p property) holderOf(field string) (holder property, isFound bool) {
	for queue := []property{p}; len(queue) > 0; queue = append(queue[1:], queue[0].fields...) {
		if _, hasField := queue[0].field(field); hasField {
			return queue[0], true
		}
	}
	return property{}, false
}

func (p property) field(name string) (property, bool) {
	return lo.Find(p.fields, func(field property) bool { return field.name == name })
}

func (p property) fieldNames() []string {
	return lo.Map(p.fields, func(field property, _ int) string { return field.name })
}
