apiVersion: udgen/v1
kind: NodeGroup
name: ubuntu
family: Custom
cluster:
  name: prod
labels:
  distribution: ubuntu
taints: ["dedicated=ubuntu:NoSchedule"]
userData:
  - {file: bootstrap.sh, template: true}
launch:
  ami: /aws/service/canonical/ubuntu/eks/24.04/1.32/stable/current/amd64/hvm/ebs-gp3/ami-id
