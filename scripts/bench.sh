#!/usr/bin/env bash
# Prints the figures of docs/performance.md. The two sides of each ratio take
# turns, so that a machine whose speed drifts slows both alike.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOBIN=$work go install golang.org/x/perf/cmd/benchstat@v0.0.0-20260908200009-22c9c6c9d4da

go -C conformance test -c -o "$work/peer.test" .
for _ in $(seq "${COUNT:-20}"); do
  "$work/peer.test" -test.run '^$' -test.bench Render -test.benchtime 300ms
done >"$work/render.txt"
"$work/benchstat" -row /family -col /tool "$work/render.txt"

run() { go test ./cmd/udgen -run '^$' -bench "^Benchmark$1\$" -benchtime "$2" -count 6 >"$work/$1.txt"; }
run Process 300x
"$work/benchstat" -row /program "$work/Process.txt"
run Scale 2x
"$work/benchstat" -row /command,/layout "$work/Scale.txt"
run Diff 1x
"$work/benchstat" "$work/Diff.txt"
run Growth 2x
"$work/benchstat" -row /input "$work/Growth.txt"
run Tree 3x
"$work/benchstat" "$work/Tree.txt"
run Refusal 1x
"$work/benchstat" "$work/Refusal.txt"

export UDGEN_TOOLS=${UDGEN_TOOLS:-$HOME/.cache/udgen}
scripts/tools.sh bench gitops
PATH=$UDGEN_TOOLS/bin:$PATH run TerraformFolder 10x
"$work/benchstat" "$work/TerraformFolder.txt"
run TerraformTree 10x
"$work/benchstat" "$work/TerraformTree.txt"
run TerraformScale 1x
"$work/benchstat" -row /layout "$work/TerraformScale.txt"
run TerraformRefusal 1x
"$work/benchstat" "$work/TerraformRefusal.txt"

PATH=$UDGEN_TOOLS/bin:$PATH run GitOpsTools 3x
"$work/benchstat" -row /tool "$work/GitOpsTools.txt"
run GitOpsTree 10x
"$work/benchstat" "$work/GitOpsTree.txt"
