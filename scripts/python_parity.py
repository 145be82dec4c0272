#!/usr/bin/env python3
"""Check the crate against tables of the Python client's names.

Writes a Rust program that names every model and field and calls every method with every keyword, runs it
against a recording server on loopback, and compares each request's verb, path and query with Python's.

A methods table has the tab-separated columns class, method, verb, path, positional (comma-separated),
options (keyword=queryParameter, comma-separated) and returns; a models table has model, field and wire.
"""

from __future__ import annotations

import argparse
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

Row = dict[str, str]
Sent = tuple[str, str, list[tuple[str, str]]]

ROOT = Path(__file__).resolve().parent.parent
INTEGERS = {"limit", "limit_bytes", "timeout_seconds", "grace_period_seconds", "since_seconds", "tail_lines"}
BOOLEANS = {
    *("allow_watch_bookmarks", "send_initial_events", "force", "orphan_dependents", "previous", "timestamps"),
    *("ignore_store_read_error_with_cluster_breaking_potential", "insecure_skip_tls_verify_backend"),
    *("stdin", "stdout", "stderr", "exact", "export", "include_uninitialized"),
}
RESERVED = {"continue", "default", "enum", "from", "ref", "type"}
UPGRADES = re.compile(r"_(exec|attach|portforward)$")


def rust_name(python: str) -> str:
    name = python.lstrip("_")
    return name + "_" if name in RESERVED else name


def option(keyword: str) -> tuple[str, str]:
    """A keyword's Rust argument, and the query value that it must become."""
    if keyword in INTEGERS or keyword == "ports":
        return "7", "7"
    if keyword == "tty":
        # A terminal has no standard error of its own, so `true` would turn that stream off.
        return "false", "false"
    if keyword in BOOLEANS:
        return "true", "true"
    text = f"{keyword} &=+é"
    return (f'["{text}"]' if keyword == "command" else f'"{text}"'), text


def call(row: Row, index: int) -> tuple[str, Sent]:
    """A Rust function that makes the row's call, and the request that Python makes for it."""
    positional = [name for name in row["positional"].split(",") if name]
    options = dict(item.partition("=")[::2] for item in row["options"].split(",") if item)
    is_delete = row["verb"] == "DELETE" and "proxy" not in row["method"]
    # Python 3 demands delete options as an argument; later clients and this crate take them as a keyword.
    arguments = [
        "json!({})" if name == "body" else f'"my-{name}"'
        for name in positional
        if not (is_delete and name == "body")
    ]
    builder = f"{row['class']}::new(client).{row['method']}({', '.join(arguments)})"
    if is_delete:
        options.pop("watch", None)
    # These three change the kind of call, so they are only type-checked.
    checks = "".join(
        f"if never() {{ let _ = builder.clone().{keyword}({'json!({})' if keyword == 'body' else ''}); }} "
        for keyword in ("watch", "follow", "body")
        if options.pop(keyword, None) is not None
    )
    if re.fullmatch(r"[A-Z]\w+", row["returns"]) and not is_delete and row["verb"] != "POST":
        checks += f"if never() {{ let _: Result<{row['returns']}> = builder.clone().call(); }} "
    setters = "".join(f".{rust_name(keyword)}({option(keyword)[0]})" for keyword in options)
    is_upgrade = UPGRADES.search(row["method"])
    send = f'builder{setters}.header("Row", "{index}").{"call" if is_upgrade else "call_raw"}()'
    source = f"fn call_{index}(client: &ApiClient) {{ let builder = {builder}; {checks}let _ = {send}; }}"
    path = re.sub(r"\{(\w+)\}", r"my-\1", row["path"]).rstrip("/")
    query = sorted((parameter, option(keyword)[1]) for keyword, parameter in options.items())
    # Python's stream module opens a WebSocket, which is a GET, whatever the method's name says.
    return source, ("GET" if is_upgrade else row["verb"], path, query)


def field_check(row: Row) -> str:
    """A Rust statement that compiles only if the model has the field, and checks its wire name."""
    # Python 37 keeps a plural acronym in one piece, and older clients split it.
    field = rust_name(re.sub(r"_([a-z]*[a-z])_([a-z]s)$", r"_\1\2", row["field"]))
    field = field if re.search(r"[A-Z]s$", row["wire"]) else rust_name(row["field"])
    model = row["model"]
    return f'check!({model}, {field}, "{row["wire"]}");'


