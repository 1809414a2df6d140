# The names say what udgen must find.

variable "password" {
  default   = "hunter2-secret"
  sensitive = true
}

locals {
  join = "#!/bin/bash\n/etc/eks/bootstrap.sh prod"
  mime = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n\n${local.join}\n--B--\n"
}

resource "aws_launch_template" "good" {
  image_id  = "ami-0123456789abcdef0"
  user_data = base64encode("${local.join} --kubelet-extra-args '--node-labels=team=ml'")
}

resource "aws_launch_template" "broken" {
  image_id  = "ami-0123456789abcdef0"
  user_data = base64encode("${local.join} --kubelet-extra-args '--node-labels=kubernetes.io/role=${var.password}' # ${var.password}")
}

resource "aws_launch_template" "bastion" {
  image_id  = "ami-0123456789abcdef0"
  user_data = base64encode("#!/bin/bash\necho ${var.password} )")
}

resource "aws_launch_template" "unknown" {
  image_id  = "ami-0123456789abcdef0"
  user_data = base64encode("${local.join} # ${aws_launch_template.good.id}")
}

resource "aws_launch_configuration" "literal" {
  image_id      = "ami-0123456789abcdef0"
  instance_type = "m5.large"
  user_data     = "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args '--register-with-taints=a'"
}

resource "aws_launch_configuration" "hashed" {
  image_id      = "ami-0123456789abcdef0"
  instance_type = "m5.large"
  user_data     = local.join
}

resource "aws_launch_template" "fragment" {
  user_data = base64encode(local.mime)
}

module "template" {
  source = "./template"
}

module "nodes" {
  source = "./nodes"
  for_each = {
    good   = "[settings.kubernetes]\nmax-pods = 58"
    script = local.mime
  }
  user_data = each.value
}

resource "aws_eks_node_group" "two_bootstraps" {
  cluster_name  = "prod"
  node_role_arn = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids    = ["subnet-1"]
  ami_type      = "AL2_x86_64"
  labels        = { late = aws_launch_template.good.id }

  launch_template {
    id      = aws_launch_template.fragment.id
    version = "1"
  }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 1
  }
}

resource "aws_eks_node_group" "no_bootstrap" {
  cluster_name  = "prod"
  node_role_arn = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids    = ["subnet-1"]

  launch_template {
    id      = module.template.id
    version = "1"
  }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 1
  }
}

resource "aws_eks_node_group" "own_settings" {
  cluster_name  = "prod"
  node_role_arn = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids    = ["subnet-1"]
  labels        = { "node-role.kubernetes.io/worker" = "true" }

  taint {
    key    = "dedicated"
    value  = "no spaces"
    effect = "NO_SCHEDULE"
  }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 1
  }
}
