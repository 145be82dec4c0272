#!/usr/bin/env bash
# A real Kubernetes cluster on loopback, from plain binaries: no Docker, no image registry.
#
#   cluster.sh up [--node | --bare] [-- API_SERVER_FLAG...]
#       Starts etcd, the API server, the controller manager and the scheduler.
#       --node adds containerd and a kubelet that runs real pods (needs root).
#       --bare starts only etcd and the API server.
#   cluster.sh down
#       Stops what `up` started and removes its state.
#   cluster.sh stop-apiserver | start-apiserver | restart-apiserver
#       Kills or starts the API server alone. Its port, flags and data stay.
#   cluster.sh compact
#       Makes etcd forget every resource version handed out so far.
#
# K8S_BIN      folder with etcd, kubectl and the kube-* binaries (default: found on PATH)
# CLUSTER_DIR  state folder (default: $TMPDIR/k8s-cluster); the kubeconfig is written there
# BASE_PORT    for `up`: the first of four loopback ports (default 16443)
set -euo pipefail

dir=$(realpath -m "${CLUSTER_DIR:-${TMPDIR:-/tmp}/k8s-cluster}")
port=${BASE_PORT:-16443}
[ -z "${K8S_BIN:-}" ] || PATH=$(realpath "$K8S_BIN"):$PATH
export KUBECONFIG=$dir/kubeconfig KUBECACHEDIR=$dir/cache
image=localhost/busybox:test

fail() {
  echo "$*" >&2
  exit 1
}

start() { # name, command...
  local name=$1
  shift
  setsid "$@" >>"$name.log" 2>&1 </dev/null &
  echo $! >"$name.pid"
}

# The folder tells our process from a stranger that has since been given its id.
running() { # name
  [ -e "$1.pid" ] && [ "$(readlink "/proc/$(cat "$1.pid")/cwd")" = "$dir" ]
}

# A killed process loses its folder at once, but keeps its ports until the last of its threads is gone.
ended() { # process id
  local status
  status=$(cat "/proc/$1/status" 2>/dev/null) || return 0
  [[ $status == *$'State:\tZ'* && $status == *$'Threads:\t1\n'* ]]
}

stop() { # name
  local pid
  if running "$1"; then
    pid=$(cat "$1.pid")
    kill -9 "$pid" || true
    until ended "$pid"; do sleep 0.02; done
  fi
  rm -f "$1.pid"
}

await() { # description, command...
  local what=$1 deadline=$((SECONDS + 300)) file
  shift
  until "$@" >/dev/null 2>&1; do
    for file in *.pid; do
      running "${file%.pid}" || fail "${file%.pid} has exited: $(tail -n 5 "${file%.pid}.log")"
    done
    ((SECONDS < deadline)) || fail "timed out waiting for $what; logs are in $dir"
    sleep 0.5
  done
}

issue_cert() { # file stem, subject, extensions
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout "$1.key" -subj "$2" 2>/dev/null |
    openssl x509 -req -CA ca.crt -CAkey ca.key -CAcreateserial -days 30 -extfile <(printf '%b' "$3") -out "$1.crt" 2>/dev/null
}

write_credentials() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ca.key -out ca.crt -subj /CN=test-ca -days 30 2>/dev/null
  issue_cert server /CN=kube-apiserver 'subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:kubernetes\nextendedKeyUsage=serverAuth'
  issue_cert admin /O=system:masters/CN=admin 'extendedKeyUsage=clientAuth'
  openssl genrsa -out sa.key 2048 2>/dev/null
  echo "$(openssl rand -hex 16),token-admin,1,system:masters" >tokens.csv
  cat >kubeconfig <<YAML
apiVersion: v1
kind: Config
current-context: test
contexts:
- name: test
  context: {cluster: test, user: admin}
clusters:
- name: test
  cluster:
    server: https://127.0.0.1:$port
    certificate-authority-data: $(base64 -w0 ca.crt)
users:
- name: admin
  user:
    client-certificate-data: $(base64 -w0 admin.crt)
    client-key-data: $(base64 -w0 admin.key)
YAML
}

