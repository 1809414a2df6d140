package group

import (
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/launchspec"
)

// Surroundings is what the rest of the input shows of the group's cluster. A function may be slow, and is nil for no input.
type Surroundings struct {
	// MorePodAddresses is prefix delegation, IPv6 or another CNI.
	MorePodAddresses func() bool
	// GPUDriver is an agent that installs one.
	GPUDriver func() bool
	// Cilium finds a release of it that taints new nodes, in the cluster that some paths are for.
	Cilium func(paths ...string) (at finding.Place, isInstalled bool)

	karpenter Karpenter
}

// Karpenter is what the input shows of the one that launches a group's nodes. Its version is in the group's Config.
type Karpenter struct {
	// At is where the input installs it. It is empty unless the version was taken from there.
	At finding.Place
	// HasExpressionGate reports whether anything switches on NodeClassCEL. It may be slow, and nil.
	HasExpressionGate func() bool
}

// Karpenter is empty for a group of another target.
func (g *Group) Karpenter() Karpenter { return g.surroundings.karpenter }

// SetKarpenter is for a group that has been completed.
func (g *Group) SetKarpenter(installed Karpenter) { g.surroundings.karpenter = installed }

// HasGPUDriverAgent reports whether the input shows an agent that installs the drivers of GPUs.
func (g *Group) HasGPUDriverAgent() bool {
	return g.surroundings.GPUDriver != nil && g.surroundings.GPUDriver()
}

// Cilium is where the input installs it in the group's cluster, if it does.
func (g *Group) Cilium() (at finding.Place, isInstalled bool) {
	if g.surroundings.Cilium == nil {
		return finding.Place{}, false
	}
	return g.surroundings.Cilium(g.File, g.Scope())
}

// HasMorePodAddresses reports whether anything shows prefix delegation or another CNI.
func (g *Group) HasMorePodAddresses() bool {
	usesPrefixes := g.Launch.CNI == launchspec.CNIPrefixDelegation || lo.FromPtr(g.Launch.IPPrefixCount) > 0
	return usesPrefixes || (g.surroundings.MorePodAddresses != nil && g.surroundings.MorePodAddresses())
}
