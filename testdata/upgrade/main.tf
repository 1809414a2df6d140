module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  name               = "prod"
  kubernetes_version = "1.32"

  eks_managed_node_groups = {
    batch = { ami_type = "AL2_x86_64" }
    web = {
      ami_type = "AL2023_x86_64_STANDARD"
      cloudinit_pre_nodeadm = [{
        content_type = "application/node.eks.aws"
        content = yamlencode({
          apiVersion = "node.eks.aws/v1alpha1"
          kind       = "NodeConfig"
          spec       = { kubelet = { flags = ["--pod-infra-container-image=pause:3.10"] } }
        })
      }]
    }
  }
}
