#!/usr/bin/env bash
# Runs the cluster suite on a cluster of its own, and always stops it. Arguments go to `cargo test`.
# Needs root, for the node, and the variables that install-test-tools.sh prints.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${K8S_BIN:?export what scripts/install-test-tools.sh prints}"

ports_are_free() { # the first of four
  [ -z "$(ss -Htan "sport >= :$1 and sport <= :$(($1 + 3))")" ]
}

# The private clusters of an interrupted test are in this folder too.
stop_clusters() {
  for dir in "$TMPDIR"/k8s-*/cluster "$CLUSTER_DIR"; do CLUSTER_DIR=$dir scripts/cluster.sh down || true; done
  rm -rf "$TMPDIR"
}

# Build first, so that the compiler does not starve the cluster.
cargo test --package cluster-tests --lib --no-run
cargo build --package kubernetes-blocking --examples

# Below the ports that the harness gives to private clusters.
until BASE_PORT=$((17000 + RANDOM % 700 * 4)) && ports_are_free $BASE_PORT; do :; done
TMPDIR=$(mktemp -d)
export BASE_PORT TMPDIR CLUSTER_DIR=$TMPDIR/cluster
trap stop_clusters EXIT
scripts/cluster.sh up --node >/dev/null
cargo test --package cluster-tests "$@"
