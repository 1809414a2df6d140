#!/usr/bin/env bash
# Installs the linters and the reference programs, at pinned versions, under
# $UDGEN_TOOLS. It needs no root, and skips what is there.
#
#   scripts/tools.sh lint|hooks|bench|moto|reference|gitops|debian|node|all-kubelets|release-COMMIT...
set -euo pipefail
tools=${UDGEN_TOOLS:?the Makefile sets UDGEN_TOOLS}
mkdir -p "$tools/bin"

need() {
  command -v "$1" >/dev/null || { echo "tools.sh needs $2" >&2; exit 1; }
}

# conda NAME 'PROGRAM...' PACKAGE...
conda() {
  local folder=$tools/$1 programs=$2
  shift 2
  if [ "$(cat "$folder/.installed" 2>/dev/null)" != "$*" ]; then
    need micromamba "micromamba (https://mamba.readthedocs.io), to install from conda-forge: $*"
    echo "installing $* in $folder" >&2
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$folder/.installed"
  fi
  for program in $programs; do
    ln -sf "$folder/bin/$program" "$tools/bin/$program"
  done
}

# wrap NAME LINE makes a program that runs LINE with its arguments.
wrap() {
  rm -f "$tools/bin/$1"
  printf '#!/bin/sh\n%s "$@"\n' "$2" >"$tools/bin/$1"
  chmod +x "$tools/bin/$1"
}

