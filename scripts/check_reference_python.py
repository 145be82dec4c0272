#!/usr/bin/env python3
"""Check the reference's Python examples against the installed Python client.

Each must parse. Where that client has the method, the example also runs on a stand-in with its signature.
"""

from __future__ import annotations

import importlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from unittest.mock import MagicMock, create_autospec

PAGES = Path(__file__).resolve().parent.parent / "docs/reference/classes"
EXAMPLE = re.compile(r"^## (\w+)$.*?^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def through(method: Callable[..., object], *args: object, **kwargs: object) -> object:
    """Stands in for `stream` and `portforward`."""
    return method(*args, **kwargs)


def stand_in(real: object, source: str) -> MagicMock:
    """An API object whose methods refuse the arguments that the real ones refuse."""
    api = MagicMock()
    for name in re.findall(r"\bapi\.(\w+)", source):
        reply = MagicMock()
        reply.metadata.labels = None
        setattr(api, name, create_autospec(getattr(real, name), return_value=reply))
    return api


def main() -> None:
    client = importlib.import_module("kubernetes.client")
    parsed = ran = 0
    for page in sorted(PAGES.glob("*.md")):
        real = getattr(client, page.stem, object)()
        for method, source in EXAMPLE.findall(page.read_text("utf-8")):
            code = compile(source, f"{page.name}#{method}", "exec")
            parsed += 1
            if hasattr(real, method):
                names = {"client": client, "stream": through, "portforward": through, "print": MagicMock()}
                exec(code, {"api": stand_in(real, source), **names})  # noqa: S102 (the project's own text)
                ran += 1
    print(f"{parsed} examples parse, and {ran} of them fit Python client {client.__version__}")
    sys.exit(0 if ran else 1)


if __name__ == "__main__":
    main()
