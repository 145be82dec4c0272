#!/usr/bin/env python3
"""Time programs that apply 2,000 objects server-side: first into a new namespace, then again unchanged.

Each COMMAND is given kubectl's flags. The cluster is the current context of $KUBECONFIG.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import uuid
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from compare import Run, measure, print_header, print_task, program
from seed import containers

from api import Json

OBJECTS = 2000


def config_map(name: str) -> Json:
    data = {"LOG_LEVEL": "info", "SERVICE_NAME": name}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def app(name: str) -> list[Json]:
    named, labels = {"metadata": {"name": name}}, {"app": name}
    pod = {"containers": [{**it, "volumeMounts": []} for it in containers(name)]}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    service = {"clusterIP": "None", "selector": labels, "ports": [{"port": 80}]}
    return [
        config_map(name),
        {"apiVersion": "v1", "kind": "ServiceAccount", **named},
        {"apiVersion": "v1", "kind": "Service", **named, "spec": service},
        {"apiVersion": "apps/v1", "kind": "Deployment", **named, "spec": spec},
    ]


def run_bundle(name: str, objects: list[Json], args: argparse.Namespace, scratch: Path) -> None:
    manifest = scratch / "bundle.yaml"
    manifest.write_text("".join(f"---\n{json.dumps(it, indent=1)}\n" for it in objects))
    runs: dict[str, dict[str, list[Run]]] = {
        step: defaultdict(list) for step in (f"{name}, new", f"{name}, unchanged")
    }
    for turn in range(args.runs):
        first = turn % len(args.programs)
        for client, command in args.programs[first:] + args.programs[:first]:
            namespace = str(uuid.uuid4())
            subprocess.run(["kubectl", "create", "namespace", namespace], check=True, capture_output=True)
            for step in runs.values():
                flags = ["--server-side", "-n", namespace, "-f", str(manifest)]
                run = measure(command + flags, scratch, args.server_pid)
                if (applied := run.output.count("serverside-applied")) != OBJECTS:
                    sys.exit(f"{client} applied {applied} objects")
                step[client].append(replace(run, output=f"{applied:,} lines"))
    for task, by_client in runs.items():
        print_task(task, by_client)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=program, metavar="NAME=COMMAND")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--server-pid", type=int)
    args = parser.parse_args()
    names = [f"app-{index}" for index in range(OBJECTS)]
    print_header()
    with tempfile.TemporaryDirectory() as folder:
        run_bundle("ConfigMaps", [config_map(name) for name in names], args, Path(folder))
        run_bundle("apps", [it for name in names[: OBJECTS // 4] for it in app(name)], args, Path(folder))


if __name__ == "__main__":
    main()
