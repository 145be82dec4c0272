#!/usr/bin/env python3
"""Compare kubernetes-codegen with kopium on the definitions in the given files, and print a Markdown table.

Needs `kopium` on the path. Lines leave out comments and blank ones. Times are the CPU seconds of a debug
build of the generated code, with the dependencies built beforehand: alone, and then in a program that reads
and writes every kind.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from builds import BENCH, build, print_row

KOPIUM_DEPENDENCIES = """
k8s-openapi = { version = "=0.29.0", features = ["latest"] }
kube = { version = "=5.3.0", default-features = false, features = ["derive"] }
serde = { version = "1", features = ["derive"] }
serde_json = "1"
"""
OUR_DEPENDENCIES = f'kubernetes-blocking.path = "{BENCH.parent}"\nserde_json = "1"\n'
USE = (
    '    println!("{:?}", serde_json::from_str::<models::%s>(&text).map(|it| serde_json::to_string(&it)));\n'
)


def with_kopium(files: list[str]) -> tuple[str, list[str]]:
    """Returns the code and the paths of its kinds. kopium takes one definition at a time."""
    code, kinds = "", []
    for index, file in enumerate(files):
        module = subprocess.check_output(["kopium", "--docs", "--filename", file], text=True)
        code += f"pub mod m{index} {{\n{module}}}\n"
        # `root` follows `kind` where the struct has another name.
        kinds += [f"m{index}::{kind}" for kind in re.findall(r'#\[kube\(.*(?:kind|root) = "(\w+)"', module)]
    return code, kinds


def with_ours(files: list[str]) -> tuple[str, list[str]]:
    command = ["cargo", "run", "--quiet", "--package=kubernetes-codegen", "--", *files]
    code = subprocess.check_output(command, cwd=BENCH.parent, text=True)
    return code, re.findall(r"^    #\[kind\(.*\n    pub struct (\w+)", code, re.MULTILINE)


def measure(code: str, kinds: list[str], dependencies: str) -> list[float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "src").mkdir()
        manifest = f'[package]\nname = "models"\nedition = "2024"\n[dependencies]\n{dependencies}'
        (folder / "Cargo.toml").write_text(manifest)
        (folder / "src/lib.rs").write_text("")
        subprocess.run(["cargo", "build", "--quiet"], cwd=folder, check=True)

        (folder / "src/lib.rs").write_text(f"#![allow(warnings)]\n{code}")
        alone = build(folder, "dev")
        start = "fn main() {\n    let text = std::env::args().next().unwrap();\n"
        (folder / "src/main.rs").write_text(start + "".join(USE % kind for kind in kinds) + "}\n")
        used = alone + build(folder, "dev")
    lines = [line for line in map(str.strip, code.splitlines()) if line and not line.startswith("//")]
    return [len(kinds), len(lines), alone, used]


def main() -> None:
    paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    files = [str(path) for path in paths if "kind: CustomResourceDefinition" in path.read_text()]
    if not files:
        sys.exit("usage: codegen.py FILE...")
    theirs = measure(*with_kopium(files), KOPIUM_DEPENDENCIES)
    ours = measure(*with_ours(files), OUR_DEPENDENCIES)
    print("| generated code | kopium | ours | ratio |\n| --- | --: | --: | --: |")
    rows = ["kinds", "lines", "debug build, CPU s", "with every kind read and written, CPU s"]
    for what, *figures in zip(rows, theirs, ours, strict=True):
        print_row(what, figures)


if __name__ == "__main__":
    main()
