resources:
  - class.yaml
