package upgrade_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/upgrade"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func check(t *testing.T, files expect.Files, target int) upgrade.Result {
	t.Helper()
	options := nodegroup.Options{Terraform: &nodegroup.TerraformOptions{}, CloudFormation: true, Variables: map[string]string{"V": "1.33"}}
	input := files.LoadWith(options, ".")
	if err := input.Findings.Err(); err != nil || len(input.Groups) == 0 {
		t.Fatalf("%d groups: %v", len(input.Groups), err)
	}

	return upgrade.Check(lo.Map(input.Groups, func(g *nodegroup.Group, _ int) *group.Group { return (*group.Group)(g) }), target)
}

// nodeGroup has its fields from line 5 on.
func nodeGroup(version, fields string) expect.Files {
	return expect.Files{"group.yaml": fmt.Sprintf(
		"apiVersion: udgen/v1\nkind: NodeGroup\nfamily: AL2023\ncluster: {name: prod, kubernetesVersion: %q}\n%s\n", version, fields)}
}

// class has its fields from line 8 on.
func class(version, fields string) expect.Files {
	return expect.Files{
		"cluster.json": `{"cluster": {"name": "prod", "version": "` + version + `", "certificateAuthority": {"data": "${CA}"}}}`,
		"class.yaml": `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: nodes
  subnetSelectorTerms: [{id: subnet-0123}]
  securityGroupSelectorTerms: [{id: sg-0123}]
  ` + fields + "\n",
	}
}

// terraform has its resources from line 6 on, below a cluster on 1.33.
func terraform(resources string) expect.Files {
	return expect.Files{"main.tf": `variable "v" { default = "1.33" }
resource "aws_eks_cluster" "prod" {
  name    = "prod"
  version = var.v
}
` + resources}
}

func managed(attributes string) expect.Files {
	return terraform(`resource "aws_eks_node_group" "web" {
  cluster_name = "prod"
  ` + attributes + "\n}\n")
}

// module has a self-managed group, with its inputs on line 12.
func module(inputs string) expect.Files {
	return terraform(`module "eks" {
  source             = "terraform-aws-modules/eks/aws"
  version            = "~> 21.0"
  name               = "other"
  kubernetes_version = var.v
  self_managed_node_groups = {
    web = { ` + inputs + " }\n  }\n}\n")
}

// selfManaged has its image on line 7, and on line 17 a flag that 1.37 removed.
func selfManaged(image, scaling string) expect.Files {
	return terraform(`resource "aws_launch_template" "web" {
  image_id = "` + image + `"
  user_data = base64encode(<<-EOT
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec:
      cluster:
        name: prod
        apiServerEndpoint: ${aws_eks_cluster.prod.endpoint}
        certificateAuthority: ${aws_eks_cluster.prod.certificate_authority[0].data}
        cidr: 10.100.0.0/16
      kubelet: {flags: [--containerd=/run/a.sock]}
  EOT
  )
}
resource "aws_autoscaling_group" "web" {
  launch_template {
    id      = aws_launch_template.web.id
    version = aws_launch_template.web.latest_version
  }
  ` + scaling + "\n}\n")
}

func ssmPath(version string) string {
	return "resolve:ssm:/aws/service/eks/optimized-ami/" + version + "/amazon-linux-2023/x86_64/standard/recommended/image_id"
}

// stack has its node group's properties on line 9.
func stack(properties string) expect.Files {
	return expect.Files{"stack.yaml": `Parameters:
  Version: {Type: String, Default: "1.32"}
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties: {Name: prod, Version: !Ref Version}
  Web:
    Type: AWS::EKS::Nodegroup
    Properties: {ClusterName: prod, ` + properties + "}\n"}
}

// eksctl has its group on line 5.
func eksctl(list, fields string) expect.Files {
	return expect.Files{"cluster.yaml": `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: us-east-1, version: "1.32"}
` + list + ":\n  - {name: web, " + fields + "}\n"}
}

const (
	removedIn35 = "--pod-infra-container-image=pause"
	removedIn37 = "--containerd=/run/a.sock"
	imageOf33   = "amazon-eks-node-al2023-x86_64-standard-1.33-*"
	ownAL2      = "amiFamily: AL2\n  amiSelectorTerms: [{id: ami-0123456789abcdef0}]"
)

var ownAL2InTerraform = terraform(`resource "aws_launch_template" "web" {
  image_id  = "ami-0123456789abcdef0"
  user_data = base64encode("#!/bin/bash\n/etc/eks/bootstrap.sh prod\n")
}
`)

