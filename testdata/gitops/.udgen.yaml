kubernetesVersion: "1.34"
inputs:
  - {name: prod, helm: charts/pools, values: [envs/prod.yaml]}
  - {name: staging, helm: charts/pools, values: [envs/staging.yaml]}
  - {name: edge, kustomize: clusters/edge, vars: {CLUSTER: edge}}
