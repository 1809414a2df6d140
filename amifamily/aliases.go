package amifamily

import (
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// These names live in [launchspec], which needs no AWS SDK.
type (
	// Architecture is [launchspec.Architecture].
	Architecture = launchspec.Architecture
	// CNI is [launchspec.CNI].
	CNI = launchspec.CNI
	// Disk is [launchspec.Disk].
	Disk = launchspec.Disk
	// Alias is [launchspec.Alias].
	Alias = launchspec.Alias
	// Selector is [launchspec.ImageSelector].
	Selector = launchspec.ImageSelector
)

// The architectures, and the modes of the CNI.
const (
	X8664 = launchspec.X8664
	ARM64 = launchspec.ARM64

	CNIDefault          = launchspec.CNIDefault
	CNIPrefixDelegation = launchspec.CNIPrefixDelegation
	CNICustomNetworking = launchspec.CNICustomNetworking
)

// DefaultDisks is [launchspec.DefaultDisks].
func DefaultDisks(family userdata.Family) []Disk { return launchspec.DefaultDisks(family) }

// ParseAlias is [launchspec.ParseAlias].
func ParseAlias(s string) (Alias, error) { return launchspec.ParseAlias(s) }

// ParseSelector is [launchspec.ParseImageSelector].
func ParseSelector(s string) Selector { return launchspec.ParseImageSelector(s) }

// FamilyOf is [launchspec.FamilyOf].
func FamilyOf(selectors []Selector) userdata.Family { return launchspec.FamilyOf(selectors) }
