name: udgen
description: Annotate what would stop an EKS node from joining, and say which nodes a change would replace.
branding:
  icon: check-circle
  color: orange

inputs:
  path:
    description: The files or directories to check, one on each line.
    default: .
  base:
    description: The git ref to compare with. By default it is the pull request's base, or what a push has replaced.
    default: ""
  strict:
    description: Whether a new warning fails the check too.
    default: "false"
  comment:
    description: Whether to keep the summary in one comment on the pull request. That needs the permission "pull-requests" set to write.
    default: "false"
  token:
    description: The token with which to write the comment.
    default: ${{ github.token }}

# No expression stands in a run line, so no input and no name of a branch can become a command.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false

    - name: Build udgen
      shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/udgen-bin/" ./cmd/udgen

    - name: Check the node groups
      shell: bash
      env:
        UDGEN_PATHS: ${{ inputs.path }}
        UDGEN_BASE: ${{ inputs.base }}
        UDGEN_STRICT: ${{ inputs.strict }}
        UDGEN_PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        UDGEN_MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        UDGEN_BEFORE_PUSH: ${{ github.event.before }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/check.sh"

    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        UDGEN_PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/comment.sh"
