apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: dynamic}
spec:
  weight: 10
  limits: {cpu: 100, memory: 1Ti}
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 5m
    budgets: [{nodes: 10%, reasons: [Empty, Drifted]}, {nodes: "0", schedule: 0 9 * * 1, duration: 8h}]
  template:
    metadata: {labels: {team: ml}, annotations: {owner: ml}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: aliased}
      expireAfter: 720h
      terminationGracePeriod: 1h
      taints: [{key: dedicated, value: ml, effect: NoSchedule}]
      startupTaints: [{key: example.com/starting, effect: NoExecute}]
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i], minValues: 2}
        - {key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["2"]}
        - {key: karpenter.sh/capacity-type, operator: Exists}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: static}
spec:
  replicas: 3
  limits: {nodes: 5}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: selected}
      requirements: []
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: aliased}
spec:
  role: nodes
  amiFamily: AL2023
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{name: nodes}]
  instanceStorePolicy: RAID0
  tags: {team: ml}
  userData: "#!/bin/bash\ntrue"
  kubelet:
    maxPods: 58
    clusterDNS: [10.0.0.2]
    cpuCFSQuota: true
    imageGCHighThresholdPercent: 60
    imageGCLowThresholdPercent: 50
    kubeReserved: {cpu: 100m}
    systemReserved: {memory: 1Gi}
    evictionHard: {memory.available: 5%}
    evictionSoft: {memory.available: 1Gi}
    evictionSoftGracePeriod: {memory.available: 1m}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: selected}
spec:
  instanceProfile: nodes
  amiFamily: Bottlerocket
  amiSelectorTerms: [{id: ami-1}, {name: mine-*, owner: self}, {tags: {use: nodes}}]
  subnetSelectorTerms: [{tags: {use: nodes}}, {id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  capacityReservationSelectorTerms: [{id: cr-1}]
  placementGroupSelector: {name: near}
  connectionTracking: {udpTimeout: 45}
  metadataOptions: {httpTokens: required, httpPutResponseHopLimit: 2}
  detailedMonitoring: true
  ipPrefixCount: 1
  blockDeviceMappings:
    - {deviceName: /dev/xvda, rootVolume: true, ebs: {volumeSize: 4Gi, volumeType: gp3, encrypted: true}}
    - {deviceName: /dev/xvdb, ebs: {snapshotID: snap-1, volumeInitializationRate: 100}}
  networkInterfaces:
    - {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}
    - {networkCardIndex: 0, deviceIndex: 1, interfaceType: efa-only}
