package terraform_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

// newTemplate is yet to be made, and gives its nodes the label from=MARK.
func newTemplate(module, name, index, mark string) resource {
	return resource{
		module: module, kind: "aws_launch_template", name: name, index: index,
		after:   fmt.Sprintf(`"name": %q, "user_data": %s`, mark, inBase64(kubeletFlag("--node-labels=from="+mark))),
		unknown: `"id": true`,
	}
}

func groupOfNewTemplate(module, index string) resource {
	g := managedGroup(`"launch_template": [{}]`).withUnknown(`"launch_template": [{"id": true}]`)
	g.module = module
	g.index = index
	return g
}

func references(all ...string) string {
	var quoted []string
	for _, reference := range all {
		quoted = append(quoted, strconv.Quote(reference))
	}
	return `{"references": [` + strings.Join(quoted, ", ") + `]}`
}

// groupReferringTo is the source of the node group.
func groupReferringTo(all ...string) string {
	return `"resources": [{"address": "aws_eks_node_group.web", "expressions": {"launch_template": [{"id": ` + references(all...) + `}]}}]`
}

func TestTheTemplateOfANodeGroup(t *testing.T) {
	a, b := newTemplate("", "a", "", "a"), newTemplate("", "b", "", "b")
	root := groupOfNewTemplate("", "")
	existing := template(kubeletFlag("--node-labels=from=existing"))

	for name, row := range map[string]struct{ plan, want string }{
		"by its ID":              {plan: plan(managedGroup(usingTemplate), a, existing), want: "existing"},
		"by its name":            {plan: plan(managedGroup(`"launch_template": [{"name": "b"}]`), a, b), want: "b"},
		"by an ID of no other's": {plan: plan(managedGroup(usingTemplate), a)},
		"by a reference":         {plan: planOfSource(groupReferringTo("aws_launch_template.b.id"), root, a, b), want: "b"},
		"the only new one":       {plan: planOfSource(groupReferringTo("local.id"), root, existing, a), want: "a"},
		"one of two new ones":    {plan: planOfSource(groupReferringTo("local.id"), root, a, b)},

		"by a reference to an instance": {
			plan: planOfSource(groupReferringTo(`aws_launch_template.t["y"].id`, `aws_launch_template.t["y"]`),
				root, newTemplate("", "t", `"x"`, "x"), newTemplate("", "t", `"y"`, "y")),
			want: "y",
		},
		"by the same key": {
			plan: planOfSource(groupReferringTo("aws_launch_template.t", "each.key"),
				groupOfNewTemplate("", "1"), newTemplate("", "t", "0", "first"), newTemplate("", "t", "1", "second")),
			want: "second",
		},
		"in the same instance of a module": {
			plan: planOfSource(`"module_calls": {"m": {"module": {`+groupReferringTo("aws_launch_template.t.id")+`}}}`,
				groupOfNewTemplate(`module.m["b.c"]`, ""),
				newTemplate(`module.m["a"]`, "t", "", "a"), newTemplate(`module.m["b.c"]`, "t", "", "b")),
			want: "b",
		},
		"through a module's variable": {
			plan: planOfSource(`"module_calls": {"m": {"expressions": {"id": `+references("aws_launch_template.b.id")+`}, `+
				`"module": {`+groupReferringTo("var.id")+`}}}`, groupOfNewTemplate("module.m", ""), a, b),
			want: "b",
		},
		"through a module's output": {
			plan: planOfSource(groupReferringTo("module.m.id")+
				`, "module_calls": {"m": {"module": {"outputs": {"id": {"expression": `+references("aws_launch_template.t.id")+`}}}}}`,
				root, a, newTemplate("module.m", "t", "", "inner")),
			want: "inner",
		},
		"through references that form a ring": {
			plan: planOfSource(groupReferringTo("module.m.id")+`, "module_calls": {"m": {"expressions": {"id": `+references("module.m.id")+
				`}, "module": {"outputs": {"id": {"expression": `+references("var.id")+`}}}}}`, root, a, b),
		},
	} {
		nodeGroup := expect.Input(row.plan).Groups[0]
		expect.Equal(t, name, row.want, nodeGroup.Config.Labels["from"])
	}
}
