"""What the data commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from steadyhand.cli.output import show, show_json, show_table
from steadyhand.jsondata import JsonObject

file_argument = click.argument("file", type=click.Path(readable=False, path_type=Path))


def show_rows(
    rows: list[JsonObject],
    as_json: bool,
    headings: str,
    if_none: str,
    cells: Callable[[JsonObject], Sequence[object]] = lambda row: list(row.values()),
) -> None:
    """`headings` are separated by |, one for each of the `cells` that a person sees of a row."""
    if as_json:
        show_json(rows)
    elif rows:
        show_table(headings.split("|"), map(cells, rows))
    else:
        show(if_none)
