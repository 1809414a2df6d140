package terraform_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
)

// edit is some source, and one replacement in it.
type edit struct {
	source, old, now string
	want             change.Verdict
	says             string
}

func wantOutcome(t *testing.T, name string, before, after nodegroup.Input, want change.Verdict, says string) {
	t.Helper()
	old, now := (*group.Group)(before.Groups[0]), (*group.Group)(after.Groups[0])

	outcome := now.Source().Rollout().Judge(old, now, change.Set{})
	if outcome.Verdict != want || !strings.Contains(outcome.Explanation, says) || outcome.IsEmpty() {
		t.Errorf("%s: want %s, saying %q, got %+v", name, want, says, outcome)
	}
}

func TestWhichEditsOfSourceReplaceNodes(t *testing.T) {
	template := func(line string) string {
		return "resource \"aws_launch_template\" \"a\" {\nkey_name = \"old\"\n" + line + "\n}\n"
	}
	using := func(version string) string {
		return "launch_template {\nid = aws_launch_template.a.id\nversion = " + version + "\n}\n"
	}
	managed := func(lines string) string { return "resource \"aws_eks_node_group\" \"a\" {\n" + lines + "\n}\n" }
	scaling := func(lines string) string {

		return template(`user_data = base64encode("/etc/eks/bootstrap.sh")`) +
			"resource \"aws_autoscaling_group\" \"a\" {\n" + lines + "\n}\n"
	}
	module := func(line string) string {
		return moduleCall("terraform-aws-modules/eks/aws", `version = "20.9.0"`, "eks_managed_node_groups = { a = { "+line+" } }")
	}
	const (
		latest, byDefault = "aws_launch_template.a.latest_version", "aws_launch_template.a.default_version"
		refresh           = `instance_refresh { triggers = ["tag"] }` + "\n"
	)

	for name, e := range map[string]edit{
		"the latest version":          {source: template("") + managed(using(latest)), want: change.Yes, says: change.NewTemplate},
		"a pinned version":            {source: template("") + managed(using("3")), want: change.No, says: "stays on version 3"},
		"another name":                {source: template(`name = "b"`) + managed(using("3")), old: `"b"`, now: `"c"`, want: change.Yes},
		"a refresh with no version":   {source: scaling(using("null") + refresh), want: change.No, says: "$Default"},
		"the cluster's network":       {source: module(""), old: "version", now: "vpc_id = 1\nversion", want: change.Maybe, says: "vpc_id"},
		"a script of no known format": {source: module(`ami_type = var.a, pre_bootstrap_user_data = "old"`), want: change.Maybe},
		"a variable in a query": {
			source: managed("version = data.a.b.c") + `data "a" "b" { name = local.a }` + "\n" + `locals { a = "old" }`, want: change.Maybe,
		},
		"the end of a large input": {
			source: managed("version = nosuch(local.a)") + `locals { a = concat(range(300), ["old"]) }`, want: change.Maybe,
		},
		"another pin":           {source: template("") + managed(using("3")), old: "3", now: "4", want: change.Yes},
		"a default that stays":  {source: template("") + managed(using(byDefault)), want: change.No, says: "default version"},
		"a default that moves":  {source: template("update_default_version = true") + managed(using(byDefault)), want: change.Yes},
		"a variable's version":  {source: template("") + managed(using("var.a")), want: change.Maybe, says: "var.a"},
		"an ignored change":     {source: template("lifecycle { ignore_changes = [key_name] }") + managed(using(latest)), want: change.No},
		"a label":               {source: managed(`labels = { a = "old" }`), want: change.No},
		"the address":           {source: managed(""), old: `"a"`, now: `"b"`, want: change.Maybe, says: "moved"},
		"an unknown value":      {source: managed(`subnet_ids = slice(var.a, 0, 1)`), old: "1)", now: "2)", want: change.Maybe},
		"a value for a known":   {source: managed(`version = "old"`), old: `"old"`, now: "var.a", want: change.Maybe},
		"a data source's query": {source: managed(`version = data.a.b.c`) + `data "a" "b" { name = "old" }`, want: change.Maybe},

		"no refresh":          {source: scaling(using(latest)), want: change.No, says: "no instance_refresh"},
		"a refresh":           {source: scaling(using(latest) + refresh), want: change.Yes},
		"a refresh of Latest": {source: scaling(using(`"$Latest"`) + refresh), want: change.No, says: "$Latest"},
		"a trigger":           {source: scaling(using("1") + refresh + `tag { key = "b" }`), old: `"b"`, now: `"c"`, want: change.Yes},
		"no trigger":          {source: scaling(using("1") + refresh + "max_size = 2"), old: "= 2", now: "= 3", want: change.No},
		"its version":         {source: scaling(using("1")), old: "= 1", now: "= 2", want: change.No, says: "only new instances"},
		"its name":            {source: scaling(using("1") + `name = "b"`), old: `"b"`, now: `"c"`, want: change.Yes, says: "made again"},

		"the module's version":  {source: module(""), old: "20.9.0", now: "21.0.0", want: change.Yes},
		"the module's tags":     {source: module(`tags = { a = "old" }`), want: change.Yes, says: change.NewTemplate},
		"the desired size":      {source: module(`desired_size = 1`), old: "= 1", now: "= 2", want: change.No},
		"an input not modelled": {source: module(`iam_role_name = "old"`), want: change.Maybe, says: "iam_role_name"},
	} {
		after := strings.Replace(e.source, cmp.Or(e.old, `"old"`), cmp.Or(e.now, `"new"`), 1)
		wantOutcome(t, name, expect.Files{"a.tf": e.source}.LoadTerraform(), expect.Files{"a.tf": after}.LoadTerraform(), e.want, e.says)
	}
}

func TestWhatAPlansActionsDoToNodes(t *testing.T) {
	changed := template(bootstrap+"2", withImage)
	changed.before = template(bootstrap, withImage).after

	unchanged := func(r resource) resource {
		r.before = r.after
		return r
	}
	scaling := unchanged(resource{kind: "aws_autoscaling_group", after: `"launch_template": [{"id": "lt-1", "version": "3"}]`})
	group := unchanged(managedGroup(`"launch_template": [{"id": "lt-1", "version": "3"}]`))
	kept := unchanged(template(bootstrap, withImage))

	// gone has the resource with no after.
	gone := func(r resource, action string, others ...resource) string {
		r.actions = fmt.Sprintf("%q", action)
		return strings.Replace(plan(append(others, r)...), `"after": {`+r.after+`}`, `"after": null`, 1)
	}
	replaced := group
	replaced.actions = `"create", "delete"], "replace_paths": [["ami_type"]`

	for name, row := range map[string]struct {
		plan string
		want change.Verdict
		says string
	}{
		"no-op on an old version": {plan: plan(group, changed), want: change.No, says: "stays on version 3"},
		"forget":                  {plan: gone(group, "forget", kept), want: change.No, says: "forgets"},
		"replace":                 {plan: plan(replaced, kept), want: change.Yes, says: "for ami_type"},
		"a group is destroyed":    {plan: gone(scaling, "delete", kept), want: change.Yes, says: "destroyed"},
		"a template alone":        {plan: plan(scaling, changed), want: change.No, says: "no instance_refresh"},
	} {
		files := expect.Files{"plan.json": row.plan}
		wantOutcome(t, name, files.LoadWith(nodegroup.Options{BeforeApply: true}, "."), files.Load(), row.want, row.says)
	}
}
