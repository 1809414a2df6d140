package tolerations

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Registration is what a group's nodes carry. Karpenter's own taint is left out.
type Registration struct {
	Labels map[string]string
	// Taints stay; an agent removes the Startup ones.
	Taints, Startup []userdata.Taint
}

// RegistrationOf works out the labels and taints of a group, wherever in it they are set,
// and the findings that bear on it.
func RegistrationOf(group *nodegroup.Group) (Registration, userdata.Findings) {
	// What has no bearing on labels and taints is left out, so that it cannot fail.
	g := inspect.WithoutAutoMaxPods(group)
	given := g.Config
	g.Launch = launchspec.Spec{}
	g.Config = userdata.Config{
		Family: cmp.Or(given.Family, family.Default), Target: given.Target, ImageFamily: given.ImageFamily,
		Labels: given.Labels, Taints: given.Taints, StartupTaints: given.StartupTaints, SyncTaints: given.SyncTaints,
		Kubelet: given.Kubelet, KubeletFlags: given.KubeletFlags, UserData: given.UserData,
		Cluster: userdata.Cluster{
			Name: "c", Endpoint: "https://c.invalid", CertificateAuthority: "Y2E=", Discovered: true, ServiceCIDR: "10.100.0.0/16",
		},
	}
	if strings.EqualFold(string(given.Target), string(userdata.EKSFragment)) {
		g.Config.Target, g.Config.SyncTaints = userdata.EKSManaged, true
	}
	found := slices.DeleteFunc(g.Validate(), func(f userdata.Finding) bool {
		return (f.Severity != userdata.Error && f.Code != diag.ClassMissing) || f.Code == diag.ManifestRefused
	})
	rendered, _ := userdata.Render(g.Config)
	node, _ := userdata.Inspect(rendered.Text)

	r := Registration{Labels: map[string]string{}}
	maps.Copy(r.Labels, node.Labels)
	maps.Copy(r.Labels, given.Labels) // with those that Karpenter sets later
	r.Startup = distinctTaints(given.StartupTaints)
	r.Taints = lo.Without(distinctTaints(slices.Concat(node.Taints, given.Taints)), r.Startup...)
	return r, found
}

func distinctTaints(all []userdata.Taint) []userdata.Taint {
	return lo.Uniq(lo.FilterMap(all, func(taint userdata.Taint, _ int) (userdata.Taint, bool) {
		taint, err := userdata.ParseTaint(taint.String()) // which also settles its spelling
		return taint, err == nil && taint.Key != karpenter.UnregisteredTaint
	}))
}
