# In a plan, udgen takes a disk_size or an ami_type for the user's only if it is a constant.

resource "aws_eks_node_group" "constants" {
  cluster_name  = aws_eks_cluster.this.name
  node_role_arn = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids    = ["subnet-1"]
  ami_type      = "AL2_x86_64"
  disk_size     = 100

  launch_template {
    id      = aws_launch_template.constants.id
    version = aws_launch_template.constants.latest_version
  }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 1
  }
}

resource "aws_launch_template" "constants" {
  image_id  = "ami-0123456789abcdef0"
  user_data = base64encode("#!/bin/bash\n/etc/eks/bootstrap.sh prod\n")
}
