#!/usr/bin/env bash
# Runs tests/cases/kubeconfig.json against the crate, with each TLS provider. Needs Python and openssl.
# With ring, the cases that need aws-lc-rs must fail with an error that names that feature.
set -euo pipefail
cd "$(dirname "$0")/.."

probe=${CARGO_TARGET_DIR:-target}/debug/kubeconfig-probe
build() { cargo build --locked --package cluster-tests --bin kubeconfig-probe "$@"; }
run() { "${K8S_PYTHON:-python3}" scripts/run_kubeconfig_cases.py tests/cases/kubeconfig.json "$@" -- "$probe"; }

build
run --without aws-lc-rs
# With `legacy`, it is the build that the cluster suite needs too.
build --features legacy,aws-lc-rs
run
