# Checks the node groups in nodes/ on each pull request. It needs no AWS credentials.
name: nodes
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - name: Install udgen
        env:
          UDGEN_REPOSITORY: ${{ vars.UDGEN_REPOSITORY }} # the URL of your clone of udgen
        run: |
          git clone --depth 1 "$UDGEN_REPOSITORY" "$RUNNER_TEMP/udgen"
          go -C "$RUNNER_TEMP/udgen" install ./cmd/udgen
      - run: udgen validate --strict -o github nodes/
      - run: udgen golden -f nodes/ --dir golden/
      - name: Say what changes on the nodes
        if: ${{ !cancelled() }}
        run: udgen diff --base "origin/$GITHUB_BASE_REF" nodes -o markdown --exit-zero >>"$GITHUB_STEP_SUMMARY"
