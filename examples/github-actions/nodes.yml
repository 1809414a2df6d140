# Checks the node groups on each pull request. It needs no AWS credentials.
name: nodes
on: pull_request
permissions:
  contents: read
  pull-requests: write # only for the comment
jobs:
  udgen:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: udgen/udgen@main
        with:
          comment: true
