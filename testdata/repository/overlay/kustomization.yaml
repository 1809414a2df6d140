resources:
  - ../base
patches:
  - target:
      kind: EC2NodeClass
    patch: |
      - op: add
        path: /spec/kubelet
        value: {imageGCHighThresholdPercent: 70}
