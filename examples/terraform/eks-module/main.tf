# Parts for terraform-aws-eks, which leaves the bootstrap itself to EKS.

variable "cluster_name" {
  type = string
}

variable "cluster_service_cidr" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

# With --strict, a warning fails the plan too: Terraform would not show it.
data "external" "user_data" {
  program = [
    "udgen", "render", "-f", "${path.module}/nodes.yaml", "--strict", "-o", "json",
  ]
}

module "nodes" {
  source  = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version = "~> 21.0"

  name                 = data.external.user_data.result.name
  cluster_name         = var.cluster_name
  cluster_service_cidr = var.cluster_service_cidr
  subnet_ids           = var.subnet_ids
  ami_type             = "AL2023_x86_64_STANDARD"

  cloudinit_pre_nodeadm = jsondecode(data.external.user_data.result.parts)
}
