"""Cases of the Berkeley Function Calling Leaderboard, read from the `bfcl-eval` wheel.

The wheel (Apache-2.0, 2 MB) is downloaded once into the user's cache folder and never installed.
"""

import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

VERSION = "2026.3.23"
_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


@dataclass(frozen=True)
class Case:
    id: str
    number: int  # its place in the category, from 0
    question: str
    system: str
    functions: list[dict[str, Any]]  # for `tool(function, definition=...)`
    # One {name: {parameter: [accepted values]}} per expected call; "" means it may be left out.
    answers: list[dict[str, dict[str, list[Any]]]]


def cases(category: str) -> list[Case]:
    """A single-turn category: "multiple", "simple_python", "parallel", "irrelevance" and so on."""
    with zipfile.ZipFile(_wheel()) as wheel:
        data = zipfile.Path(wheel, "bfcl_eval/data/")
        rows = _rows(data / f"BFCL_v4_{category}.json")
        answered = data / "possible_answer" / f"BFCL_v4_{category}.json"
        truths = [row["ground_truth"] for row in _rows(answered)] if answered.exists() else None
    return [
        Case(
            row["id"],
            number,
            _said(row, "user"),
            _said(row, "system"),
            [_definition(function) for function in row["function"]],
            [{_name(name): given for name, given in call.items()} for call in truth],
        )
        for number, (row, truth) in enumerate(zip(rows, truths or [[]] * len(rows), strict=True))
    ]


def _wheel() -> Path:
    folder = user_cache_path("steadyhand", appauthor=False) / "bfcl"
    wheel = folder / f"bfcl_eval-{VERSION}-py3-none-any.whl"
    if not wheel.exists():
        download = ["download", "--quiet", "--no-deps", "--dest", str(folder)]
        subprocess.run(
            [sys.executable, "-m", "pip", *download, f"bfcl-eval=={VERSION}"], check=True
        )
    return wheel


def _rows(file: zipfile.Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def _said(row: dict[str, Any], role: str) -> str:
    return "\n".join(each["content"] for each in row["question"][0] if each["role"] == role)


def _name(name: str) -> str:
    return re.sub("[^A-Za-z0-9_-]", "_", name)[:64]  # providers refuse dots


def _definition(function: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": _name(function["name"]),
        "description": function["description"],
        "parameters": _schema(function["parameters"]),
    }


def _schema(written: dict[str, Any]) -> dict[str, Any]:
    """BFCL names types as Python does, and has keywords of its own."""
    schema = {key: value for key, value in written.items() if key not in ("optional", "type")}
    if (kind := written.get("type", "any")) != "any":
        schema["type"] = _TYPES.get(kind, kind)
    if "properties" in schema:
        schema["properties"] = {name: _schema(part) for name, part in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _schema(schema["items"])
    if schema.get("type") == "array" and "enum" in schema:  # meant for the items
        schema["items"] = {**schema.get("items", {}), "enum": schema.pop("enum")}
    return schema
