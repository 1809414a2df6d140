package cloudformation_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func TestWhatBecomesAGroup(t *testing.T) {
	const mixed = "MixedInstancesPolicy: {LaunchTemplate: {LaunchTemplateSpecification: {LaunchTemplateId: !Ref Template, Version: '1'}}}"
	named := strings.Replace(template(ownImage, bootstrapSh), "Properties:\n", "Properties:\n      LaunchTemplateName: !Ref Open\n", 1)
	configuration := resource("Template", "AWS::AutoScaling::LaunchConfiguration", ownImage, bareScript)
	configured := configuration + scaling("LaunchConfigurationName: !Ref Template", clusterTag)
	byAttribute := "LaunchTemplate: {Id: !GetAtt Template.LaunchTemplateId}"
	either := "UserData: !Base64 {'Fn::If': [IsOpen, /etc/eks/bootstrap.sh, b]}"

	for name, row := range map[string]struct {
		resources string
		want      string
		target    userdata.Target
	}{
		"a managed group alone":  {managed(), "Web", userdata.EKSFragment},
		"a template by Ref":      {managed(usesLatest) + template(ownImage, bootstrapSh), "Web", userdata.EKSManaged},
		"a template by its name": {managed("LaunchTemplate: {Name: !Ref Open}") + named, "Web", userdata.EKSManaged},
		"a template by GetAtt": {
			managed(byAttribute) + template(ownImage, bootstrapSh), "Web", userdata.EKSManaged,
		},
		"user data":                    {template(ownImage, bootstrapSh), "Template", userdata.SelfManaged},
		"an instance profile":          {template("IamInstanceProfile: {Name: a}", bootstrapSh), "Template", userdata.SelfManaged},
		"a tag":                        {template(bareScript) + scaling(scalesLatest, clusterTag), "Template", userdata.SelfManaged},
		"a tag and mixed instances":    {template(bareScript) + scaling(mixed, clusterTag), "Template", userdata.SelfManaged},
		"a launch configuration":       {configured, "Template", userdata.SelfManaged},
		"an unknown choice":            {template(ownImage, either), "Template", userdata.SelfManaged},
		"unknown data on an EKS image": {template(onImage(al2Path), "UserData: !Ref Open"), "Template", userdata.SelfManaged},
		"only an EKS image":            {template(onImage(al2Path), bareScript) + scaling(scalesLatest), "Template", userdata.SelfManaged},
		"a template elsewhere":         {scaling(scalesImported, clusterTag), "Scaling", userdata.SelfManaged},
		"an unknown condition":         {onlyIf("IsOpen", managed()), "Web", userdata.EKSFragment},

		"a false condition":        {resources: onlyIf("IsOther", managed())},
		"a bastion from elsewhere": {resources: scaling(scalesImported)},
		"an image's builder":       {resources: template(onImage(al2Path)) + resource("A", "AWS::EC2::Instance", usesLatest)},
		"a bastion":                {resources: template(ownImage, script("!Sub", "echo ${NOT_DECLARED}")) + scaling(scalesLatest)},
		"a tagged bastion":         {resources: template(onImage("/aws/service/ecs/a")) + scaling(scalesLatest, clusterTag)},
		"another distribution":     {resources: template(ownImage, script("", "kubeadm join")) + scaling(scalesLatest, clusterTag)},
	} {
		t.Run(name, func(t *testing.T) {
			input := loadOne(stack(row.resources) + declarations)
			expect.Equal(t, "groups", strings.Fields(row.want), namesOf(input))

			if len(input.Groups) == 1 {
				expect.Equal(t, "target", row.target, input.Groups[0].Config.Target)
			}
		})
	}
}