func TestWhatIsNew(t *testing.T) {
	for _, row := range []struct {
		name   string
		files  expect.Files
		target int
		want   string
	}{
		{"a removed flag", nodeGroup("1.34", "kubeletFlags: ["+removedIn37+"]"), 37, "1.37 error kubelet-removed:5"},
		{"a flag that a later version removes", nodeGroup("1.34", "kubeletFlags: ["+removedIn37+"]"), 36, ""},
		{"a flag that is gone already", nodeGroup("1.35", "kubeletFlags: ["+removedIn35+"]"), 37, ""},
		{"a cluster that is there already", nodeGroup("1.37", "kubeletFlags: ["+removedIn37+"]"), 37, ""},
		{
			"two flags in one string, each at its own step", nodeGroup("1.34", "kubeletFlags: ['"+removedIn37+" "+removedIn35+"']"), 37,
			"1.35 error kubelet-removed:5, 1.37 error kubelet-removed:5",
		},
		{
			"a gate that is locked and then removed", nodeGroup("1.32", "kubelet: {featureGates: {SidecarContainers: false}}"), 37,
			"1.33 error kubelet-invalid:5, 1.37 error kubelet-removed:5",
		},
		{"a warning of every version", nodeGroup("1.34", "kubelet: {imagePullSpeed: 3}"), 37, ""},
		{"an error whose words change", nodeGroup("1.36", "kubeletFlags: [--no-such-flag]"), 39, " warning version-unknown:0"},

		{
			"no version: only what holds at the target", nodeGroup("", "kubelet: {featureGates: {SidecarContainers: false}}"), 37,
			"1.37 error kubelet-removed:5,  note version-unknown:0",
		},
		{
			"no version: what the oldest refuses too", nodeGroup("", "kubeletFlags: [--container-runtime=remote]"), 37,
			"1.29 error kubelet-removed:5,  note version-unknown:0",
		},

		{"an image that falls behind", nodeGroup("1.33", "launch: {ami: "+imageOf33+"}"), 37, "1.37 warning version-skew:5"},
		{"an image that is not yet too old", nodeGroup("1.33", "launch: {ami: "+imageOf33+"}"), 36, ""},
		{
			"a pinned image, whose kubelet fails only when that is changed",
			nodeGroup("1.35", "launch: {ami: "+imageOf33+"}\nkubeletFlags: ["+removedIn35+"]"), 36, "1.35 warning kubelet-removed:6",
		},
		{
			"a name with the version in a variable",
			nodeGroup("1.33", "launch:\n  ami: amazon-eks-node-al2023-x86_64-standard-${V}-*"), 37, "",
		},

		{"the end of AL2", class("1.31", "amiSelectorTerms: [{alias: al2@latest}]"), 34, "1.33 error launch-invalid:8"},
		{"AL2 before its end", class("1.31", "amiSelectorTerms: [{alias: al2@latest}]"), 32, ""},

		{"an AL2 image of the user's own", class("1.34", ownAL2), 36, "1.35 warning depends-on-node:9"},
		{"one that allows cgroup v1", class("1.34", ownAL2+"\n  userData: echo failCgroupV1=false >>/etc/kubelet.env"), 36, ""},
		{"one that is Ubuntu", eksctl("nodeGroups", "amiFamily: Ubuntu2404, ami: ami-0123456789abcdef0"), 36, ""},
		{"a pinned release", class("1.34", "amiSelectorTerms: [{alias: al2023@v20260114}]"), 37, "1.36 error image-mismatch:8"},

		{"Terraform: a pinned release", managed(`release_version = "1.33.0-20250620"`), 35, "1.34 error image-mismatch:8"},
		{
			"Terraform: one that goes by the version",
			managed(`release_version = "${var.v}.0-20260701"`), 34, "1.34 warning image-mismatch:1",
		},
		{"Terraform: a module's group that is behind", module(`kubernetes_version = "1.31"`), 36, "1.35 warning version-skew:12"},
		{"Terraform: an AL2 image of the user's own", ownAL2InTerraform, 35, "1.35 warning depends-on-node:7"},
		{"Terraform: an image by its ID", selfManaged("ami-0123456789abcdef0", ""), 37, "1.37 error kubelet-removed:17"},
		{"Terraform: a path that follows the cluster", selfManaged(ssmPath("${var.v}"), ""), 37, "1.37 error kubelet-removed:17"},
		{
			"Terraform: a path that does not", selfManaged(ssmPath("1.33"), ""), 37,
			"1.37 warning kubelet-removed:17, 1.37 warning version-skew:7",
		},
		{"Terraform: a group that is behind", managed(`version = "1.31"`), 37, "1.35 warning version-skew:8"},
		{"Terraform: a group that is not", managed(`version = "1.33"`), 37, ""},
		{"CloudFormation", stack("AmiType: AL2_x86_64"), 33, "1.33 error family-unsupported:9"},
		{"eksctl", eksctl("managedNodeGroups", "amiFamily: AmazonLinux2"), 34, "1.33 error eksctl-refused:5"},
	} {
		t.Run(row.name, func(t *testing.T) {
			found := check(t, row.files, row.target).Findings
			brief := lo.Map(found, func(f userdata.Finding, _ int) string {
				return fmt.Sprintf("%s %s %s:%d", f.BeginsAt, f.Severity, f.Code, f.Line)
			})

			if got := strings.Join(brief, ", "); got != row.want {
				t.Errorf("want %q, got %q:\n%v", row.want, got, found)
			}
		})
	}
}

