"""What a `list` command prints."""

from steadyhand.cli.output import show, show_json, show_table
from steadyhand.jsondata import JsonObject


def show_rows(rows: list[JsonObject], as_json: bool, headings: str, if_none: str) -> None:
    """`headings` are separated by |, one for each field of a row."""
    if as_json:
        show_json(rows)
    elif rows:
        show_table(headings.split("|"), (list(row.values()) for row in rows))
    else:
        show(if_none)
