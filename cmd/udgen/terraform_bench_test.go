//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func BenchmarkTerraformRefusal(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")
	for _, c := range refusedSources() {
		folder := c.tree.write(b)
		b.Run(c.name, func(b *testing.B) {
			measure(b, 1, func() *exec.Cmd { return command(b, noAWS, udgen, "validate", folder) })
		})
	}
}

const groupsOfResources = `
resource "aws_launch_template" "nodes" {
  for_each  = local.groups
  name      = "nodes-${each.key}"
  user_data = base64encode(templatefile("${path.module}/archive.tftpl", { name = each.key, team = each.value.team }))
}

resource "aws_eks_node_group" "nodes" {
  for_each       = local.groups
  cluster_name   = "prod"
  ami_type       = "AL2023_x86_64_STANDARD"
  instance_types = [each.value.type]
  labels         = { team = each.value.team }

  launch_template {
    id      = aws_launch_template.nodes[each.key].id
    version = aws_launch_template.nodes[each.key].latest_version
  }
}
`

const groupsOfModule = `
module "eks" {
  source             = "terraform-aws-modules/eks/aws"
  version            = "21.0.0"
  name               = "prod"
  kubernetes_version = "1.33"

  eks_managed_node_groups = { for name, group in local.groups : name => {
    instance_types = [group.type]
    labels         = { team = group.team }
    taints         = { dedicated = { key = "dedicated", value = group.team, effect = "NO_SCHEDULE" } }
    cloudinit_pre_nodeadm = [{
      content_type = "text/x-shellscript"
      content      = templatefile("${path.module}/script.tftpl", { name = name, team = group.team })
    }]
  } }
}
`

// groupsIn is a root module that makes a group, with 1 KB of user data, for each entry of a local value.
func groupsIn(source string, groups int) sourceTree {
	var entries strings.Builder
	for n := range groups {
		fmt.Fprintf(&entries, "    g%d = { team = \"t%[1]d\", type = \"m5.large\" }\n", n)
	}

	script := "#!/bin/bash\necho ${name} ${team} >/etc/group-name\n" +
		strings.Repeat("echo 'one more line of an ordinary script' >>/var/log/boot.log\n", 15)
	const headers = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n\n"

	return sourceTree{
		"main.tf":       source,
		"groups.tf":     "locals {\n  groups = {\n" + entries.String() + "  }\n}\n",
		"script.tftpl":  script,
		"archive.tftpl": headers + script + "--B--\n",
	}
}

// BenchmarkTerraformScale checks 10,000 groups in one root module, in turn with 1,000.
func BenchmarkTerraformScale(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")
	for layout, source := range map[string]string{"resources": groupsOfResources, "module": groupsOfModule} {
		small, large := groupsIn(source, 1000).write(b), groupsIn(source, 10_000).write(b)
		b.Run("layout="+layout, func(b *testing.B) {
			measureBeside(b, "times-1000-groups", []string{udgen, "validate", small}, udgen, "validate", large)
		})
	}
}

// otherResources is a file of 2 KB that has nothing to do with nodes.
func otherResources(file int) string {
	const unit = `
variable "days_%[1]s" {
  description = "How long old objects are kept"
  type        = number
  default     = 30
}

resource "aws_s3_bucket" "logs_%[1]s" {
  bucket = "logs-${terraform.workspace}-%[1]s"
  tags   = merge({ team = "platform" }, { days = tostring(var.days_%[1]s) })
}

resource "aws_s3_bucket_versioning" "logs_%[1]s" {
  bucket = aws_s3_bucket.logs_%[1]s.id
  versioning_configuration {
    status = var.days_%[1]s > 0 ? "Enabled" : "Suspended"
  }
}
`

	var source strings.Builder
	for n := range 4 {
		fmt.Fprintf(&source, unit, fmt.Sprint(file, "_", n))
	}
	return source.String()
}

// BenchmarkTerraformFolder checks 30 files with terraform-aws-modules/eks and a child module, in turn with tflint.
func BenchmarkTerraformFolder(b *testing.B) {
	tflint, err := exec.LookPath("tflint")
	if err != nil {
		b.Fatal("scripts/bench.sh installs tflint: ", err)
	}
	udgen, _ := build(b, "./cmd/udgen")

	tree := groupsIn(groupsOfModule+`module "extra" { source = "./extra" }`+"\n", 3)
	for name, content := range groupsIn(groupsOfResources, 2) {
		tree["extra/"+name] = content
	}
	for n := range 26 {
		tree[fmt.Sprintf("other%d.tf", n)] = otherResources(n)
	}
	folder := tree.write(b)

	// With no configuration, tflint runs only the rules that are built in, and downloads nothing.
	b.Run("validate", func(b *testing.B) {
		measureBeside(b, "times-tflint", []string{tflint, "--force", "--chdir", folder}, udgen, "validate", folder)
	})
}

// BenchmarkTerraformTree searches 5,000 files that have no group, in turn with grep.
func BenchmarkTerraformTree(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")

	// grep must find something to succeed.
	tree := sourceTree{"README.md": "There is no aws_eks_node_group here.\n"}
	for n := range 5000 {
		tree[fmt.Sprintf("stack%d/%d.tf", n/10, n)] = otherResources(n)
	}
	folder := tree.write(b)

	grep := []string{"grep", "-rlE", "aws_eks_node_group|aws_launch_template|terraform-aws-modules/eks|karpenter", folder}
	b.Run("validate", func(b *testing.B) {
		measureBeside(b, "times-grep", grep, udgen, "validate", "--ignore", "no-group", folder)
	})
}
