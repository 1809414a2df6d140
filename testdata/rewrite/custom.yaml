apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: data}
spec:
  weight: 5
  template:
    metadata:
      labels: {team: data}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: custom}
      taints: [{key: dedicated, value: data, effect: NoSchedule}]
      requirements: [{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["2"]}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: custom}
spec:
  role: nodes
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  amiFamily: Custom
  amiSelectorTerms: [{alias: al2@latest}]
  userData: |
    #!/bin/bash
    echo preparing
    /etc/eks/bootstrap.sh prod --kubelet-extra-args '--max-pods=40 --node-labels=disk=ssd --register-with-taints=karpenter.sh/unregistered:NoExecute'

  # The finance team reads these.
  tags: {cost: data}
