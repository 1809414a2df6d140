# Two pools share the class.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  weight: 5
  template:
    metadata:
      labels: {team: web}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: shared}
      taints: [{key: dedicated, value: web, effect: NoSchedule}]
      requirements: [{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["2"]}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  weight: 5
  template:
    metadata:
      labels: {team: batch}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: shared}
      taints: [{key: dedicated, value: batch, effect: NoSchedule}]
      requirements: [{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["2"]}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: shared}
spec:
  role: nodes
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  amiFamily: "AL2"   # until the migration
  amiSelectorTerms:
    - alias: al2@v20250620
  kubelet:
    maxPods: 58
  userData: |
    #!/bin/bash
    echo "${HOME}" > /tmp/home
