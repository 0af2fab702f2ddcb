"""`steadyhand calendar`."""

import re
from pathlib import Path

import click

from steadyhand import UsageError
from steadyhand.assistant.calendar import calendar_for
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.listing import file_argument, show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import show
from steadyhand.dates import read_date
from steadyhand.jsondata import JsonObject
from steadyhand.textfiles import decode
from steadyhand.toolkits.calendar.times import when
from steadyhand.toolkits.transfer import read_import, write_export

_MEGABYTES = 100
_FOLD = re.compile(rb"\r?\n[ \t]")


@click.group()
def calendar() -> None:
    pass


@calendar.command("list", help=say("calendar.list"))
@click.option("--date", metavar="DAY", help=say("calendar.date"))
@click.option("--until", metavar="DAY", help=say("calendar.until"))
@home_option
@json_option
def list_events(home: Home, date: str | None, until: str | None, as_json: bool) -> None:
    now = home.now
    first = read_date(date or "today", now) if date or until else None
    rows = calendar_for(home).find(
        None, now.tzinfo, first, read_date(until, now) if until else None
    )
    show_rows(rows, as_json, say("calendar.headings"), say("calendar.empty"), _cells)


def _cells(row: JsonObject) -> list[object]:
    repeats = say("calendar.yes") if "repeats" in row else None
    return [row["id"], when(row), row["title"], row.get("location"), repeats]


@calendar.command("import", help=say("calendar.import"))
@file_argument
@home_option
def import_events(home: Home, file: Path) -> None:
    data = read_import(file, _MEGABYTES << 20)
    if len(data) > _MEGABYTES << 20:
        raise UsageError("calendar.too_large", path=file, megabytes=_MEGABYTES)
    if not data.strip():
        raise UsageError("calendar.empty_file", path=file)
    # A long line may be folded in the middle of a character.
    counts = calendar_for(home).import_ics(decode(_FOLD.sub(b"", data)) or "")
    if not counts:
        raise UsageError("calendar.no_events", path=file)
    show(say("calendar.imported", **{name: counts[name] for name in ("added", "updated", "known")}))


@calendar.command(help=say("calendar.export"))
@file_argument
@click.option("--force", is_flag=True, help=say("calendar.force"))
@home_option
def export(home: Home, file: Path, force: bool) -> None:
    text, count = calendar_for(home).export_ics()
    write_export(file, text.encode(), force)
    show(say("calendar.exported", count=count, path=file))
