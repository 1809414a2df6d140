apiVersion: udgen/v1
kind: NodeGroup
name: windows-alone
family: Windows
---
apiVersion: udgen/v1
kind: NodeGroup
name: windows-settings
family: Windows
labels: {team: ml, version: 1.20, enabled: yes}
taints: ["dedicated=ml:NoSchedule"]
startupTaints: ["node.cilium.io/agent-not-ready=true:NoExecute"]
kubelet:
  maxPods: 58
  kubeReserved: {cpu: 100m, memory: 1Gi, ephemeral-storage: 1Gi}
  evictionSoft: {memory.available: 10%}
  evictionSoftGracePeriod: {memory.available: 1m}
bootstrapArgs: [-KubeProxyExtraArgs, --v=4, -ExcludedSnatCIDRs, "10.20.0.0/16,10.30.0.0/16"]
---
apiVersion: udgen/v1
kind: NodeGroup
name: windows-script
family: Windows
userData:
  - content: |
      Write-Output 'it''s here'
---
apiVersion: udgen/v1
kind: NodeGroup
name: windows-tagged
family: Windows
userData:
  - content: |
      <script>echo batch</script>
      <powershell>
      Write-Output tagged
      </powershell>
  - content: |
      Write-Output 'it''s here'
---
apiVersion: udgen/v1
kind: NodeGroup
name: windows-post-bootstrap
family: Windows
postBootstrap:
  - content: |
      Write-Output 'it''s here'
---
apiVersion: udgen/v1
kind: NodeGroup
name: windows-karpenter
family: Windows
target: karpenter
---
apiVersion: udgen/v1
kind: NodeGroup
name: windows-fragment
family: Windows
target: eks-fragment
userData:
  - content: |
      Write-Output 'it''s here'
