apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: edge}
spec:
  weight: 5
  template:
    metadata:
      labels: {team: edge}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: edge}
      taints: [{key: dedicated, value: edge, effect: NoSchedule}]
      requirements: [{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["2"]}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: edge}
spec:
  role: nodes
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  amiSelectorTerms:
  - alias: bottlerocket@latest
  kubelet: {maxPods: 30}
  userData: |
    [settings.kubernetes]
    image-gc-high-threshold-percent = 90
    container-log-max-files = 3
