"""The floor: one curl process that makes a task's requests and discards the replies.

Whatever needs parsing (the kubeconfig, continue tokens) is done here, before the clock starts.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlencode

from api import BASE, JSON, MERGE_PATCH, Api

Options = list[tuple[str, str]]

# curl cannot count events, so the server ends the watch. The floor's wall time there means nothing.
WATCH_SECONDS = 5


def page_paths(api: Api) -> Iterator[str]:
    table = f"{JSON};as=Table;g=meta.k8s.io;v=v1"  # The cheapest reply that has the same tokens.
    query = {"limit": "500"}
    while True:
        path = f"{BASE}/pods?{urlencode(query)}"
        yield path
        page = json.loads(api.send("GET", f"{path}&includeObject=None", accept=table))
        query["continue"] = page["metadata"].get("continue", "")
        if not query["continue"]:
            return


def requests(api: Api, task: Sequence[str]) -> list[Options]:
    """The task's requests, in groups that share their options."""

    def fetch(*paths: str) -> Options:
        return [option for path in paths for option in (("url", api.server + path), ("output", os.devnull))]

    match task:
        case ["version"]:
            return [fetch("/version")]
        case ["get", count]:
            return [fetch(*[f"{BASE}/pods/pod-00000"] * int(count))]
        case ["threads", count]:
            return [
                [("parallel", ""), ("parallel-max", "16"), *fetch(*[f"{BASE}/pods/pod-00000"] * int(count))]
            ]
        case ["list"]:
            return [fetch(f"{BASE}/pods")]
        case ["scan"]:
            return [fetch(*page_paths(api))]
        case ["watch", _]:
            return [fetch(f"{BASE}/pods?watch=true&timeoutSeconds={WATCH_SECONDS}")]
        case ["patch", count]:
            patch = fetch(f"{BASE}/configmaps/counter")
            patch += [("request", "PATCH"), ("header", f"Content-Type: {MERGE_PATCH}")]
            return [[*patch, ("data", json.dumps({"data": {"n": str(n)}}))] for n in range(1, int(count) + 1)]
    raise ValueError(f"unknown task: {' '.join(task)}")


def config_line(name: str, value: str) -> str:
    return f"{name} = {json.dumps(value)}\n" if value else f"{name}\n"


def command(task: Sequence[str], accept: str, scratch: Path) -> list[str]:
    """Write curl's files into a private folder. The command prints each reply's size on a line."""
    api = Api()
    shared = [("header", f"{name}: {value}") for name, value in {**api.headers, "Accept": accept}.items()]
    shared.append(("user-agent", "floor"))  # The server indents its replies to curl's own agent name.
    if api.compresses:
        shared.append(("compressed", ""))
    shared.append(("write-out", "%{size_download}\n"))
    for option, pem in (("cacert", api.ca_pem), ("cert", api.identity_pem)):
        if pem:
            (scratch / option).write_bytes(pem)
            shared.append((option, str(scratch / option)))

    groups = (
        "http1.1\nfail\n" + "".join(config_line(name, value) for name, value in shared + group)
        for group in requests(api, task)
    )
    config = scratch / "curl-config"
    config.write_text("next\n".join(groups))
    return ["curl", "--disable", "--no-progress-meter", "--fail-early", "--config", str(config)]
