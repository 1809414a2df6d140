package finding

// eksModule is a call of terraform-aws-modules/eks, up to its version.
const eksModule = `module "eks" {
  source  = "terraform-aws-modules/eks/aws"`

const validateFolder = "udgen validate ."

// terraformRules are about Terraform and OpenTofu source.
var terraformRules = []Rule{
	{
		Code:  TerraformSyntax,
		Title: "A Terraform file or template does not parse",
		Why: "Terraform stops at it, and udgen cannot see what the file declares. It is reported only in a folder that has " +
			"node groups.\n\n" +
			"In a heredoc or a template, `${` starts an expression of Terraform's. A shell's `${NAME:-default}` is not one.",
		Remedy:  "Correct the line that is named. Where a script means its own variable, write `$${NAME}`.",
		SeeAlso: "terraform.md#what-udgen-does-not-know",
		Wrong: Example{Command: validateFolder, Other: File{Name: "main.tf", Content: `resource "aws_eks_node_group" "web" {
  labels = { team = "ml" tier = "web" }
}`}},
		Right: Example{Command: validateFolder, Other: File{Name: "main.tf", Content: `resource "aws_eks_node_group" "web" {
  labels = { team = "ml", tier = "web" }
}`}},
	},
	{
		Code:  InputDropped,
		Title: "A module or provider drops an input without a word",
		Why: "terraform-aws-modules/eks passes over a key that it does not have, and over an input that does not suit the " +
			"group's image or launch template. The plan succeeds and the nodes join, but without that script, disk, label or " +
			"taint.\n\n" +
			"`kubectl_manifest` likewise applies only the first document of its `yaml_body`.",
		Remedy:  "Use the input that the hint names.",
		SeeAlso: "terraform.md#terraform-aws-moduleseks",
		Wrong: Example{Command: validateFolder, Other: File{Name: "main.tf", Content: eksModule + `
  version = "~> 21.0"

  eks_managed_node_groups = {
    web = { disk_size = 100 }
  }
}`}},
		Right: Example{Command: validateFolder, Other: File{Name: "main.tf", Content: eksModule + `
  version = "~> 21.0"

  eks_managed_node_groups = {
    web = {
      block_device_mappings = {
        root = { device_name = "/dev/xvda", ebs = { volume_size = 100 } }
      }
    }
  }
}`}},
	},
	{
		Code:  ModuleVersion,
		Title: "A module's version is not stated, or is newer than udgen knows",
		Why: "Each major version of terraform-aws-modules/eks has other inputs and defaults. udgen checks the call against " +
			"the version that the finding names, which may not be the one that `terraform init` takes.",
		Remedy:  "Pin the major version. If it is newer than udgen's model, update udgen, or check a plan too.",
		SeeAlso: "terraform.md#terraform-aws-moduleseks",
		Wrong: Example{Command: validateFolder, Other: File{Name: "main.tf", Content: eksModule + `

  eks_managed_node_groups = { web = {} }
}`}},
		Right: Example{Command: validateFolder, Other: File{Name: "main.tf", Content: eksModule + `
  version = "~> 21.0"

  eks_managed_node_groups = { web = {} }
}`}},
	},
}
