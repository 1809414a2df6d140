package launchtemplate

import "github.com/udgen/udgen/launchspec"

// These names live in [launchspec], which needs no AWS SDK.
type (
	// Request is [launchspec.Request].
	Request = launchspec.Request
	// Spec is [launchspec.Spec].
	Spec = launchspec.Spec
	// CapacityType is [launchspec.CapacityType].
	CapacityType = launchspec.CapacityType
	// Selector is [launchspec.Selector].
	Selector = launchspec.Selector
	// BlockDevice is [launchspec.BlockDevice].
	BlockDevice = launchspec.BlockDevice
	// EBS is [launchspec.EBS].
	EBS = launchspec.EBS
	// MetadataOptions is [launchspec.MetadataOptions].
	MetadataOptions = launchspec.MetadataOptions
	// NetworkInterface is [launchspec.NetworkInterface].
	NetworkInterface = launchspec.NetworkInterface
	// ConnectionTracking is [launchspec.ConnectionTracking].
	ConnectionTracking = launchspec.ConnectionTracking
	// ReservationSelector is [launchspec.ReservationSelector].
	ReservationSelector = launchspec.ReservationSelector
	// PlacementGroup is [launchspec.PlacementGroup].
	PlacementGroup = launchspec.PlacementGroup
	// CPUOptions is [launchspec.CPUOptions].
	CPUOptions = launchspec.CPUOptions
)

// The capacity types. Empty means OnDemand.
const (
	OnDemand = launchspec.OnDemand
	Spot     = launchspec.Spot
)

// ParseSelector is [launchspec.ParseSelector].
func ParseSelector(s string) Selector { return launchspec.ParseSelector(s) }