func TestFamilyAndVersion(t *testing.T) {
	onCluster := strings.Replace(managed("AmiType: BOTTLEROCKET_x86_64"), "prod", "!Ref Cluster", 1)
	on := func(path string) string { return template(onImage(path), bootstrapSh) }

	for resources, want := range map[string]string{
		onCluster + resource("Cluster", "AWS::EKS::Cluster", "Version: '1.30'"):                       "Bottlerocket 1.30",
		onCluster + resource("Cluster", "Custom::AWSCDK-EKS-Cluster", "Config: {version: '1.31'}"):    "Bottlerocket 1.31",
		managed() + resource("Cluster", "AWS::EKS::Cluster", "Name: prod", "Version: '1.29'"):         "AL2 1.29",
		managed() + resource("Cluster", "AWS::EKS::Cluster", "Name: other", "Version: '1.29'"):        "AL2023 ",
		managed() + resource("Cluster", "AWS::EKS::Cluster", "Name: !Ref Cluster", "Version: '1.29'"): "AL2023 ",
		on(al2Path) + resource("Cluster", "AWS::EKS::Cluster", "Name: prod", "Version: '1.33'"):       "AL2 1.32",

		on("/aws/service/eks/optimized-ami/1.31/amazon-linux-2-gpu/recommended/image_id"):                  "AL2 1.31",
		on("/aws/service/bottlerocket/aws-k8s-1.33-nvidia/arm64/latest/image_id"):                          "Bottlerocket 1.33",
		on("/aws/service/ami-windows-latest/Windows_Server-2022-English-Full-EKS_Optimized-1.33/image_id"): "Windows2022 1.33",
	} {
		config := loadOne(stack(resources)).Groups[0].Config
		expect.Equal(t, resources, want, string(config.Family)+" "+config.Cluster.KubernetesVersion)
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	const asJSON = "{\n\t\"Resources\": {\n\t\t\"Web\": {\"Type\": \"AWS::EKS::Nodegroup\"}\n\t}\n}"
	bastion := stack(template(ownImage, bareScript))

	for name, content := range map[string]string{
		"a.template": stack(managed()), "b.template": asJSON, "c.cfn.yml": stack(managed()), "cdk.out/D.template.json": asJSON,
		"e.yaml": "\ufeff" + strings.ReplaceAll(stack(managed()), "\n", "\r\n"),
	} {
		input := load(expect.Files{
			name:               content,
			"tree.json":        `{"tree": {"attributes": {"aws:cdk:cloudformation:type": "AWS::EKS::Nodegroup"}}}`,
			"bastion.template": bastion,
			"bastion.yaml.j2":  bastion,
			"broken.yaml":      bastion + "\t",
			"notes.json":       `{"covers": "AWS::EKS::Nodegroup" // and more`,
		})

		expect.Findings(t, input.Validate(), nil)
		expect.Equal(t, name, []string{"Web"}, namesOf(input))
		expect.Equal(t, name, 1, input.Files)
	}
}

func TestNoTemplateIsReadUnlessAskedFor(t *testing.T) {
	input := expect.Files{"a.yaml": stack(managed()), "b.template": stack(managed())}.LoadWith(nodegroup.Options{}, ".")
	expect.Findings(t, input.Findings, []string{"error no-group"})
}

func TestATemplateWithNodesThatDoesNotParse(t *testing.T) {
	for _, name := range []string{"a.yaml", "a.template"} {
		input := load(expect.Files{name: stack(template(onImage(al2Path), " "+bootstrapSh))})
		expect.Findings(t, input.Validate(), []string{"error syntax:7"})
	}
}

func TestKarpentersManifests(t *testing.T) {
	const (
		class = `{"apiVersion":"karpenter.k8s.aws/v1","kind":"EC2NodeClass","metadata":{"name":"a"},"spec":{` +
			`"amiSelectorTerms":[{"alias":"al2023@latest"}],"subnetSelectorTerms":[{"id":"subnet-0123456789abcdef0"}],` +
			`"securityGroupSelectorTerms":[{"id":"sg-0123456789abcdef0"}],"role":"`
		pool = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    metadata:
      labels: {team: "${Team}!"}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: a}
      requirements: []`
	)
	content := stack(
		resource("Pool", "AWSQS::Kubernetes::Resource", "Manifest: !Sub |\n"+indented(2, pool)),
		resource("Class", "Custom::AWSCDK-EKS-KubernetesResource", "Manifest: !Join ['', ['["+class+`', !Ref Pool, '"}}]']]`),
		resource("Cluster", "AWS::EKS::Cluster", "Version: '1.33'"),
	) + teamIsWeb

	input := loadOne(content)
	expect.Findings(t, input.Validate(), []string{"error manifest-refused:12"}, "web!")
	expect.Equal(t, "groups", []string{"web"}, namesOf(input))
	expect.Equal(t, "version", "1.33", input.Groups[0].Config.Cluster.KubernetesVersion)

	expect.Findings(t, validate(strings.Replace(content, `!"}`, `"}`, 1)), nil)
}
