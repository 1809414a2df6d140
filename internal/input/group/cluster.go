package group

import (
	"slices"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Description is what the input says of a cluster, apart from any group.
type Description struct {
	userdata.Cluster
	// File is nil unless the description is a document of its own. Nodes then has each detail, by its name in a NodeGroup.
	File  *manifest.File
	Nodes map[string]*tree.Node
}

// fillCluster supplies the details that the group leaves out.
func (g *Group) fillCluster(descriptions []Description) {
	described, found := g.descriptionAmong(descriptions)
	if !found {
		return
	}

	given := g.Config.Cluster
	for field, value := range map[string]string{
		"name":                 given.Name,
		"endpoint":             given.Endpoint,
		"certificateAuthority": given.CertificateAuthority,
		"serviceCIDR":          given.ServiceCIDR,
		"kubernetesVersion":    given.KubernetesVersion,
	} {
		if value == "" {
			g.From(described.File, described.Nodes[field], "cluster", field)
		}
	}
	g.Describe(described.Cluster)
}

// descriptionAmong finds the group's cluster, and reports a group that fits none or several.
func (g *Group) descriptionAmong(all []Description) (Description, bool) {
	given := g.Config.Cluster
	if len(all) == 0 || text.HasHole(given.Name) {
		return Description{}, false
	}

	if given.Name == "" {
		areOfOneCluster := !slices.ContainsFunc(all, func(d Description) bool { return d.Name != all[0].Name })
		if !areOfOneCluster {
			g.read.Errorf(g.PlaceOf("cluster"), finding.Ambiguous, "the input describes several clusters, and the group names none").
				Hint("set cluster.name or --cluster-name")
		}
		return all[0], areOfOneCluster
	}

	if i := slices.IndexFunc(all, func(d Description) bool { return d.Name == given.Name }); i >= 0 {
		return all[i], true
	}

	if i := slices.IndexFunc(all, func(d Description) bool { return text.HasHole(d.Name) }); i >= 0 {
		g.read.Unchecked(g.PlaceOf("cluster", "name"), all[i].Name)
	} else if given.Endpoint == "" {
		g.read.Errorf(g.PlaceOf("cluster", "name"), finding.ClusterIncomplete,
			"the group is for the cluster %q, but the input describes %q", given.Name, all[0].Name).
			Hint("correct the name, or describe that cluster")
	}
	return Description{}, false
}

// Describe fills in the cluster's details that the group lacks from EKS's description, and warns of those in which the two differ.
func (g *Group) Describe(described userdata.Cluster) {
	described.DNS = g.Config.Cluster.DNS

	stale := g.read.Within(finding.Context{
		Place: g.Locate,
		Hint:  func(finding.Code) string { return "remove the detail from the group, so that EKS's is used" },
	})
	checks.UserData.CompareClusters(stale, finding.Warning, g.Config.Cluster, described)

	g.Config.Cluster = g.Config.Cluster.Fill(described)
}
