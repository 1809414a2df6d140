#!/usr/bin/env bash
# Installs udgen in each way that the README offers, and renders outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GOFLAGS=-buildvcs=auto # Go's default, whatever this machine sets

expect() {
  grep -qF -- "$2" <<<"$3" || { printf '%s: no "%s" in:\n%s\n' "$1" "$2" "$3" >&2; exit 1; }
}
renders() {
  expect "$1" 'key: team' "$(cd "$work" && "$2" render --family AL2023 --taint team=ml:NoSchedule 2>/dev/null)"
  expect "$1" "$3" "$("$2" version)"
  echo "ok: $1"
}

DIST=$work/dist scripts/dist.sh v0.0.0-test "$(go env GOOS)/$(go env GOARCH)" >/dev/null
(cd "$work/dist" && shasum -a 256 --check --quiet checksums.txt && tar -xzf udgen_*.tar.gz --strip-components 1)
renders archive "$work/dist/udgen" 'udgen v0.0.0-test '
expect archive 'kubectl-udgen v0.0.0-test ' "$("$work/dist/kubectl-udgen" version)"

git clone --quiet "$checkout" "$work/clone"
GOBIN=$work/bin go -C "$work/clone" install -trimpath ./cmd/udgen
renders 'go install' "$work/bin/udgen" "$(git describe --tags --exact-match 2>/dev/null || git rev-parse --short=12 HEAD)"

mkdir "$work/importer"
cd "$work/importer"
cp "$checkout/examples/go/render/main.go" .
go mod init example.com/importer 2>/dev/null
go mod edit -require github.com/udgen/udgen@v0.0.0 -replace "github.com/udgen/udgen=$work/clone"
go mod tidy 2>/dev/null
expect 'importing module' 'maxPods: 58' "$(go run -trimpath . 2>/dev/null)"
if grep -E 'k8s\.io|aws|cobra' go.mod; then
  echo 'importing userdata pulls in the modules above' >&2
  exit 1
fi
echo 'ok: importing module'
