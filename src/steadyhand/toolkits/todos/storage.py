"""The todo list in the database."""

import datetime
import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from steadyhand import ToolError
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import Json, JsonObject
from steadyhand.toolkits.store import Store, discard, folded, owned
from steadyhand.toolkits.todos.items import (
    FIELDS,
    Status,
    Todo,
    clean_title,
    metadata,
    public,
    table,
)

_MOST_WORDS = 50  # SQLite refuses a query of very many conditions


class Imported(NamedTuple):
    added: int
    known: int
    other_status: int  # of the known ones: the file and the list disagree, and the list stays


class TodoList:
    kind = "todo"

    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._store = Store(store, "todos", metadata)

    def find(
        self,
        user: str | None = None,
        date: datetime.date | None = None,
        status: Status | None = None,
        *,
        until: datetime.date | None = None,
        words: str | None = None,
        overdue_on: datetime.date | None = None,
    ) -> list[JsonObject]:
        """Todos by date. `date` alone is one day; with `until` it starts a range."""
        with self._store.reading() as connection:
            return _rows(connection, _query(user, _filters(date, status, until, words, overdue_on)))

    def add(
        self,
        title: str,
        date: datetime.date,
        status: Status = "pending",
        *,
        user: str | None = None,
        key: str | None = None,
    ) -> JsonObject:
        """Add a todo, unless one was already added under this idempotency key."""
        row = {**Todo(clean_title(title), date, status).columns(), "user_name": user or ""}

        def insert(connection: sa.Connection) -> JsonObject:
            added = connection.scalar(table.insert().returning(table.c.id), row)
            return public({**row, "id": added})

        return dict(self._store.once(key, insert))

    def change(
        self,
        id: int,
        title: str | None = None,
        date: datetime.date | None = None,
        status: Status | None = None,
        *,
        user: str | None = None,
        key: str | None = None,
        language: Language | None = None,
    ) -> JsonObject:
        def update(connection: sa.Connection) -> JsonObject:
            old = _get(connection, user, id, language)
            new_title = old["title"] if title is None else clean_title(title)
            row = Todo(new_title, date or old["date"], status or old["status"]).columns()
            connection.execute(table.update().where(table.c.id == id), row)
            return public(old | row)

        return dict(self._store.once(key, update))

    def delete(
        self,
        id: int,
        *,
        user: str | None = None,
        key: str | None = None,
        language: Language | None = None,
    ) -> JsonObject:
        def remove(connection: sa.Connection) -> JsonObject:
            row = _get(connection, user, id, language)
            connection.execute(table.delete().where(table.c.id == id))
            content = {**public(row), "imported_as": row["imported_as"]}
            discard(connection, user, self.kind, label(row), content)
            return {"moved_to_trash": row["title"], "date": row["date"]}

        return dict(self._store.once(key, remove))

    def restore(self, connection: sa.Connection, user: str | None, content: Json) -> None:
        date = datetime.date.fromisoformat(content["date"])
        columns = Todo(content["title"], date, content["status"]).columns()
        connection.execute(table.insert(), {**content, **columns, "user_name": user or ""})

    def merge(self, todos: Sequence[Todo], *, user: str | None = None) -> Imported:
        """Add, in one transaction, those that the list lacks. Two equal rows are two todos."""
        query = sa.select(table.c.title, table.c.date, table.c.status, table.c.imported_as)
        with self._store.writing() as connection:
            held: Counter[tuple[str, str]] = Counter()
            rows = connection.execute(query.where(table.c.user_name == (user or "")))
            for title, date, status, imported_as in rows:
                for identity in {Todo(title, date, status).identity, imported_as} - {None}:
                    held[identity, status] += 1

            def take(todo: Todo, status: Status) -> bool:
                place = todo.identity, status
                held[place] -= 1
                return held[place] >= 0

            unequal = [todo for todo in todos if not take(todo, todo.status)]
            new = [
                {**todo.columns(), "user_name": user or "", "imported_as": todo.identity}
                for todo in unequal
                if not take(todo, "done" if todo.status == "pending" else "pending")
            ]
            if new:
                connection.execute(table.insert(), new)
        return Imported(len(new), len(todos) - len(new), len(unequal) - len(new))

    def get(self, id: int, user: str | None = None, language: Language | None = None) -> JsonObject:
        with self._store.reading() as connection:
            return public(_get(connection, user, id, language))

    def first(self, limit: int, user: str | None, **filters: Json) -> tuple[list[JsonObject], int]:
        """The first todos that `find` would give, and the number of all."""
        query = _query(user, _filters(**filters))
        with self._store.reading() as connection:
            rows = _rows(connection, query.limit(limit))
            if len(rows) < limit:
                return rows, len(rows)
            count = query.with_only_columns(sa.func.count()).order_by(None)
            return rows, connection.execute(count).scalar_one()


def label(todo: JsonObject) -> str:
    return f"{todo['title']} ({todo['date']})"


def _get(
    connection: sa.Connection, user: str | None, id: int, language: Language | None
) -> JsonObject:
    if row := owned(connection, table, user, id):
        return row
    raise ToolError(say("todos.unknown", language, id=id))


def _filters(
    date: datetime.date | None = None,
    status: Status | None = None,
    until: datetime.date | None = None,
    words: str | None = None,
    overdue_on: datetime.date | None = None,
    language: Language | None = None,
) -> list[Json]:
    if date and until and until < date:
        raise ToolError(say("todos.backwards", language, first=date, last=until))
    wanted = folded(words or "").split(maxsplit=_MOST_WORDS)
    filters: list[Json] = [table.c.folded_title.contains(w, autoescape=True) for w in wanted]
    if date:
        filters.append(table.c.date >= date)
    if last := until or date:
        filters.append(table.c.date <= last)
    if status:
        filters.append(table.c.status == status)
    if overdue_on:
        filters += [table.c.status == "pending", table.c.date < overdue_on]
    return filters


def _query(user: str | None, filters: list[Json]) -> "sa.Select[Json]":
    query = sa.select(*table.c[FIELDS]).where(table.c.user_name == (user or ""), *filters)
    return query.order_by(table.c.date, table.c.id)


def _rows(connection: sa.Connection, query: "sa.Select[Json]") -> list[JsonObject]:
    return [dict(zip(FIELDS, row, strict=True)) for row in connection.execute(query).all()]
