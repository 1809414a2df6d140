// Package launchspec says what to launch, as plain data with the checks that need
// no call to AWS. The package launchtemplate makes the calls.
package launchspec

import "strings"

// Spec is the launch section of a NodeGroup. The fields that an EC2NodeClass
// also has keep their names and meaning.
type Spec struct {
	AMI           []ImageSelector `json:"ami,omitempty"`
	InstanceTypes []string        `json:"instanceTypes,omitempty"`
	// Architecture, if set, leaves out the instance types of the other one.
	Architecture Architecture `json:"architecture,omitempty"`
	CapacityType CapacityType `json:"capacityType,omitempty"`
	// FallbackOnDemand fills a shortfall of spot instances with on-demand ones.
	FallbackOnDemand bool `json:"fallbackOnDemand,omitempty"`
	// CNI is what maxPods: auto assumes.
	CNI CNI `json:"cni,omitempty"`

	Subnets []Selector `json:"subnets,omitempty"`
	// Zones and ExcludedZones narrow the subnets, by a zone's name or ID.
	Zones          []string   `json:"zones,omitempty"`
	ExcludedZones  []string   `json:"excludedZones,omitempty"`
	SecurityGroups []Selector `json:"securityGroups,omitempty"`

	// InstanceProfile is a name or ARN. Role finds the role's existing profile instead.
	InstanceProfile string            `json:"instanceProfile,omitempty"`
	Role            string            `json:"role,omitempty"`
	KeyName         string            `json:"keyName,omitempty"`
	Tags            map[string]string `json:"tags,omitempty"`

	// BlockDeviceMappings replace the family's default disks whole.
	BlockDeviceMappings              []BlockDevice         `json:"blockDeviceMappings,omitempty"`
	MetadataOptions                  MetadataOptions       `json:"metadataOptions,omitzero"`
	NetworkInterfaces                []NetworkInterface    `json:"networkInterfaces,omitempty"`
	AssociatePublicIPAddress         *bool                 `json:"associatePublicIPAddress,omitempty"`
	IPPrefixCount                    *int32                `json:"ipPrefixCount,omitempty"`
	ConnectionTracking               ConnectionTracking    `json:"connectionTracking,omitzero"`
	CapacityReservationSelectorTerms []ReservationSelector `json:"capacityReservationSelectorTerms,omitempty"`
	PlacementGroupSelector           PlacementGroup        `json:"placementGroupSelector,omitzero"`
	CPUOptions                       CPUOptions            `json:"cpuOptions,omitzero"`
	DetailedMonitoring               bool                  `json:"detailedMonitoring,omitempty"`
	Context                          string                `json:"context,omitempty"`
}

// CapacityType is the market in which instances are bought.
type CapacityType string

// The capacity types. Empty means OnDemand.
const (
	OnDemand CapacityType = "on-demand"
	Spot     CapacityType = "spot"
)

// Selector picks subnets or security groups. ID wins over Name, which is a
// security group's name, and Name over Tags.
type Selector struct {
	ID   string            `json:"id,omitempty"`
	Name string            `json:"name,omitempty"`
	Tags map[string]string `json:"tags,omitempty"`
}

// ParseSelector reads the short form of a selector: an ID, tags as
// key=value,key=value, or else a name.
func ParseSelector(s string) Selector {
	if strings.HasPrefix(s, "subnet-") || strings.HasPrefix(s, "sg-") {
		return Selector{ID: s}
	}
	if !strings.Contains(s, "=") {
		return Selector{Name: s}
	}

	tags := map[string]string{}
	for pair := range strings.SplitSeq(s, ",") {
		key, value, _ := strings.Cut(pair, "=")
		tags[key] = value
	}
	return Selector{Tags: tags}
}

// BlockDevice is one volume.
type BlockDevice struct {
	DeviceName string `json:"deviceName,omitempty"`
	EBS        EBS    `json:"ebs,omitzero"`
	// RootVolume only tells Karpenter's scheduler where kubelet's directory is.
	RootVolume bool `json:"rootVolume,omitempty"`
}

// EBS describes a volume. It needs a VolumeSize, such as 100Gi, or a SnapshotID.
type EBS struct {
	DeleteOnTermination      *bool  `json:"deleteOnTermination,omitempty"`
	Encrypted                *bool  `json:"encrypted,omitempty"`
	IOPS                     *int32 `json:"iops,omitempty"`
	KMSKeyID                 string `json:"kmsKeyID,omitempty"`
	SnapshotID               string `json:"snapshotID,omitempty"`
	Throughput               *int32 `json:"throughput,omitempty"`
	VolumeInitializationRate *int32 `json:"volumeInitializationRate,omitempty"`
	VolumeSize               string `json:"volumeSize,omitempty"`
	VolumeType               string `json:"volumeType,omitempty"`
}

// MetadataOptions default, key by key, to IMDSv2 only with one hop.
type MetadataOptions struct {
	HTTPEndpoint            string `json:"httpEndpoint,omitempty"`
	HTTPProtocolIPv6        string `json:"httpProtocolIPv6,omitempty"`
	HTTPPutResponseHopLimit *int32 `json:"httpPutResponseHopLimit,omitempty"`
	HTTPTokens              string `json:"httpTokens,omitempty"`
}

// NetworkInterface is one interface, of the type "interface" or "efa-only".
type NetworkInterface struct {
	NetworkCardIndex int32  `json:"networkCardIndex"`
	DeviceIndex      int32  `json:"deviceIndex"`
	InterfaceType    string `json:"interfaceType"`
}

// ConnectionTracking holds idle time-outs in seconds.
type ConnectionTracking struct {
	TCPEstablishedTimeout *int32 `json:"tcpEstablishedTimeout,omitempty"`
	UDPStreamTimeout      *int32 `json:"udpStreamTimeout,omitempty"`
	UDPTimeout            *int32 `json:"udpTimeout,omitempty"`
}

// ReservationSelector picks capacity reservations. A template can target one,
// so only a single selector with an ID can be launched.
type ReservationSelector struct {
	ID                    string            `json:"id,omitempty"`
	OwnerID               string            `json:"ownerID,omitempty"`
	InstanceMatchCriteria string            `json:"instanceMatchCriteria,omitempty"`
	Tags                  map[string]string `json:"tags,omitempty"`
}

// PlacementGroup names a placement group in one of two ways.
type PlacementGroup struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// CPUOptions holds nestedVirtualization: "enabled" or "disabled".
type CPUOptions struct {
	NestedVirtualization string `json:"nestedVirtualization,omitempty"`
}

// Architecture is a processor architecture, as EC2 spells it.
type Architecture string

// The architectures that EKS has images for.
const (
	X8664 Architecture = "x86_64"
	ARM64 Architecture = "arm64"
)

// CNI is the way in which the VPC CNI gives pods their addresses.
type CNI string

// The modes. Empty means CNIDefault.
const (
	CNIDefault          CNI = "default"
	CNIPrefixDelegation CNI = "prefix-delegation"
	CNICustomNetworking CNI = "custom-networking"
)
