module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  name               = "prod"
  kubernetes_version = "1.34"
  subnet_ids         = var.subnet_ids

  eks_managed_node_groups = {
    web = {
      instance_types = ["m6i.large"]
      disk_size      = 100
    }
    edge = {
      ami_type = "BOTTLEROCKET_x86_64"
      labels   = { tier = "edge" }
    }
  }
}

variable "subnet_ids" {
  type = list(string)
}
