package cloudformation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

func nested(id, url string, properties ...string) string {
	return resource(id, "AWS::CloudFormation::Stack", append(properties, "TemplateURL: "+url)...)
}

func TestWhatMayHideNodesIsSkipped(t *testing.T) {
	besideAGroup := func(content string) userdata.Findings {
		return load(expect.Files{"stack.yaml": content, "other.yaml": stack(managed())}).Validate()
	}
	const (
		include = "Fn::Transform: {Name: 'AWS::Include', Parameters: {Location: s3://b/more.yaml}}"
		loop    = "Fn::ForEach::Groups: [Name, [a, b], {'Of${Name}': {Type: 'AWS::EKS::Nodegroup'}}]"
		ofInit  = "    Metadata: {'AWS::CloudFormation::Init': {config: {commands: {a: {command: /etc/eks/bootstrap.sh prod}}}}}\n"
	)
	cluster := resource("Cluster", "AWS::EKS::Cluster", "Name: prod")

	expect.Rules(t, besideAGroup, []expect.Rule[string]{
		mended("a macro", stack(managed())+"Transform: [Count]", "warning file-skipped:8", "Processed", "Count", "AWS::LanguageExtensions"),
		mended("a loop", stack(indented(2, loop)), "warning file-skipped:2", "Fn::ForEach", "EKS::Nodegroup", "SNS::Topic"),
		mended("included resources", stack(indented(2, include), cluster),
			"warning file-skipped:2", "Processed", "EKS::Cluster", "S3::Bucket"),
		mended("included labels", stack(managed("Labels:", "  a: b", "  "+include)),
			"warning file-skipped:7", "a part of Web", include, ""),
		mended("included properties", stack(managed()+indented(4, include)), "warning file-skipped:8", "a part of Web", include, ""),
		mended("another tool's tag", stack(template("UserData: !Rain::Embed a.sh"), managed(usesLatest)),
			"warning file-skipped:6", "rain pkg stack.yaml", "UserData: !Rain::Embed", "KeyName:"),
		mended("a module", stack(resource("A", "My::EKS::Nodes::MODULE", "B: !Ref AWS::Region")),
			"warning file-skipped:2", "module", "EKS::Nodes", "S3::Bucket"),
		mended("a remote stack", stack(nested("A", "https://b.s3.amazonaws.com/eks-templates/nodegroup.yaml")),
			"warning file-skipped:2", "nested stack", "nodegroup.yaml", "vpc.yaml"),
		mended("a stack's parameters", stack(nested("A", "!ImportValue url", "Parameters: {NodeGroupName: a}")),
			"warning file-skipped:2", "nested stack", "NodeGroupName", "Name"),
		mended("workers beside a cluster", stack(nested("Workers", "https://b/a.yaml"), cluster),
			"warning file-skipped:2", "nested stack", "EKS::Cluster", "SQS::Queue"),
		mended("an instance", stack(resource("A", "AWS::EC2::Instance", bootstrapSh)), "warning file-skipped:2", "", "/etc/eks/", "/opt/"),
		mended("cfn-init", stack(template(ownImage, bareScript)+ofInit), "warning file-skipped:2", "cfn-init", "/etc/eks/", "/opt/"),
		mended("a snippet", managed(), "warning file-skipped:1", "whole template", "  Web:", "Resources:\n  Web:"),
		mended("defaults that make no nodes", stack(onlyIf("IsWeb", managed()))+strings.Replace(teamIsWeb, "web", "ml", 1)+isWeb,
			"warning file-skipped:2", "--var Team=VALUE", "Default: ml", "Default: web"),
		mended("an old Karpenter", stack(resource("A", "AWSQS::Kubernetes::Resource",
			"Manifest: '{apiVersion: karpenter.sh/v1beta1, kind: NodePool}'")),
			"warning file-skipped:5", "before its v1", "karpenter.sh", "example.com"),
	})
}

func TestNothingIsSureBeforeAMacro(t *testing.T) {
	findings := validate(labelled("!Sub 'a b${FromTheMacro}'", "Transform: Rewrite"))
	expect.Findings(t, findings, []string{"warning file-skipped:10", "warning label-invalid:6"})
}

