apiVersion: udgen/v1
kind: NodeGroup
name: search-fragment
family: AL2023
target: eks-fragment
kubelet:
  maxPods: 58
userData: |
  #!/bin/bash
  sysctl -w vm.max_map_count=262144
