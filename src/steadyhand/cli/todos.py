"""`steadyhand todos`."""

import datetime
from pathlib import Path

import click

from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.listing import file_argument, show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import one_line, remark, show
from steadyhand.dates import read_date
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.todos import Status, Todos
from steadyhand.toolkits.todos.files import read_todos, write_todos
from steadyhand.toolkits.todos.storage import label


@click.group()
def todos() -> None:
    pass


@todos.command("list", help=say("todos.list"))
@click.option("--date", metavar="DAY", help=say("todos.option_date"))
@click.option("--until", metavar="DAY", help=say("todos.option_until"))
@click.option(
    "--status",
    type=click.Choice(["pending", "done"], case_sensitive=False),
    help=say("todos.option_status"),
)
@click.option("--overdue", is_flag=True, help=say("todos.option_overdue"))
@click.option("--search", metavar="WORDS", help=say("todos.option_search"))
@home_option
@json_option
def list_todos(
    home: Home,
    date: str | None,
    until: str | None,
    status: Status | None,
    overdue: bool,
    search: str | None,
    as_json: bool,
) -> None:
    rows = Todos(home.data).find(
        date=_day(date, home),
        until=_day(until, home),
        status=status,
        words=search,
        overdue_on=home.now.date() if overdue else None,
    )
    show_rows(rows, as_json, say("todos.headings"), say("todos.none"), _cells)


def _cells(row: JsonObject) -> list[object]:
    return [row["id"], row["title"], row["date"], say(f"todos.{row['status']}")]


@todos.command(help=say("todos.add"))
@click.argument("title")
@click.option("--date", metavar="DAY", default="today", help=say("todos.option_due"))
@home_option
def add(home: Home, title: str, date: str) -> None:
    todo = Todos(home.data).add(title, read_date(date, home.now))
    show(say("todos.added", id=todo["id"], todo=one_line(label(todo))))


@todos.command(help=say("todos.finish"))
@click.argument("id", type=int)
@home_option
def done(home: Home, id: int) -> None:
    todo = Todos(home.data).change(id, status="done")
    show(say("todos.completed", todo=one_line(label(todo))))


@todos.command(help=say("todos.delete"))
@click.argument("id", type=int)
@home_option
def delete(home: Home, id: int) -> None:
    deleted = Todos(home.data).delete(id)
    show(say("todos.deleted", title=one_line(deleted["moved_to_trash"])))


@todos.command("import", help=say("todos.import"))
@file_argument
@click.option("--day-first/--month-first", default=None, help=say("todos.option_order"))
@home_option
def import_todos(home: Home, file: Path, day_first: bool | None) -> None:
    found, remarks = read_todos(file, home.now, day_first)
    imported = Todos(home.data).merge(found)
    show(say("todos.imported", added=imported.added, known=imported.known))
    if imported.other_status:
        remarks.append(say("todos.other_status", count=imported.other_status))
    for text in remarks:
        remark(text)


@todos.command(help=say("todos.export"))
@file_argument
@click.option("--force", is_flag=True, help=say("todos.option_force"))
@home_option
def export(home: Home, file: Path, force: bool) -> None:
    rows = Todos(home.data).find()
    write_todos(file, rows, replace=force)
    show(say("todos.exported", count=len(rows), path=file))


def _day(text: str | None, home: Home) -> datetime.date | None:
    return None if text is None else read_date(text, home.now)
