package al2023

import (
	"slices"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
)

// merge applies nodeadm's rules: flags add up, maps merge,
// and otherwise the later value wins. rest is what udgen has no setting for.
func merge(r *finding.Report, configs []*nodeconfig.Config) (declared family.Declared, rest *tree.Node) {
	rest = tree.NewMap()
	var words []kubelet.Word

	for _, config := range configs {
		mergeCluster(r, &declared.Cluster, config)
		mergeValue(r, &declared.InstanceStore, config, "instance", "localStorage", "strategy")
		declared.Config = mergeKubelet(r, declared.Config, config.Kubelet)
		declared.HasUnknownFields = declared.HasUnknownFields || config.HasUnknownFields()
		words = append(words, config.Flags...)
		if config.SetsTaints {
			declared.Taints = append([]kubelet.Taint{}, config.Taints...) // never nil, as an empty list counts
		}

		nodeconfig.Merge(rest, config.Rest(), func(path string, kept *tree.Node) {
			r.Warnf(kept.In(config.At), finding.Overridden, "this replaces the %s of an earlier NodeConfig", path).
				Hint("set it in one place")
		})
	}
	declared.Flags = kubelet.ParseFlags(r, words)

	checkOutpost(r, configs, rest)
	return declared, rest
}

func mergeCluster(r *finding.Report, cluster *family.Cluster, config *nodeconfig.Config) {
	mergeValue(r, &cluster.Name, config, "cluster", "name")
	mergeValue(r, &cluster.Endpoint, config, "cluster", "apiServerEndpoint")
	mergeValue(r, &cluster.CA, config, "cluster", "certificateAuthority")
	mergeValue(r, &cluster.CIDR, config, "cluster", "cidr")

	cluster.CA.Text = family.NormalCA(cluster.CA.Text)
}

// mergeValue takes the string at a path in a config's spec. An empty one cannot clear an earlier value.
func mergeValue(r *finding.Report, value *finding.Value, config *nodeconfig.Config, path ...string) {
	earlier := *value
	later := config.Spec.Get(path...)

	family.Take(value, later, config.At)
	if earlier.Text != "" && later.String() != "" {
		r.Overridden(later.Key, earlier, *value)
	}
}

func mergeKubelet(r *finding.Report, earlier, later kubelet.Set) kubelet.Set {
	for _, setting := range earlier {
		if winner := later.Find(setting.Key); winner != nil {
			r.Overridden(setting.String(), setting.Given(), winner.Given())
		}
	}

	return earlier.Patched(later)
}

func checkOutpost(r *finding.Report, configs []*nodeconfig.Config, rest *tree.Node) {
	enabled := rest.Get("cluster", "enableOutpost")
	mayHaveID := rest.Get("cluster", "id").String() != "" || mayHide(configs, "cluster", "id")
	if enabled.Value() != true || mayHaveID {
		return
	}

	last := configs[len(configs)-1]
	r.Errorf(enabled.In(last.At), finding.NodeConfigInvalid, "enableOutpost needs cluster.id").
		Hint("add the id from aws eks describe-cluster")
}

// mayHide reports whether a hole in one of the configs may give a field that none of its known lines does.
func mayHide(configs []*nodeconfig.Config, path ...string) bool {
	return slices.ContainsFunc(configs, func(config *nodeconfig.Config) bool {
		return config.Spec.Get(path...) == nil && !config.Lacks(path...)
	})
}

// checkTogether applies the rules that need all the NodeConfigs, and kubelet's effective configuration.
func checkTogether(r *finding.Report, node family.Node, boot archive.Boot, configs []*nodeconfig.Config, effective kubelet.Set) {
	checkMaxPodsExpression(r, node, configs, effective)
	checkContainerd(r, node, boot, configs, effective)
}

func checkMaxPodsExpression(r *finding.Report, node family.Node, configs []*nodeconfig.Config, effective kubelet.Set) {
	var last finding.Value
	for _, config := range configs {
		if expression := config.MaxPodsExpression(); expression.Text != "" {
			last = expression
		}
	}

	if last.Text == "" {
		return
	}

	if pods := effective.Get(kubelet.MaxPods); pods != nil {
		r.Warnf(last.At, finding.KubeletIgnored, "maxPods wins over this expression, which then sets only the reserved memory").
			See(pods.At, "maxPods").
			Hint("remove one of the two")
	} else if owner := node.Target.Owner(); owner != "" {
		r.Warnf(last.At, finding.KubeletIgnored,
			"the NodeConfig that %s adds sets maxPods, which wins over this expression: it sets only the reserved memory", owner).
			Hint("set maxPods to a number instead")
	}
}

func containerdDocuments(configs []*nodeconfig.Config) []containerd.Document {
	var documents []containerd.Document
	for _, config := range configs {
		if config.Containerd.Root != nil {
			documents = append(documents, config.Containerd)
		}
	}
	return documents
}

func checkContainerd(r *finding.Report, node family.Node, boot archive.Boot, configs []*nodeconfig.Config, effective kubelet.Set) {
	runtime := containerd.Node{Minor: node.Minor, Release: node.Release, Mentions: node.Kubelet().Mentions}
	runtime.IsEdited = slices.ContainsFunc(boot.Outcomes, func(files disk.Files) bool { return files[archive.ContainerdConfig].HasEdits() })
	if endpoint := effective.Get("containerRuntimeEndpoint"); endpoint != nil {
		runtime.KubeletEndpoint = endpoint.Value.Text
	}
	runtime.Check(r, containerdDocuments(configs))
}
