package cloudformation_test

import (
	"strings"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	al2Path    = "/aws/service/eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id"
	al2023Path = "/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/recommended/image_id"

	ownImage    = "ImageId: ami-0123456789abcdef0"
	usesLatest  = "LaunchTemplate: {Id: !Ref Template, Version: !GetAtt Template.LatestVersionNumber}"
	bootstrapSh = `UserData: !Base64 "#!/bin/bash\n/etc/eks/bootstrap.sh prod\n"`
	bareScript  = `UserData: !Base64 "#!/bin/bash\ndnf install -y htop\n"`
	clusterTag  = "Tags: [{Key: kubernetes.io/cluster/prod, Value: owned, PropagateAtLaunch: true}]"
)

func load(files expect.Files, variables ...string) nodegroup.Input {
	options := nodegroup.Options{CloudFormation: true, Variables: map[string]string{}}
	for _, pair := range variables {
		name, value, _ := strings.Cut(pair, "=")
		options.Variables[name] = value
	}
	return files.LoadWith(options, ".")
}

func loadOne(template string, variables ...string) nodegroup.Input {
	return load(expect.Files{"stack.yaml": template}, variables...)
}

func validate(template string) userdata.Findings { return loadOne(template).Validate() }

func namesOf(input nodegroup.Input) (names []string) {
	for _, g := range input.Groups {
		names = append(names, g.Name)
	}
	return names
}

func indented(spaces int, lines ...string) string {
	margin := strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n"+margin) + "\n"
}

// stack has its first resource on line 2. Other sections may follow it.
func stack(resources ...string) string { return "Resources:\n" + strings.Join(resources, "") }

// resource has three lines before the first of its properties.
func resource(id, kind string, properties ...string) string {
	return indented(2, id+":", "  Type: "+kind, "  Properties:") + indented(6, properties...)
}

func onlyIf(condition, resource string) string {
	return resource + "    Condition: " + condition + "\n"
}

func managed(properties ...string) string {
	required := []string{"ClusterName: prod", "NodeRole: arn:aws:iam::111122223333:role/nodes", "Subnets: [subnet-0123456789abcdef0]"}
	return resource("Web", "AWS::EKS::Nodegroup", append(properties, required...)...)
}

// template has four lines before the first of its data.
func template(data ...string) string {
	return resource("Template", "AWS::EC2::LaunchTemplate", "LaunchTemplateData:") + indented(8, data...)
}

func scaling(properties ...string) string {
	required := []string{`MinSize: "1"`, `MaxSize: "3"`, "VPCZoneIdentifier: [subnet-0123456789abcdef0]"}
	return resource("Scaling", "AWS::AutoScaling::AutoScalingGroup", append(properties, required...)...)
}

const scalesLatest = "LaunchTemplate: {LaunchTemplateId: !Ref Template, Version: !GetAtt Template.LatestVersionNumber}"

const scalesImported = "LaunchTemplate: {LaunchTemplateId: !ImportValue template, Version: '3'}"

func section(name string, entries ...string) string { return name + ":\n" + indented(2, entries...) }

// labelled has the value of its one label on line 6.
func labelled(value string, sections ...string) string {
	return stack(managed("Labels:", "  team: "+value)) + strings.Join(sections, "")
}
