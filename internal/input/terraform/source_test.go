package terraform_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestWhichChangesReplaceNodes(t *testing.T) {
	replaced := managedGroup(usingTemplate)
	replaced.actions = `"delete", "create"`

	ofGroup := func(attribute string) string { return plan(managedGroup(usingTemplate, attribute), template("")) }
	ofTemplate := func(changed resource) string { return plan(managedGroup(usingTemplate), changed) }
	before := ofTemplate(template(""))

	for name, row := range map[string]struct {
		after string
		want  change.Verdict
		says  string
	}{
		"nothing":           {after: before, want: change.No, says: "nothing changes"},
		"a label":           {after: ofGroup(`"labels": {"a": "b"}`), want: change.No},
		"the size":          {after: ofGroup(`"scaling_config": [{"max_size": 3}]`), want: change.No},
		"the status":        {after: ofGroup(`"status": "UPDATING"`), want: change.No},
		"an empty value":    {after: ofGroup(`"release_version": ""`), want: change.No},
		"the version":       {after: ofGroup(`"version": "1.33"`), want: change.Yes, says: "EKS replaces them"},
		"the whole group":   {after: plan(replaced, template("")), want: change.Yes, says: "EKS replaces them"},
		"a template's tags": {after: ofTemplate(template("", `"tags": {"a": "b"}`)), want: change.No},
		"its user data":     {after: ofTemplate(template(plainScript)), want: change.Yes, says: change.NewTemplate},
		"an unknown value":  {after: ofTemplate(template("").withUnknown(`"key_name": true`)), want: change.Maybe, says: "key_name"},
	} {
		outcome := expect.Rollout(t, before, row.after, change.Set{})
		if outcome.Verdict != row.want || !strings.Contains(outcome.Explanation, row.says) {
			t.Errorf("%s: want %s, saying %q, got %s: %s", name, row.want, row.says, outcome.Verdict, outcome.Explanation)
		}
	}
}

func TestAChangeShowsNoSecretAndNoBase64(t *testing.T) {
	const userData = "aws_launch_template.user_data"
	script := change.Set{Texts: []change.Text{{Name: "script"}}}
	before, after := template(bootstrap), template(bootstrap+"2")
	shown := func(name, old, now string) []change.Change {
		return []change.Change{{Kind: "terraform", Name: name, Old: &old, New: &now}}
	}

	for name, row := range map[string]struct {
		before, after resource
		onNode        change.Set
		want          []change.Change
	}{
		"user data that is shown as a script": {before: before, after: after, onNode: script},
		"user data that is not":               {before: before, after: after, want: shown(userData, "(base64)", "(base64)")},
		"sensitive user data": {
			before: before, after: after.withSensitive(`"user_data": true`), onNode: script,
			want: shown(userData, "(sensitive)", "(sensitive)"),
		},
		"a sensitive value in a block": {
			before: template(bootstrap, `"placement": [{"group_name": "a"}]`),
			after:  template(bootstrap, `"placement": [{"group_name": "b"}]`).withSensitive(`"placement": [{"group_name": true}]`),
			want:   shown("aws_launch_template.placement.0.group_name", "(sensitive)", "(sensitive)"),
		},
		"an unknown value": {
			before: before, after: after.withUnknown(`"user_data": true`),
			want: shown(userData, "(base64)", "(known after apply)"),
		},
	} {
		old, now := plan(managedGroup(usingTemplate), row.before), plan(managedGroup(usingTemplate), row.after)
		expect.Equal(t, name, row.want, expect.Rollout(t, old, now, row.onNode).Changes)
	}
}

func TestUserDataIsComparedOnlyIfThePlanShowsIt(t *testing.T) {
	for used, want := range map[resource]bool{
		template(plainScript): true,
		template(plainScript).withUnknown(`"key_name": true`):    true,
		template(plainScript).withUnknown(`"user_data": true`):   false,
		template(plainScript).withSensitive(`"user_data": true`): false,
	} {
		g := (*group.Group)(expect.Group(t, plan(managedGroup(usingTemplate), used)))
		expect.Equal(t, used.json(), want, g.Source().Rollout().ShowsUserData(g))
	}
}

func TestFieldsAreFlattened(t *testing.T) {
	changing := managedGroup(`"id": "prod:web"`, `"instance_types": ["m5.large"]`, `"scaling_config": [{"max_size": 3}]`)
	fields := expect.Group(t, plan(changing.withUnknown(`"version": true`))).PlannedFields()

	expect.Equal(t, "fields", map[string]string{
		"aws_eks_node_group.cluster_name":              "prod",
		"aws_eks_node_group.instance_types.0":          "m5.large",
		"aws_eks_node_group.scaling_config.0.max_size": "3",
		"aws_eks_node_group.version":                   "(known after apply)",
	}, fields)
}

func TestTheUserDataIsThePlansOwn(t *testing.T) {
	const withVariable = bootstrap + "\necho ${HOME}\n"
	result, err := expect.Group(t, plan(template(withVariable, withImage))).Render()
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "text", withVariable, result.Text)
}

func TestOnlyTerraformLaunchesItsGroups(t *testing.T) {
	for _, content := range []string{plan(managedGroup()), plan(asText(class))} {
		expect.Findings(t, expect.AtLaunch(content), []string{"error kind-unsupported"}, "is managed by Terraform")
	}
}

func TestWhatIsLeftBehind(t *testing.T) {
	expect.Findings(t, expect.LeftBehind(plan(managedGroup())), []string{"warning convert-not-portable"}, "the image, the disks")
}
