version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilnesserr, nolintlint, predeclared, revive, unconvert, unparam, usestdlibvars, usetesting]
  settings:
    misspell:
      locale: ""
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
