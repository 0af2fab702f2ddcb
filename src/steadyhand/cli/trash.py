"""`steadyhand trash`."""

import click

from steadyhand.assistant.home import Home
from steadyhand.catalogue import say, sentences
from steadyhand.cli.listing import show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import one_line, show
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.trash import Trash


@click.group()
def trash() -> None:
    pass


@trash.command("list", help=say("trash.list"))
@home_option
@json_option
def list_trash(home: Home, as_json: bool) -> None:
    rows = Trash(home.data, ()).find(zone=home.now.tzinfo)
    show_rows(rows, as_json, say("trash.headings"), say("trash.none"), _cells)


def _cells(row: JsonObject) -> list[object]:
    kinds = sentences("trash")  # a user's own toolkit may have a kind that is not in it
    kind = say(f"trash.{key}") if (key := f"kind_{row['kind']}") in kinds else row["kind"]
    return [row["id"], kind, row["label"], row["deleted"]]


@trash.command(help=say("trash.restore"))
@click.argument("id", type=int)
@home_option
def restore(home: Home, id: int) -> None:
    from steadyhand.assistant.toolkits import trash_for

    item = trash_for(home).put_back(id)
    show(say("trash.restored", label=one_line(item["restored"])))
