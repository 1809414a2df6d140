apiVersion: udgen/v1
kind: NodeGroup
name: batch
family: AL2
cluster:
  name: prod
labels:
  node.kubernetes.io/role: batch
taints: ["dedicated=batch:NoSchedule"]
kubelet:
  maxPods: 110
  imageGCHighThresholdPercent: 75
  imageGCLowThresholdPercent: 60
kubeletFlags: [--v=3]
bootstrapArgs: [--aws-api-retry-attempts, "10"]
userData: |
  #cloud-config
  packages: [nfs-utils]
  runcmd:
    - mkdir -p /mnt/scratch
