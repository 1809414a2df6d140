name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm # conformance takes cloud-init from Debian 12
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 python3
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      - run: make test
      - run: make lint
      - run: make compat
      - run: make conformance
      - run: make race
      - run: make install-test
