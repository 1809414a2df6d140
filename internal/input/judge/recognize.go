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

var marksOfEKS = []string{"/etc/eks/", "node.eks.aws", "nodeadm init", "Start-EKSBootstrap", "settings.kubernetes"}

// HasMarkOfEKS reports whether a piece of user data has a word that only an EKS node's has.
func HasMarkOfEKS(userData string) bool {
	return lo.SomeBy(marksOfEKS, func(mark string) bool { return strings.Contains(userData, mark) })
}

// MentionsEKS reports whether a template's user data shows that it is an EKS node's.
func MentionsEKS(template *attribute.Resource) bool {
	node := checks.UserData.Describe(template.Get("user_data").String())
	if node.Cluster.Name != "" || family.Of(node.Family).HasNodeadm {
		return true
	}

	scripts := lo.Map(node.Scripts, func(s userdata.Script, _ int) string { return s.Content })
	return HasMarkOfEKS(node.Text + strings.Join(scripts, ""))
}

// HasClusterTag reports whether a template, or an Auto Scaling group that uses it, gives its instances the tag that every
// self-managed node needs. Default tags, which a bastion gets too, do not count.
func HasClusterTag(template *attribute.Resource, scaling []*attribute.Resource) bool {
	isTag := func(v *attribute.Value) bool { return strings.Contains(v.Key+v.Text, "kubernetes.io/cluster/") }
	hasTag := func(user *attribute.Resource) bool { return user.Get("tag").Contains(isTag) }

	return template.Get("tag_specifications").Contains(isTag) || slices.ContainsFunc(scaling, hasTag)
}
