"""`steadyhand calendar`."""

import re
import tempfile
from pathlib import Path

import click

from steadyhand import UsageError
from steadyhand.assistant.calendar import calendar_for
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.listing import show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import show
from steadyhand.dates import read_date
from steadyhand.textfiles import decode
from steadyhand.toolkits.calendar.times import when

_MEGABYTES = 100
_FOLD = re.compile(rb"\r?\n[ \t]")
_file_argument = click.argument("file", type=click.Path(readable=False, path_type=Path))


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
    if not as_json:
        rows = [
            {
                "id": row["id"],
                "when": when(row),
                "title": row["title"],
                "location": row.get("location"),
                "repeats": say("calendar.yes") if "repeats" in row else None,
            }
            for row in rows
        ]
    show_rows(rows, as_json, say("calendar.headings"), say("calendar.empty"))


@calendar.command("import", help=say("calendar.import"))
@_file_argument
@home_option
def import_events(home: Home, file: Path) -> None:
    try:
        with file.open("rb") as opened:
            data = opened.read((_MEGABYTES << 20) + 1)
    except OSError as error:
        raise UsageError("calendar.cannot_read", path=file, why=error.strerror) from error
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
@_file_argument
@click.option("--force", is_flag=True, help=say("calendar.force"))
@home_option
def export(home: Home, file: Path, force: bool) -> None:
    try:
        if file.exists() and not force:
            raise UsageError("calendar.file_exists", path=file)
        text, count = calendar_for(home).export_ics()
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:  # never half a file
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            draft.write_bytes(text.encode())
            draft.replace(file)
    except OSError as error:
        raise UsageError("calendar.cannot_write", path=file, why=error.strerror) from error
    show(say("calendar.exported", count=count, path=file))
