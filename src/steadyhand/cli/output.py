"""Printing text that came from a model, a tool or a file, so that it stays text."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from unicodedata import east_asian_width

import click

from steadyhand.catalogue import say

# Escape sequences and direction overrides could hide or fake what a person approves.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDEST_PADDING = 48


def safe(text: object) -> str:
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", str(text).replace("\r\n", "\n"))


def one_line(text: object) -> str:
    return safe(text).replace("\n", "\\n").replace("\t", " ")


def show(text: object = "") -> None:
    click.echo(safe(text))


def remark(text: object) -> None:
    """Something beside the result, which a pipe should not receive."""
    click.echo(safe(text), err=True)


def complain(error: Exception) -> None:
    remark(say("cli.error", error=error))


def show_json(value: object) -> None:
    readable = "utf" in (sys.stdout.encoding or "").lower()
    show(json.dumps(value, ensure_ascii=not readable, default=lambda when: when.isoformat()))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [headings, *([one_line("" if c is None else c) for c in row] for row in rows)]
    widths = [min(_WIDEST_PADDING, max(map(_width, column))) for column in zip(*lines, strict=True)]
    padded = (
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)
        )
        for line in lines
    )
    click.echo("\n".join(line.rstrip() for line in padded))


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)
