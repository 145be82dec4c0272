#!/usr/bin/env bash
# Type-checks the library and the generator for Windows and macOS from Linux, with the oldest Rust that it supports.
# Nothing is linked or run. Needs micromamba: the compiler and its standard libraries come from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(x86_64-pc-windows-msvc x86_64-apple-darwin)
version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/kubernetes-blocking/rust-$version
if [ ! -e "$toolchain/.complete" ]; then
  packages=(rust "${targets[@]/#/rust-std-}")
  rm -rf "$toolchain"
  CONDA_OVERRIDE_WIN=10 micromamba create --yes --override-channels --channel conda-forge \
    --prefix "$toolchain" "${packages[@]/%/=$version}" >/dev/null
  touch "$toolchain/.complete"
fi

# Overriding ring's build script, by its `links` name, saves needing a C compiler for each target.
ring=$(cargo pkgid ring)
ring=${ring##*@}
ring=ring_core_${ring//./_}_

for target in "${targets[@]}"; do
  RUSTC=$toolchain/bin/rustc "$toolchain/bin/cargo" check --locked --package kubernetes-blocking --package kubernetes-codegen \
    --features cel,cli,schemars --target "$target" --target-dir target/oldest-rust \
    --config "target.$target.$ring.rustc-link-lib=[]"
done
