apiVersion: udgen/v1
kind: NodeGroup
name: corporate
family: AL2023   # or Bottlerocket
cluster:
  name: prod
labels:
  zone: internal
proxy:
  https: http://proxy.corp.example:3128
  noProxy: [10.0.0.0/16, .corp.example, .eks.amazonaws.com]
trustedCAs:
  - file: corp.pem
registryMirrors:
  docker.io: [https://mirror.corp.example]
  registry.k8s.io: [https://mirror.corp.example]
