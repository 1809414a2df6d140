package family

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// Edits is what the user's scripts make of kubelet's files and unit, in one of the ways in which a boot may go.
type Edits struct {
	// Under is what kubelet reads before the configuration of the user data, and Over what it reads after.
	Under, Over Layer
	// DropsConfig says that the file with the configuration of the user data is removed or replaced.
	DropsConfig bool
	// ChangesConfig says that that file is changed in a way that is not followed, and ChangesFlags the same of the flags' file.
	ChangesConfig, ChangesFlags bool
	// LostAtReboot are the settings of Under and Over in the files that nodeadm writes again at every boot.
	LostAtReboot kubelet.Set
	// Flags follow those of the user data.
	Flags []kubelet.Flag
	// HasUnknownFields is true if a change that is not followed may set other fields.
	HasUnknownFields bool
	// MayNotApply says that kubelet may start with other files than these, so that no fault in them is an error.
	MayNotApply bool
}

// Layer is what some of kubelet's files set.
type Layer struct {
	Config kubelet.Set
	// Given also has the settings that a later one of these files replaces.
	Given []*kubelet.Setting
	// Taints are nil if the files leave them alone.
	Taints   []kubelet.Taint
	TaintsAt finding.Place
}

// EditReader is an [Encoder] that follows what scripts do to kubelet's files.
type EditReader interface {
	// ReadEdits checks the edits, and returns them for each way in which a boot may go. The plan lacks Effective.
	ReadEdits(r *finding.Report, plan Plan) []Edits
}

// Owner names who adds a NodeConfig of their own, which always sets maxPods. It is "" if nobody does.
func (t Target) Owner() string {
	return map[Target]string{EKSFragment: "EKS", Karpenter: "Karpenter"}[t]
}
