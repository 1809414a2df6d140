apiVersion: udgen/v1
kind: NodeGroup
name: al2023-alone
family: AL2023
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-script
family: AL2023
userData:
  - content: |
      #!/bin/bash
      echo "status: ok"
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-cloud-config
family: AL2023
userData:
  - content: |
      #cloud-config
      packages: [jq]
      runcmd:
        - jq --version
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-boothook
family: AL2023
userData:
  - content: |
      #cloud-boothook
      #!/bin/sh
      echo early
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-mime
family: AL2023
userData:
  - content: |
      MIME-Version: 1.0
      Content-Type: multipart/mixed; boundary="B"

      --B
      Content-Type: text/x-shellscript
      Content-Disposition: attachment; filename="setup.sh"

      #!/bin/bash
      echo second, é

      --B
      Content-Type: text/x-shellscript

      #!/bin/bash
      echo first

      --B--
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-several-files
family: AL2023
userData:
  - content: |
      #cloud-config
      packages: [jq]
      runcmd:
        - jq --version
  - content: |
      #!/bin/bash
      echo "status: ok"
  - content: |
      #cloud-config
      packages: [git]
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-post-bootstrap
family: AL2023
postBootstrap:
  - content: |
      #!/bin/bash
      echo "status: ok"
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-karpenter
family: AL2023
target: karpenter
taints: ["dedicated=ml:NoSchedule"]
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-settings
family: AL2023
labels: {team: ml, version: 1.20, enabled: yes}
taints: ["dedicated=ml:NoSchedule"]
startupTaints: ["node.cilium.io/agent-not-ready=true:NoExecute"]
kubelet:
  maxPods: 58
  kubeReserved: {cpu: 100m, memory: 1Gi, ephemeral-storage: 1Gi}
  evictionSoft: {memory.available: 10%}
  evictionSoftGracePeriod: {memory.available: 1m}
  cpuManagerPolicy: static
kubeletFlags: [--v=4]
instanceStore: raid0
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-ipv6
family: AL2023
cluster: {serviceCIDR: "fd00:1:2::/108"}
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-nodeconfig
family: AL2023
taints: ["dedicated=ml:NoSchedule"]
userData:
  - content: |
      apiVersion: node.eks.aws/v1alpha1
      kind: NodeConfig
      spec:
        kubelet:
          flags: [--register-with-taints=cni=wait:NoExecute]
      ---
      apiVersion: node.eks.aws/v1alpha1
      kind: NodeConfig
      spec:
        featureGates: {FastImagePull: true}
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-nodeconfig-json
family: AL2023
userData:
  - content: '{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": {"kubelet": {"config": {"registryPullQPS": 20}}}}'
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2023-fragment
family: AL2023
target: eks-fragment
labels: {team: ml}
kubelet: {maxPods: 58}
userData:
  - content: |
      #!/bin/bash
      echo "status: ok"
