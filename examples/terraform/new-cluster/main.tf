# A cluster and the launch template of its nodes in one apply.

variable "cluster_role_arn" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

variable "image_id" {
  description = "An AL2023 image for EKS"
  type        = string
}

variable "certificate_authority" {
  description = "A CA in place of the cluster's own, for a mock of EKS"
  type        = string
  default     = null
}

resource "aws_eks_cluster" "this" {
  name     = "new"
  version  = "1.33"
  role_arn = var.cluster_role_arn

  vpc_config {
    subnet_ids = var.subnet_ids
  }

  kubernetes_network_config {
    service_ipv4_cidr = "172.20.0.0/16"
  }
}

# The user data is known only once the cluster exists. This finds its faults at plan time all the same.
data "external" "early_check" {
  program = [
    "udgen", "render", "-f", "${path.module}/nodes.yaml", "--strict", "-o", "json", "--kubernetes-version", "1.33",
    "--allow-placeholders", "--ignore", "cluster-placeholder",
  ]
}

data "external" "user_data" {
  program = [
    "udgen", "render", "-f", "${path.module}/nodes.yaml", "--strict", "-o", "json",
    "--cluster-name", aws_eks_cluster.this.name,
    "--cluster-endpoint", aws_eks_cluster.this.endpoint,
    "--cluster-ca", coalesce(var.certificate_authority, aws_eks_cluster.this.certificate_authority[0].data),
    "--service-cidr", aws_eks_cluster.this.kubernetes_network_config[0].service_ipv4_cidr,
    "--kubernetes-version", aws_eks_cluster.this.version,
  ]
}

resource "aws_launch_template" "nodes" {
  name_prefix = "new-${data.external.early_check.result.name}-"
  image_id    = var.image_id
  user_data   = data.external.user_data.result.base64

  metadata_options {
    http_tokens = "required"
  }
}
