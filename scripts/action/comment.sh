#!/usr/bin/env bash
# The action's comment: puts the summary in one comment on the pull request, which later runs update.
set -euo pipefail
summary=$RUNNER_TEMP/udgen-summary.md
if [[ -z $UDGEN_PULL_REQUEST || ! -e $summary ]]; then
  exit
fi

# Each job has its own comment. Only a bot's counts, as anyone can write the marker.
export UDGEN_MARKER="<!-- udgen: $GITHUB_JOB -->"
body=$RUNNER_TEMP/udgen-comment.md
{ echo "$UDGEN_MARKER"; cat "$summary"; } >"$body"

post() {
  local issues=repos/$GITHUB_REPOSITORY/issues own
  own=$(gh api --paginate "$issues/$UDGEN_PULL_REQUEST/comments" \
    --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.UDGEN_MARKER))) | .id') || return

  if [[ -n $own ]]; then
    gh api --silent --method PATCH "$issues/comments/${own%%$'\n'*}" --field "body=@$body"
  else
    gh api --silent --method POST "$issues/$UDGEN_PULL_REQUEST/comments" --field "body=@$body"
  fi
}

# The token of a pull request from a fork cannot write, which is no fault of the change.
post || echo "::warning::udgen could not comment. That needs the permission pull-requests: write, which a fork's pull request never has."