def program(calls: list[str], fields: list[str], models: set[str]) -> str:
    chunks = [fields[start : start + 50] for start in range(0, len(fields), 50)]
    return "\n".join(
        [
            "#![allow(deprecated, unused)]",
            "use kubernetes::{Result, client::*, json};",
            "macro_rules! check { ($model:ident, $field:ident, $wire:literal) => {{",
            "    let mut model = $model::new(); model.$field = Some(Default::default());",
            "    let _ = model.$field();",
            '    assert!(json!(model).get($wire).is_some(), "{} lacks {}", stringify!($model), $wire);',
            "}}; }",
            *(f"const _: Option<{model}> = None;" for model in sorted(models)),
            *(source.replace("never()", "false") for source in calls),
            *(f"fn fields_{index}() {{ {' '.join(chunk)} }}" for index, chunk in enumerate(chunks)),
            "fn main() -> Result<()> {",
            "let client = ApiClient::new(Configuration::new(std::env::args().nth(1).unwrap()))?;",
            *(f"call_{index}(&client);" for index in range(len(calls))),
            *(f"fields_{index}();" for index in range(len(chunks))),
            "Ok(()) }",
        ]
    )


def run(source: str, features: str) -> dict[int, Sent]:
    """Build and run the program. Returns what it sent, by row."""
    sent: dict[int, Sent] = {}

    class Recorder(BaseHTTPRequestHandler):
        def record(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = urlsplit(self.path)
            sent[int(self.headers["Row"])] = (
                self.command,
                url.path.rstrip("/"),
                sorted(parse_qsl(url.query)),
            )
            self.send_response(204)
            self.end_headers()

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = record

        def log_message(self, format: str, *args: object) -> None:
            pass

    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        crate = Path(folder)
        (crate / "src").mkdir()
        (crate / "src/main.rs").write_text(source, "utf-8")
        shutil.copy(ROOT / "Cargo.lock", crate)
        (crate / "Cargo.toml").write_text(
            '[package]\nname = "parity"\nedition = "2024"\n[profile.dev]\ndebug = false\n[dependencies]\n'
            f"kubernetes-blocking = {{ path = {str(ROOT)!r}, features = [{features}] }}\n"
        )
        environment = {
            **os.environ,
            "CARGO_TARGET_DIR": str(ROOT / "target/parity"),
            "CARGO_INCREMENTAL": "0",
        }
        url = f"http://127.0.0.1:{server.server_port}"
        status = subprocess.run(["cargo", "run", "--quiet", url], cwd=crate, env=environment, check=False)
        server.shutdown()
    if status.returncode:
        sys.exit("the program does not build or run: a name is missing or has another type")
    return sent


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="+", type=Path, help="tables of methods and of models")
    parser.add_argument(
        "--legacy", action="store_true", help="use that feature, and check models by name only"
    )
    args = parser.parse_args()
    tables = [
        (path, list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))) for path in args.tables
    ]
    methods = [(path, row) for path, rows in tables for row in rows if "method" in row]
    model_rows = [row for _, rows in tables for row in rows if "model" in row]
    fields = [] if args.legacy else sorted({field_check(row) for row in model_rows if row["field"]})
    models = {row["model"] for row in model_rows}

    calls = [call(row, index) for index, (_, row) in enumerate(methods)]
    sent = run(program([source for source, _ in calls], fields, models), '"legacy"' if args.legacy else "")
    wrong = {index for index, (_, expected) in enumerate(calls) if sent.get(index) != expected}
    for index in sorted(wrong):
        row = methods[index][1]
        print(f"{row['class']}.{row['method']}: Python sends {calls[index][1]}, we send {sent.get(index)}")
    for table in dict.fromkeys(path for path, _ in methods):
        rows = {index for index, (path, _) in enumerate(methods) if path == table}
        print(f"{table.name}: {len(rows - wrong)} of {len(rows)} methods send what Python sends")
    print(f"{len(models)} models and {len(fields)} fields exist")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
