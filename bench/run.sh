#!/usr/bin/env bash
# Starts a cluster, fills it with 5,000 pods, and prints tables that compare this crate with kube-rs, the
# Python client and curl. Each argument picks a table:
#
#   tasks       the tasks of compare.py, with compression off (the default)
#   slow-link   `list` with gzip, through 30 ms of delay and 100 Mbit/s
#   cli         examples/cli beside kubectl
#   apply       the same two, applying 2,000 objects
#   operator    examples/operator.rs beside the same operator on kube-rs, converging 2,000 objects
#   scale       `list` and `scan` at 5,000 pods and then at 50,000; takes 10 GiB of memory
#
# RUNS is how often each program does each task (5).
# builds.py compares build costs, and copy.sh compares copying with kubectl.
set -euo pipefail
cd "$(dirname "$0")"
: "${RUNS:=5}"

tools=$(../scripts/install-test-tools.sh)
eval "$tools"
export PATH=$K8S_BIN:$PATH

build() { # folder, binary, name of the copy, cargo's arguments...
  cargo build --quiet --release --manifest-path "$1/Cargo.toml" --target-dir "$1/target" "${@:4}"
  cp "$1/target/release/$2" "$scratch/$3"
}

scratch=$(mktemp -d)
export CLUSTER_DIR=$scratch/cluster BASE_PORT=${BASE_PORT:-14443} KUBECONFIG=$scratch/cluster/kubeconfig
trap '../scripts/cluster.sh down; rm -rf "$scratch"' EXIT

if [[ "${*:-tasks}" =~ tasks|slow-link|scale ]]; then
  build kube-rs peer-kube-rs kube-rs
  build ours ours ours
fi
../scripts/cluster.sh up --bare >/dev/null
kubectl config set clusters.test.disable-compression true >/dev/null
[[ "$*" =~ ^(apply|operator)$ ]] || "$K8S_PYTHON" seed.py

options=(--runs "$RUNS" --server-pid "$(<"$CLUSTER_DIR/apiserver.pid")")
compare=("$K8S_PYTHON" compare.py "${options[@]}")
ours=ours=$scratch/ours
for table in "${@:-tasks}"; do
  printf '\n## %s\n\n' "$table"
  case $table in
  tasks)
    "${compare[@]}" --floor "kube-rs=$scratch/kube-rs" "$ours" "Python=$K8S_PYTHON python/main.py"
    ;;
  slow-link)
    build kube-rs peer-kube-rs kube-rs-gzip --features gzip
    "$K8S_PYTHON" slow_link.py "${compare[@]}" --floor --task list \
      "kube-rs=$scratch/kube-rs-gzip" "$ours" "Python=$K8S_PYTHON python/main.py --gzip"
    ;;
  cli)
    build .. examples/cli cli --example cli --features cli
    # kubectl keeps discovery on disk, and is measured with that cache filled.
    kubectl --cache-dir="$scratch/cache" get pods >/dev/null 2>&1
    "${compare[@]}" "kubectl=kubectl --cache-dir=$scratch/cache -n bench" "ours=$scratch/cli -n bench" \
      --task 'get pod pod-00000' --task 'get pods' --task 'get pods --sort-by .status.podIP' --task 'get pods -o json'
    ;;
  apply)
    build .. examples/cli cli --example cli --features cli
    "$K8S_PYTHON" apply.py "${options[@]}" "kubectl=kubectl --cache-dir=$scratch/cache apply" \
      "ours, 1=$scratch/cli apply --concurrency=1" "ours, 16=$scratch/cli apply --concurrency=16"
    ;;
  operator)
    build .. examples/operator operator --example operator --features schemars
    build operator-kube-rs operator-kube-rs operator-kube-rs
    build operator-kube-rs operator-kube-rs operator-kube-rs-mt --features multi-thread
    BASE_PORT=$((BASE_PORT + 4)) "$K8S_PYTHON" converge.py --runs "$RUNS" --installer "$scratch/operator" \
      "kube-rs, one thread=$scratch/operator-kube-rs" "kube-rs, default runtime=$scratch/operator-kube-rs-mt" \
      "ours=$scratch/operator"
    ;;
  scale)
    for pods in 5000 50000; do
      "$K8S_PYTHON" seed.py --pods $pods
      "${compare[@]}" --task list --task scan "$ours"
      echo
    done
    ;;
  *)
    echo "there is no table called $table" >&2
    exit 2
    ;;
  esac
done
