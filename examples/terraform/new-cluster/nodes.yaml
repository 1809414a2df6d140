apiVersion: udgen/v1
kind: NodeGroup
name: first
family: AL2023
target: eks-managed
labels:
  team: search
taints: ["dedicated=search:NoSchedule"]
kubelet:
  maxPods: 58
userData: |
  #!/bin/bash
  sysctl -w vm.max_map_count=262144
