package nodegroup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/userdata"
)

// description is the output of aws eks describe-cluster.
type description struct {
	userdata.Cluster
	file *manifest.File
	// nodes are where the details stand, by their names in a NodeGroup.
	nodes map[string]*tree.Node
}

// describedCluster also takes the inner object, as --query cluster prints it.
func describedCluster(o *object) *tree.Node {
	return cmp.Or(o.root.Get("cluster"), o.root.Get("Cluster"), o.root)
}

func isDescription(o *object) bool {
	cluster := describedCluster(o)
	isNamed := cluster.Get("name") != nil && cmp.Or(cluster.Get("arn"), cluster.Get("status")) != nil
	return o.apiVersion()+o.kind() == "" && (isNamed || cluster.Get("certificateAuthority", "data") != nil)
}

func (l *loader) readDescription(_ *diag.Report, o *object) {
	cluster := describedCluster(o)
	network := cluster.Get("kubernetesNetworkConfig")
	cidr := network.Get("serviceIpv4Cidr")
	if network.Get("ipFamily").String() == "ipv6" || cidr.IsEmpty() {
		cidr = network.Get("serviceIpv6Cidr")
	}
	nodes := map[string]*tree.Node{
		"name": cluster.Get("name"), "endpoint": cluster.Get("endpoint"), "kubernetesVersion": cluster.Get("version"),
		"certificateAuthority": cluster.Get("certificateAuthority", "data"), "serviceCIDR": cidr,
	}
	l.descriptions = append(l.descriptions, description{file: o.file, nodes: nodes, Cluster: userdata.Cluster{
		Name: nodes["name"].String(), Endpoint: nodes["endpoint"].String(), KubernetesVersion: nodes["kubernetesVersion"].String(),
		CertificateAuthority: nodes["certificateAuthority"].String(), ServiceCIDR: cidr.String(),
	}})
}

// fillCluster supplies the details that the group leaves out.
func (g *Group) fillCluster(descriptions []description) {
	given := g.Config.Cluster
	i := slices.IndexFunc(descriptions, func(d description) bool { return d.Name == given.Name })
	switch {
	case len(descriptions) == 0:
		return
	case given.Name == "" && !slices.ContainsFunc(descriptions, func(d description) bool { return d.Name != descriptions[0].Name }):
		i = 0
	case given.Name == "":
		g.fail([]string{"cluster"}, diag.Error, diag.Ambiguous, "set cluster.name or --cluster-name",
			"the input describes several clusters, and the group names none")
		return
	case i < 0:
		if given.Endpoint == "" {
			g.fail([]string{"cluster", "name"}, diag.Error, diag.ClusterIncomplete, "correct the name, or describe that cluster",
				fmt.Sprintf("the group is for the cluster %q, but the input describes %q", given.Name, descriptions[0].Name))
		}
		return
	}
	described := descriptions[i]
	for field, value := range map[string]string{
		"name": given.Name, "endpoint": given.Endpoint, "certificateAuthority": given.CertificateAuthority,
		"serviceCIDR": given.ServiceCIDR, "kubernetesVersion": given.KubernetesVersion,
	} {
		if value == "" {
			g.from(described.file, described.nodes[field], "cluster", field)
		}
	}
	g.Describe(described.Cluster)
}

// Describe fills in the cluster's details that the group lacks from EKS's
// description, and warns of those in which the two differ.
func (g *Group) Describe(described userdata.Cluster) {
	described.DNS = g.Config.Cluster.DNS
	for _, stale := range (userdata.Node{Cluster: g.Config.Cluster}).Stale(described) {
		g.fail(stale.Path, diag.Warning, stale.Code, "remove the detail from the group, so that EKS's is used", stale.Message)
	}
	g.Config.Cluster = g.Config.Cluster.Fill(described)
}

var descriptionMarks = []manifest.Mark{{Text: `Authority": {`}, {Text: "Authority", After: "certificate", Weak: true}}
