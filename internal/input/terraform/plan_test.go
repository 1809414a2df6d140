package terraform_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
)

// resource is an item of resource_changes. The fields from after on are members of JSON objects, without the braces.
type resource struct {
	module, kind, name, index string
	actions                   string
	after, before             string
	unknown, sensitive        string
}

func (r resource) json() string {
	name := cmp.Or(r.name, "web")
	address := strings.TrimPrefix(r.module+"."+r.kind+"."+name, ".")
	if r.index != "" {
		address += "[" + r.index + "]"
	}

	return fmt.Sprintf(`{"address": %q, "module_address": %q, "mode": "managed", "type": %q, "name": %q, "index": %s, "change": {`+
		`"actions": [%s], "before": {%s}, "after": {%s}, "after_unknown": {%s}, "after_sensitive": {%s}}}`,
		address, r.module, r.kind, name, cmp.Or(r.index, "null"), r.actions, r.before, r.after, r.unknown, r.sensitive)
}

func (r resource) withUnknown(mask string) resource {
	r.unknown = mask
	return r
}

func (r resource) withSensitive(mask string) resource {
	r.sensitive = mask
	return r
}

func plan(resources ...resource) string { return planOfSource("", resources...) }

// planOfSource also has the members of the root module's configuration.
func planOfSource(rootModule string, resources ...resource) string {
	var changes []string
	for _, r := range resources {
		changes = append(changes, r.json())
	}

	return `{"format_version": "1.2", "terraform_version": "1.11.5", "planned_values": {},
"resource_changes": [` + strings.Join(changes, ", ") + `],
"configuration": {"root_module": {` + rootModule + `}}}`
}

// managedGroup has no launch template, unless its attributes give it one.
func managedGroup(attributes ...string) resource {
	return resource{kind: "aws_eks_node_group", after: strings.Join(append(attributes, `"cluster_name": "prod"`), ", ")}
}

const (
	usingTemplate = `"launch_template": [{"id": "lt-1"}]`
	withImage     = `"image_id": "ami-1"`

	plainScript = "#!/bin/bash\nls\n"
	bootstrap   = "#!/bin/bash\n/etc/eks/bootstrap.sh prod"
)

func inBase64(s string) string { return strconv.Quote(base64.StdEncoding.EncodeToString([]byte(s))) }

func template(userData string, attributes ...string) resource {
	attributes = append(attributes, `"id": "lt-1"`, `"user_data": `+inBase64(userData))
	return resource{kind: "aws_launch_template", after: strings.Join(attributes, ", ")}
}

func groupsOf(input nodegroup.Input) string {
	var names []string
	for _, g := range input.Groups {
		names = append(names, g.Name)
	}
	return strings.Join(names, " ")
}

type rule = expect.Rule[string]

func TestAPlanThatCannotBeRead(t *testing.T) {
	right := plan(managedGroup())
	with := func(old, wrong string) string { return strings.Replace(right, old, wrong, 1) }

	expect.Rules(t, expect.Validate, []rule{
		{Name: "cut short", Wrong: right[:len(right)-1], Want: "error syntax:3", Says: "cut short", Right: right},
		{Name: "of another shape", Wrong: with(`"managed"`, "1"), Want: "error syntax:2", Says: "as Terraform wrote it", Right: right},
		{Name: "a state", Wrong: with("planned_values", "values"), Want: "error format-wrong:1", Says: "state", Right: right},
		{
			Name:  "one that failed",
			Wrong: with("{", `{"errored": true, `), Want: "error format-wrong:1", Says: "a plan that failed",
			Right: with("{", `{"errored": false, `),
		},
		{
			Name:  "too many values",
			Wrong: with("{", `{"padding": "`+strings.Repeat("{", 2_500_000)+`", `), Want: "error limit:1", Says: "-target",
			Right: right,
		},
	})
}

func TestAStateInADirectoryIsPassedOver(t *testing.T) {
	right := plan(managedGroup())
	files := expect.Files{"plan.json": right, "state.json": strings.Replace(right, "planned_values", "values", 1)}

	expect.Findings(t, files.Validate(), nil)
}

func TestOnlyWhatExistsAfterTheApplyIsRead(t *testing.T) {
	right := plan(managedGroup())
	expect.Equal(t, "groups", "aws_eks_node_group.web", groupsOf(expect.Input(right)))

	for old, replacement := range map[string]string{
		`"mode": "managed"`:                 `"mode": "data"`,
		`"index": null`:                     `"deposed": "1234"`,
		`"after": {"cluster_name": "prod"}`: `"after": null`,
	} {
		expect.Equal(t, replacement, "", groupsOf(expect.Input(strings.Replace(right, old, replacement, 1))))
	}
}

func TestAPlanAlsoShowsWhatExistsNow(t *testing.T) {
	changing := managedGroup(`"labels": {"team": "new"}`)
	changing.before = `"labels": {"team": "old"}`
	files := expect.Files{"plan.json": plan(changing)}

	for isBefore, want := range map[bool]string{true: "old", false: "new"} {
		g := files.LoadWith(nodegroup.Options{BeforeApply: isBefore}, ".").Groups[0]
		expect.Equal(t, "label", want, g.Config.Labels["team"])
	}
}