start_etcd() {
  local clients=http://127.0.0.1:$((port + 1)) peers=http://127.0.0.1:$((port + 2))
  echo "$clients" >etcd.url
  start etcd etcd --data-dir etcd --quota-backend-bytes 4000000000 --unsafe-no-fsync \
    --listen-client-urls "$clients" --advertise-client-urls "$clients" \
    --listen-peer-urls "$peers" --initial-advertise-peer-urls "$peers" --initial-cluster "default=$peers"
}

# Saves the command line, so that a restart runs the same server.
configure_apiserver() { # extra flags...
  local flags=() groups=api/all=true
  # Streaming lists need progress requests from etcd (3.4.31 or 3.5.13); on an older one every plain watch would fail.
  ((minor < 32)) || flags+=(--feature-gates WatchList=false)
  ((minor > 19)) || flags+=(--insecure-port 0)
  ((minor > 17)) || groups+=,apps/v1beta1=true,apps/v1beta2=true,extensions/v1beta1/deployments=true
  # No controller would make the service account that this plugin demands of every pod.
  [ "$shape" != --bare ] || flags+=(--disable-admission-plugins ServiceAccount)
  printf '%s\n' "$(command -v kube-apiserver)" --etcd-servers "$(cat etcd.url)" \
    --bind-address 127.0.0.1 --secure-port "$port" --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --tls-cert-file server.crt --tls-private-key-file server.key --client-ca-file ca.crt --token-auth-file tokens.csv \
    --authorization-mode Node,RBAC --service-cluster-ip-range 10.96.0.0/16 --runtime-config "$groups" \
    --service-account-key-file sa.key --service-account-signing-key-file sa.key --service-account-issuer https://kubernetes \
    --kubelet-client-certificate admin.crt --kubelet-client-key admin.key --kubelet-preferred-address-types Hostname \
    "${flags[@]}" "$@" >apiserver.command
}

start_apiserver() {
  local command
  mapfile -t command <apiserver.command
  running apiserver || start apiserver "${command[@]}"
  await "the API server" kubectl get --raw /readyz
  await "the default namespace" kubectl get --raw /api/v1/namespaces/default
}

start_controllers() {
  local flags=(--kubeconfig kubeconfig --secure-port 0 --leader-elect=false)
  ((minor > 21)) || flags+=(--port 0)
  start controller-manager kube-controller-manager "${flags[@]}" \
    --service-account-private-key-file sa.key --root-ca-file ca.crt \
    --cluster-signing-cert-file ca.crt --cluster-signing-key-file ca.key
  start scheduler kube-scheduler "${flags[@]}"
  await "the default service account" kubectl get --raw /api/v1/namespaces/default/serviceaccounts/default
}

compact() {
  local etcdctl=(etcdctl --endpoints "$(cat etcd.url)" --command-timeout 60s) revision
  # Two writes: a watch may still start from the revision just before the compacted one.
  "${etcdctl[@]}" put compaction-mark 1 >/dev/null
  revision=$("${etcdctl[@]}" put compaction-mark 2 --write-out fields | sed -n 's/^"Revision" : //p')
  "${etcdctl[@]}" compact --physical "$revision" >/dev/null
}

# One image, built from the static busybox, serves as the sandbox and as the workload.
build_image() {
  mkdir -p rootfs/{bin,tmp,etc} image
  cp "$(command -v busybox)" rootfs/bin/
  for applet in $(busybox --list); do [ "$applet" = busybox ] || ln -s busybox "rootfs/bin/$applet"; done
  tar -C rootfs -cf image/layer.tar .
  printf '{"architecture":"%s","os":"linux","config":{"Env":["PATH=/bin"],"Cmd":["sleep","2147483647"]},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    "$(dpkg --print-architecture)" "$(sha256sum <image/layer.tar | cut -d' ' -f1)" >image/config.json
  printf '[{"Config":"config.json","RepoTags":["%s"],"Layers":["layer.tar"]}]' "$image" >image/manifest.json
  tar -C image -cf image.tar manifest.json config.json layer.tar
}

