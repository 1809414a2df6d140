apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: repaired}
spec:
  disruption:
    budgets: [{nodes: "1", reasons: [Unhealthy]}]
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: open}
      requirements: []
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: open}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  enclaveOptions: {enabled: true}
  kubelet:
    maxPods: min(110, vcpus * 10)
    logging: {verbosity: 4}