func TestWhichNodesAreReplaced(t *testing.T) {
	const refresh = `instance_refresh { strategy = "Rolling" }`

	for _, row := range []struct {
		name  string
		files expect.Files
		// want is the verdict, and the start of the explanation.
		want string
	}{
		{"a NodeGroup", nodeGroup("1.34", ""), "yes: the next launch template version"},
		{"one that is there already", nodeGroup("1.37", ""), "no: they are on 1.37 already"},
		{"one with an image's ID", nodeGroup("1.34", "launch: {ami: ami-0123456789abcdef0}"), "no: they keep their kubelet"},
		{"one for a managed group", nodeGroup("1.34", "target: eks-fragment"), "maybe: EKS updates them"},

		{"one whose family ends", nodeGroup("1.32", "").Replacing("AL2023", "AL2"), "no: EKS has no AL2 image for them after 1.32"},
		{"one whose name shows no version", nodeGroup("1.34", "launch: {ami: our-nodes-*}"), "maybe: udgen cannot tell"},
		{"a name on a line of its own", nodeGroup("1.33", "launch:\n  ami: >-\n    "+imageOf33), "no: they keep kubelet 1.33"},
		{"a variable beside a comment", nodeGroup("1.33", "launch:\n  ami: bottlerocket-aws-k8s-${V}-* # 1.33"), "maybe: the image's name"},

		{"an alias", class("1.34", "amiSelectorTerms: [{alias: al2023@latest}]"), "yes: Karpenter drifts them"},
		{"a name", class("1.33", "amiFamily: AL2023\n  amiSelectorTerms: [{name: "+imageOf33+"}]"), "no: they keep kubelet 1.33"},
		{
			"a name below its owner", class("1.33", "amiFamily: AL2023\n  amiSelectorTerms:\n  - owner: amazon\n    name: "+imageOf33),
			"no: they keep kubelet 1.33",
		},
		{
			"a name with a variable", class("1.33", "amiFamily: AL2023\n  amiSelectorTerms:\n  - name: bottlerocket-aws-k8s-${V}-*"),
			"maybe: the image's name gets its version from a variable",
		},

		{"a managed group with the cluster's version", managed("version = aws_eks_cluster.prod.version"), "yes: EKS updates them"},
		{"one with its own", managed(`version = "1.33"`), "maybe: EKS updates them when the node group's version"},
		{
			"one whose release is looked up",
			managed("release_version = data.aws_ssm_parameter.release.value"), "maybe: EKS updates them when",
		},
		{"a module's self-managed group", module(""), "yes: the launch template changes"},
		{"one with its own version", module(`kubernetes_version = "1.31"`), "no: they keep their kubelet"},
		{"one with none", managed(""), "no: the node group has no version"},
		{"one that ignores it", managed("version = var.v\nlifecycle { ignore_changes = [version] }"), "no: ignore_changes"},
		{"an Auto Scaling group with a refresh", selfManaged(ssmPath("${var.v}"), refresh), "maybe: the image's name"},
		{"one without", selfManaged(ssmPath("${var.v}"), ""), "no: the Auto Scaling group has no instance_refresh"},
		{"one with a pinned path", selfManaged(ssmPath("1.33"), refresh), "no: they keep kubelet 1.33"},

		{"a stack's group with the cluster's version", stack("Version: !Ref Version"), "yes: EKS updates them"},
		{"a stack's group with none", stack("NodegroupName: web"), "no: the node group has no Version"},

		{"eksctl's managed group", eksctl("managedNodeGroups", "minSize: 1"), "maybe: eksctl upgrade nodegroup"},
		{"one with an image", eksctl("managedNodeGroups", "ami: ami-0123456789abcdef0"), "no: EKS does not upgrade"},
		{"eksctl's own", eksctl("nodeGroups", "minSize: 1"), "no: eksctl does not upgrade"},
	} {
		t.Run(row.name, func(t *testing.T) {
			g := check(t, row.files, 37).Groups[0]
			if got := string(g.Replacement) + ": " + g.Explanation; !strings.HasPrefix(got, row.want) {
				t.Errorf("want %q, got %q", row.want, got)
			}
		})
	}
}

func TestTheGroupItselfIsNotChanged(t *testing.T) {
	g := nodeGroup("1.33", "launch:\n  ami: amazon-eks-node-al2023-x86_64-standard-${V}-*").
		LoadWith(nodegroup.Options{Variables: map[string]string{"V": "1.33"}}, ".").Groups[0]

	upgrade.Check([]*group.Group{(*group.Group)(g)}, 37)
	expect.Equal(t, "version", "1.33", g.Config.Cluster.KubernetesVersion)
	expect.Equal(t, "image", imageOf33, g.Launch.AMI[0].Name)
}

func TestOfTwoFlagsInOneStringOnlyTheNewOneIsReported(t *testing.T) {
	found := check(t, nodeGroup("1.35", "kubeletFlags: ['"+removedIn37+" "+removedIn35+"']"), 37).Findings
	expect.Findings(t, found, []string{"error kubelet-removed:5"}, "--containerd")
}
