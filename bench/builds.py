#!/usr/bin/env python3
"""Build the kube-rs program and ours from clean, and print what that costs as a Markdown table.

Times are CPU seconds, user and system, with the downloads done beforehand. The two builds of a row run at
the same time with one job each, so that they meet the same machine.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BENCH = Path(__file__).resolve().parent
# Folder and binary. Ratios are to the first.
PROGRAMS = [(BENCH / "kube-rs", "peer-kube-rs"), (BENCH / "ours", "ours")]


def build(folder: Path, profile: str) -> float:
    command = [
        "cargo",
        "build",
        "--quiet",
        "--offline",
        "--jobs=1",
        f"--profile={profile}",
        "--target-dir=target",
    ]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    if status:
        sys.exit(f"{folder.name} does not build")
    return usage.ru_utime + usage.ru_stime


def rebuild(folder: Path, profile: str) -> float:
    main = folder / "src/main.rs"
    source = main.read_text()
    main.write_text(source.replace("usage:", "Usage:", 1))
    try:
        return build(folder, profile)
    finally:
        main.write_text(source)


def stripped_megabytes(binary: Path) -> float:
    with tempfile.NamedTemporaryFile() as stripped:
        subprocess.run(["strip", "-o", stripped.name, binary], check=True)
        return os.path.getsize(stripped.name) / 1e6


def crates(folder: Path) -> float:
    tree = ["cargo", "tree", "--offline", "--edges=normal,build", "--prefix=none", "--no-dedupe"]
    return len(set(subprocess.check_output(tree, cwd=folder, text=True).splitlines())) - 1


def print_row(what: str, figures: list[float]) -> None:
    theirs, ours = figures
    cells = [f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}" for figure in figures]
    print(f"| {what} | {' | '.join(cells)} | {ours / theirs:.2f} |", flush=True)


def main() -> None:
    folders = [folder for folder, _ in PROGRAMS]
    for folder in folders:
        subprocess.run(["cargo", "fetch", "--quiet"], cwd=folder, check=True)
        shutil.rmtree(folder / "target", ignore_errors=True)
    print("| build | kube-rs | ours | ratio |\n| --- | --: | --: | --: |")
    with ThreadPoolExecutor(len(folders)) as pool:
        for name, profile in (("debug", "dev"), ("release", "release")):
            profiles = [profile] * len(folders)
            print_row(f"clean, {name}, CPU s", list(pool.map(build, folders, profiles)))
            print_row(f"after a one-line edit, {name}, CPU s", list(pool.map(rebuild, folders, profiles)))
    print_row(
        "stripped binary, MB", [stripped_megabytes(f / "target/release" / name) for f, name in PROGRAMS]
    )
    print_row("crates", [crates(folder) for folder in folders])


if __name__ == "__main__":
    main()
