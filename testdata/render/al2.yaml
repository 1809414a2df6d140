apiVersion: udgen/v1
kind: NodeGroup
name: al2-alone
family: AL2
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-script
family: AL2
userData:
  - content: |
      #!/bin/bash
      echo "status: ok"
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-cloud-config
family: AL2
userData:
  - content: |
      #cloud-config
      packages: [jq]
      runcmd:
        - jq --version
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-boothook
family: AL2
userData:
  - content: |
      #cloud-boothook
      #!/bin/sh
      echo early
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-mime
family: AL2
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
name: al2-several-files
family: AL2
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
name: al2-post-bootstrap
family: AL2
postBootstrap:
  - content: |
      #!/bin/bash
      echo "status: ok"
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-karpenter
family: AL2
target: karpenter
taints: ["dedicated=ml:NoSchedule"]
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-settings
family: AL2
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
bootstrapArgs: [--aws-api-retry-attempts, "10"]
instanceStore: raid0
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-ipv6
family: AL2
cluster: {serviceCIDR: "fd00:1:2::/108"}
---
apiVersion: udgen/v1
kind: NodeGroup
name: al2-fragment
family: AL2
target: eks-fragment
userData:
  - content: |
      #!/bin/bash
      echo "status: ok"
