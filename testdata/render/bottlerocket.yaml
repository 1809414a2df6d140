apiVersion: udgen/v1
kind: NodeGroup
name: bottlerocket-alone
family: Bottlerocket
---
apiVersion: udgen/v1
kind: NodeGroup
name: bottlerocket-settings
family: Bottlerocket
labels: {team: ml, version: 1.20, enabled: yes}
taints: ["dedicated=ml:NoSchedule"]
startupTaints: ["node.cilium.io/agent-not-ready=true:NoExecute"]
kubelet:
  maxPods: 58
  kubeReserved: {cpu: 100m, memory: 1Gi, ephemeral-storage: 1Gi}
  evictionSoft: {memory.available: 10%}
  evictionSoftGracePeriod: {memory.available: 1m}
  cpuManagerPolicy: static
instanceStore: raid0
---
apiVersion: udgen/v1
kind: NodeGroup
name: bottlerocket-ipv6
family: Bottlerocket
cluster: {serviceCIDR: "fd00:1:2::/108"}
---
apiVersion: udgen/v1
kind: NodeGroup
name: bottlerocket-toml
family: Bottlerocket
taints: ["dedicated=ml:NoSchedule"]
userData:
  - content: |
      [settings.kubernetes]
      image-maximum-gc-age = "1h"
      node-labels = {own = "label"}
      node-taints = {own = [":NoSchedule"]}

      [[settings.container-registry.mirrors]]
      registry = "docker.io"
      endpoint = ["https://mirror.example.com"]
---
apiVersion: udgen/v1
kind: NodeGroup
name: bottlerocket-karpenter
family: Bottlerocket
target: karpenter
---
apiVersion: udgen/v1
kind: NodeGroup
name: bottlerocket-fragment
family: Bottlerocket
target: eks-fragment
labels: {team: ml}
