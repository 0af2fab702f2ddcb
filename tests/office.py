"""A few tools that record what really ran."""

import datetime
from typing import Literal

from steadyhand import Context, tool


class Office:
    def __init__(self):
        self.ran = []
        self.keys = []
        self.todos = [{"title": "Renew passport", "status": "pending"}]

    @property
    def tools(self):
        return [self.get_todos, self.add_todo, self.send_note]

    @tool(effect="read")
    def get_todos(self, date: datetime.date, status: Literal["pending", "done"] | None = None):
        """List the todos of one day."""
        self.ran.append(("get_todos", date))
        return list(self.todos)

    @tool(effect="write", preview=lambda title: f"Add: {title}")
    def add_todo(self, context: Context, title: str, priority: int = 1):
        """Add a todo."""
        self.ran.append(("add_todo", title))
        self.keys.append(context.key)
        if title == "boom":
            raise RuntimeError("the list is full")
        self.todos.append({"title": title, "status": "pending"})
        return "Added."

    async def send_note(self, text: str):
        """Send a note."""
        self.ran.append(("send_note", text))
