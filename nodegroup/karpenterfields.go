package nodegroup

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/userdata"
)

// KarpenterFields returns the fields of the group's NodePool template and
// EC2NodeClass spec, flattened and with their defaults, so that two versions can
// be compared as Karpenter does. It is nil for any other group.
func (g *Group) KarpenterFields() map[string]string {
	if g.karpenter == nil {
		return nil
	}
	fields := map[string]string{}
	if pool := g.karpenter.pool; pool != nil {
		fields["NodePool.metadata.name"], fields[karpenter.TemplateField+".spec.expireAfter"] = pool.name(), "720h"
		karpenter.Flatten(karpenter.TemplateField, pool.root.Get("spec", "template"), fields)
	}
	if class := g.karpenter.class; class != nil {
		for key, value := range karpenter.MetadataDefaults() {
			fields[karpenter.ClassField+".metadataOptions."+key] = value
		}
		karpenter.Flatten(karpenter.ClassField, class.root.Get("spec"), fields)
		family, _ := userdata.ParseFamily(string(g.Config.Family))
		fields[karpenter.ClassField+".amiFamily"] = string(family)
	}
	return fields
}

// PoolFields is like [Group.KarpenterFields], for the rest of the NodePool's spec:
// disruption, limits, replicas and weight. None of them drifts a node.
func (g *Group) PoolFields() map[string]string {
	if g.karpenter == nil || g.karpenter.pool == nil {
		return nil
	}
	fields := map[string]string{
		"NodePool.spec.disruption.budgets":             "[{nodes: 10%}]",
		"NodePool.spec.disruption.consolidateAfter":    "0s",
		"NodePool.spec.disruption.consolidationPolicy": "WhenEmptyOrUnderutilized",
	}
	karpenter.Flatten("NodePool.spec", g.karpenter.pool.root.Get("spec"), fields)
	return lo.OmitBy(fields, func(field, _ string) bool { return strings.HasPrefix(field, karpenter.TemplateField) })
}
