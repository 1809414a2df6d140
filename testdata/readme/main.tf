resource "aws_eks_node_group" "gpu" {
  cluster_name   = "prod"
  ami_type       = "AL2023_x86_64_NVIDIA"
  instance_types = ["g6.xlarge"]
  labels         = { "node-role.kubernetes.io/gpu" = "true" }
}
