# Self-managed nodes in an Auto Scaling group.

variable "instance_profile" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

variable "cluster_name" {
  type = string
}

variable "image_id" {
  description = "An image in place of the one that EKS recommends"
  type        = string
  default     = null
}

variable "certificate_authority" {
  description = "A CA in place of the cluster's own, for a mock of EKS"
  type        = string
  default     = null
}

data "aws_eks_cluster" "this" {
  name = var.cluster_name
}

# With --strict, a warning fails the plan too: Terraform would not show it.
data "external" "user_data" {
  program = [
    "udgen", "render", "-f", "${path.module}/nodes.yaml", "--strict", "-o", "json",
    "--cluster-name", data.aws_eks_cluster.this.name,
    "--cluster-endpoint", data.aws_eks_cluster.this.endpoint,
    "--cluster-ca", coalesce(var.certificate_authority, data.aws_eks_cluster.this.certificate_authority[0].data),
    "--service-cidr", data.aws_eks_cluster.this.kubernetes_network_config[0].service_ipv4_cidr,
    "--kubernetes-version", data.aws_eks_cluster.this.version,
  ]
}

data "aws_ssm_parameter" "image" {
  count = var.image_id == null ? 1 : 0
  name  = "/aws/service/eks/optimized-ami/${data.aws_eks_cluster.this.version}/amazon-linux-2023/x86_64/standard/recommended/image_id"
}

resource "aws_launch_template" "nodes" {
  name_prefix            = "${var.cluster_name}-${data.external.user_data.result.name}-"
  image_id               = coalesce(var.image_id, one(data.aws_ssm_parameter.image[*].insecure_value))
  instance_type          = "m7i.large"
  user_data              = data.external.user_data.result.base64
  vpc_security_group_ids = [data.aws_eks_cluster.this.vpc_config[0].cluster_security_group_id]

  iam_instance_profile {
    name = var.instance_profile
  }

  metadata_options {
    http_tokens = "required"
  }
}

resource "aws_autoscaling_group" "nodes" {
  min_size            = 1
  max_size            = 5
  vpc_zone_identifier = var.subnet_ids

  launch_template {
    id      = aws_launch_template.nodes.id
    version = aws_launch_template.nodes.latest_version
  }

  tag {
    key                 = "kubernetes.io/cluster/${var.cluster_name}"
    value               = "owned"
    propagate_at_launch = true
  }
}
