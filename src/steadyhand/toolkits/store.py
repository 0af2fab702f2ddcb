"""What the toolkits' tables have in common: writes that happen once, and the trash."""

import os
import time
import unicodedata
from collections.abc import Callable
from typing import Protocol

import sqlalchemy as sa

from steadyhand import Database
from steadyhand.jsondata import Json, dumps, loads, well_formed

_shared = sa.MetaData()
_done = sa.Table(
    "done_writes",
    _shared,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("result", sa.Text, nullable=False),
)
trash = sa.Table(
    "trash",
    _shared,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("user_name", sa.Text, nullable=False, index=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("content", sa.Text, nullable=False),
    sa.Column("deleted_at", sa.Double, nullable=False),
    sqlite_autoincrement=True,
)


class Store(Database):
    """One toolkit's tables, beside the shared ones. Rows of the default user have the name ""."""

    def __init__(
        self, store: str | os.PathLike[str], component: str, tables: sa.MetaData, version: int = 1
    ) -> None:
        super().__init__(store, component, tables, version)
        self._shared = Database(store, "toolkits", _shared, 1)

    def open(self) -> sa.Engine:
        self._shared.open()
        return super().open()

    def once(self, key: str | None, change: Callable[[sa.Connection], Json]) -> Json:
        """Make a change and record its idempotency key in one transaction.

        Returns the change's result as JSON data; for a key that is known, the first result.
        """
        with self.writing() as connection:
            result = _recorded(connection, key)
            if result is None:
                result = dumps(change(connection)).decode()
                if key is not None:
                    connection.execute(_done.insert(), {"key": key, "result": result})
        return loads(result)

    def recall(self, key: str) -> Json:
        """The result that `once` recorded under this key, or None."""
        with self.reading() as connection:
            return loads(_recorded(connection, key) or "null")


def _recorded(connection: sa.Connection, key: str | None) -> str | None:
    query = sa.select(_done.c.result).where(_done.c.key == key)
    result: str | None = connection.scalar(query)
    return result


class Restorable(Protocol):
    """A toolkit whose deleted items the trash can give back."""

    kind: str  # "todo", "event", ...

    def restore(self, connection: sa.Connection, user: str | None, content: Json) -> None:
        """Put back what was given to `discard`; raises ToolError if its place is taken."""


def discard(
    connection: sa.Connection, user: str | None, kind: str, label: str, content: Json
) -> None:
    """Keep a deleted item, in the transaction that deletes it."""
    row = {
        "user_name": user or "",
        "kind": kind,
        "label": label,
        "content": dumps(content).decode(),
    }
    connection.execute(trash.insert(), {**row, "deleted_at": time.time()})


def owned(
    connection: sa.Connection, table: sa.Table, user: str | None, id: int
) -> dict[str, Json] | None:
    """The user's row with this id. An id may be any number that a model or a person made up."""
    if not 0 < id < 2**63:
        return None
    query = table.select().where(table.c.id == id, table.c.user_name == (user or ""))
    row = connection.execute(query).first()
    return row._asdict() if row else None


def folded(text: str) -> str:
    """Text as a search compares it: without regard to case or character width."""
    return unicodedata.normalize("NFKC", well_formed(text)).casefold()


def has_words(text: str, words: str | None) -> bool:
    return not words or all(word in folded(text) for word in folded(words).split())
