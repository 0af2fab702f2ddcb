"""The user's todos."""

import datetime
import os
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import StringConstraints

from steadyhand import Context, Database, Toolkit, tool

Status = Literal["pending", "done"]
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

_metadata = sa.MetaData()
_todos = sa.Table(
    "todos",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("user_name", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("call_key", sa.Text, unique=True),
    sa.Index("todos_by_day", "user_name", "date"),
    sqlite_autoincrement=True,
)
_rows = sa.select(_todos.c.id, _todos.c.title, _todos.c.date, _todos.c.status)


class Todos(Toolkit):
    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._database = Database(store, "todos", _metadata, 1)

    @tool(effect="read", local=True)
    def get_todo_items(
        self, context: Context, date: datetime.date, status: Status | None = None
    ) -> list[dict[str, Any]]:
        """List the todos of one day. Use it when the user asks about tasks or things to do.

        Args:
            date: The day.
            status: Keep only todos in this state.
        """
        return self.find(context.user, date, status)

    @tool(effect="write", idempotent=True)
    def add_todo(self, context: Context, title: Title, date: datetime.date) -> dict[str, Any]:
        """Add a todo. Use it when the user wants to remember or plan a task.

        Args:
            title: What is to be done.
            date: The day it is due.
        """
        return self.add(title, date, user=context.user, key=context.key)

    def find(
        self,
        user: str | None = None,
        date: datetime.date | None = None,
        status: Status | None = None,
    ) -> list[dict[str, Any]]:
        query = _rows.where(_todos.c.user_name == (user or ""))
        if date:
            query = query.where(_todos.c.date == date)
        if status:
            query = query.where(_todos.c.status == status)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(_todos.c.date, _todos.c.id))
            return [row._asdict() for row in rows]

    def add(
        self,
        title: str,
        date: datetime.date,
        status: Status = "pending",
        *,
        user: str | None = None,
        key: str,
    ) -> dict[str, Any]:
        """Add a todo, unless one was already added under this idempotency key."""
        added = _rows.where(_todos.c.call_key == key)
        with self._database.writing() as connection:
            if connection.execute(added).first() is None:
                row = {"user_name": user or "", "title": title, "date": date, "status": status}
                connection.execute(_todos.insert(), {**row, "call_key": key})
            return connection.execute(added).one()._asdict()
