#!/usr/bin/env bash
# Copies a file into a pod and out again, with this crate and with `kubectl cp`, and prints a Markdown table.
#
# It uses the cluster that KUBECONFIG names, in a namespace of its own, and needs GNU time. The clients take
# turns and every copy is checked. Times are the median of the rounds, and memory is the largest.
#
#   MIB      the file's size (1024)
#   ROUNDS   how often each copy is made (3)
#   IMAGE    an image with sh, tar and md5sum (the one that scripts/cluster.sh loads)
#   KUBECTL  the kubectl to run ($K8S_BIN/kubectl, or the one on PATH)
set -euo pipefail
: "${KUBECONFIG:?name a throwaway cluster}" "${MIB:=1024}" "${ROUNDS:=3}" "${IMAGE:=localhost/busybox:test}"
: "${KUBECTL:=${K8S_BIN:+$K8S_BIN/}kubectl}"
export KUBECONFIG LC_ALL=C

project=$(cd "$(dirname "$0")" && pwd)/copy
cargo build --quiet --release --manifest-path "$project/Cargo.toml" --target-dir "$project/target"
ours=$project/target/release/bench-copy

namespace=bench-copy-$$
scratch=$(mktemp -d)
kube() { "$KUBECTL" --namespace "$namespace" "$@"; }
trap 'rm -rf "$scratch"; kube delete namespace "$namespace" --wait=false >/dev/null' EXIT

start_pod() {
  kube create namespace "$namespace"
  kube wait --for=create serviceaccount/default --timeout=2m
  kube run pod --image "$IMAGE" --restart Never --overrides '{"spec": {"terminationGracePeriodSeconds": 0}}' \
    --command -- sleep 86400
  kube wait --for=condition=Ready pod/pod --timeout=2m
}

# measure ROW COMMAND...
measure() {
  sync
  /usr/bin/time --append --output "$scratch/$1" --format '%e %U %S %M' "${@:2}" >&2
}

# check OUTPUT_OF_MD5SUM
check() {
  [ "${1%% *}" = "${digest%% *}" ] || { echo "the copy differs from the original" >&2; exit 1; }
}

# there_and_back CLIENT
there_and_back() {
  local up=("$ours" up "$namespace" pod "$scratch/original" /tmp/file)
  local down=("$ours" down "$namespace" pod /tmp/file "$scratch/copy")
  if [ "$1" = kubectl ]; then
    up=("$KUBECTL" cp "$scratch/original" "$namespace/pod:/tmp/file")
    down=("$KUBECTL" cp "$namespace/pod:/tmp/file" "$scratch/copy")
  fi
  measure "up-$1" "${up[@]}"
  check "$(kube exec pod -- md5sum /tmp/file)"
  measure "down-$1" "${down[@]}"
  check "$(md5sum "$scratch/copy")"
  rm "$scratch/copy"
  kube exec pod -- rm /tmp/file
}

median() { sort -n | sed -n "$(((ROUNDS + 1) / 2))p"; }

# row ROW DIRECTION CLIENT
row() {
  printf '| %s | %s | %.2f | %.2f | %.1f |\n' "$2" "$3" \
    "$(awk '{ print $1 }' "$scratch/$1" | median)" \
    "$(awk '{ print $2 + $3 }' "$scratch/$1" | median)" \
    "$(awk '{ print $4 / 1024 }' "$scratch/$1" | sort -n | tail -n 1)"
}

start_pod >&2
head -c "${MIB}M" /dev/urandom >"$scratch/original"
digest=$(md5sum "$scratch/original")
clients=(ours kubectl)
for round in $(seq "$ROUNDS"); do
  # Neither always goes first, which might favour it.
  there_and_back "${clients[round % 2]}"
  there_and_back "${clients[1 - round % 2]}"
done

echo "| $MIB MiB | Client | Wall, s | CPU, s | Peak memory, MiB |"
echo '|---|---|--:|--:|--:|'
row up-ours 'to the pod' kubernetes-blocking
row up-kubectl 'to the pod' 'kubectl cp'
row down-ours 'from the pod' kubernetes-blocking
row down-kubectl 'from the pod' 'kubectl cp'
