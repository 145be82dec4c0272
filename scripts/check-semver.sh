#!/usr/bin/env bash
# Checks that the public API still has all that the last release had. Needs the git history.
set -euo pipefail
cd "$(dirname "$0")/.."

release=0055c1b
version=0.51.0
root=${XDG_CACHE_HOME:-$HOME/.cache}/kubernetes-blocking/cargo-semver-checks-$version

# Unoptimised, as the optimiser costs more time than it saves.
[ -x "$root/bin/cargo-semver-checks" ] ||
  CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --locked --debug --root "$root" "cargo-semver-checks@$version"

"$root/bin/cargo-semver-checks" semver-checks --package kubernetes-blocking --baseline-rev $release \
  --only-explicit-features --features testing,legacy --release-type minor