# The packages are unpacked, not installed, so that no service of theirs starts.
debian() {
  local folder=$tools/debian packages=('cloud-init=22.4.2*' 'systemd=252.*' 'libsystemd-shared=252.*' 'containerd=1.6.20*' 'runc=1.1.5*')
  packages+=('jq=1.6*' 'libjq1=1.6*' 'libonig5=6.9*') # for the scripts of booted nodes
  local root=$folder/root
  if [ "$(cat "$folder/.installed" 2>/dev/null)" != "${packages[*]}" ]; then
    need apt-get "Debian 12, for its ${packages[*]}"
    need /usr/bin/python3 "Debian's python3 (apt-get install python3)"
    echo "unpacking ${packages[*]} in $folder" >&2
    rm -rf "$folder"
    mkdir -p "$folder"/{lists,cache/archives}/partial
    local apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" -o APT::Update::Post-Invoke=)
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --reinstall --no-install-recommends "${packages[@]}"
    for archive in "$folder"/cache/archives/*.deb; do
      dpkg -x "$archive" "$root"
    done
    # A booted node lays root/usr over the host's /usr, where /bin, /lib and /sbin also live.
    cp -a --link --force "$root"/{bin,lib,sbin} "$root/usr/"
    /usr/bin/python3 -m compileall -q "$root/usr/lib/python3/dist-packages" >&2
    echo "${packages[*]}" >"$folder/.installed"
  fi
  local libraries=("$root"/usr/lib/*-linux-gnu{,/systemd} "$root"/lib/*-linux-gnu)
  wrap cloud-init-python "PYTHONPATH='$root/usr/lib/python3/dist-packages' exec /usr/bin/python3"
  wrap systemd-analyze "LD_LIBRARY_PATH='$(IFS=:; echo "${libraries[*]}")' SYSTEMD_UNIT_PATH=\"\$PWD:$root/lib/systemd/system\" exec '$root/usr/bin/systemd-analyze'"
}

# go_tool NAME PACKAGE MODULE@VERSION [TAGS] builds a program as the tool of an empty
# module, since go install refuses a module that has replace lines.
go_tool() {
  local folder=$tools/$1 wanted="$*"
  if [ "$(cat "$folder/.installed" 2>/dev/null)" != "$wanted" ]; then
    echo "building $3 in $folder" >&2
    rm -rf "$folder"
    mkdir -p "$folder/bin"
    go -C "$folder" mod init tool 2>/dev/null
    go -C "$folder" mod edit -require "$3" -tool "$2"
    CGO_ENABLED=0 GOFLAGS=-mod=mod go -C "$folder" build -buildvcs=false -tags "${4:-}" -ldflags '-s -w' -o bin/ "$2"
    echo "$wanted" >"$folder/.installed"
  fi
}

# kubelet_from_source VERSION builds a kubelet that conda-forge does not have, in six minutes or more.
kubelet_from_source() {
  local version=$1 package=k8s.io/kubernetes/cmd/kubelet
  local folder=$tools/kubelet-${version%.*}
  if [ "$(cat "$folder/.installed" 2>/dev/null)" = "$version" ]; then
    return
  fi

  echo "building kubelet $version in $folder" >&2
  rm -rf "$folder"
  mkdir -p "$folder/bin"
  go -C "$folder" mod init tool 2>/dev/null

  # Kubernetes replaces modules such as k8s.io/api with its own folders. Each is also published, as v0.MINOR.PATCH.
  local go_mod staged
  go_mod=$(go -C "$folder" list -m -f '{{.GoMod}}' "k8s.io/kubernetes@v$version")
  awk '$3 ~ /^\.\/staging/ {print $1}' "$go_mod" | while read -r staged; do
    go -C "$folder" mod edit -replace "$staged=$staged@v0.${version#1.}"
  done
  go -C "$folder" mod edit -require "k8s.io/kubernetes@v$version" -tool $package

  # Kubelet's feature gates go by the version that it is told here.
  local minor variables=k8s.io/component-base/version
  minor=$(cut -d. -f2 <<<"$version")
  CGO_ENABLED=0 GOFLAGS=-mod=mod go -C "$folder" build -buildvcs=false -o bin/ \
    -ldflags "-s -w -X $variables.gitVersion=v$version -X $variables.gitMajor=1 -X $variables.gitMinor=$minor" $package
  echo "$version" >"$folder/.installed"
}

# OpenTofu looks for providers under its own registry's name, and follows no link on the way.
gitops() {
  conda gitops 'helm kustomize jq' kubernetes-helm=4.2.0 kustomize=5.8.1 jq=1.8.2 \
    terraform-provider-aws=6.46.0 terraform-provider-cloudinit=2.4.0 terraform-provider-external=2.4.0
  local plugins=$tools/gitops/plugins
  [ -d "$plugins/registry.opentofu.org" ] || cp -a --link "$plugins/registry.terraform.io" "$plugins/registry.opentofu.org"
  printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' "$plugins" >"$tools/gitops/tofurc"
}

# The programs of a node stay out of $UDGEN_TOOLS/bin: they may run only in the boot sandbox.
node() {
  for version in 1.29.4 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3; do
    conda "kubelet-${version%.*}" '' --no-deps "kubernetes-node=$version"
  done
  kubelet_from_source 1.37.2

  local nodeadm=github.com/awslabs/amazon-eks-ami/nodeadm containerd=github.com/containerd/containerd/v2
  go_tool nodeadm $nodeadm/cmd/nodeadm $nodeadm@v0.0.0-20251001043626-89ce6578d960
  go_tool containerd-2 $containerd/cmd/containerd $containerd@v2.1.4 no_btrfs,no_devmapper,no_zfs
}

# The kubelets that only make generate, make verdicts and make sweep run.
all_kubelets() {
  kubelet_from_source 1.35.4
  kubelet_from_source 1.36.3
}

# A release, as source and as programs, for make compat.
release() {
  local commit=$1
  local folder=$tools/release-$commit
  if [ ! -e "$folder/.installed" ]; then
    git cat-file -e "$commit" || { echo "tools.sh needs the commit $commit: run git fetch --unshallow" >&2; exit 1; }
    echo "building the release $commit in $folder" >&2
    rm -rf "$folder"
    mkdir -p "$folder"
    git archive "$commit" | tar -x -C "$folder"
    make --silent -C "$folder" build VERSION="$commit"
    touch "$folder/.installed"
  fi
}

for set in "$@"; do
  case $set in
    lint) conda lint 'golangci-lint shellcheck actionlint' golangci-lint=2.12.2 shellcheck=0.11.0 actionlint=1.7.12 ;;
    hooks) conda hooks 'pre-commit check-jsonschema' pre-commit=4.7.0 check-jsonschema=0.35.0 ;;
    bench) conda tflint tflint tflint=0.62.1 ;;
    moto)
      conda moto moto_server moto=5.1.22 flask flask-cors
      wrap moto-python "exec '$tools/moto/bin/python'"
      ;;
    reference)
      conda reference 'etcd kube-apiserver kubectl kubelet tofu' powershell=7.6.6 etcd=3.4.16 kubernetes-server=1.34.3 kubernetes-client=1.34.3 opentofu=1.11.5
      wrap pwsh "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off exec '$tools/reference/bin/pwsh'"
      ;;
    gitops) gitops ;;
    debian) debian ;;
    node) node ;;
    all-kubelets) all_kubelets ;;
    release-*) release "${set#release-}" ;;
    *) echo "tools.sh: unknown set $set" >&2; exit 2 ;;
  esac
done