start_node() {
  mkdir -p cni
  # Each pod gets a network namespace with only a loopback device, so no pod reaches anything outside itself.
  echo '{"cniVersion":"0.4.0","name":"pods","plugins":[{"type":"pod-loopback"}]}' >cni/10-pods.conflist
  ln -s /usr/lib/cni/loopback cni/loopback
  cat >cni/pod-loopback <<'PLUGIN'
#!/bin/sh
cat >/dev/null
case $CNI_COMMAND in
  ADD) echo '{"cniVersion":"0.4.0","interfaces":[{"name":"eth0","sandbox":"'"$CNI_NETNS"'"}],"ips":[{"version":"4","interface":0,"address":"127.0.0.1/8"}]}' ;;
  VERSION) echo '{"cniVersion":"0.4.0","supportedVersions":["0.4.0"]}' ;;
esac
PLUGIN
  chmod +x cni/pod-loopback
  cat >containerd.toml <<TOML
version = 2
root = "$dir/containerd/root"
state = "$dir/containerd/state"
grpc.address = "$dir/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$image"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
stream_server_address = "127.0.0.1"
containerd.snapshotter = "native"
cni = { bin_dir = "$dir/cni", conf_dir = "$dir/cni" }
TOML
  cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
port: $((port + 3))
healthzPort: 0
authentication: {x509: {clientCAFile: $dir/ca.crt}, webhook: {enabled: false}, anonymous: {enabled: false}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix://$dir/containerd.sock
podLogsDir: $dir/pod-logs
volumePluginDir: $dir/volume-plugins
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
makeIPTablesUtilChains: false
oomScoreAdj: 0
resolvConf: ""
evictionHard: {nodefs.available: "0%", imagefs.available: "0%", nodefs.inodesFree: "0%"}
imageGCHighThresholdPercent: 100
YAML
  # Both daemons share private mount and PID namespaces: stopping the first process ends every pod and mount,
  # and the kernel settings that the kubelet rewrites are private copies, so the host's stay as they are.
  build_image
  cat >node.sh <<NODE
set -e
mount --make-rshared /
for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
  copy=sysctl.\${setting##*/}
  cat /proc/sys/\$setting >\$copy && mount --bind \$copy /proc/sys/\$setting
done
for folder in /run /var/log /var/lib/kubelet /var/lib/cni; do
  mkdir -p \$folder && mount -t tmpfs tmpfs \$folder
done
containerd --config containerd.toml >containerd.log 2>&1 &
until ctr -a containerd.sock -n k8s.io images import --snapshotter native image.tar; do sleep 0.2; done
# The name that the docs use.
ctr -a containerd.sock -n k8s.io images tag $image docker.io/library/busybox:stable
kubelet --config kubelet.yaml --kubeconfig kubeconfig --root-dir $dir/kubelet --cert-dir $dir/kubelet/pki --hostname-override localhost >kubelet.log 2>&1 &
wait
NODE
  start node unshare --mount --pid --fork --kill-child --mount-proc bash node.sh
  await "the node" kubectl wait --for condition=Ready node/localhost --timeout 0
}

up() {
  shape=
  case ${1:-} in --node | --bare) shape=$1 && shift ;; esac
  [ $# = 0 ] || { [ "$1" = -- ] && shift; } || usage
  [ ! -e "$dir" ] || fail "$dir exists; run '$0 down' first"
  minor=$(kube-apiserver --version | cut -d. -f2)
  mkdir -p "$(dirname "$dir")"
  mkdir -m 700 "$dir"
  cd "$dir"
  touch .test-cluster
  write_credentials
  start_etcd
  configure_apiserver "$@"
  start_apiserver
  [ "$shape" = --bare ] || start_controllers
  [ "$shape" != --node ] || start_node
  echo "export KUBECONFIG=$KUBECONFIG"
}

down() {
  [ -e "$dir/.test-cluster" ] || return 0
  cd "$dir"
  for name in node scheduler controller-manager apiserver etcd; do stop $name; done
  # A node's processes may go on writing for a moment.
  rm -rf "$dir" 2>/dev/null || { sleep 2 && rm -rf "$dir"; }
}

enter() {
  [ -e "$dir/.test-cluster" ] || fail "no cluster in $dir"
  cd "$dir"
}

usage() {
  sed -n '2,/^set /s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

case ${1:-} in
up) up "${@:2}" ;;
down) down ;;
stop-apiserver) enter; stop apiserver ;;
start-apiserver) enter; start_apiserver ;;
restart-apiserver) enter; stop apiserver; start_apiserver ;;
compact) enter; compact ;;
*) usage ;;
esac
