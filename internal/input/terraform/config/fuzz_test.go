package config_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
)

const fuzzedGroup = `
variable "u" {}
module "m" {
  source = "./m"
  in     = local.x
}
resource "aws_launch_template" "t" { user_data = base64encode(local.x) }
resource "aws_eks_node_group" "g" {
  labels = module.m.out
  launch_template { id = aws_launch_template.t.id }
  dynamic "taint" {
    for_each = local.x
    content { key = taint.value }
  }
}
resource "aws_eks_node_group" "each" {
  for_each = local.x
  labels   = { (each.key) = each.value }
}
module "eks" {
  source                  = "terraform-aws-modules/eks/aws"
  version                 = "20.0.0"
  eks_managed_node_groups = { a = local.x, b = { labels = local.x, pre_bootstrap_user_data = local.x } }
}
`

// FuzzLoadSource varies an expression, a variable's type, and one more file that is read as source, as JSON and as a template.
func FuzzLoadSource(f *testing.F) {
	expressions := []string{
		`{ a = "b", (var.u) = [1, null] }`, `merge(var.u, { a = { b = 1 } })`, `[for k, v in { a = var.u } : "${k}${v}" if k != ""]`,
		`{ for v in toset(["a", var.u]) : v => v... }`, `var.u ? { a = 1 } : null`, `true ? [{ a = var.u }] : [{ a = 1 }, {}]`,
		`templatefile("t", { l = ["a"], v = var.u })`, `yamldecode(file("t"))`, `yamlencode({ a = [1.5, "b\nc"] })`,
		`try(lookup(tomap({ a = 1 }), "b"), element([1], 2), can(var.u[0]))`, `sensitive([{ a = "b" }])[*].a`, `indent(2, "a\n${var.u}")`,
		`replace(format("%s-%5d", "a", -1), "/a+/", "$0")`, "<<-E\n  a ${1 / 0}\n  %{for v in [1]~}\n  $${v}\n  %{endfor}\n  E", `null`,
		`flatten(setproduct(["a"], [var.u]))`, `[aws_eks_node_group.each, module.m, data.cloudinit_config.c.rendered]`,
	}
	types := []string{
		`any`, `map(string)`, `set(object({ a = optional(string, "b") }))`, `list(any)`,
		`map(object({ b = optional(any, {}), c = optional(list(number), [1]) }))`, `tuple([string, bool])`,
	}
	others := []string{
		"#!/bin/sh\n%{for a in l~}\necho ${a} ${v}\n%{endfor~}\n",
		"a: &x {b: [1]}\nc: |\n  d\n",
		"data \"cloudinit_config\" \"c\" {\n  part { content = local.x }\n}\n",
		`{"resource": {"aws_eks_node_group": {"j": {"count": "${1}", "labels": {"a": "\u00e9\n${upper(local.x)}"}}}}}`,
	}
	for i, expression := range expressions {
		f.Add(expression, types[i%len(types)], others[i%len(others)])
	}

	f.Fuzz(func(t *testing.T, expression, kind, other string) {
		folder := fstest.MapFS{}
		for name, content := range (tree{
			"main.tf": fuzzedGroup, "x.tf": "locals {\nx = " + expression + "\n}", "other.tf": other, "other.tf.json": other, "t": other,
			"m/a.tf": "variable \"in\" {\ntype = " + kind + "\n}\noutput \"out\" { value = var.in }",
		}) {
			folder[name] = &fstest.MapFile{Data: []byte(content)}
		}

		input, _ := nodegroup.Load([]string{"."}, nodegroup.Options{FS: folder, Terraform: &nodegroup.TerraformOptions{}})
		spellsOutHole := strings.Contains(expression+kind+other, text.HolePrefix)
		for _, found := range input.Validate() {
			if found.Code == "" || found.Message == "" || (text.HasHole(found.Message+found.Hint) && !spellsOutHole) {
				t.Errorf("a malformed finding: %+v", found)
			}
		}
	})
}
