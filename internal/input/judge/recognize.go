package judge

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/userdata"
)

// ClusterTag starts the key of the tag that ties an instance to its cluster.
const ClusterTag = "kubernetes.io/cluster/"

var bootstrapMarks = []string{"/etc/eks/", "node.eks.aws", "nodeadm init", "Start-EKSBootstrap", "settings.kubernetes"}

// HasBootstrapMark reports whether a text has a word that only the bootstrap of an EKS node has.
func HasBootstrapMark(userData string) bool {
	return lo.SomeBy(bootstrapMarks, func(mark string) bool { return strings.Contains(userData, mark) })
}

// MentionsEKS reports whether a template's user data shows that it is an EKS node's.
func MentionsEKS(template *attribute.Resource) bool {
	node := checks.UserData.Describe(template.Get("user_data").String())
	if node.Cluster.Name != "" || family.Of(node.Family).HasNodeadm {
		return true
	}

	scripts := lo.Map(node.Scripts, func(s userdata.Script, _ int) string { return s.Content })
	return HasBootstrapMark(node.Text + strings.Join(scripts, ""))
}

// HasClusterTag reports whether a template, or an Auto Scaling group that uses it, gives its instances the tag that every
// self-managed node needs. Default tags, which a bastion gets too, do not count.
func HasClusterTag(template *attribute.Resource, scaling []*attribute.Resource) bool {
	isTag := func(v *attribute.Value) bool { return strings.Contains(v.Key+v.Text, ClusterTag) }
	hasTag := func(user *attribute.Resource) bool { return user.Get("tag").Contains(isTag) }

	return template.Get("tag_specifications").Contains(isTag) || slices.ContainsFunc(scaling, hasTag)
}
