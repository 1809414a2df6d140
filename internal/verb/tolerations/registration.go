package tolerations

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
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
	g := withOnlyLabelsAndTaints(group)
	rendered, _ := userdata.Render(g.Config) // Validate has its findings
	node, _ := userdata.Inspect(rendered.Text)

	given := group.Config
	startup := distinctTaints(given.StartupTaints)
	registered := Registration{
		Labels:  lo.Assign(node.Labels, given.Labels), // with those that Karpenter sets later
		Taints:  lo.Without(distinctTaints(slices.Concat(node.Taints, given.Taints)), startup...),
		Startup: startup,
	}
	return registered, lo.Filter(g.Validate(), func(f userdata.Finding, _ int) bool { return castsDoubt(f) })
}

// withOnlyLabelsAndTaints is a copy of the group without what has no bearing on those, so that the rest cannot fail.
func withOnlyLabelsAndTaints(group *nodegroup.Group) *nodegroup.Group {
	g := inspect.WithoutAutoMaxPods(group)
	given := g.Config

	g.Launch = launchspec.Spec{}
	g.Config = userdata.Config{
		Family:        cmp.Or(given.Family, family.Default),
		ImageFamily:   given.ImageFamily,
		Target:        given.Target,
		Labels:        given.Labels,
		Taints:        given.Taints,
		StartupTaints: given.StartupTaints,
		SyncTaints:    given.SyncTaints,
		Kubelet:       given.Kubelet,
		KubeletFlags:  given.KubeletFlags,
		UserData:      given.UserData,
		Cluster: userdata.Cluster{
			Name: "c", Endpoint: "https://c.invalid", CertificateAuthority: "Y2E=", Discovered: true, ServiceCIDR: "10.100.0.0/16",
		},
	}

	// A fragment leaves the labels and taints to EKS, so it would not show them.
	if strings.EqualFold(string(given.Target), string(userdata.EKSFragment)) {
		g.Config.Target = userdata.EKSManaged
		g.Config.SyncTaints = true
	}
	return g
}

// castsDoubt reports whether a finding means that the nodes may have other labels or taints than were found.
func castsDoubt(f userdata.Finding) bool {
	if f.Code == finding.ClassMissing {
		return true
	}
	return f.Severity == userdata.Error && f.Code != finding.ManifestRefused
}

func distinctTaints(all []userdata.Taint) []userdata.Taint {
	var valid []userdata.Taint
	for _, taint := range all {
		parsed, err := userdata.ParseTaint(taint.String()) // which also settles its spelling
		switch {
		case taint.Key == wellknown.UnregisteredTaint:
		case err == nil:
			valid = append(valid, parsed)
		case text.HasHole(taint.String()):
			valid = append(valid, taint)
		}
	}
	return lo.Uniq(valid)
}
