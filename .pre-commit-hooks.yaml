- id: udgen-validate
  name: udgen validate
  description: Report what would stop an EKS node from joining.
  language: golang
  entry: udgen validate
  # A group is made of several files, so udgen reads the whole repository whichever of them has changed.
  pass_filenames: false
  files: \.(ya?ml|json|tf|tofu|tfvars|tpl|tftpl|template|toml|sh|ps1)$
