#!/usr/bin/env python3
"""Fill a throwaway cluster with the objects that the benchmark programs read.

Creates the namespace `bench`, pods `pod-00000` and up, and the ConfigMap `counter`.
The cluster is the current context of $KUBECONFIG, read through `kubectl`.
A rerun adds the pods that are missing.
"""

from __future__ import annotations

import argparse
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from api import BASE, NAMESPACE, Api, Json

APPS = ["checkout", "catalog", "search", "payments", "accounts", "shipping", "reviews", "gateway"]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def timestamp(index: int, delay: int) -> str:
    minutes, seconds = divmod(index + delay, 60)
    return f"2025-01-15T{minutes // 60 % 24:02}:{minutes % 60:02}:{seconds:02}Z"


def containers(app: str) -> list[Json]:
    def probe(path: str, port: str, delay: int) -> Json:
        return {"httpGet": {"path": path, "port": port}, "initialDelaySeconds": delay}

    def field(name: str, path: str) -> Json:
        return {"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}}

    main = {
        "name": "app",
        "image": f"registry.example.com/shop/{app}:2.14.1",
        "args": ["--config=/etc/app/config.yaml", "--listen=:8080"],
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": [
            {"name": "LOG_LEVEL", "value": "info"},
            {"name": "SERVICE_NAME", "value": app},
            {"name": "DATABASE_HOST", "value": f"{app}-db.{NAMESPACE}.svc.cluster.local"},
            {
                "name": "DATABASE_PASSWORD",
                "valueFrom": {"secretKeyRef": {"name": f"{app}-db", "key": "password"}},
            },
            field("POD_NAME", "metadata.name"),
            field("POD_IP", "status.podIP"),
        ],
        "resources": {
            "requests": {"cpu": "250m", "memory": "256Mi"},
            "limits": {"cpu": "1", "memory": "512Mi"},
        },
        "livenessProbe": probe("/healthz", "http", 15),
        "readinessProbe": probe("/readyz", "http", 5),
        "volumeMounts": [
            {"name": "config", "mountPath": "/etc/app", "readOnly": True},
            {"name": "scratch", "mountPath": "/tmp"},
        ],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    sidecar = {
        "name": "proxy",
        "image": "registry.example.com/mesh/proxy:1.31.0",
        "ports": [{"name": "admin", "containerPort": 9901}],
        "env": [{"name": "UPSTREAM_PORT", "value": "8080"}, field("POD_NAMESPACE", "metadata.namespace")],
        "resources": {
            "requests": {"cpu": "50m", "memory": "64Mi"},
            "limits": {"cpu": "200m", "memory": "128Mi"},
        },
        "readinessProbe": probe("/ready", "admin", 1),
        "volumeMounts": [{"name": "tls", "mountPath": "/etc/tls", "readOnly": True}],
    }
    return [main, sidecar]


def pod(index: int) -> Json:
    app = APPS[index % len(APPS)]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": f"pod-{index:05}",
            "labels": {
                "app.kubernetes.io/name": app,
                "app.kubernetes.io/instance": f"{app}-prod",
                "app.kubernetes.io/version": "2.14.1",
                "pod-template-hash": digest(app)[:10],
                "shard": str(index % 16),
            },
            "annotations": {
                "prometheus.io/scrape": "true",
                "prometheus.io/port": "9901",
                "checksum/config": digest(app, "config"),
                "example.com/routing": json.dumps({"weight": index % 100, "zones": ["a", "b"]}),
            },
        },
        "spec": {
            "schedulerName": "unused",
            "securityContext": {"runAsNonRoot": True, "runAsUser": 1000, "fsGroup": 1000},
            "containers": containers(app),
            "volumes": [
                {"name": "config", "configMap": {"name": f"{app}-config"}},
                {"name": "tls", "secret": {"secretName": f"{app}-tls"}},
                {"name": "scratch", "emptyDir": {}},
            ],
        },
    }


def status(index: int, spec: Json) -> Json:
    pod_ip, host_ip = f"10.244.{index // 250 % 256}.{index % 250 + 2}", f"192.0.2.{index % 200 + 1}"
    conditions = ["PodScheduled", "Initialized", "PodReadyToStartContainers", "ContainersReady", "Ready"]
    return {
        "phase": "Running",
        "hostIP": host_ip,
        "hostIPs": [{"ip": host_ip}],
        "podIP": pod_ip,
        "podIPs": [{"ip": pod_ip}],
        "startTime": timestamp(index, 0),
        "conditions": [
            {"type": kind, "status": "True", "lastTransitionTime": timestamp(index, 2 * step)}
            for step, kind in enumerate(conditions)
        ],
        "containerStatuses": [
            {
                "name": container["name"],
                "image": container["image"],
                "imageID": f"{container['image'].rpartition(':')[0]}@sha256:{digest(container['image'])}",
                "containerID": f"containerd://{digest(index, container['name'])}",
                "ready": True,
                "started": True,
                "restartCount": 0,
                "state": {"running": {"startedAt": timestamp(index, 5)}},
            }
            for container in spec["containers"]
        ],
    }


def create_pod(api: Api, index: int) -> None:
    body = pod(index)
    api.send("POST", f"{BASE}/pods?fieldManager=deployer", body)
    path = f"{BASE}/pods/{body['metadata']['name']}/status?fieldManager=kubelet"
    api.send("PATCH", path, {"status": status(index, body["spec"])})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pods", type=int, default=5000, help="how many pods (default: %(default)s)")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the server's pod list here")
    args = parser.parse_args()

    api = Api()
    api.send("POST", "/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
    api.send("POST", f"{BASE}/serviceaccounts", {"metadata": {"name": "default"}})
    api.send("POST", f"{BASE}/configmaps", {"metadata": {"name": "counter"}, "data": {"n": "0"}})
    with ThreadPoolExecutor(max_workers=8) as pool:
        list(pool.map(lambda index: create_pod(api, index), range(api.count(f"{BASE}/pods"), args.pods)))
    if args.save:
        args.save.write_bytes(Api().send("GET", f"{BASE}/pods"))


if __name__ == "__main__":
    main()
