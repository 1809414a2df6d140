# A managed node group that reaches its template as terraform-aws-eks does: through a local value and a dynamic block.

variable "user_data" {
  type = string
}

resource "aws_launch_template" "this" {
  count     = 1
  user_data = base64encode(var.user_data)
}

locals {
  template_id = aws_launch_template.this[0].id
}

resource "aws_eks_node_group" "this" {
  cluster_name  = "prod"
  node_role_arn = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids    = ["subnet-1"]
  ami_type      = "BOTTLEROCKET_x86_64"

  dynamic "launch_template" {
    for_each = [1]
    content {
      id      = local.template_id
      version = "1"
    }
  }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 1
  }
}
