version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, errorlint, lll, misspell, nilnesserr, nolintlint, predeclared, revive, unconvert, unparam, usestdlibvars, usetesting]
  settings:
    lll:
      line-length: 140
      tab-width: 4
    misspell:
      locale: ""
      ignore-rules: [mosquitto]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
