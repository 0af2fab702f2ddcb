"""What a todo is, and how it is stored."""

import datetime
import unicodedata
from typing import Literal, NamedTuple

import sqlalchemy as sa

from steadyhand.errors import UsageError
from steadyhand.jsondata import Json, JsonObject, well_formed
from steadyhand.toolkits.store import folded

Status = Literal["pending", "done"]
LONGEST_TITLE = 2000

metadata = sa.MetaData()
table = sa.Table(
    "todos",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("user_name", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    # SQLite ignores the case of ASCII letters only.
    sa.Column("folded_title", sa.Text, nullable=False),
    # The `identity` it was imported with, by which its file still finds it after a change.
    sa.Column("imported_as", sa.Text),
    sa.Index("todos_by_day", "user_name", "date"),
    sqlite_autoincrement=True,
)
FIELDS = ("id", "title", "date", "status")


class Todo(NamedTuple):
    title: str
    date: datetime.date
    status: Status

    @property
    def identity(self) -> str:
        return f"{self.date} {self.title}"

    def columns(self) -> dict[str, Json]:
        return {**self._asdict(), "folded_title": folded(self.title)}


def public(row: JsonObject) -> JsonObject:
    return {name: row[name] for name in FIELDS}


def clean_title(text: str) -> str:
    """One spelling for titles that look the same, whichever way they came in."""
    text = well_formed(text).replace("\0", "").replace("\xa0", " ").replace("\ufeff", "")
    title = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")).strip()
    if not title:
        raise UsageError("todos.no_title")
    if len(title) > LONGEST_TITLE:
        raise UsageError("todos.long_title", limit=LONGEST_TITLE)
    return title
