#!/usr/bin/env bash
# Builds an archive of both programs for each platform, and their checksums.
#
#   scripts/dist.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
shift
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist=${DIST:-$PWD/dist}
mkdir -p "$dist"
rm -rf "$dist"/udgen_* "$dist/checksums.txt"

for platform in "$@"; do
  name=udgen_${version}_${platform/\//_}
  for program in udgen kubectl-udgen; do
    CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go -C "cmd/$program" build -trimpath \
      -ldflags "-s -w -X github.com/udgen/udgen/internal/terminal.release=$version" -o "$dist/$name/" .
  done
  cp -R LICENSE README.md CONTRIBUTING.md SECURITY.md docs "$dist/$name"
  mkdir "$dist/$name/examples"
  cp -R examples/{al2,al2023,bottlerocket,windows,custom,karpenter,legacy,workloads,terraform,cluster.json} "$dist/$name/examples"
  if [ "${platform%/*}" = windows ]; then
    (cd "$dist" && python3 -m zipfile --create "$name.zip" "$name")
  else
    tar -C "$dist" -czf "$dist/$name.tar.gz" "$name"
  fi
  rm -rf "${dist:?}/$name"
done
cd "$dist"
shasum -a 256 udgen_* | tee checksums.txt
