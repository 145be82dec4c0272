#!/usr/bin/env bash
# Installs whatever the checks and the cluster suite need and this machine lacks, then prints the
# variables that locate it. Needs micromamba, Python 3 and, if a Debian package is missing, root.
#
#   tools=$(scripts/install-test-tools.sh) && eval "$tools"
set -euo pipefail
exec 3>&1 >&2

cache=${XDG_CACHE_HOME:-$HOME/.cache}/kubernetes-blocking
debian_packages=(busybox-static containernetworking-plugins iproute2 iptables openssl shellcheck)
python_packages=(kubernetes==37.0.3 mypy==2.5.0 ruff==0.17.8)

install_debian_packages() {
  local package missing=()
  for package in "${debian_packages[@]}"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  # Docker's packages also provide these two, and conflict with Debian's.
  for package in containerd runc; do
    command -v $package >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}"
}

conda_environment() { # folder, packages...
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

python_environment() { # folder, packages...
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# Makes the environment anew unless a finished one holds the same packages.
ensure() { # installer, name, packages...
  local folder=$cache/$2
  [ "$(cat "$folder/.packages" 2>/dev/null)" != "${*:3}" ] || return 0
  rm -rf "$folder"
  "$1" "$folder" "${@:3}"
  echo "${*:3}" >"$folder/.packages"
}

kubernetes() { # variable, version
  ensure conda_environment "k8s-$2" "kubernetes-server=$2" "kubernetes-client=$2" etcd=3.4
  printf 'export %s=%q\n' "$1" "$cache/k8s-$2/bin" >&3
}

mkdir -p "$cache"
install_debian_packages
kubernetes K8S_BIN 1.34.3
kubernetes K8S_BIN_1_29 1.29
kubernetes K8S_BIN_1_25 1.25
kubernetes K8S_BIN_1_17 1.17
ensure python_environment python "${python_packages[@]}"
printf 'export K8S_PYTHON=%q\n' "$cache/python/bin/python" >&3
