package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/judge"
	"github.com/udgen/udgen/internal/input/terraform/config"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// resource is one from source or from a plan.
type resource struct {
	*attribute.Resource
	// template is the one that a node group or an Auto Scaling group uses, if the input shows which.
	template *resource

	// Only a plan knows these.
	isReplaced, isForgotten bool
	replacedFor             []string
	// isFilledIn reports whether an attribute may be AWS's, and not the user's.
	isFilledIn func(name string) bool
}

// data accepts nil.
func (r *resource) data() *attribute.Resource {
	if r == nil {
		return nil
	}
	return r.Resource
}

// templateReference is where a resource may name its launch template.
type templateReference struct {
	block          []string
	idKey, nameKey string
}

var templateReferences = []templateReference{
	{block: []string{"launch_template"}, idKey: "id", nameKey: "name"},
	{
		block: []string{"mixed_instances_policy", "launch_template", "launch_template_specification"},
		idKey: "launch_template_id", nameKey: "launch_template_name",
	},
}

// templateReference is the one that the resource has, and its block. That is nil if it has none.
func (r *resource) templateReference() (templateReference, *attribute.Value) {
	for _, reference := range templateReferences {
		if block := r.Get(reference.block...); block.HasContent() {
			return reference, block
		}
	}
	return templateReference{}, nil
}

// stack is the resources of one plan, or of one root module.
type stack struct {
	resources []*resource
	// clusters has what is known of each, and versions where its Kubernetes version is given. Both are by its name.
	clusters map[string]userdata.Cluster
	versions map[string]*attribute.Value
}

func newStack(resources []*resource) *stack {
	s := &stack{resources: resources, clusters: map[string]userdata.Cluster{}, versions: map[string]*attribute.Value{}}
	for _, cluster := range s.of(eksCluster) {
		s.addCluster(clusterOf(cluster), cluster.Get("version"))
	}
	return s
}

func (s *stack) of(types ...string) []*resource {
	return lo.Filter(s.resources, func(r *resource, _ int) bool { return slices.Contains(types, r.Type) })
}

func (s *stack) addCluster(cluster userdata.Cluster, version *attribute.Value) {
	if !lo.HasKey(s.clusters, cluster.Name) {
		s.clusters[cluster.Name] = cluster
		s.versions[cluster.Name] = version
	}
}

// onlyVersion is "" unless the stack has one cluster, whose version is known.
func (s *stack) onlyVersion() string {
	all := lo.Values(s.clusters)
	if len(all) != 1 || text.HasHole(all[0].KubernetesVersion) {
		return ""
	}
	return all[0].KubernetesVersion
}

func clusterOf(r *resource) userdata.Cluster {
	const network = "kubernetes_network_config"
	cluster := userdata.Cluster{
		Name:                 r.Get("name").String(),
		KubernetesVersion:    r.Get("version").String(),
		Endpoint:             r.Get("endpoint").String(),
		CertificateAuthority: r.Get("certificate_authority", "data").String(),
		ServiceCIDR:          cmp.Or(r.Get(network, "service_ipv6_cidr").String(), r.Get(network, "service_ipv4_cidr").String()),
	}

	details := []string{cluster.Endpoint, cluster.CertificateAuthority, cluster.ServiceCIDR}
	isYetToBeMade := slices.Contains(details, "") || slices.ContainsFunc(details, text.HasHole)
	if isYetToBeMade {
		return userdata.Cluster{Name: cluster.Name, KubernetesVersion: cluster.KubernetesVersion}
	}
	return cluster
}

// groups makes a source of each managed node group, and of each template that is an EKS node's and that no other source has.
func (s *stack) groups(others ...*Source) []*Source {
	isUsed := map[*resource]bool{}
	for _, other := range others {
		isUsed[other.template] = true
	}

	var all []*Source
	for _, nodeGroup := range s.of(managedNodeGroup) {
		isUsed[nodeGroup.template] = true
		all = append(all, &Source{managed: nodeGroup, template: nodeGroup.template, stack: s})
	}

	users := lo.GroupBy(s.of(autoScalingGroup), func(r *resource) *resource { return r.template })
	for _, template := range s.of(launchTemplate, launchConfiguration) {
		if !isUsed[template] && s.isForEKS(template, users[template]) {
			all = append(all, &Source{template: template, scaling: users[template], stack: s})
		}
	}
	return all
}

func (s *stack) isForEKS(template *resource, users []*resource) bool {
	// User data that waits for the cluster's endpoint shows nothing yet.
	isUnknown := template.Get("user_data").IsUnknown()
	if isUnknown && len(s.clusters) > 0 && config.SuggestsNodes(template.Address) {
		return true
	}

	scaling := lo.Map(users, func(user *resource, _ int) *attribute.Resource { return user.Resource })
	isTagged := len(s.clusters) > 0 && judge.HasClusterTag(template.Resource, scaling)
	return isTagged || judge.MentionsEKS(template.Resource)
}

// addressOfPool matches the address of a resource that probably holds one of Karpenter's kinds.
var addressOfPool = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)karpenter|node.?(pool|class)`) })
