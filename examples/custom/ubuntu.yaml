apiVersion: udgen/v1
kind: NodeGroup
name: ubuntu
family: Custom
cluster:
  name: prod
# udgen changes nothing in Custom user data, and warns if these are not in it.
labels:
  distribution: ubuntu
userData:
  - file: bootstrap.sh
launch:
  ami:
    - name: ubuntu-eks/k8s_1.32/images/*-amd64-server-*
      owner: "099720109477"
