#!/usr/bin/env bash
# The action's check: annotates the new findings, and writes the diff to the job's summary.
set -euo pipefail
summary=$RUNNER_TEMP/udgen-summary.md
rm -f "$summary"

# GitHub takes a line that starts with :: for a command, and one of udgen's may start with a file's name.
udgen() {
  { "$RUNNER_TEMP/udgen-bin/udgen" "$@" 2>&1 1>&3 | sed 's/^/udgen: /' >&2; } 3>&1
}

# base_of_event prints nothing if there is none, as for the first push of a branch.
base_of_event() {
  local parents
  mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')

  if [[ $GITHUB_REF == refs/pull/*/merge && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
    echo "${parents[0]}" # what the pull request is merged into, which may be newer than the event's base
  elif [[ -n $UDGEN_PULL_REQUEST_BASE$UDGEN_MERGE_GROUP_BASE ]]; then
    echo "$UDGEN_PULL_REQUEST_BASE$UDGEN_MERGE_GROUP_BASE"
  elif [[ $UDGEN_BEFORE_PUSH == *[!0]* ]]; then
    echo "$UDGEN_BEFORE_PUSH"
  fi
}

# fetch_if_missing REF prints a name for its commit. If the fetch fails, it leaves it to udgen to say what is missing.
fetch_if_missing() {
  local depth=()
  if git rev-parse --verify --quiet --end-of-options "$1^{commit}" >/dev/null; then
    echo "$1"
    return
  fi

  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
    depth=(--depth=1)
  fi
  if git fetch --quiet --no-tags "${depth[@]}" --end-of-options origin "${1#origin/}"; then
    git rev-parse --short FETCH_HEAD
  else
    echo "$1"
  fi
}

mapfile -t paths < <(grep . <<<"$UDGEN_PATHS")
options=()
if [[ $UDGEN_STRICT == true ]]; then
  options+=(--strict)
fi

base=${UDGEN_BASE:-$(base_of_event)}
if [[ -n $base ]]; then
  base=$(fetch_if_missing "$base")
fi

# After a forced push, the commit that it replaced may be gone.
if [[ -z $base ]] || { [[ -z $UDGEN_BASE && $base == "$UDGEN_BEFORE_PUSH" ]] && ! git cat-file -e "$base" 2>/dev/null; }; then
  udgen validate "${options[@]}" -o github -- "${paths[@]}"
  exit
fi
options+=("--base=$base")

status=0
udgen validate "${options[@]}" -o github -- "${paths[@]}" || status=$?
udgen diff "${options[@]}" -o markdown --exit-zero -- "${paths[@]}" >"$summary" || status=$?

if [[ ! -s $summary ]]; then # so that no earlier comment stays as if it were true
  echo "udgen could not compare this change. The job's log says why." >"$summary"
fi
cat "$summary" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
