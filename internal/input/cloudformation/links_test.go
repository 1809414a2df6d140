package cloudformation_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

func TestALaunchTemplateFromAnotherStack(t *testing.T) {
	exporter := stack(template(bareScript)) + section("Outputs", "Id: {Value: !Ref Template, Export: {Name: template}}")
	uses := func(id string) string { return managed("AmiType: AL2_x86_64", "LaunchTemplate: {Id: "+id+"}") }
	importer := stack(uses("!ImportValue template"))
	const checked, unknown = "target-unsupported", "value-unchecked"

	for name, row := range map[string]struct {
		files expect.Files
		want  string
	}{
		"an export":  {expect.Files{"a.yaml": importer, "b.yaml": exporter}, checked},
		"an output":  {expect.Files{"a.yaml": stack(uses("!GetAtt B.Outputs.Id"), nested("B", "b.yaml")), "b.yaml": exporter}, checked},
		"no export":  {expect.Files{"a.yaml": importer}, unknown},
		"two of one": {expect.Files{"a.yaml": importer, "b.yaml": exporter, "c.yaml": exporter}, unknown},
		"scaling":    {expect.Files{"a.yaml": stack(scaling(clusterTag, "LaunchConfigurationName: a"))}, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			findings := load(row.files).Validate()
			if len(findings) != 1 || findings[0].Code != row.want {
				t.Errorf("want %s, got %v", row.want, findings)
			}
		})
	}
}

func TestEachNestedStackKeepsItsOwnTemplate(t *testing.T) {
	passing := func(id, instanceType string) string {
		return nested(id, "child.yaml", "Parameters: {Type: "+instanceType+"}")
	}

	for _, name := range []string{"web", "!Sub '${AWS::StackName}-web'"} {
		own := template("InstanceType: !Ref Type") + indented(6, "LaunchTemplateName: "+name)
		input := load(expect.Files{
			"root.yaml":  stack(passing("A", "m5.large"), passing("B", "c5.large")),
			"child.yaml": stack(own, managed("LaunchTemplate: {Name: "+name+"}")) + section("Parameters", "Type: {Type: String}"),
		}, "AWS_STACK_NAME=prod")

		expect.Equal(t, name, []string{"m5.large"}, input.Groups[0].Launch.InstanceTypes)
		expect.Equal(t, name, []string{"c5.large"}, input.Groups[1].Launch.InstanceTypes)
	}
}
