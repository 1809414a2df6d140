package diff

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/terraform"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Plan compares a Terraform plan's groups before and after the apply. Either side may have none.
func Plan(before, after inspect.Source, name string) ([]Comparison, userdata.Findings, error) {
	for _, side := range []*inspect.Source{&before, &after} {
		side.Input.Findings = lo.Reject(side.Input.Findings, func(f userdata.Finding, _ int) bool { return f.Code == diag.NoGroup })
	}
	return Sources(before, after, name)
}

func isUserDataField(field string) bool {
	return strings.HasSuffix(field, ".user_data") || strings.HasSuffix(field, ".user_data_base64")
}

// showsUserData is false if the plan does not know it, or calls it sensitive.
func showsUserData(g *nodegroup.Group) bool {
	for field, value := range g.PlannedFields() {
		if isUserDataField(field) && (value == terraform.AfterApply || strings.HasPrefix(value, terraform.Sensitive)) {
			return false
		}
	}
	return true
}

// inPlace are the attributes that change with no new instance.
var inPlace = []string{
	"aws_launch_template.tags.", "aws_launch_template.update_default_version", "aws_eks_node_group.labels.", "aws_eks_node_group.taint.",
	"aws_eks_node_group.scaling_config.", "aws_eks_node_group.update_config.", "aws_eks_node_group.tags.",
	"aws_eks_node_group.force_update_version", "aws_eks_node_group.node_repair_config.",
}

// decideByPlan takes any attribute that is not known to change in place for one that replaces nodes.
func (c *Comparison) decideByPlan(before, after *nodegroup.Group) {
	c.Changes = slices.DeleteFunc(c.Changes, func(change Change) bool { return change.Kind == kindLaunch })
	isShown := showsUserData(before) && showsUserData(after)
	c.BytesDiffer = c.BytesDiffer && isShown
	r := reasons{}
	for _, change := range changes("terraform", before.PlannedFields(), after.PlannedFields()) {
		resource, _, _ := strings.Cut(change.Name, ".")
		switch {
		case slices.ContainsFunc(inPlace, func(prefix string) bool { return strings.HasPrefix(change.Name, prefix) }):
		case lo.FromPtr(change.New) == terraform.AfterApply:
			r.add(Maybe, change.Name+" is known only after apply")
		case resource == "aws_eks_node_group":
			r.add(Yes, "EKS replaces them for this change of the node group")
		default:
			r.add(Yes, templateChanges)
		}
		if isUserDataField(change.Name) && isShown && len(c.Changes)+len(c.Scripts) > 0 {
			continue
		}
		c.Changes = append(c.Changes, withoutHidden(change))
	}
	c.decide(r, map[Verdict]string{No: "nothing changes that needs a new instance"})
}

// withoutHidden leaves out user data, which is base64, and both values if either is sensitive.
func withoutHidden(change Change) Change {
	isSensitive := strings.Contains(lo.FromPtr(change.Old)+lo.FromPtr(change.New), terraform.Sensitive)
	hide := func(value *string) *string {
		if value == nil || *value == terraform.AfterApply || (!isSensitive && !isUserDataField(change.Name)) {
			return value
		}
		return new(lo.Ternary(isSensitive, terraform.Sensitive, "(base64)"))
	}
	return Change{change.Kind, change.Name, hide(change.Old), hide(change.New)}
}
