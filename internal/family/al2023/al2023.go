// Package al2023 reads and writes the user data of Amazon Linux 2023: a MIME archive
// that ends in a NodeConfig, which nodeadm merges over the user's.
package al2023

import (
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
)

// Codec implements family.Codec.
type Codec struct{}

// NewEncoder implements family.Codec.
func (Codec) NewEncoder() family.Encoder { return new(encoder) }

// merge applies nodeadm's rules: flags add up, maps merge,
// and otherwise the later value wins. rest is what udgen has no setting for.
func merge(r *diag.Report, configs []*nodeconfig.Config) (declared family.Declared, rest *tree.Node) {
	rest = tree.NewMap()
	var words []kubelet.Word
	for _, config := range configs {
		take := func(into *diag.Value, path ...string) {
			earlier, node := *into, config.Spec.Get(path...)
			family.Take(into, node, config.At)
			if earlier.Text != "" && node.String() != "" {
				r.Overridden(node.Key, earlier, *into)
			}
		}
		take(&declared.Cluster.Name, "cluster", "name")
		take(&declared.Cluster.Endpoint, "cluster", "apiServerEndpoint")
		take(&declared.Cluster.CA, "cluster", "certificateAuthority")
		take(&declared.Cluster.CIDR, "cluster", "cidr")
		take(&declared.InstanceStore, "instance", "localStorage", "strategy")
		declared.Cluster.CA.Text = family.NormalCA(declared.Cluster.CA.Text)

		for _, earlier := range declared.Config {
			if later := config.Kubelet.Find(earlier.Key); later != nil {
				r.Overridden(earlier.String(), earlier.Given(), later.Given())
			}
		}
		declared.Config = declared.Config.Without(func(earlier *kubelet.Setting) bool {
			erased := config.Kubelet.Get(earlier.Field)
			return erased != nil && erased.Value.IsEmpty()
		}).With(config.Kubelet...)
		words = append(words, config.Flags...)
		if config.SetsTaints {
			declared.Taints = append([]kubelet.Taint{}, config.Taints...)
		}
		nodeconfig.Merge(rest, config.Rest(), func(path string, kept *tree.Node) {
			r.Warnf(kept.In(config.At), diag.Overridden, "this replaces the %s of an earlier NodeConfig", path).Hint("set it in one place")
		})
	}
	declared.Flags = kubelet.ParseFlags(r, words)
	if outpost := rest.Get("cluster", "enableOutpost"); outpost.Value() == true && rest.Get("cluster", "id").String() == "" {
		r.Errorf(outpost.In(configs[len(configs)-1].At), diag.NodeConfigInvalid, "enableOutpost needs cluster.id").
			Hint("add the id from aws eks describe-cluster")
	}
	return declared, rest
}

// checkTogether applies the rules that need all the NodeConfigs, and kubelet's effective configuration.
func checkTogether(r *diag.Report, node family.Node, configs []*nodeconfig.Config, effective kubelet.Set) {
	var documents []containerd.Document
	var expression diag.Value
	for _, config := range configs {
		config.CheckRelease(r, node.Release)
		if config.Containerd.Root != nil {
			documents = append(documents, config.Containerd)
		}
		if own := config.MaxPodsExpression(); own.Text != "" {
			expression = own
		}
	}
	if pods := effective.Get(kubelet.MaxPods); pods != nil && expression.Text != "" {
		r.Warnf(expression.At, diag.KubeletIgnored, "beside maxPods, this expression sets only the reserved memory").
			See(pods.At, "maxPods").Hint("remove one of the two")
	}
	runtime := containerd.Node{Minor: node.Minor, Mentions: node.Kubelet().Mentions}
	if endpoint := effective.Get("containerRuntimeEndpoint"); endpoint != nil {
		runtime.KubeletEndpoint = endpoint.Value.Text
	}
	runtime.Check(r, documents)
}
