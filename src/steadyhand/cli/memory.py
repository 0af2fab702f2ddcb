"""`steadyhand memory`."""

import click

from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.listing import show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import one_line, show
from steadyhand.toolkits.memory import Memory


@click.group()
def memory() -> None:
    pass


@memory.command("list", help=say("memory.list"))
@home_option
@json_option
def list_facts(home: Home, as_json: bool) -> None:
    show_rows(Memory(home.data).find(), as_json, say("memory.headings"), say("memory.none"))


@memory.command(help=say("memory.forget"))
@click.argument("id", type=int)
@home_option
def forget(home: Home, id: int) -> None:
    forgotten = Memory(home.data).forget(id)
    show(say("memory.forgotten", fact=one_line(forgotten["moved_to_trash"])))
