package nodegroup

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/userdata"
)

// IsKarpenters reports whether the group comes from a NodePool or an EC2NodeClass.
func (g *Group) IsKarpenters() bool { return g.karpenter != nil }

// ClassPlace is where the group's EC2NodeClass starts. The line is 0 if it has none.
func (g *Group) ClassPlace() (file string, line int) {
	if g.karpenter == nil || g.karpenter.class == nil {
		return "", 0
	}
	return g.karpenter.class.file.Name, int(g.karpenter.class.root.Line)
}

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

// leftOfPool names the fields of the NodePool that a NodeGroup has no place for.
func (g *Group) leftOfPool() userdata.Findings {
	var r diag.Report
	pool := g.karpenter.pool
	for path := range strings.FieldsSeq(`spec.disruption spec.limits spec.weight spec.replicas spec.template.metadata.annotations
		spec.template.spec.expireAfter spec.template.spec.terminationGracePeriod`) {
		if field := pool.root.Get(strings.Split(path, ".")...); field != nil {
			r.Warnf(pool.file.At(field), diag.ConvertNotPortable, "left behind: %s", path).
				Hint("a NodeGroup has no such field; to change only the family, use --patch or --write")
		}
	}
	all := pool.file.Report(&r)
	for _, f := range g.atLaunch {
		if f.Code == diag.RequirementIgnored {
			f.Severity, f.Code, f.Message = userdata.Warning, diag.ConvertNotPortable, "left behind: "+f.Message
			all = append(all, f)
		}
	}
	return all
}
