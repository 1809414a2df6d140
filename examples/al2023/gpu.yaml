apiVersion: udgen/v1
kind: NodeGroup
name: gpu
cluster:
  name: prod
labels:
  team: ml
taints: ["nvidia.com/gpu:NoSchedule"]
startupTaints:
  - {key: node.cilium.io/agent-not-ready, value: "true", effect: NoExecute}
kubelet:
  maxPods: 58
  kubeReserved: {cpu: 200m}
instanceStore: raid0
userData:
  - file: setup.sh
  - content: |
      apiVersion: node.eks.aws/v1alpha1
      kind: NodeConfig
      spec:
        containerd:
          config: |
            [plugins."io.containerd.grpc.v1.cri".containerd]
            discard_unpacked_layers = false
postBootstrap:
  - file: warm.sh
launch:
  ami: al2023@latest
  instanceTypes: [g5.xlarge, g6.xlarge]
  subnets:
    - tags: {kubernetes.io/role/internal-elb: "1"}
  role: eks-nodes
  tags: {team: ml}
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs: {volumeSize: 200Gi, volumeType: gp3, encrypted: true}