func TestWhatAMacroHasYetToRewriteIsNotPassedOn(t *testing.T) {
	input := load(expect.Files{
		"root.yaml":  stack(nested("A", "child.yaml", "Parameters: {Team: <from the macro>}")) + "Transform: Rewrite",
		"child.yaml": labelled("!Ref Team", teamIsWeb),
	})
	expect.Findings(t, input.Validate(), []string{"warning file-skipped:7"})
}

func TestANestedStackGetsItsParentsValues(t *testing.T) {
	child := labelled("!Ref Team", section("Parameters", "Team: {Type: String, Default: also wrong}"))
	const passes = "Parameters: {Team: a b}"

	for name, call := range map[string]string{
		"a path":      nested("A", "parts/child.yaml", passes),
		"a URL":       nested("A", "!Sub https://${AWS::Region}.example.com/${AWS::StackName}child.yaml", passes),
		"CDK's asset": nested("A", "https://example.com/0f3a.json", passes) + "    Metadata: {'aws:asset:path': parts/child.yaml}\n",
	} {
		t.Run(name, func(t *testing.T) {
			root := stack(call, nested("B", "parts/child.yaml", "Parameters: {Team: b}"))
			input := load(expect.Files{"root.yaml": root, "parts/child.yaml": child})
			findings := input.Validate()

			expect.Findings(t, findings, []string{"error label-invalid:5"}, "root.yaml")
			expect.Equal(t, "groups", []string{"root.yaml/A:Web", "root.yaml/B:Web"}, []string{input.Groups[0].ID(), input.Groups[1].ID()})
		})
	}
}

func TestALaunchTemplateInTheParentStack(t *testing.T) {
	input := load(expect.Files{
		"root.yaml":  stack(template(bareScript), nested("A", "child.yaml", "Parameters: {Id: !Ref Template}")),
		"child.yaml": stack(managed("AmiType: AL2_x86_64", "LaunchTemplate: {Id: !Ref Id}")) + section("Parameters", "Id: {Type: String}"),
	})
	expect.Findings(t, input.Validate(), []string{"error target-unsupported:6"}, "MIME")
}

func TestAStackThatNestsItself(t *testing.T) {
	input := load(expect.Files{"a.yaml": stack(nested("B", "b.yaml"), managed()), "b.yaml": stack(nested("A", "a.yaml"))})
	expect.Findings(t, input.Validate(), []string{"error stack-invalid:2"}, "nests")
}

func TestWhatMultipliesIsRefused(t *testing.T) {
	sub, join := "abcdefgh", "abcdefgh"
	for range 12 {
		sub = "!Sub ['" + strings.Repeat("${A}", 10) + "', {A: " + sub + "}]"
		join = "!Join [" + join + ", [" + strings.Repeat("a, ", 10) + "a]]"
	}

	var chain []string
	stacks := expect.Files{"20.yaml": stack(managed())}
	for i := range 5000 {
		chain = append(chain, fmt.Sprintf("C%d: !Not [!Condition C%d]", i, i+1))
	}
	for i := range 20 {
		next := fmt.Sprintf("%d.yaml", i+1)
		stacks[fmt.Sprintf("%d.yaml", i)] = stack(nested("A", next), nested("B", next))
	}

	for name, files := range map[string]expect.Files{
		"Sub":        {"a.yaml": labelled(sub)},
		"Join":       {"a.yaml": labelled(join)},
		"conditions": {"a.yaml": labelled("a", section("Conditions", append(chain, "C5000: !Equals [a, a]")...))},
		"stacks":     stacks,
		"a long secret": {"a.yaml": labelled("!Sub "+strings.Repeat("${A}", 50_000),
			section("Parameters", "A: {Type: String, NoEcho: true, Default: "+strings.Repeat("a", 200_000)+"}"))},
	} {
		if input := load(files); len(input.Findings) == 0 || input.Findings[0].Code != "limit" {
			t.Errorf("%s: want a refusal, got %v", name, input.Findings)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, rule := range append(refusedRules, nodeRules...) {
		f.Add(rule.Wrong)
	}

	f.Fuzz(func(t *testing.T, content string) {
		for _, found := range validate(content) {
			if found.Line > 0 && found.File != "stack.yaml" {
				t.Errorf("a finding is in no file: %v", found)
			}
		}
	})
}
