"""`steadyhand todos`."""

import click

from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import show_json, show_table
from steadyhand.toolkits.todos import Todos


@click.group()
def todos() -> None:
    pass


@todos.command("list", help=say("todos.list"))
@home_option
@json_option
def list_todos(home: Home, as_json: bool) -> None:
    rows = Todos(home.data).find()
    if as_json:
        show_json(rows)
    else:
        show_table(say("todos.headings").split("|"), (list(row.values()) for row in rows))
