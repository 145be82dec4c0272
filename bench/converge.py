#!/usr/bin/env python3
"""Compare operators for the kind Website, and print a Markdown table.

Each run has a new cluster without controllers, which holds the Websites before the operator starts. The run
ends when each Website has had an event and the operator has then been idle for two seconds, which are not
counted. Figures are medians; ratios are to the first program. Needs Linux and $K8S_BIN.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from compare import Run, print_header, print_task, process_cpu, program

from api import BASE, NAMESPACE, Api

CLUSTER = Path(__file__).parent / "../scripts/cluster.sh"
WEBSITES = f"/apis/example.com/v1/namespaces/{NAMESPACE}/websites"
CHILDREN = [f"{BASE}/configmaps", f"{BASE}/services", f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments"]
IDLE_SECONDS = 2
LIMIT_SECONDS = 900


@contextmanager
def cluster() -> Iterator[int]:
    """Yield the API server's process id."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "cluster"
        os.environ.update(CLUSTER_DIR=str(folder), KUBECONFIG=str(folder / "kubeconfig"))
        try:
            subprocess.run([CLUSTER, "up", "--bare"], check=True, stdout=subprocess.DEVNULL)
            setting = ["kubectl", "config", "set", "clusters.test.disable-compression", "true"]
            subprocess.run(setting, check=True, stdout=subprocess.DEVNULL)
            yield int((folder / "apiserver.pid").read_text())
        finally:
            subprocess.run([CLUSTER, "down"], check=True)


@contextmanager
def running(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.terminate()


def seed(api: Api, installer: str, objects: int) -> None:
    with running([installer]):
        wait = ["kubectl", "wait", "crd/websites.example.com", "--for=create", "--timeout=60s"]
        subprocess.run(wait, check=True, stdout=subprocess.DEVNULL)
        time.sleep(IDLE_SECONDS)
    api.send("POST", "/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})

    def create(index: int) -> None:
        metadata, spec = {"name": f"site-{index:05}"}, {"html": f"<h1>Site {index}</h1>", "replicas": 2}
        api.send(
            "POST",
            WEBSITES,
            {"apiVersion": "example.com/v1", "kind": "Website", "metadata": metadata, "spec": spec},
        )

    with ThreadPoolExecutor(max_workers=8) as pool:
        list(pool.map(create, range(objects)))


def check(api: Api, objects: int) -> str:
    """Exit unless all has converged. Return how often the operator applied a Website's children."""
    sites = json.loads(api.send("GET", WEBSITES))["items"]
    done = sum(bool(site["metadata"].get("finalizers") and site.get("status")) for site in sites)
    if (counts := [done, *(api.count(path) for path in CHILDREN)]) != [objects] * 4:
        sys.exit(f"not converged: {counts}")
    applies = r'^apiserver_request_total\{.*resource="deployments".*verb="APPLY".*\} (\d+)$'
    total = sum(map(int, re.findall(applies, api.send("GET", "/metrics").decode(), re.MULTILINE)))
    return f"{total:,} runs"


def converge(command: list[str], installer: str, objects: int) -> Run:
    with cluster() as server:
        api = Api()
        seed(api, installer, objects)
        server_before, start = process_cpu(server), time.perf_counter()
        with running(command) as operator:
            cpu, busy_at = 0.0, start
            while time.perf_counter() - busy_at < IDLE_SECONDS or api.count(f"{BASE}/events") < objects:
                time.sleep(0.25)
                if operator.poll() is not None or time.perf_counter() - start > LIMIT_SECONDS:
                    sys.exit(f"{command[0]} did not converge")
                if (now := process_cpu(operator.pid)) > cpu:
                    cpu, busy_at = now, time.perf_counter()
            (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{operator.pid}/status").read_text())
        server_cpu = process_cpu(server) - server_before
        return Run(
            cpu * 1000, (busy_at - start) * 1000, int(peak) / 1024, server_cpu * 1000, check(api, objects)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=program, metavar="NAME=COMMAND")
    parser.add_argument("--installer", required=True, help="an operator that installs the definition")
    parser.add_argument("--objects", type=int, default=2000, help="how many Websites (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=5, help="runs of each program (default: %(default)s)")
    args = parser.parse_args()
    runs: dict[str, list[Run]] = defaultdict(list)
    for turn in range(args.runs):
        for name, command in args.programs[:: -1 if turn % 2 else 1]:
            runs[name].append(converge(command, args.installer, args.objects))
            print(f"round {turn + 1}, {name}: {runs[name][-1]}", file=sys.stderr)
    print_header()
    print_task(f"converge {args.objects}", runs)


if __name__ == "__main__":
    main()
