package cloudformation_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func TestANestedStackIsFoundByTheEndOfItsURL(t *testing.T) {
	wrong, right := labelled("a b"), labelled("a")
	root := stack(nested("A", "!Sub https://${AWS::Region}.example.com/v1/parts/child.yaml"))

	below := expect.Files{"root.yaml": root, "parts/child.yaml": wrong, "child.yaml": right}
	expect.Findings(t, below.LoadWith(nodegroup.Options{CloudFormation: true}, "root.yaml").Validate(), []string{"error label-invalid:6"})

	elsewhere := load(expect.Files{"main/root.yaml": root, "parts/child.yaml": right, "other/child.yaml": right})
	expect.Equal(t, "group", "main/root.yaml/A:Web", elsewhere.Groups[0].ID())
}

func TestWhatIsWrongWithANestedStack(t *testing.T) {
	withChild := func(call string) userdata.Findings {
		parameters := section("Parameters", "Team: {Type: String}", "Tier: {Type: String, Default: ''}")
		return load(expect.Files{"root.yaml": stack(call), "child.yaml": labelled("a", parameters)}).Validate()
	}
	const passes = "Parameters: {Team: a}"

	expect.Rules(t, withChild, []expect.Rule[string]{
		mended("a wrong path", nested("A", "./chlid.yaml", passes), "warning file-skipped:2", "chlid.yaml", "chlid", "child"),
		mended("no path", resource("A", "AWS::CloudFormation::Stack", passes, "TemplateUrl: child.yaml"),
			"warning file-skipped:2", "no TemplateURL", "Url", "URL"),
		mended("an undeclared parameter", nested("A", "child.yaml", "Parameters: {Team: a, Tiers: b}"),
			"error stack-invalid:5", `"Tier"`, "Tiers", "Tier"),
		mended("a required parameter", nested("A", "child.yaml", "Parameters: {Tier: b}"), "error stack-invalid:2", "Team", "Tier", "Team"),
		mended("a file that may differ", nested("A", "https://example.com/child.yaml", "Parameters: {Tier: b}"),
			"warning stack-invalid:2", "Team", "Tier", "Team"),
	})
}

func TestAChildOfAnyExtensionIsReadOnlyThroughItsParent(t *testing.T) {
	for parent, child := range map[string]string{"root.yaml": "child.template", "root.template": "child.yaml"} {
		input := load(expect.Files{
			parent: stack(nested("A", child, "Parameters: {Team: a}")),
			child:  labelled("!Ref Team", section("Parameters", "Team: {Type: String, Default: a b}")),
		})

		expect.Findings(t, input.Validate(), nil)
		expect.Equal(t, child, []string{"Web"}, namesOf(input))
		expect.Equal(t, child, 2, input.Files)
	}
}
