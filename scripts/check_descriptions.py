"""Fails if a line in xtask/descriptions shares a run of eight words with Kubernetes' own descriptions.

usage: check_descriptions.py [OPENAPI.json...]

It compares with the installed Python client, and with each OpenAPI description that it is given.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from kubernetes.client import models

RUN = 8
FOLDER = Path(__file__).parent.parent / "xtask" / "descriptions"


def runs(text: str) -> set[str]:
    """Ignores case and punctuation, and takes `hostIP` and `host_ip` for one word."""
    words = re.findall(r"[a-z0-9]+", text.lower().replace("_", ""))
    return {" ".join(words[start : start + RUN]) for start in range(len(words) - RUN + 1)}


def python_descriptions() -> Iterator[str]:
    for name in dir(models):
        if name[0].isupper():
            model = getattr(models, name)
            yield model.__doc__ or ""
            yield from (field.description or "" for field in model.model_fields.values())


def openapi_descriptions(path: Path) -> Iterator[str]:
    document = json.loads(path.read_bytes())
    for schema in (document.get("definitions") or document["$defs"]).values():
        for part in [schema, *schema.get("properties", {}).values()]:
            yield part.get("description", "")


def main() -> int:
    texts = list(python_descriptions())
    for argument in sys.argv[1:]:
        texts += openapi_descriptions(Path(argument))
    theirs = {run for text in set(texts) for run in runs(text)}
    if not theirs:
        sys.exit("found no descriptions to compare with")

    lines = copied = 0
    for path in sorted(FOLDER.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            _, _, description = line.partition(": ")
            lines += bool(description)
            if shared := runs(description) & theirs:
                copied += 1
                print(f"{path.name}:{number}: {min(shared)}")
    print(f"{copied} of {lines} lines share {RUN} words with one of {len(set(texts))} descriptions")
    return int(copied > 0 or lines == 0)


if __name__ == "__main__":
    sys.exit(main())
