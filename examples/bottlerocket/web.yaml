apiVersion: udgen/v1
kind: NodeGroup
name: web
family: Bottlerocket
cluster:
  name: prod
labels:
  tier: web
kubelet:
  maxPods: 110
  shutdownGracePeriod: 45s
userData: |
  [settings.kernel.sysctl]
  "net.core.somaxconn" = "4096"

  [settings.host-containers.admin]
  enabled = false
