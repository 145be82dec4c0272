#!/usr/bin/env python3
"""Compare Kubernetes clients on the cluster that seed.py filled, and print a Markdown table.

Each COMMAND reads $KUBECONFIG, gets one task appended, prints one line and exits normally:

  version   GET /version                                     prints the gitVersion
  get N     N typed reads of bench/pod-00000, one by one     pods=P containers=C
  list      one typed list of the pods in bench              pods=P containers=C
  scan      the same in pages of 500, holding one at a time  pods=P containers=C
  watch N   the first N events of a typed watch, no list     pods=P containers=C
  patch N   merge patches {"data":{"n":"1"}} to "N" of the   patches=N total=SUM
            ConfigMap bench/counter; SUM adds up n in the replies
  threads N as get, shared among 16 threads (or tasks)       pods=P containers=C
            that use one client

A program that prints more, as kubectl does, is judged by its number of lines.
Figures are medians; ratios are to the first program. Needs GNU time on PATH.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import floor

from api import JSON, PROTOBUF

TASKS = ["version", "get 1000", "list", "scan", "watch 5000", "patch 500", "threads 4000"]
FLOORS = {"curl, JSON": JSON, "curl, protobuf": f"{PROTOBUF},{JSON}"}


@dataclass(frozen=True)
class Run:
    cpu_ms: float
    wall_ms: float
    rss_mib: float
    server_cpu_ms: float
    output: str


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def process_cpu(pid: int | None) -> float:
    if pid is None:
        return 0
    # The name, which comes second, may hold spaces.
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(command: list[str], scratch: Path, server: int | None) -> Run:
    # A child's peak RSS starts at that of its parent, and this interpreter is larger than a small
    # client. GNU time is not, so it is the parent. Its clock is too coarse, so CPU time is read here.
    rss_file = scratch / "rss"
    wrapped = ["time", "--format=%M", f"--output={rss_file}", *command]
    server_before = process_cpu(server)
    cpu_before, wall_before = children_cpu(), time.perf_counter()
    result = subprocess.run(wrapped, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=False)
    wall, cpu = time.perf_counter() - wall_before, children_cpu() - cpu_before
    if result.returncode:
        sys.exit(f"{shlex.join(command)}: exit status {result.returncode}")
    rss, server_cpu = int(rss_file.read_text()) / 1024, process_cpu(server) - server_before
    return Run(cpu * 1000, wall * 1000, rss, server_cpu * 1000, result.stdout.strip())


def run_task(
    task: str, programs: dict[str, list[str]], rounds: int, with_floor: bool, server: int | None
) -> dict[str, list[Run]]:
    """Run every program once a round, each round starting with the next, and check their answers."""
    names = [*programs, *FLOORS] if with_floor else list(programs)
    runs: dict[str, list[Run]] = {name: [] for name in names}
    answers: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for turn in range(rounds):
            print(f"{task}: round {turn + 1} of {rounds}", file=sys.stderr)
            first = turn % len(names)
            for name in names[first:] + names[:first]:
                if name in FLOORS:
                    curl = floor.command(task.split(), FLOORS[name], scratch)
                    runs[name].append(measure(curl, scratch, server))
                    continue
                run = measure(programs[name] + task.split(), scratch, server)
                if (lines := len(run.output.splitlines())) > 1:
                    run = replace(run, output=f"{lines:,} lines")
                runs[name].append(run)
                answers.setdefault(run.output, name)
                if len(answers) > 1:
                    sys.exit(
                        f"{task}: "
                        + ", but ".join(f"{who} printed {what!r}" for what, who in answers.items())
                    )
    return runs


def medians(runs: list[Run]) -> list[float]:
    return [
        statistics.median(column)
        for column in zip(*((r.cpu_ms, r.wall_ms, r.rss_mib) for r in runs), strict=True)
    ]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header() -> None:
    print_row("task", "client", "CPU ms", "CPU range", "wall ms", "peak RSS MiB", "server CPU ms", "output")
    print_row("---", "---", "--:", "--:", "--:", "--:", "--:", "---")


def print_task(task: str, runs_by_name: dict[str, list[Run]]) -> None:
    baseline = medians(next(iter(runs_by_name.values())))
    for name, runs in runs_by_name.items():
        cpu, wall, rss = (
            f"{number(value)} ({value / base:.2f}x)"
            for value, base in zip(medians(runs), baseline, strict=True)
        )
        cpu_times = [run.cpu_ms for run in runs]
        output = runs[0].output
        server_cpu = statistics.median(run.server_cpu_ms for run in runs)
        if name in FLOORS:
            # The smallest total, so that a watch which the server cut short shows.
            output = f"{min(sum(map(int, run.output.split())) for run in runs):,} bytes"
            wall = "n/a" if task.startswith("watch") else wall
        cpu_range = f"{number(min(cpu_times))} to {number(max(cpu_times))}"
        print_row(task, name, cpu, cpu_range, wall, rss, f"{server_cpu:,.0f}", output)


def program(pair: str) -> tuple[str, list[str]]:
    name, _, command = pair.partition("=")
    if not name or not command.strip():
        raise argparse.ArgumentTypeError(f"expected NAME=COMMAND, got {pair!r}")
    return name, shlex.split(command)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="+", type=program, metavar="NAME=COMMAND")
    parser.add_argument("--task", action="append", help=f"repeatable (default: {', '.join(TASKS)})")
    parser.add_argument("--runs", type=int, default=5, help="runs of each program (default: %(default)s)")
    parser.add_argument(
        "--floor", action="store_true", help="add curl, making the same requests in each format"
    )
    parser.add_argument("--server-pid", type=int, help="the API server, whose CPU time is 0 without this")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every run here")
    args = parser.parse_args()
    programs = dict(args.programs)
    if len(programs) < len(args.programs):
        parser.error("each NAME must be different")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if not os.environ.get("KUBECONFIG"):
        parser.error("set KUBECONFIG to the cluster that seed.py filled")

    print_header()
    results: dict[str, dict[str, list[Run]]] = {}
    for task in args.task or TASKS:
        results[task] = run_task(task, programs, args.runs, args.floor, args.server_pid)
        print_task(task, results[task])
        if args.json:
            args.json.write_text(json.dumps(results, default=asdict, indent=1))


if __name__ == "__main__":
    main()
